// Which clip goes in which shard. It is settled before anything is written, and never by a transcript's length, so
// that fixing one transcript changes one shard.
import { wav16Bytes } from '../audio/encode-wav.ts';
import type { GpuWorkers } from '../devices/gpu-workers.ts';
import { UserError } from '../errors.ts';
import type { TimedWord } from '../formats/word-times/words.ts';
import { writerOf } from '../formats/writers.ts';
import { inTurns } from '../jobs/in-turns.ts';
import type { Dataset } from '../project/dataset.ts';
import { seededRandom } from '../random.ts';
import { membersOf, planAndSummarise } from '../recipes/epoch-views.ts';
import { rowsLeftOut, type LeftOut } from '../recipes/left-out.ts';
import type { Pass } from '../recipes/prepare.ts';
import { frameWidthOf } from '../recipes/shapes.ts';
import type { Vocabulary } from '../recipes/targets.ts';
import { droppedFrom, isEvaluationSplit, leaveOut, type TrainingSet } from '../recipes/training-set.ts';
import { formatBytes } from '../units.ts';
import { planCopies, type CopyPlan, type PlannedSet } from './copies.ts';
import type { ClipOrder } from './example.ts';
import { fingerprinter } from './fingerprint.ts';
import { seriesNamer } from './names.ts';
import { formatFacts } from './options.ts';
import { ordersFor } from './orders.ts';
import { originOf, type Origin } from './report.ts';
import { refuseTooManyFiles, settingsOf, type ExportRequest } from './settings.ts';
import type { ExportSettings, OutputFile, Series, Shard } from './writer.ts';

/** A batch is built in memory, several times over, and no accelerator takes one near this size. */
const MAX_BATCH_BYTES = 500e6;
/** The most that a format of loose files has to write again after an interruption. */
const FILES_PER_RUN = 1000;

export interface PlannedShard {
  shard: Shard;
  pass: Pass;
  /** Positions among the plan's clips. */
  members: number[];
}

/** What is known of a clip without tokenizing it, with the row that it came from. */
export type ClipFacts = Pick<ClipOrder, 'id' | 'span' | 'seconds' | 'encoding' | 'tokenCount' | 'draftBy' | 'copy'> &
  Pick<LeftOut, 'file' | 'line'>;

/** All that writing an export needs. It does not refer to the dataset, so it can be frozen for other machines. */
export interface ExportPlan {
  settings: ExportSettings;
  origin: Origin;
  vocabulary: { files: OutputFile[]; size: number };
  copies: CopyPlan | null;
  series: Series[];
  shards: PlannedShard[];
  /** With their augmented copies. */
  clipCount: number;
  orderOf: (member: number) => ClipOrder;
  factsOf: (member: number) => ClipFacts;
  /** Where word times are wanted: their model, and a clip's words in seconds from its start. */
  words?: { model: string; of: (member: number) => TimedWord[] | undefined };
  /** A hash of everything but the audio that decides a shard's bytes. */
  fingerprintOf: (planned: PlannedShard) => string;
  badRows: LeftOut[];
  /** What is known before decoding. */
  leftOut: LeftOut[];
  estimatedBytes: number;
  /** While `withDevice` has the settings' GPU open. */
  gpu?: GpuWorkers;
}

export interface WordTimes {
  model: string;
  byId: Map<string, TimedWord[]>;
}

