import { useQuery } from '@tanstack/react-query';
import { FolderOpen, FolderSearch, ShieldCheck } from 'lucide-react';
import { useState } from 'react';
import type { ExportState } from '../../src/api/responses.ts';
import { describeDevice } from '../../src/devices/names.ts';
import { describeDrafts, describeWordTimes } from '../../src/draft/report.ts';
import { formatFacts } from '../../src/export/options.ts';
import type { Verification } from '../../src/export/verify.ts';
import { formatBytes, formatCount, formatDuration, formatNumber } from '../../src/units.ts';
import { api, desktop } from '../engine/client.ts';
import { openPaths } from '../opening/open.ts';
import { showClip } from '../state/clip-list.ts';
import { Button, Segmented } from '../ui/controls.tsx';
import { LeftOutList } from '../ui/left-out-list.tsx';
import { Panel, Snippet, Stat } from '../ui/page.tsx';
import { placeOf } from '../ui/paths.ts';
import { Callout, Spinner } from '../ui/states.tsx';
import { VirtualList } from '../ui/virtual-list.tsx';
import { codecTitles } from './export-form.tsx';

type Done = Extract<ExportState, { state: 'done' }>;

const MOST_FAULTS_SHOWN = 5;

const firstOf = (shown: number, total: number) =>
  shown < total ? `the first ${formatNumber(shown)} of ${formatNumber(total)}` : formatNumber(total);

function Verdict({ ok, files, clips, problems }: Verification) {
  if (ok) {
    return (
      <Callout tone="success">
        <strong>Verified.</strong> {formatCount(files, 'file matches its checksum', 'files match their checksums')}
        {clips !== null && `, and ${formatCount(clips, 'clip')} read back`}.
      </Callout>
    );
  }
  const lines = problems.slice(0, MOST_FAULTS_SHOWN).map((problem) => `${placeOf(problem)}: ${problem.message}`);
  if (problems.length > lines.length) lines.push(`and ${formatNumber(problems.length - lines.length)} more`);
  return (
    <Callout tone="danger">
      <strong>This export does not match its report.</strong>
      {`\n${lines.join('\n')}`}
    </Callout>
  );
}

function Checks({ folder, elapsedSeconds, report }: Done) {
  const { data, error, isFetching, refetch } = useQuery({
    // The time tells one export to a folder from the next.
    queryKey: ['verifyExport', folder, elapsedSeconds],
    queryFn: () => api('verifyExport', { folder }),
    enabled: false,
  });
  return (
    <>
      <div className="row">
        <Button icon={ShieldCheck} disabled={isFetching} onClick={() => void refetch()}>
          Verify
        </Button>
        {report.clips.written > 0 && formatFacts[report.format].layout !== 'manifest' && (
          <Button icon={FolderOpen} onClick={() => openPaths([folder])}>
            Open the export
          </Button>
        )}
        {desktop && (
          <Button icon={FolderSearch} onClick={() => desktop!.reveal(folder)}>
            Show in file manager
          </Button>
        )}
        {isFetching && (
          <span className="row muted" role="status">
            <Spinner /> Reading it back
          </span>
        )}
      </div>
      {!isFetching && (error ? <Callout tone="danger">{error.message}</Callout> : data && <Verdict {...data} />)}
    </>
  );
}

function Snippets({ snippets }: Pick<Done, 'snippets'>) {
  const splits = Object.keys(snippets);
  const [chosen, setChosen] = useState('train');
  const split = splits.includes(chosen) ? chosen : splits[0];
  if (split === undefined) return null;
  const options = splits.map((value) => ({ value, label: value }));
  return (
    <Panel
      title="Load it in Python"
      className="python"
      actions={splits.length > 1 && <Segmented label="Split" value={split} options={options} onChange={setChosen} />}
    >
      <Snippet label="Python code" text={snippets[split]!} />
    </Panel>
  );
}

