import { join } from 'node:path';
import { hasCode, messageOf, UserError } from '../errors.ts';
import { wordTimeFiles } from '../formats/word-times/write.ts';
import { writerOf } from '../formats/writers.ts';
import type { Job } from '../jobs/job-board.ts';
import type { Dataset } from '../project/dataset.ts';
import { formatFilter } from '../project/filter.ts';
import { rowsLeftOut, type LeftOut } from '../recipes/left-out.ts';
import { Vocabulary } from '../recipes/targets.ts';
import { trimmedLengths } from '../recipes/trimmed-lengths.ts';
import { trainingSetOf } from '../recipes/training-set.ts';
import { changedFiles } from './changed-files.ts';
import { inspectDestination, refuseEmptySelection, territoryOfFiles, territoryOfPlan } from './checks.ts';
import { leaveOutPlanned, refuseImpossibleCopies, withoutIdleChain } from './copies.ts';
import { correctManifests } from './corrected-manifest.ts';
import { inTheWay, type Delivery, type Destination } from './destination.ts';
import { formatFacts } from './options.ts';
import { planExport, type ExportPlan, type PlannedShard } from './plan.ts';
import type { ExportReport } from './report.ts';
import { Resumer } from './resume.ts';
import { refuseImpossibleWordTimes, type ExportRequest } from './settings.ts';
import { finishedShard, stageFile, type Receipt } from './staged-shard.ts';
import { summaryFiles, type WrittenClip } from './summaries.ts';
import { withWordTimes } from './word-times.ts';
import { writeShards } from './write-shards.ts';
import type { ExportSettings, OutputFile } from './writer.ts';

const MOST_LISTED_CLIPPED = 1000;

export interface ExportResult {
  report: ExportReport;
  /** Python that loads each split, by its name. */
  snippets: Record<string, string>;
  /** Shards that an earlier or interrupted export had already written. */
  reusedShards: number;
  /** Files of the earlier export that this one has no place for. */
  removedFiles: string[];
}

type Contents = Pick<
  ExportReport,
  'augmentation' | 'wordTimes' | 'splits' | 'renamed' | 'modelLabelled' | 'leftOut'
> & {
  /** Those with `clips` are listed as shards. */
  deliveries: (Delivery & { clips?: number })[];
  smallFiles: OutputFile[];
};

/** Writes the export and its report. If it fails or is cancelled, the folder's files are left as they were. */
export async function runExport(dataset: Dataset, asked: ExportRequest, job: Job): Promise<ExportResult> {
  const request = withoutIdleChain(asked);
  refuseImpossibleCopies(request);
  refuseImpossibleWordTimes(request);
  await dataset.measure(job.signal);
  await refuseEmptySelection(dataset, request);
  if (request.format === 'source') return exportManifests(dataset, request, job);

  const pool = dataset.runtime.background;
  // The workers would otherwise stand idle during planning.
  for (let worker = 0; worker < pool.size; worker++) pool.run('rehearse', request.recipe).catch(() => {});
  await trimmedLengths(dataset, request.recipe, request.filter, job.signal);
  // No edit may land between building the alphabet and choosing the clips, or the two could disagree.
  const { vocabulary, plan } = await withWordTimes(dataset, request, job.signal, async (words) => {
    const vocabulary = await Vocabulary.load(dataset, request.recipe);
    const set = await trainingSetOf(dataset, request.recipe, vocabulary, request.filter);
    return { vocabulary, plan: { ...(await planExport(dataset, vocabulary, set, request)), words } };
  });
  const { settings } = plan;
  const destination = await inspectDestination(
    dataset,
    settings.folder,
    territoryOfPlan(plan, vocabulary),
    plan.series.map(({ name }) => name),
  );
  const resumer = new Resumer(plan, destination, dataset.projects[0].cacheFolder, vocabulary.files());
  let receipts = new Map<PlannedShard, Receipt & { isInPlace?: boolean }>();
  let reusedShards = 0;

  const { report, removedFiles } = await writeInto(destination, dataset, request, settings, job, async () => {
    receipts = await resumer.findFinished(pool, job);
    reusedShards = receipts.size;
    await destination.clearAbandoned();
    const missing = plan.shards.filter((planned) => !receipts.has(planned));
    const written = await writeShards(pool, job, plan, missing, (each) => resumer.folderOf(each), destination.staging);
    for (const [planned, receipt] of written) receipts.set(planned, receipt);
    return contentsOf(dataset, plan, vocabulary, receipts, (each) => resumer.folderOf(each));
  });
  await resumer.remember(receipts);
  const snippets = Object.fromEntries(
    plan.series.map((series) => [series.name, writerOf(settings.format).snippet(series, settings)]),
  );
  return { report, snippets, reusedShards, removedFiles };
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
  return {
    ...(await writeInto(destination, dataset, request, settings, job, () => Promise.resolve(contents))),
    snippets: {},
    reusedShards: 0,
  };
}

