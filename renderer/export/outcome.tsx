import type { ExportState } from '../../src/api/responses.ts';
import { useJobs } from '../engine/status.ts';
import { Button } from '../ui/controls.tsx';
import { cancelJob, describeProgress, JobBar } from '../ui/job-progress.tsx';
import { Panel } from '../ui/page.tsx';
import { Callout } from '../ui/states.tsx';
import { Report } from './report.tsx';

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

export function Outcome({ last }: { last: ExportState }) {
  switch (last.state) {
    case 'running':
      return <Progress {...last} />;
    case 'done':
      return <Report {...last} />;
    case 'cancelled':
      return (
        <Callout tone="info">
          The export to {last.folder} was cancelled. Exporting there again takes up any shards that it finished.
        </Callout>
      );
    case 'failed':
      return (
        <Callout tone="danger">
          <strong>The export failed.</strong> {last.message}
        </Callout>
      );
  }
}