function Renamed({ report: { renamed, format }, totals }: Done) {
  if (totals.renamed === 0) return null;
  const note = `${firstOf(renamed.length, totals.renamed)}, which ${formatFacts[format].title} cannot hold as they are`;
  return (
    <Panel title="Renamed ids" note={note}>
      <VirtualList label="Renamed ids" items={renamed} rowHeight={26} maxHeight={156}>
        {({ id, as }) => (
          <button className="list-row renamed" tabIndex={-1} title={`${id}\n${as}`} onClick={() => showClip(id)}>
            <code className="truncate muted">{id}</code> <span className="faint">→</span>{' '}
            <code className="truncate">{as}</code>
          </button>
        )}
      </VirtualList>
    </Panel>
  );
}

function Copies({ report: { augmentation } }: Done) {
  if (!augmentation) return null;
  const { written, clipped, clippedCopies, notes } = augmentation;
  const over = clipped > 0 ? `, of which ${formatNumber(clipped)} passed full scale` : '';
  return (
    <Panel title="Augmented copies" note={`${formatNumber(written)} written${over}`}>
      <p className="muted">{notes.join(' ')}</p>
      {clipped > 0 && (
        <VirtualList label="Copies that passed full scale" items={clippedCopies} rowHeight={26} maxHeight={156}>
          {({ id, message }) => (
            <div className="list-row" title={`${id}\n${message}`}>
              <code className="truncate">{id}</code> <span className="truncate muted push">{message}</span>
            </div>
          )}
        </VirtualList>
      )}
    </Panel>
  );
}

function Files({ report: { shards, files }, totals }: Done) {
  const listed: { file: string; bytes: number; clips?: number }[] = [...shards, ...files];
  return (
    <Panel title="Files" note={`${firstOf(listed.length, shards.length + totals.files)}, besides the report`}>
      <VirtualList label="Files" items={listed} rowHeight={26} maxHeight={260}>
        {({ file, clips, bytes }) => (
          <div className="list-row shard number">
            <code className="truncate">{file}</code>
            <span className="muted push">{clips !== undefined && formatCount(clips, 'clip')}</span>
            <span className="muted">{formatBytes(bytes)}</span>
          </div>
        )}
      </VirtualList>
    </Panel>
  );
}

function describeKept({ report: { format, shards }, totals: { reusedShards } }: Done): string {
  if (formatFacts[format].layout === 'files') return 'Audio files that had not changed were kept.';
  const share = `${formatNumber(reusedShards)} of ${formatCount(shards.length, 'shard')}`;
  return `${share} had not changed, and ${reusedShards === 1 ? 'was' : 'were'} kept.`;
}

export function Report(done: Done) {
  const { folder, elapsedSeconds, report, leftOut, totals, snippets } = done;
  const { clips, shards, seconds, recipe, format, audio, where } = report;
  const { title, layout } = formatFacts[format];
  const files =
    layout === 'shards' ? formatCount(shards.length, 'shard') : formatCount(shards.length + totals.files, 'file');
  return (
    <section className="stack" aria-label="Export report">
      <div className="stats">
        <Stat label="Written" value={formatNumber(clips.written)} detail={`of ${formatNumber(clips.total)}`} />
        <Stat label="Left out" value={formatNumber(clips.leftOut)} detail="each with its reason" />
        <Stat label="Audio" value={formatDuration(seconds)} detail={`exported in ${formatDuration(elapsedSeconds)}`} />
        <Stat label="Size" value={formatBytes(totals.bytes)} detail={`in ${files}`} />
      </div>
      <Callout tone="success">
        <strong>Exported</strong> as {title}
        {audio && ` with ${codecTitles[audio]} audio`}
        {layout !== 'manifest' && ` under ${recipe.name}`}
        {where && ', filtered,'} to {folder}
        {report.adapter && `\nFeatures were computed with ${describeDevice(report)}.`}
        {totals.reusedShards > 0 && `\n${describeKept(done)}`}
        {totals.drafts > 0 && `\n${describeDrafts(format, totals.drafts)}`}
        {report.wordTimes && `\n${describeWordTimes(report.wordTimes)}`}
      </Callout>
      <Checks {...done} />
      <Snippets snippets={snippets} />
      <Panel title="Left out">
        {leftOut.length > 0 ? (
          <LeftOutList groups={leftOut} />
        ) : (
          <p className="muted">Nothing: every clip was written.</p>
        )}
      </Panel>
      <Copies {...done} />
      <Renamed {...done} />
      <Files {...done} />
    </section>
  );
}
