import { useMutation } from '@tanstack/react-query';
import { describeJobs, describeState } from '../../src/cluster/describe.ts';
import type { ClusterStatus } from '../../src/cluster/status.ts';
import { formatCount, formatNumber } from '../../src/units.ts';
import { api } from '../engine/client.ts';
import { notifyError } from '../state/notices.ts';
import { Button } from '../ui/controls.tsx';
import { JobBar } from '../ui/job-progress.tsx';
import { Panel } from '../ui/page.tsx';
import { Callout } from '../ui/states.tsx';
import { showCluster } from './cluster.ts';

const titles: Record<ClusterStatus['state'], string> = {
  queued: 'Queued',
  writing: 'Running',
  finishing: 'Checking',
  unfinished: 'Not finished',
  done: 'Finished',
};

export function SlurmJobs({ folder, status }: { folder: string; status: ClusterStatus }) {
  const { state, shards, submission } = status;
  const cancel = useMutation({
    mutationFn: () => api('cancelSubmission', { folder }),
    onSuccess: (view) => showCluster(folder, view),
    onError: notifyError,
  });
  const isQueued = state !== 'unfinished' && state !== 'done';
  const actions = isQueued && (
    <Button disabled={cancel.isPending} onClick={() => cancel.mutate()}>
      Cancel the jobs
    </Button>
  );
  return (
    <Panel title="Slurm jobs" note={titles[state]} actions={actions} className="slurm-jobs">
      {state === 'unfinished' && <Callout tone="warning">{describeState(status)}</Callout>}
      {shards && (
        <>
          <JobBar job={{ title: 'Shards written', done: shards.written, total: shards.total }} />
          <p className="number" role="status">
            {formatNumber(shards.written)} of {formatCount(shards.total, 'shard')} written.{' '}
            {isQueued && describeState(status)}
          </p>
        </>
      )}
      {submission && (
        <p className="muted">
          {describeJobs(submission)} {isQueued && 'They go on when this window is closed.'}
          <br />
          Logs: <code>{submission.logs}</code>
        </p>
      )}
    </Panel>
  );
}
