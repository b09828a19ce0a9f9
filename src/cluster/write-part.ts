import { randomUUID } from 'node:crypto';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { parseAudioPath } from '../audio/embedded.ts';
import { UserError } from '../errors.ts';
import { writeFailure } from '../export/deliver.ts';
import { withDevice } from '../export/device.ts';
import type { ExportPlan, PlannedShard } from '../export/plan.ts';
import { findFinished } from '../export/resume.ts';
import { writeShards } from '../export/write-shards.ts';
import type { Job } from '../jobs/job-board.ts';
import type { Pool } from '../jobs/pool.ts';
import { stampOf } from '../project/stamp.ts';
import { divide } from './divide.ts';
import { attemptsAt, discard, partsPaths } from './folders.ts';
import type { FrozenPlan } from './frozen-plan.ts';

export interface Part {
  /** From 1. */
  number: number;
  count: number;
}

export interface PartResult {
  part: number;
  parts: number;
  /** All that are this part's, of which `reusedShards` were already written. */
  shards: number;
  reusedShards: number;
  workers: number;
}

/** A machine that lacks the dataset's file system would otherwise report every clip as missing, and succeed. */
export function refuseUnseenAudio(plan: ExportPlan, shards: PlannedShard[]): void {
  const pathOf = (member: number) => plan.factsOf(member).span.path;
  if (plan.shards.length === 0) return;
  const sample = [...shards, ...plan.shards.slice(0, 1), ...plan.shards.slice(-1)];
  if (sample.some(({ members }) => members.some((member) => stampOf(pathOf(member)) !== null))) return;
  const { file } = parseAudioPath(pathOf(sample[0]!.members[0]!));
  throw new UserError(
    'refused',
    `${hostname()} cannot see the dataset's audio, such as ${file}. Every machine needs it at the same path.`,
  );
}

/** Writes those of a part's shards that are not yet written. Running it again, even at the same time, does no harm. */
export function writePart(pool: Pool, frozen: FrozenPlan, part: Part, job: Job): Promise<PartResult> {
  const plan = frozen.thaw();
  return withDevice(plan, pool, job.signal, () =>
    writeOwn(pool, plan, divide(frozen.head.shards, part.count), part, job),
  );
}

async function writeOwn(pool: Pool, plan: ExportPlan, partOf: number[], part: Part, job: Job): Promise<PartResult> {
  const { folder } = plan.settings;
  const paths = partsPaths(folder);
  const own = plan.shards.filter((_, at) => partOf[at] === part.number);
  const attempt = randomUUID();
  const scratch = join(paths.scratch, attempt);
  try {
    await writeFile(paths.partCount, String(part.count));
    refuseUnseenAudio(plan, own);
    // Finishing reads every byte, and discards the shards that fail.
    const finished = await findFinished(plan, own, {
      pool,
      signal: job.signal,
      earlier: new Map(),
      foldersOf: (fingerprint) => attemptsAt(folder, fingerprint),
      skipsChecksums: true,
    });
    const missing = own.filter((planned) => !finished.has(planned));
    for (const planned of missing)
      for (const earlier of await attemptsAt(folder, plan.fingerprintOf(planned))) await discard(folder, earlier);
    await mkdir(scratch, { recursive: true });
    const folderOf = (planned: PlannedShard) => join(paths.shards, plan.fingerprintOf(planned), attempt);
    await writeShards(pool, job, plan, missing, folderOf, scratch);
    return {
      part: part.number,
      parts: part.count,
      shards: own.length,
      reusedShards: finished.size,
      workers: pool.size,
    };
  } catch (error) {
    throw writeFailure(folder, error);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