export async function planExport(
  dataset: Dataset,
  vocabulary: Vocabulary,
  originals: TrainingSet,
  request: ExportRequest,
  words?: WordTimes,
): Promise<ExportPlan & { set: PlannedSet }> {
  const { recipe, format, epoch } = request;
  if (vocabulary.lacks) throw new UserError('bad-recipe', vocabulary.lacks);
  const has = { flacClips: 0, drafts: false, splits: false };
  await inTurns(originals.clips.length, (at) => {
    const { encoding, draftBy, split } = originals.clips.at(at);
    if (encoding === 'flac') has.flacClips++;
    has.drafts ||= draftBy !== null;
    has.splits ||= split !== null;
  });
  const isMostlyFlac = has.flacClips * 2 > originals.clips.length;
  const settings = settingsOf(request, { isMostlyFlac, blankId: vocabulary.tokenizer?.blankId ?? 0 });
  const { set, copies, augmenting } = await planCopies(dataset, vocabulary, originals, request, settings.store);
  refuseTooManyFiles(request, set.clips.length);
  if (augmenting) settings.augmenting = augmenting;
  if (has.drafts) settings.hasDrafts = true;
  const { problemOf, essenceOf, ...orders } = await ordersFor(dataset, vocabulary, set, request, settings);
  const nameOf = seriesNamer(recipe, has.splits);
  const wordsOf = (member: number) => words?.byId.get(set.clips.at(member).copy?.of ?? set.clips.at(member).id);
  const files = vocabulary.files();
  const plan: ExportPlan & { set: PlannedSet } = {
    settings,
    origin: originOf(dataset, request),
    vocabulary: { files, size: vocabulary.size },
    set,
    clipCount: set.clips.length,
    copies,
    series: [],
    shards: [],
    ...orders,
    words: words && { model: words.model, of: wordsOf },
    fingerprintOf: fingerprinter(settings, files, words ? (at) => [essenceOf(at), wordsOf(at)] : essenceOf),
    badRows: rowsLeftOut(dataset.badRows),
    leftOut: [...set.leftOut],
    estimatedBytes: 0,
  };
  const addSeries = (split: string | null, evaluation: boolean, runs: number[][]) => {
    if (runs.length === 0) return;
    const series = {
      name: nameOf(split),
      isSplit: split !== null,
      isOnly: plan.series.length === 0,
      shardCount: runs.length,
    };
    if (plan.series[0]) plan.series[0].isOnly = false;
    plan.series.push(series);
    runs.forEach((members, index) =>
      plan.shards.push({
        shard: { series, index },
        pass: { epoch, evaluation: evaluation || request.evaluation },
        members,
      }),
    );
  };
  const isHeld = (member: number) => {
    const problem = problemOf(member);
    if (problem) plan.leftOut.push(leaveOut(dataset, set.clips.at(member), problem));
    return !problem;
  };

  if (format === 'npz') {
    const batched = planAndSummarise(set, recipe, request);
    if (batched.totals.largestBytes > MAX_BATCH_BYTES) {
      const sizes = `${formatBytes(batched.totals.largestBytes)}, and the limit is ${formatBytes(MAX_BATCH_BYTES)}`;
      throw new UserError('refused', `The largest batch would take ${sizes}. Use smaller batches.`);
    }
    plan.leftOut = droppedFrom(dataset, set, batched.plan);
    plan.estimatedBytes = batched.totals.paddedFrames * frameWidthOf(recipe) * 4;
    for (const group of set.groups) {
      const batches = batched.plan.groupOfBatch.flatMap((owner, batch) =>
        owner === group ? [membersOf(batched, batch).filter(isHeld)] : [],
      );
      addSeries(
        group.name,
        group.evaluation,
        batches.filter((members) => members.length > 0),
      );
    }
    return plan;
  }

  // Each split has its own shards, so that test clips never sit among training clips.
  const bySplit = new Map<string | null, number[]>();
  const sizes = clipSizes(settings, set);
  await inTurns(set.clips.length, (member) => {
    if (!isHeld(member)) return;
    const { split } = set.clips.at(member);
    if (!bySplit.get(split)?.push(member)) bySplit.set(split, [member]);
    plan.estimatedBytes += sizes.likely(member);
  });
  const draws = new Float64Array(request.order === 'source' ? 0 : set.clips.length);
  await inTurns(draws.length, (at) => (draws[at] = seededRandom(recipe.seed, epoch, set.clips.at(at).id, 'shard')()));
  for (const [split, members] of bySplit)
    addSeries(split, isEvaluationSplit(recipe, split), cutIntoShards(members, set, draws, request, sizes.most));
  return plan;
}

