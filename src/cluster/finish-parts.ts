import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { UserError } from '../errors.ts';
import { territoryOfPlan } from '../export/checks.ts';
import { contentsOf } from '../export/contents.ts';
import { deliver } from '../export/deliver.ts';
import { Destination } from '../export/destination.ts';
import type { PlannedShard } from '../export/plan.ts';
import { findFinished, rememberReceipts, type Finished } from '../export/resume.ts';
import { snippetsOf, type ExportResult } from '../export/run.ts';
import { RECEIPT_FILE } from '../export/staged-shard.ts';
import type { Job } from '../jobs/job-board.ts';
import type { Runtime } from '../jobs/runtime.ts';
import { formatCount, formatNumber } from '../units.ts';
import { divide, formatRanges } from './divide.ts';
import { attemptsAt, discard, partsPaths, removeParts } from './folders.ts';
import { FrozenPlan, type PlanHead } from './frozen-plan.ts';
import { withLease } from './lease.ts';
import { refuseUnseenAudio } from './write-part.ts';

/** For each shard, whether some attempt has left its receipt. It reads no shard. */
export async function haveReceipts({ settings, shards }: PlanHead): Promise<boolean[]> {
  const answers = [];
  for (const { fingerprint } of shards) {
    const attempts = await attemptsAt(settings.folder, fingerprint);
    answers.push(attempts.some((attempt) => existsSync(join(attempt, RECEIPT_FILE))));
  }
  return answers;
}

async function refuseLacking(head: PlanHead, isWritten: boolean[], how: string): Promise<void> {
  const lacking = isWritten.flatMap((is, at) => (is ? [] : at));
  if (lacking.length === 0) return;
  const count = Number(await readFile(partsPaths(head.settings.folder).partCount, 'utf8').catch(() => 0));
  const partOf = divide(head.shards, count || 1);
  const parts = [...new Set(lacking.map((at) => partOf[at]!))];
  const which = count ? `${parts.length > 1 ? 'parts' : 'part'} ${formatRanges(parts)} of ${count}` : 'the parts';
  throw new UserError(
    'refused',
    `The export is not finished: ${formatNumber(lacking.length)} of ${formatCount(isWritten.length, 'shard')} ${lacking.length > 1 ? 'are' : 'is'} ${how}. Run ${which}, or submit again; the other shards are kept.`,
  );
}

/** Models of GPU differ in their last digits. Undefined for the CPU. */
function commonestCard(finished: Finished): string | undefined {
  const counts = new Map<string | undefined, number>();
  for (const { adapter } of finished.values()) counts.set(adapter?.name, (counts.get(adapter?.name) ?? 0) + 1);
  return [...counts].sort(([, a], [, b]) => b - a)[0]?.[0];
}

/** Checks every byte that the parts wrote, gives the files their names, and writes the report. */
export function finishParts(runtime: Runtime, folder: string, job: Job): Promise<ExportResult> {
  return withLease(folder, () => checkAndDeliver(runtime, folder, job), job.signal);
}

async function checkAndDeliver(runtime: Runtime, folder: string, job: Job): Promise<ExportResult> {
  if (existsSync(partsPaths(folder).spentPlan)) await removeParts(folder);
  const frozen = new FrozenPlan(folder);
  const { head } = frozen;
  try {
    await refuseLacking(head, await haveReceipts(head), 'not written');
    const plan = frozen.thaw();
    refuseUnseenAudio(plan, []);
    const destination = await Destination.inspect(folder, territoryOfPlan(plan));
    const keepOnly = async (isGood: (planned: PlannedShard) => boolean, how: string) => {
      for (const planned of plan.shards.filter((each) => !isGood(each)))
        await discard(folder, join(partsPaths(folder).shards, plan.fingerprintOf(planned)));
      await refuseLacking(head, plan.shards.map(isGood), how);
    };
    let finished: Finished = new Map();
    const delivered = await deliver(runtime, destination, plan, job, async () => {
      finished = await findFinished(plan, plan.shards, {
        pool: runtime.background,
        signal: job.signal,
        earlier: destination.earlier,
        foldersOf: (fingerprint) => attemptsAt(folder, fingerprint),
        acceptsFailures: true,
        onFound: (count) => job.progress(count, plan.shards.length),
      });
      await keepOnly((planned) => finished.has(planned), 'damaged, or made from audio that has since changed');
      const card = commonestCard(finished);
      await keepOnly((planned) => finished.get(planned)!.adapter?.name === card, `from another GPU than ${card}`);
      return contentsOf(plan, finished);
    });
    await rememberReceipts(head.receipts, plan, finished);
    // Over NFS, a folder cannot be removed while a file in it is open.
    frozen.close();
    await removeParts(folder);
    return { ...delivered, snippets: snippetsOf(plan), reusedShards: 0 };
  } finally {
    frozen.close();
  }
}
