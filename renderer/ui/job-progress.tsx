import type { ReactNode } from 'react';
import type { JobStatus } from '../../src/jobs/job-board.ts';
import { formatDuration, formatNumber } from '../../src/units.ts';
import { api } from '../engine/client.ts';
import { refreshStatus } from '../engine/status.ts';
import { notifyError } from '../state/notices.ts';
import { Button } from './controls.tsx';

export function JobBar({ job: { title, done, total } }: { job: Pick<JobStatus, 'title' | 'done' | 'total'> }) {
  const percent = total ? Math.round((100 * done) / total) : undefined;
  return (
    <div className="progress" role="progressbar" aria-label={title} aria-valuenow={percent}>
      <div style={percent === undefined ? undefined : { width: `${percent}%` }} />
    </div>
  );
}

/** "1,200 of 9,000 clips · 640/s · 12 s left". */
export function describeProgress({ done, total, unit, perSecond, secondsLeft }: JobStatus): string {
  const parts = [`${formatNumber(done)}${total === null ? '' : ` of ${formatNumber(total)}`} ${unit}`];
  if (done > 0) parts.push(`${perSecond < 10 ? perSecond.toFixed(1) : formatNumber(Math.round(perSecond))}/s`);
  if (secondsLeft !== null) {
    parts.push(`${secondsLeft < 60 ? `${Math.ceil(secondsLeft)} s` : formatDuration(secondsLeft)} left`);
  }
  return parts.join(' · ');
}

export function cancelJob(id: number): void {
  api('cancelJob', { id }).then(refreshStatus, notifyError);
}

/** In place of what the job will produce. */
export function JobProgress({ job, children }: { job: JobStatus; children?: ReactNode }) {
  return (
    <div className="state job-state" role="status">
      <h2>{job.title}</h2>
      {children && <p>{children}</p>}
      <JobBar job={job} />
      <span className="note number">{describeProgress(job)}</span>
      <Button onClick={() => cancelJob(job.id)}>Cancel</Button>
    </div>
  );
}
