import { useMutation } from '@tanstack/react-query';
import { formatCount, formatDuration, formatNumber, formatShare } from '../../src/units.ts';
import { api } from '../engine/client.ts';
import { inTurn } from '../engine/edits.ts';
import { useDataset, useJobs } from '../engine/status.ts';
import { useEngine } from '../engine/use-engine.ts';
import { pickedChip, showClips, useFilter } from '../state/clip-list.ts';
import { notify } from '../state/notices.ts';
import { Button } from '../ui/controls.tsx';
import { cancelJob, describeProgress, JobBar } from '../ui/job-progress.tsx';
import { Dialog } from '../ui/layers.tsx';
import { Stat } from '../ui/page.tsx';
import { Callout } from '../ui/states.tsx';
import { useDetection, useSplit } from './store.ts';

/** Shows what the settings make of every clip that passes the filter, and saves that as one edit. */
export function SplitAllDialog({ onClose }: { onClose: () => void }) {
  const { key: dataset } = useDataset();
  const filter = useFilter();
  const request = { filter, ...useDetection(), transcripts: useSplit((split) => split.transcripts) };
  const save = useMutation({
    mutationFn: () => inTurn(() => api('applySplit', { dataset, ...request })),
    onSuccess({ description }) {
      useSplit.setState({ drafts: {}, selected: null });
      notify(description);
      onClose();
    },
  });
  const preview = useEngine('previewSplit', save.isSuccess ? null : request);
  const job = useJobs().findLast(({ title }) => title === 'Finding speech in every recording');
  const { data } = preview;
  const error = preview.error ?? save.error;
  function close() {
    if (job) cancelJob(job.id);
    onClose();
  }
  return (
    <Dialog
      title={filter.length > 0 ? 'Split the clips that pass the filter' : 'Split every recording'}
      description="The current settings apply, without your changes by hand. It is one undoable edit."
      width={600}
      onClose={close}
    >
      {!data && !error && (
        <div className="stack" role="status">
          <JobBar job={job ?? { title: 'Finding speech', done: 0, total: null }} />
          <span className="muted">Finding speech{job && `: ${describeProgress(job)}`}</span>
        </div>
      )}
      {data && (
        <div className="stats">
          <Stat
            label="Recordings"
            value={formatNumber(data.recordings)}
            detail={`now ${formatCount(data.clips, 'clip')}`}
          />
          <Stat label="New clips" value={formatNumber(data.segments)} />
          <Stat
            label="Audio kept"
            value={formatDuration(data.segmentSeconds)}
            detail={
              data.clips > 0
                ? `${formatShare(data.segmentSeconds / data.clipSeconds)} of ${formatDuration(data.clipSeconds)}`
                : undefined
            }
          />
        </div>
      )}
      {!!data?.transcribed && (
        <Callout tone="warning">This drops up to {formatCount(data.transcribed, 'transcript')}.</Callout>
      )}
      {data?.kept.map(({ code, title, count, ids }) => (
        <Callout
          key={code}
          tone={code === 'broken' ? 'warning' : 'info'}
          action={
            <button className="link" onClick={() => showClips(pickedChip(title, ids), { alone: true })}>
              Show
            </button>
          }
        >
          {formatCount(count, 'clip')} left uncut. {title}.
        </Callout>
      ))}
      {error && <Callout tone="danger">{error.message}</Callout>}
      <div className="row dialog-actions">
        <Button onClick={close}>Cancel</Button>
        <Button kind="primary" disabled={!data?.segments || save.isPending} onClick={() => save.mutate()}>
          {data ? `Make ${formatCount(data.segments, 'clip')}` : 'Make the clips'}
        </Button>
      </div>
    </Dialog>
  );
}
