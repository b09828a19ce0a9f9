import { copyFile, mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { UserError } from '../errors.ts';
import { writeFailure } from '../export/deliver.ts';
import type { ExportPlan } from '../export/plan.ts';
import { findFinished, recallReceipts } from '../export/resume.ts';
import { prepareExport, snippetsOf, type ExportResult } from '../export/run.ts';
import type { ExportRequest } from '../export/settings.ts';
import { RECEIPT_FILE } from '../export/staged-shard.ts';
import type { Job } from '../jobs/job-board.ts';
import type { Dataset } from '../project/dataset.ts';
import { attemptsAt, discard, foldersIn, forgetSubmission, partsPaths } from './folders.ts';
import { freezePlan, type PlanHead } from './frozen-plan.ts';
import { refuseWhileSubmitted } from './submission.ts';

export interface PlannedParts {
  head: PlanHead;
  /** For each shard. */
  isWritten: boolean[];
  snippets: ExportResult['snippets'];
}

/** The lists of noise files lie in the data folder, which other machines may not see. */
async function withOwnSoundLists(plan: ExportPlan): Promise<ExportPlan> {
  const { augmenting, folder } = plan.settings;
  if (!augmenting) return plan;
  const sounds = { ...augmenting.sounds };
  for (const [position, file] of Object.entries(sounds))
    await copyFile(file, (sounds[Number(position)] = join(partsPaths(folder).root, `sounds-${basename(file)}`)));
  return { ...plan, settings: { ...plan.settings, augmenting: { ...augmenting, sounds } } };
}

/**
 * Freezes the plan of an export in its folder, in place of any earlier one. Shards that still hold are kept, whether
 * parts wrote them, or an export that finished or was killed. The caller holds the lease.
 */
export async function planParts(
  dataset: Dataset,
  request: ExportRequest,
  asked: string | null,
  job: Job,
): Promise<PlannedParts> {
  if (request.format === 'source')
    throw new UserError(
      'refused',
      'A corrected manifest holds no audio, so there is no work to divide. Export it here.',
    );
  await refuseWhileSubmitted(request.folder);
  // What is fastest here says nothing of the machines that will run the parts.
  const device = request.device === 'cuda' || request.device === 'webgpu' ? request.device : 'cpu';
  const { plan, destination, receipts } = await prepareExport(dataset, { ...request, device }, job);
  const { folder, earlier, abandoned } = destination;
  const paths = partsPaths(folder);
  try {
    const finished = await findFinished(plan, plan.shards, {
      pool: dataset.runtime.background,
      signal: job.signal,
      earlier,
      remembered: await recallReceipts(receipts),
      foldersOf: async (each) => [...(await attemptsAt(folder, each)), ...abandoned.map((path) => join(path, each))],
      skipsChecksums: true,
    });
    await forgetSubmission(folder);
    for (const path of [paths.spentPlan, paths.plan]) await rm(path, { force: true });
    const kept = new Set([...finished.keys()].map(plan.fingerprintOf));
    for (const path of await foldersIn(paths.shards)) if (!kept.has(basename(path))) await discard(folder, path);
    for (const [planned, { folder: staged, ...receipt }] of finished) {
      if (staged?.startsWith(paths.root)) continue;
      const shardFolder = join(paths.shards, plan.fingerprintOf(planned));
      await discard(folder, shardFolder);
      const attempt = join(shardFolder, 'kept');
      await mkdir(staged ? shardFolder : attempt, { recursive: true });
      await (staged ? rename(staged, attempt) : writeFile(join(attempt, RECEIPT_FILE), JSON.stringify(receipt)));
    }
    await destination.clearAbandoned();
    await discard(folder, paths.scratch);
    const head = await freezePlan(await withOwnSoundLists(plan), { asked, receipts }, job.signal);
    return { head, isWritten: plan.shards.map((planned) => finished.has(planned)), snippets: snippetsOf(plan) };
  } catch (error) {
    throw writeFailure(folder, error);
  }
}
