import { seededRandom } from '../random.ts';
import { secondsToSamples } from '../units.ts';
import { cutEvenly, cutRuns, evenSizes, pickBatches, type Batches } from './batches.ts';
import { bucketBatches } from './bucket-sampler.ts';
import { sortedBatches, unsortedBatches, variableBatches } from './espnet-samplers.ts';
import type { Lengths } from './lengths.ts';
import type { BatchingSettings } from './settings.ts';
import { shuffleById, shuffleThroughBuffer } from './shuffle.ts';
import { indices, sortByKey, sortByKeyThenText } from './sort.ts';

/** Every clip is in `order` or in `dropped`. Only `repeat` can put a clip in `order` twice. */
export interface Epoch extends Batches {
  /** In source order. */
  dropped: { index: number; code: 'last-batch' | 'over-limit' }[];
}

export interface EpochOptions {
  seed: number;
  /** Counted from 0. */
  epoch: number;
  /** One pass with nothing shuffled, that keeps its last batch. */
  evaluation: boolean;
}

const evaluationSettings = { dropLast: false, repeat: false, shuffleBatches: false } as const;

/** Which clips share each batch of one epoch, and in what order the batches come. */
export function planEpoch(lengths: Lengths, recipeSettings: BatchingSettings, options: EpochOptions): Epoch {
  const settings = options.evaluation ? { ...recipeSettings, ...evaluationSettings } : recipeSettings;
  const clips = withinLimit(baseOrder(lengths, settings), lengths, settings, options.seed);
  let batches = sample(clips, lengths, settings, options);
  if (settings.shuffleBatches && options.epoch >= settings.shuffleStartEpoch) {
    const count = batches.starts.length - 1;
    const random = seededRandom(options.seed, options.epoch, 'batches');
    batches = pickBatches(batches, shuffleThroughBuffer(indices(count), settings.batchBuffer ?? count, random));
  }
  return { ...batches, dropped: findDropped(lengths.count, clips, batches.order) };
}

/** The order from which `limit` takes its first clips. */
function baseOrder(lengths: Lengths, { sampler, reverse }: BatchingSettings): Int32Array {
  const clips = indices(lengths.count);
  // Merging sorted sources, with ties going to the first, is one stable sort by duration and then source.
  if (sampler === 'duration') return sortByKey(sortByKey(clips, lengths.source), lengths.samples, reverse);
  if (sampler === 'text-length') return sortByKeyThenText(clips, lengths.tokens, lengths.paths);
  return clips;
}

function withinLimit(clips: Int32Array, lengths: Lengths, settings: BatchingSettings, seed: number): Int32Array {
  const { limit, limitTo } = settings;
  if (limit === null || limit >= clips.length) return clips;
  if (limitTo === 'first') return clips.subarray(0, limit);
  const chosen = membership(
    lengths.count,
    shuffleById(indices(lengths.count), lengths.ids, seed, 'limit').subarray(0, limit),
  );
  return clips.filter((clip) => chosen[clip]);
}

function sample(clips: Int32Array, lengths: Lengths, settings: BatchingSettings, options: EpochOptions): Batches {
  const { seed, epoch, evaluation } = options;
  const shuffled = (pass: number) => (evaluation ? clips : shuffleById(clips, lengths.ids, seed, pass, 'clips'));
  switch (settings.sampler) {
    case 'in-order': {
      if (!settings.shuffleClips || evaluation) return streamBatches(() => clips, clips.length, settings, epoch);
      const rows = shuffleById(clips, lengths.ids, seed, 'rows');
      const buffered = (pass: number) =>
        shuffleThroughBuffer(rows, settings.clipBuffer, seededRandom(seed, pass, 'clips'));
      return streamBatches(buffered, clips.length, settings, epoch);
    }
    case 'random':
      return streamBatches(shuffled, clips.length, settings, epoch);
    case 'duration':
    case 'text-length':
      return cutEvenly(clips, settings.batchSize, settings.dropLast);
    case 'unsorted':
      return unsortedBatches(clips, settings);
    case 'sorted':
      return sortedBatches(clips, lengths, settings);
    case 'folded':
    case 'length':
    case 'numel':
      return variableBatches(clips, lengths, settings);
    case 'buckets':
      return bucketBatches(shuffled(epoch), lengths, settings);
    case 'segments':
      return segmentBatches(clips, lengths, settings);
  }
}

/** As Coqui STT feeds a long recording to its transcriber. Every segment must be heard, so none is dropped. */
function segmentBatches(clips: Int32Array, { samples, sampleRateHz }: Lengths, settings: BatchingSettings): Batches {
  const mostSamples = secondsToSamples(settings.outlierSeconds, sampleRateHz);
  const usual = clips.filter((clip) => samples[clip]! <= mostSamples);
  const outliers = clips.filter((clip) => samples[clip]! > mostSamples);
  const order = new Int32Array(clips.length);
  order.set(usual);
  order.set(outliers, usual.length);
  const sizes = (count: number, size: number) => evenSizes(count, size, false);
  return cutRuns(
    order,
    sizes(usual.length, settings.batchSize).concat(sizes(outliers.length, settings.outlierBatchSize)),
  );
}

/** An epoch is one pass or, under `repeat`, its own stretch of the endless run of passes. */
function streamBatches(
  orderOfPass: (pass: number) => Int32Array,
  count: number,
  { batchSize, dropLast, repeat }: BatchingSettings,
  epoch: number,
): Batches {
  if (!repeat) return cutEvenly(orderOfPass(epoch), batchSize, dropLast);
  const steps = (dropLast ? Math.floor : Math.ceil)(count / batchSize);
  const stretch = new Int32Array(steps * batchSize);
  for (let filled = 0; filled < stretch.length;) {
    const position = epoch * stretch.length + filled;
    const start = position % count;
    const part = orderOfPass(Math.floor(position / count)).subarray(start, start + stretch.length - filled);
    stretch.set(part, filled);
    filled += part.length;
  }
  return cutEvenly(stretch, batchSize, false);
}

function findDropped(count: number, withinLimit: Int32Array, batched: Int32Array): Epoch['dropped'] {
  const isWithinLimit = membership(count, withinLimit);
  const isBatched = membership(count, batched);
  const dropped: Epoch['dropped'] = [];
  for (let index = 0; index < count; index++) {
    if (!isBatched[index]) dropped.push({ index, code: isWithinLimit[index] ? 'last-batch' : 'over-limit' });
  }
  return dropped;
}

function membership(count: number, clips: Int32Array): Uint8Array {
  const isMember = new Uint8Array(count);
  for (let at = 0; at < clips.length; at++) isMember[clips[at]!] = 1;
  return isMember;
}
