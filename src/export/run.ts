import { existsSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { attemptsAt, forgetSubmission, partsPaths, removeParts } from '../cluster/folders.ts';
import { refuseIfNotInstalled } from '../devices/presence.ts';
import { writerOf } from '../formats/writers.ts';
import type { Job } from '../jobs/job-board.ts';
import type { Dataset } from '../project/dataset.ts';
import type { BlockMemory } from '../recipes/block-memory.ts';
import { Vocabulary } from '../recipes/targets.ts';
import { trimmedLengths } from '../recipes/trimmed-lengths.ts';
import { trainingSetOf } from '../recipes/training-set.ts';
import { inspectDestination, refuseImpossibleSelection, territoryOfFiles, territoryOfPlan } from './checks.ts';
import { contentsOf } from './contents.ts';
import { refuseImpossibleCopies, withoutIdleChain } from './copies.ts';
import { correctManifests } from './corrected-manifest.ts';
import { deliver } from './deliver.ts';
import type { Destination } from './destination.ts';
import { chooseDevice, withDevice } from './device.ts';
import { planExport, type ExportPlan, type PlannedShard } from './plan.ts';
import { originOf, type ExportReport } from './report.ts';
import { findFinished, recallReceipts, receiptsFile, rememberReceipts, type Finished } from './resume.ts';
import { refuseImpossibleWordTimes, type ExportRequest } from './settings.ts';
import { withWordTimes } from './word-times.ts';
import { writeShards } from './write-shards.ts';

export interface ExportResult {
  report: ExportReport;
  /** Python that loads each split, by its name. */
  snippets: Record<string, string>;
  /** Shards that an earlier or interrupted export had already written. */
  reusedShards: number;
  /** Files of the earlier export that this one has no place for. */
  removedFiles: string[];
}

async function checkRequest(dataset: Dataset, asked: ExportRequest, job: Job): Promise<ExportRequest> {
  const request = withoutIdleChain(asked);
  refuseImpossibleCopies(request);
  refuseImpossibleWordTimes(request);
  if (request.device === 'cuda' || request.device === 'webgpu') refuseIfNotInstalled(request.device);
  await dataset.measure(job.signal);
  await refuseImpossibleSelection(dataset, request);
  return { ...request, device: await chooseDevice(dataset, request, job) };
}

/** Measures, plans and looks at the folder. It writes nothing there. `memory` may hold the clips that a preview chose. */
export async function prepareExport(
  dataset: Dataset,
  asked: ExportRequest,
  job: Job,
  memory?: BlockMemory,
): Promise<{ plan: ExportPlan; destination: Destination; receipts: string }> {
  const request = await checkRequest(dataset, asked, job);
  const pool = dataset.runtime.background;
  // The workers would otherwise stand idle during planning.
  for (let worker = 0; worker < pool.size; worker++) pool.run('rehearse', request.recipe).catch(() => {});
  await trimmedLengths(dataset, request.recipe, request.filter, job.signal);
  // No edit may land between building the alphabet and choosing the clips, or the two could disagree.
  const plan = await withWordTimes(dataset, request, job.signal, async (words) => {
    const vocabulary = await Vocabulary.load(dataset, request.recipe);
    const set = await trainingSetOf(dataset, request.recipe, vocabulary, request.filter, memory);
    return planExport(dataset, vocabulary, set, request, words);
  });
  const { folder } = plan.settings;
  const splits = plan.series.map(({ name }) => name);
  const destination = await inspectDestination(dataset, folder, territoryOfPlan(plan), splits);
  return { plan, destination, receipts: receiptsFile(dataset.projects[0].cacheFolder, folder) };
}

export function snippetsOf({ series, settings }: ExportPlan): ExportResult['snippets'] {
  return Object.fromEntries(series.map((each) => [each.name, writerOf(settings.format).snippet(each, settings)]));
}

/** Writes the export and its report. If it fails or is cancelled, the folder's files are left as they were. */
export async function runExport(
  dataset: Dataset,
  request: ExportRequest,
  job: Job,
  memory?: BlockMemory,
): Promise<ExportResult> {
  if (request.format === 'source') return exportManifests(dataset, await checkRequest(dataset, request, job), job);
  const { plan, destination, receipts } = await prepareExport(dataset, request, job, memory);
  const { folder, earlier, abandoned, staging } = destination;
  const hasParts = existsSync(partsPaths(folder).root);
  if (hasParts) await (await import('../cluster/submission.ts')).refuseWhileSubmitted(folder);
  const pool = dataset.runtime.background;
  const folderOf = (planned: PlannedShard) => join(staging, plan.fingerprintOf(planned));
  let finished: Finished = new Map();
  let reusedShards = 0;

  async function produce() {
    if (earlier.size > 0 || abandoned.length > 0 || hasParts) {
      const remembered = await recallReceipts(receipts);
      const foldersOf = async (fingerprint: string) => [
        ...abandoned.map((each) => join(each, fingerprint)),
        ...(await attemptsAt(folder, fingerprint)),
      ];
      finished = await findFinished(plan, plan.shards, { pool, signal: job.signal, earlier, remembered, foldersOf });
    }
    reusedShards = finished.size;
    // The shards of parts stay where they are, so that a failure here does not lose them.
    for (const [planned, receipt] of finished) {
      if (!receipt.folder || !abandoned.includes(dirname(receipt.folder))) continue;
      await rename(receipt.folder, folderOf(planned));
      receipt.folder = folderOf(planned);
    }
    await destination.clearAbandoned();
    const missing = plan.shards.filter((planned) => !finished.has(planned));
    for (const [planned, receipt] of await writeShards(pool, job, plan, missing, folderOf, staging))
      finished.set(planned, { ...receipt, folder: folderOf(planned) });
    return contentsOf(plan, finished);
  }
  const delivered = await withDevice(plan, pool, job.signal, () =>
    deliver(dataset.runtime, destination, plan, job, produce),
  );
  await rememberReceipts(receipts, plan, finished);
  if (hasParts) await removeParts(folder);
  await forgetSubmission(folder);
  return { ...delivered, snippets: snippetsOf(plan), reusedShards };
}

async function exportManifests(dataset: Dataset, request: ExportRequest, job: Job): Promise<ExportResult> {
  const { settings, files, leftOut, modelLabelled, clips, seconds } = await dataset.holdingEdits(() =>
    correctManifests(dataset, request),
  );
  const destination = await inspectDestination(dataset, settings.folder, territoryOfFiles(files), []);
  const contents = {
    deliveries: [],
    smallFiles: files,
    splits: [{ name: 'all', clips, seconds }],
    renamed: [],
    modelLabelled,
    leftOut,
  };
  const head = { settings, origin: originOf(dataset, request) };
  const delivered = await deliver(dataset.runtime, destination, head, job, () => Promise.resolve(contents));
  return { ...delivered, snippets: {}, reusedShards: 0 };
}
