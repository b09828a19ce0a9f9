// The latest jobs that were submitted for a folder, and what Slurm says of them.
import { resolve } from 'node:path';
import { UserError } from '../errors.ts';
import { readJson } from '../export/resume.ts';
import { realPath } from '../formats/real-path.ts';
import { submissionFile } from './folders.ts';
import { hasSlurm, slurm } from './slurm.ts';

export interface Submission {
  /** Null when every shard was already written. */
  arrayJob: string | null;
  finishJob: string;
  /** Only where `--clusters` chose one. */
  cluster: string | null;
  parts: number;
  /** The parts that had shards to write, as in "1-3,7". */
  submittedParts: string;
  shards: number;
  reusedShards: number;
  logs: string;
  submittedMs: number;
  snippets: Record<string, string>;
}

export interface QueuedTask {
  /** For a task of an array, the array's. */
  job: string;
  state: string;
  reason: string;
}

export async function readSubmission(folder: string): Promise<Submission | null> {
  const submission = await readJson<Submission>(submissionFile(realPath(resolve(folder))));
  return submission && jobsOf(submission).every((job) => /^\d+$/.test(job)) ? submission : null;
}

function jobsOf({ arrayJob, finishJob }: Submission): string[] {
  return arrayJob === null ? [finishJob] : [arrayJob, finishJob];
}

export function clusterOption(cluster: string | null): string[] {
  return cluster ? [`--clusters=${cluster}`] : [];
}

/** Those that wait or run. */
export async function queuedTasks(submission: Submission): Promise<QueuedTask[]> {
  const jobs = jobsOf(submission);
  // Asked for a single job that it has forgotten, squeue fails. Asked for a list, it answers with those that it knows.
  const args = ['--noheader', '--all', '--array', '--format=%F %T %r', `--jobs=${[...jobs, ...jobs].join()}`];
  const lines = (await slurm('squeue', [...args, ...clusterOption(submission.cluster)])).split('\n');
  return lines.flatMap((line) => {
    const [job = '', state = '', ...reason] = line.split(' ');
    return jobs.includes(job) ? { job, state, reason: reason.join(' ') } : [];
  });
}

/** A machine without Slurm cannot tell. If it goes on, the jobs fail for want of their plan, and spoil nothing. */
export async function refuseWhileSubmitted(folder: string): Promise<void> {
  const submission = await readSubmission(folder);
  if (!submission || !hasSlurm()) return;
  const jobs = [...new Set((await queuedTasks(submission)).map(({ job }) => job))];
  if (jobs.length === 0) return;
  throw new UserError(
    'refused',
    `Slurm is still exporting to ${folder}. Wait for it, or stop it with: scancel ${jobs.join(' ')}`,
  );
}

export async function cancelSubmission(folder: string): Promise<void> {
  const submission = await readSubmission(folder);
  if (!submission) return;
  // The finishing job goes first, or the end of the array would start it.
  await slurm('scancel', ['--quiet', ...clusterOption(submission.cluster), ...jobsOf(submission).reverse()]);
}