/** The bytes that a clip is likely to take, and the most that it can. */
function clipSizes({ recipe, format, store, codec }: ExportSettings, { lengths }: TrainingSet) {
  const { features, audio } = recipe;
  const isRaw = format === 'tfrecord' && Object.values({ ...recipe.shards.fields }).includes('rawSamples');
  const frameBytes = store === 'audio' ? 0 : frameWidthOf(recipe) * 4;
  const fixedFrames = features?.fixedSeconds && (features.fixedSeconds * 1000) / features.hopMs;
  const bytesOf = (
    member: number,
    flacRatio: number,
    opusBytesPerSecond: number,
    textBytes: number,
    textBytesPerSecond: number,
  ) => {
    const samples = lengths.samples[member]!;
    const seconds = samples / audio.sampleRateHz;
    const audioBytes = isRaw
      ? samples * 4
      : { wav: wav16Bytes(samples), flac: samples * 2 * flacRatio, opus: seconds * opusBytesPerSecond }[codec];
    return (
      (store === 'features' ? 0 : audioBytes) +
      (fixedFrames ?? lengths.frames[member]!) * frameBytes +
      textBytes +
      seconds * textBytesPerSecond
    );
  };
  const isTar = ['webdataset', 'shar', 'nemo-tarred'].includes(format);
  return {
    likely: (member: number) => bytesOf(member, 0.55, 4200, isTar ? 2500 : 250, 60),
    most: (member: number) => bytesOf(member, 1.01, 8000, isTar ? 6000 : 1000, 200),
  };
}

/** `draws` has a random number for each clip, unless they keep the source's order. */
function cutIntoShards(
  members: number[],
  set: TrainingSet,
  draws: Float64Array,
  request: ExportRequest,
  bytesOf: (member: number) => number,
): number[][] {
  const { recipe, format, order, clipsPerShard } = request;
  const byDraw = (a: number, b: number) => draws[a]! - draws[b]!;
  if (order === 'shuffled') members.sort(byDraw);
  if (order === 'bucketed') members.sort((a, b) => set.lengths.samples[a]! - set.lengths.samples[b]! || byDraw(a, b));

  const isSharded = formatFacts[format].layout === 'shards';
  const maxClips = isSharded ? (clipsPerShard ?? Infinity) : FILES_PER_RUN;
  const maxBytes = request.shardMegabytes * 1e6;
  let runs: number[][] = [];
  let bytes = 0;
  for (const member of members) {
    bytes += bytesOf(member);
    if (runs.length > 0 && runs.at(-1)!.length < maxClips && bytes <= maxBytes) runs.at(-1)!.push(member);
    else {
      runs.push([member]);
      bytes = bytesOf(member);
    }
  }

  const wantedCount = isSharded && clipsPerShard === null ? recipe.shards.count : null;
  if (wantedCount ?? writerOf(format).equalShards) {
    const isTooLarge = (run: number[]) =>
      run.length > 1 && run.reduce((sum, member) => sum + bytesOf(member), 0) > maxBytes;
    let count = Math.max(runs.length, wantedCount ?? 1);
    while ((runs = evenRuns(members, count)).some(isTooLarge)) count = Math.ceil(count * 1.05);
  }
  return order === 'bucketed' ? runs.map((run) => run.sort(byDraw)) : runs;
}

/** Consecutive runs, none empty, of which the first few have one more than the rest. */
function evenRuns(members: number[], wanted: number): number[][] {
  const count = Math.min(wanted, members.length);
  const startOf = (run: number) => run * Math.floor(members.length / count) + Math.min(run, members.length % count);
  return Array.from({ length: count }, (_, run) => members.slice(startOf(run), startOf(run + 1)));
}
