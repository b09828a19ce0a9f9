// Pure, so that the page and the command line say the same.
import { formatCount, formatNumber } from '../units.ts';
import type { ClusterStatus } from './status.ts';
import type { Submission } from './submission.ts';

export function describeState({ state, tasks, note }: ClusterStatus): string {
  const waitingFor = note ? ` (${note})` : '';
  switch (state) {
    case 'queued':
      return `${formatCount(tasks.waiting, 'task')} waiting in the queue${waitingFor}.`;
    case 'writing':
      return `${formatCount(tasks.running, 'task')} running, ${formatNumber(tasks.waiting)} waiting.`;
    case 'finishing':
      return note ? `The check is waiting in the queue${waitingFor}.` : 'Checking the shards and writing the report.';
    case 'unfinished':
      return note ?? 'The export is not finished, and Slurm has no job for it.';
    case 'done':
      return 'The export is finished.';
  }
}

export function describeJobs({ arrayJob, finishJob, submittedParts, parts }: Submission): string {
  if (arrayJob === null) return `Submitted job ${finishJob} to check the shards, which were all written.`;
  const which = `${/\D/.test(submittedParts) ? 'parts' : 'part'} ${submittedParts} of ${parts}`;
  return `Submitted job array ${arrayJob} for ${which}, and job ${finishJob} to check the shards.`;
}
