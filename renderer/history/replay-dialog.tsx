import { useMutation } from '@tanstack/react-query';
import { FlaskConical, Repeat } from 'lucide-react';
import { useState } from 'react';
import type { Responses } from '../../src/api/responses.ts';
import { formatCount, formatNumber } from '../../src/units.ts';
import { api } from '../engine/client.ts';
import { inTurn } from '../engine/edits.ts';
import { useDataset, useJobs } from '../engine/status.ts';
import { FolderField } from '../opening/folder-field.tsx';
import { showDialog } from '../state/navigation.ts';
import { notify } from '../state/notices.ts';
import { Button, Form } from '../ui/controls.tsx';
import { JobProgress } from '../ui/job-progress.tsx';
import { Dialog } from '../ui/layers.tsx';
import { Empty, Failure, Loading } from '../ui/states.tsx';

function Trial({ fixes }: Pick<Responses['replayFixes'], 'fixes'>) {
  if (fixes.length === 0) return <Empty icon={Repeat} title="It has no bulk fixes to replay" />;
  return (
    <table className="plain-table" aria-label="Fixes to replay">
      <thead>
        <tr>
          <th>Fix</th>
          <th>Filter</th>
          <th>Clips</th>
        </tr>
      </thead>
      <tbody>
        {fixes.map(({ title, where, count }, index) => (
          <tr key={index} className={count === 0 ? 'faint' : undefined}>
            <td>{title}</td>
            <td className="muted">{where ? <code>{where}</code> : 'Every clip'}</td>
            <td className="number">{formatNumber(count)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function ReplayDialog() {
  const { key: dataset } = useDataset();
  const [job] = useJobs();
  const [path, setPath] = useState('');
  const back = () => showDialog('history');
  const run = useMutation({
    mutationFn: (isTrial: boolean) => inTurn(() => api('replayFixes', { dataset, path: path.trim(), isTrial })),
    onSuccess({ fixes }, isTrial) {
      const made = fixes.filter(({ count }) => count > 0).length;
      if (!isTrial) notify(`Replayed ${formatCount(made, 'fix', 'fixes')}. Each can be reverted by itself.`);
    },
  });
  const trial = run.variables ? run.data : undefined;

  return (
    <Dialog
      title="Replay another release’s fixes"
      description="Its bulk fixes are made again here, in their order, each on its own filter."
      width={720}
      onClose={back}
    >
      <Form className="row replay-source" onSubmit={() => run.mutate(true)}>
        <FolderField
          label="Its dataset, project folder or edits.jsonl"
          kind="folder"
          value={path}
          onChange={(typed) => {
            setPath(typed);
            run.reset();
          }}
        />
        <Button type="submit" disabled={path.trim() === '' || run.isPending}>
          Try
        </Button>
      </Form>
      <section className="well replay-fixes" aria-label="Trial" tabIndex={0}>
        {run.error && <Failure title="The fixes could not be replayed" error={run.error} />}
        {run.isPending && (job ? <JobProgress job={job} /> : <Loading title="Going through the fixes" />)}
        {trial && <Trial fixes={trial.fixes} />}
        {run.isIdle && (
          <Empty icon={FlaskConical} title="Try it first">
            A trial lists the fixes and the clips that each would change, and saves nothing.
          </Empty>
        )}
      </section>
      {trial && (
        <p className="note">
          Each count is for the dataset as it is now, before the fixes above it.
          {trial.skipped > 0 && ` Left out: ${formatCount(trial.skipped, 'edit')} to single clips.`}
        </p>
      )}
      <footer className="row dialog-actions">
        <Button onClick={back}>Cancel</Button>
        <Button kind="primary" disabled={!trial?.fixes.length} onClick={() => run.mutate(false, { onSuccess: back })}>
          Replay
        </Button>
      </footer>
    </Dialog>
  );
}
