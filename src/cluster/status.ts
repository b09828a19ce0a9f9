import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { REPORT_FILE } from '../export/report.ts';
import { haveReceipts } from './finish-parts.ts';
import { partsPaths } from './folders.ts';
import { FrozenPlan } from './frozen-plan.ts';
import { queuedTasks, readSubmission, type Submission } from './submission.ts';

export interface ClusterStatus {
  /** `unfinished` has no job in the queue: its parts failed, or are run by other means. */
  state: 'queued' | 'writing' | 'finishing' | 'unfinished' | 'done';
  /** Null once it is done. */
  shards: { written: number; total: number } | null;
  submission: Submission | null;
  tasks: { running: number; waiting: number };
  /** Why Slurm keeps the jobs waiting, or the last words of a finishing job that failed. */
  note: string | null;
}

async function shardsOf(folder: string): Promise<ClusterStatus['shards']> {
  if (!existsSync(partsPaths(folder).plan)) return null;
  const frozen = new FrozenPlan(folder);
  frozen.close();
  const written = await haveReceipts(frozen.head);
  return { written: written.filter(Boolean).length, total: written.length };
}

/** Null for a folder that is not being written in parts, and that Slurm has not finished. `folder` is a real path. */
export async function clusterStatus(folder: string): Promise<ClusterStatus | null> {
  const submission = await readSubmission(folder);
  // The queue is read first, so that jobs which end meanwhile are not taken to have left work undone.
  const queued = submission && existsSync(partsPaths(folder).plan) ? await queuedTasks(submission) : [];
  const shards = await shardsOf(folder);
  const parts = queued.filter(({ job }) => job === submission!.arrayJob);
  const waiting = parts.filter(({ state }) => state === 'PENDING').length;
  const status = { shards, submission, tasks: { running: parts.length - waiting, waiting }, note: null };
  if (!shards) return submission && existsSync(join(folder, REPORT_FILE)) ? { ...status, state: 'done' } : null;
  if (queued.length === 0) {
    const log = submission && join(submission.logs, `finish-${submission.finishJob}.log`);
    const text = log ? await readFile(log, 'utf8').catch(() => '') : '';
    return {
      ...status,
      state: 'unfinished',
      note:
        text
          .trim()
          .split('\n')
          .at(-1)!
          .replace(/^earmark: /, '') || null,
    };
  }
  if (parts.length > waiting) return { ...status, state: 'writing' };
  const { state, reason } = parts[0] ?? queued[0]!;
  const note = state === 'PENDING' && reason !== 'None' ? reason : null;
  return { ...status, state: parts.length > 0 ? 'queued' : 'finishing', note };
}