function contentsOf(
  dataset: Dataset,
  plan: ExportPlan,
  vocabulary: Vocabulary,
  receipts: Map<PlannedShard, Receipt & { isInPlace?: boolean }>,
  folderOf: (planned: PlannedShard) => string,
): Contents {
  const { settings, set } = plan;
  const writer = writerOf(settings.format);
  const listsShards = formatFacts[settings.format].layout !== 'files';
  const contents: Contents = {
    deliveries: [],
    smallFiles: [],
    splits: [],
    renamed: [],
    modelLabelled: [],
    leftOut: [],
  };
  if (plan.copies) contents.augmentation = { ...plan.copies, written: 0, clipped: 0, clippedCopies: [] };
  if (plan.words) contents.wordTimes = { format: settings.wordTimes!, model: plan.words.model, clips: 0, without: [] };
  const { augmentation, wordTimes } = contents;
  // A recipe that repeats may put a clip in two batches. It is counted once.
  const written = new Map<string, WrittenClip>();
  const refused = new Map<string, LeftOut>(plan.leftOut.map((clip) => [clip.id!, clip]));

  let firstShard = 0;
  for (const series of plan.series) {
    const split = { name: series.name, clips: 0, seconds: 0 };
    let samples = 0;
    const finished = plan.shards.slice(firstShard, (firstShard += series.shardCount)).map((planned) => {
      const { files, results, isInPlace } = receipts.get(planned)!;
      results.forEach((result, at) => {
        const member = planned.members[at]!;
        const clip = set.clips[member]!;
        if ('code' in result) refused.set(clip.id, leaveOutPlanned(dataset, clip, result));
        else if (!written.has(clip.id)) {
          written.set(clip.id, {
            id: writer.utteranceKey?.(plan.orderOf(member)) ?? clip.id,
            series: series.name,
            sampleCount: result.sampleCount,
            tokenCount: set.lengths.tokens[member]!,
          });
          split.clips++;
          if (clip.draftBy !== null) contents.modelLabelled.push({ id: clip.id, by: clip.draftBy });
          samples += result.sampleCount;
          if (clip.copy) augmentation!.written++;
          if (result.clipping && augmentation!.clipped++ < MOST_LISTED_CLIPPED)
            augmentation!.clippedCopies.push({ id: clip.id, message: result.clipping });
        }
      });
      const clips = results.filter((result) => !('code' in result)).length;
      files.forEach((summary, at) => {
        contents.deliveries.push({
          ...summary,
          ...(listsShards && at === 0 && { clips }),
          staged: isInPlace ? null : join(folderOf(planned), String(at)),
        });
      });
      const shard = finishedShard(plan, planned, results);
      for (const { clip } of writer.storedId ? shard.entries : []) {
        const as = writer.storedId!(clip, planned.shard, settings);
        if (as !== clip.id) contents.renamed.push({ id: clip.id, as });
      }
      return shard;
    });
    contents.splits.push({ ...split, seconds: samples / settings.recipe.audio.sampleRateHz });
    contents.smallFiles.push(...(writer.finishSeries?.(series, finished, settings) ?? []));
    for (const file of wordTimeFiles(series, finished, settings, writer)) contents.smallFiles.push(file);
    for (const { clip, words } of wordTimes ? finished.flatMap(({ entries }) => entries) : []) {
      if (words) wordTimes!.clips++;
      else wordTimes!.without.push(clip.id);
    }
  }
  contents.smallFiles.push(
    ...(writer.finishExport?.(plan.series, settings) ?? []),
    ...vocabulary.files(),
    ...summaryFiles(settings, [...written.values()], vocabulary.size),
  );
  contents.leftOut = [...rowsLeftOut(dataset.badRows), ...refused.values()];
  return contents;
}

