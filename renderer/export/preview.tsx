import { FolderOpen } from 'lucide-react';
import { describeDrafts } from '../../src/draft/report.ts';
import { formatFacts } from '../../src/export/options.ts';
import type { LeftOutGroup } from '../../src/recipes/left-out.ts';
import { shellWord } from '../../src/shell-word.ts';
import { formatBytes, formatDuration, formatNumber } from '../../src/units.ts';
import { useDataset } from '../engine/status.ts';
import type { Answer } from '../engine/use-engine.ts';
import { LeftOutList } from '../ui/left-out-list.tsx';
import { Panel, Snippet, Stat } from '../ui/page.tsx';
import { Callout, Empty, Failure, Loading } from '../ui/states.tsx';

const countOf = (groups: LeftOutGroup[]) => groups.reduce((sum, { count }) => sum + count, 0);

export function Preview({
  answer: { data, request, error, stale, retry },
  folder,
  moreWords,
}: {
  answer: Answer<'previewExport'>;
  folder: string;
  /** For the end of the command. */
  moreWords: string[];
}) {
  const { phase } = useDataset();
  if (folder.trim() === '') return <Empty icon={FolderOpen} title="Choose a folder for the export" />;
  if (error) return <Failure title="This export cannot be made" error={error} retry={retry} />;
  if (!data)
    return <Loading title={phase === 'ready' ? 'Checking the clips' : 'Waiting for the audio to be measured'} />;
  const refusal = data.refusal !== null && <Callout tone="danger">{data.refusal}</Callout>;
  // Refused before anything was planned, so there are no figures to show.
  if (data.resolved === null) return <div aria-busy={stale}>{refusal}</div>;
  const copies = data.augmentation?.planned;
  const isBatched = formatFacts[request!.format].layout === 'batches';
  return (
    <div className="stack" aria-busy={stale}>
      <div className="stats">
        <Stat
          label="To write"
          value={formatNumber(data.clips)}
          detail={copies ? `clips, ${formatNumber(copies)} augmented` : 'clips'}
        />
        <Stat label="To leave out" value={formatNumber(countOf(data.leftOut))} detail="clips and rows" />
        <Stat label="Audio" value={formatDuration(data.seconds)} detail="in all" />
        <Stat label="Size" value={formatBytes(data.estimatedBytes)} detail="estimated" />
        {data.shards !== null && (
          <Stat label={isBatched ? 'Batches' : 'Shards'} value={formatNumber(data.shards)} detail="over all splits" />
        )}
      </div>
      {refusal}
      {data.augmentation && <Callout tone={copies ? 'info' : 'warning'}>{data.augmentation.notes.join('\n')}</Callout>}
      {data.drafts > 0 && <Callout tone="warning">{describeDrafts(request!.format, data.drafts)}</Callout>}
      {data.refusal === null && data.clips === 0 && (
        <Callout tone="warning">No clip would be written under this recipe and filter.</Callout>
      )}
      {data.refusal === null && data.replaces && (
        <Callout tone="warning">
          This folder holds an earlier export, which this one replaces. What has not changed is not written again.
        </Callout>
      )}
      <Panel title="Will be left out" note="as far as is known before decoding">
        {data.leftOut.length > 0 ? <LeftOutList groups={data.leftOut} /> : <p className="muted">Nothing.</p>}
      </Panel>
      <Panel title="The same from the command line">
        <Snippet label="command" text={[data.command, ...moreWords.map((word) => shellWord(word))].join(' ')} />
      </Panel>
    </div>
  );
}
