import { useState } from 'react';
import { DOUBTFUL } from '../../src/align/results.ts';
import { formatNumber } from '../../src/units.ts';
import { useDataset } from '../engine/status.ts';
import { useEngine } from '../engine/use-engine.ts';
import { showClips } from '../state/clip-list.ts';
import { keepFocus } from '../ui/controls.tsx';
import { cancelJob, describeProgress, JobBar } from '../ui/job-progress.tsx';
import { Dialog } from '../ui/layers.tsx';
import { LeftOutList } from '../ui/left-out-list.tsx';
import { Callout } from '../ui/states.tsx';
import { sortByDoubt, spellNumbers, startCheck, useCheck } from './actions.ts';
import { useStatusJob } from './use-job.ts';

function showDoubtful(): void {
  sortByDoubt();
  showClips({ group: 'doubt', label: 'Doubtful', conditions: [{ field: 'doubt', op: '>=', values: [`${DOUBTFUL}`] }] });
}

function LeftOut() {
  const groups = useCheck((state) => state.leftOut);
  const [isOpen, setOpen] = useState(false);
  if (groups.length === 0) return null;
  return (
    <>
      <button className="link" onClick={() => setOpen(true)}>
        {formatNumber(groups.reduce((sum, { count }) => sum + count, 0))} skipped
      </button>
      {isOpen && (
        <Dialog title="Clips that could not be checked" width={720} onClose={() => setOpen(false)}>
          <LeftOutList groups={groups} />
        </Dialog>
      )}
    </>
  );
}

/** Above the table, once there has been a check: how far it is, and what it found. */
export function CheckBar() {
  const summary = useEngine('checkSummary', {}).data;
  const isRunning = useCheck((state) => state.isRunning);
  const { key: dataset } = useDataset();
  const job = useStatusJob('Checking');
  if (job || isRunning)
    return (
      <div className="row check-bar" role="group" aria-label="Check" onMouseDown={keepFocus}>
        <JobBar job={job ?? { title: 'Checking transcripts', done: 0, total: null }} />
        <span className="muted number truncate">{job?.total ? describeProgress(job) : 'Getting the model ready…'}</span>
        <button className="link push" disabled={!job} onClick={() => cancelJob(job!.id)}>
          Stop
        </button>
      </div>
    );
  if (!summary?.model) return null;
  const { model, checked, unchecked, doubtful, withDigits, warning } = summary;
  return (
    <>
      <div className="row check-bar" role="group" aria-label="Check" onMouseDown={keepFocus}>
        <span className="number muted">
          {doubtful === 0 ? (
            'None doubtful'
          ) : (
            <button className="link" onClick={showDoubtful}>
              {formatNumber(doubtful)} doubtful
            </button>
          )}{' '}
          of {formatNumber(checked)} checked
        </span>
        {unchecked > 0 && (
          <button className="link" title="Check the listed clips that are left" onClick={() => void startCheck()}>
            Continue ({formatNumber(unchecked)} left)
          </button>
        )}
        <LeftOut />
        {withDigits > 0 && (
          <button
            className="link"
            title="Write each number in words, as it was read"
            onClick={() => spellNumbers(dataset)}
          >
            Spell out numbers ({formatNumber(withDigits)})
          </button>
        )}
        <button
          className="link push truncate"
          title={`${model.name}, on ${model.provider === 'cpu' ? 'the CPU' : model.provider}. Choose another model`}
          onClick={() => useCheck.setState({ isChoosing: true })}
        >
          {model.name.split(/[\\/]/).at(-1)}
        </button>
      </div>
      {warning && (
        <div className="check-warning">
          <Callout tone="warning">{warning}</Callout>
        </div>
      )}
    </>
  );
}
