import { Check, TriangleAlert, X } from 'lucide-react';
import { formatCount, formatDuration, formatNumber } from '../../src/units.ts';
import { useDataset, useJobs } from '../engine/status.ts';
import { clearFilter, flagChip, showClips } from '../state/clip-list.ts';
import { showDialog, showView } from '../state/navigation.ts';
import { cancelJob, describeProgress, JobBar } from '../ui/job-progress.tsx';
import { Spinner } from '../ui/states.tsx';

export function StatusBar() {
  const jobs = useJobs();
  const { totals, badRows, phase, sources } = useDataset();
  const problems = badRows + totals.broken;
  const flagged = [
    { count: totals.edited, words: 'edited', chip: flagChip('Edited', 'edited') },
    { count: totals.excluded, words: 'excluded', chip: flagChip('Excluded', 'excluded') },
    { count: totals.conflicts, words: 'in conflict', chip: flagChip('In conflict', 'conflict') },
  ].filter(({ count }) => count > 0);
  const showAll = () => {
    clearFilter();
    showView('clips');
  };

  return (
    <footer className="status-bar number">
      <button onClick={showAll}>
        {formatCount(totals.clips, 'clip')}
        {totals.seconds > 0 && ` · ${formatDuration(totals.seconds)}`}
      </button>
      {flagged.map(({ count, words, chip }) => (
        <button key={words} onClick={() => showClips(chip, { alone: true })}>
          {formatNumber(count)} {words}
        </button>
      ))}
      {problems > 0 && (
        <button className="warning" onClick={() => showDialog('problems')}>
          <TriangleAlert /> {formatCount(problems, 'problem')}
        </button>
      )}
      {problems === 0 && phase === 'ready' && (
        <span>
          <Check /> No unreadable rows or files
        </span>
      )}
      <div className="row push">
        {jobs.map((job) => (
          <div key={job.id} className="row job">
            <strong>{job.title}</strong>
            <span className="truncate">{describeProgress(job)}</span>
            <JobBar job={job} />
            <button aria-label={`Cancel: ${job.title}`} onClick={() => cancelJob(job.id)}>
              <X />
            </button>
          </div>
        ))}
      </div>
      {jobs.length === 0 && phase === 'reading' && (
        <span>
          <Spinner /> Reading rows
        </span>
      )}
      {jobs.length === 0 && <span>{[...new Set(sources.map(({ format }) => format))].join(', ')}</span>}
    </footer>
  );
}
