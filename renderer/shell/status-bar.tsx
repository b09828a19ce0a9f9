import { Check, Database, GitCompareArrows, TriangleAlert, X } from 'lucide-react';
import type { DatasetStatus } from '../../src/api/responses.ts';
import { formatCount, formatDuration, formatNumber } from '../../src/units.ts';
import { useDataset, useJobs } from '../engine/status.ts';
import { clearFilter, flagChip, showClips } from '../state/clip-list.ts';
import { showDialog, showView } from '../state/navigation.ts';
import { cancelJob, describeProgress, JobBar } from '../ui/job-progress.tsx';

function describeSources(sources: DatasetStatus['sources']): string {
  const formats = [...new Set(sources.map(({ format }) => format))];
  if (sources.length === 1) return formats[0]!;
  return `${sources.length} sources${formats.length <= 2 ? `: ${formats.join(', ')}` : ''}`;
}

export function StatusBar() {
  const jobs = useJobs();
  const { totals, badRows, phase, sources } = useDataset();
  const problems = badRows + totals.broken;
  const flagged = [
    { count: totals.edited, words: 'edited', chip: flagChip('Edited', 'edited') },
    { count: totals.excluded, words: 'excluded', chip: flagChip('Excluded', 'excluded') },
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
      {totals.conflicts > 0 && (
        <button className="warning" onClick={() => showClips(flagChip('In conflict', 'conflict'), { alone: true })}>
          <GitCompareArrows /> {formatNumber(totals.conflicts)} in conflict
        </button>
      )}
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
      {jobs.length === 0 && (
        <button title="Sources" onClick={() => showDialog('sources')}>
          <Database /> {describeSources(sources)}
        </button>
      )}
    </footer>
  );
}