/** Stages what `produce` makes, then gives it its names. */
async function writeInto(
  destination: Destination,
  dataset: Dataset,
  request: ExportRequest,
  settings: ExportSettings,
  job: Job,
  produce: () => Promise<Contents>,
): Promise<Pick<ExportResult, 'report' | 'removedFiles'>> {
  const { folder, earlier } = destination;
  try {
    await destination.begin();
    await checkEarlierFiles(destination, dataset, job);
    const { deliveries, smallFiles, augmentation, wordTimes, splits, renamed, modelLabelled, leftOut } =
      await produce();
    const written = splits.reduce((sum, { clips }) => sum + clips, 0);
    if (written === 0 && earlier.size > 0) {
      const first = leftOut.find(({ id }) => id !== null);
      throw new UserError(
        'refused',
        `No clip could be written, so the earlier export was kept. ${first?.id}: ${first?.message}`,
      );
    }
    for (const [at, file] of smallFiles.entries())
      deliveries.push(await stageFile(join(destination.staging, `file-${at}`), file));
    job.signal.throwIfAborted();

    const { format, store, codec, recipe } = settings;
    const report: ExportReport = {
      earmarkExport: 1,
      format,
      store,
      audio: store === 'features' || formatFacts[format].codecs.length === 0 ? null : codec,
      order: request.order,
      device: 'cpu',
      sources: dataset.projects.map(({ source }) => source.path),
      where: formatFilter(request.filter),
      epoch: request.epoch,
      evaluation: request.evaluation,
      recipe,
      clips: { total: written + leftOut.length, written, leftOut: leftOut.length },
      ...(augmentation && { augmentation }),
      ...(wordTimes && { wordTimes }),
      seconds: splits.reduce((sum, { seconds }) => sum + seconds, 0),
      splits,
      shards: deliveries.flatMap(({ file, clips, bytes, crc32 }) =>
        clips === undefined ? [] : [{ file, clips, bytes, crc32 }],
      ),
      files: deliveries.flatMap(({ file, clips, bytes, crc32 }) =>
        clips === undefined ? [{ file, bytes, crc32 }] : [],
      ),
      renamed,
      modelLabelled,
      leftOut,
    };
    return { report, removedFiles: await destination.commit(report, deliveries) };
  } catch (error) {
    const isFull = hasCode(error, 'ENOSPC', 'EDQUOT', 'EFBIG');
    await (isFull ? destination.leaveToResume() : destination.abandon()).catch(() => {});
    if (isFull)
      throw new UserError(
        'refused',
        `There is no more room in ${folder}. Make some and export again, which keeps the shards that are finished.`,
      );
    if (!hasCode(error, 'EACCES', 'EPERM', 'EROFS', 'ENOTDIR', 'ENOENT')) throw error;
    throw new UserError('refused', `${folder} could not be written to: ${messageOf(error)}`);
  }
}

/** A file of an earlier export that has changed since, even at the same size, is no longer Earmark's to replace or to trust. */
async function checkEarlierFiles(destination: Destination, dataset: Dataset, job: Job): Promise<void> {
  const { folder, earlier } = destination;
  if (earlier.size === 0) return;
  const changed = await dataset.run('Checking the earlier export', 'files', (checking) =>
    changedFiles(dataset.runtime.background, { ...checking, signal: job.signal }, folder, [...earlier.values()]),
  );
  const others = changed.flatMap(({ file }) => destination.alternatives.get(file) ?? []);
  const stillChanged = await changedFiles(dataset.runtime.background, job, folder, others);
  if (stillChanged.length > 0 || others.length < changed.length)
    throw inTheWay(
      folder,
      changed.map(({ file }) => file),
    );
  for (const summary of others) earlier.set(summary.file, summary);
}
