import type { ExportState } from '../../src/api/responses.ts';
import { formatBytes, formatCount, formatDuration, formatNumber } from '../../src/units.ts';
import { desktop } from '../engine/client.ts';
import { useJobs } from '../engine/status.ts';
import { Button } from '../ui/controls.tsx';
import { cancelJob, describeProgress, JobBar } from '../ui/job-progress.tsx';
import { LeftOutList } from '../ui/left-out-list.tsx';
import { Panel, Stat } from '../ui/page.tsx';
import { Callout } from '../ui/states.tsx';
import { VirtualList } from '../ui/virtual-list.tsx';
import { formats } from './export-form.tsx';

type In<State> = Extract<ExportState, { state: State }>;

function Progress({ folder, jobId }: In<'running'>) {
  const job = useJobs().find(({ id }) => id === jobId);
  return (
    <Panel title="Exporting" note={`to ${folder}`} actions={<Button onClick={() => cancelJob(jobId)}>Cancel</Button>}>
      <JobBar job={job ?? { title: 'Exporting', done: 0, total: null }} />
      <p className="muted number">{job ? describeProgress(job) : 'Working…'}</p>
    </Panel>
  );
}

function Report({ folder, elapsedSeconds, report, leftOut }: In<'done'>) {
  const { clips, shards, files, seconds, recipe, format, where } = report;
  const bytes = shards.reduce((sum, shard) => sum + shard.bytes, 0);
  const reveal = desktop && (
    <button className="link" onClick={() => desktop!.reveal(folder)}>
      Show in file manager
    </button>
  );
  return (
    <section className="stack" aria-label="Export report">
      <div className="stats">
        <Stat label="Written" value={formatNumber(clips.written)} detail={`of ${formatNumber(clips.total)}`} />
        <Stat label="Left out" value={formatNumber(clips.leftOut)} detail="each with its reason" />
        <Stat label="Audio" value={formatDuration(seconds)} detail={`exported in ${formatDuration(elapsedSeconds)}`} />
        <Stat label="Size" value={formatBytes(bytes)} detail={`in ${formatCount(shards.length, 'file')}`} />
      </div>
      <Callout tone="success" action={reveal}>
        <strong>Exported</strong> as {formats[format].title} under {recipe.name}
        {where && ', filtered,'} to {folder}
      </Callout>
      <Panel title="Left out">
        {leftOut.length > 0 ? (
          <LeftOutList groups={leftOut} />
        ) : (
          <p className="muted">Nothing: every clip was written.</p>
        )}
      </Panel>
      <Panel title="Shards" note={files.length > 0 && `also ${files.join(', ')}`}>
        <VirtualList label="Shards" items={shards} rowHeight={26} maxHeight={260}>
          {({ file, clips, bytes }) => (
            <div className="list-row shard number">
              <code className="truncate">{file}</code>
              <span className="muted push">{formatCount(clips, 'clip')}</span>
              <span className="muted">{formatBytes(bytes)}</span>
            </div>
          )}
        </VirtualList>
      </Panel>
    </section>
  );
}

export function Outcome({ last }: { last: ExportState }) {
  switch (last.state) {
    case 'running':
      return <Progress {...last} />;
    case 'done':
      return <Report {...last} />;
    case 'cancelled':
      return <Callout tone="info">The export to {last.folder} was cancelled.</Callout>;
    case 'failed':
      return (
        <Callout tone="danger">
          <strong>The export failed.</strong> {last.message}
        </Callout>
      );
  }
}
