import { cutRuns, pickBatches, type Batches } from './batches.ts';
import type { Lengths } from './lengths.ts';
import type { BatchingSettings } from './settings.ts';
import { gather, indices, sortByKey } from './sort.ts';

// The five samplers of espnet2.samplers. `frames` stands for the speech shape file and `tokens` for the text one.
// Whatever `dropLast` says, they keep a batch that is the only one.

export function unsortedBatches(clips: Int32Array, settings: BatchingSettings): Batches {
  return cutRuns(clips, spreadSizes(clips.length, settings));
}

export function sortedBatches(clips: Int32Array, lengths: Lengths, settings: BatchingSettings): Batches {
  const sorted = sortByKey(clips, lengths.frames, settings.sortInBatch === 'descending');
  const batches = unsortedBatches(sorted, settings);
  return settings.sortBatches === settings.sortInBatch ? batches : reverseBatches(batches);
}

/** Folded, length and numel, whose batches shrink as their clips grow. */
export function variableBatches(clips: Int32Array, lengths: Lengths, settings: BatchingSettings): Batches {
  const sorted = sortByKey(clips, lengths.frames);
  const shapes = { frames: gather(lengths.frames, sorted), tokens: gather(lengths.tokens, sorted) };
  const widths =
    settings.sampler === 'numel'
      ? { frame: lengths.frameWidth, token: lengths.vocabularySize }
      : { frame: 1, token: 1 };
  const sizes =
    settings.sampler === 'folded'
      ? foldedSizes(shapes, settings)
      : (settings.hardCap ? cappedSizes : overshootingSizes)(shapes, widths, settings);

  const batches = cutRuns(sorted, sizes);
  if (settings.sortInBatch === 'ascending') {
    return settings.sortBatches === 'ascending' ? batches : reverseBatches(batches);
  }
  const mirrored = cutRuns(batches.order.reverse(), sizes.reverse());
  return settings.sortBatches === 'descending' ? mirrored : reverseBatches(mirrored);
}

/** By place in the order of rising `frames`. */
type Shapes = Pick<Lengths, 'frames' | 'tokens'>;

/** The bins that one frame and one token cost. */
interface Widths {
  frame: number;
  token: number;
}

function reverseBatches(batches: Batches): Batches {
  return pickBatches(batches, indices(batches.starts.length - 1).reverse());
}

/** As many batches as can be filled, with the remainder spread over them or dropped. */
function spreadSizes(count: number, { batchSize, dropLast }: BatchingSettings): number[] {
  if (count <= batchSize) return count === 0 ? [] : [count];
  const batches = Math.floor(count / batchSize);
  const start = (batch: number) => (dropLast ? batch * batchSize : Math.floor((batch * count) / batches));
  return Array.from({ length: batches }, (_, batch) => start(batch + 1) - start(batch));
}

function foldedSizes({ frames, tokens }: Shapes, settings: BatchingSettings): number[] {
  const { batchSize, foldFrames, foldTokens, minBatchSize } = settings;
  const sizes: number[] = [];
  let start = 0;
  while (start < frames.length) {
    const folds = Math.floor(Math.max(frames[start]! / foldFrames, tokens[start]! / foldTokens));
    const size = Math.max(minBatchSize, Math.floor(batchSize / (1 + folds)));
    if (start + size > frames.length) break;
    sizes.push(size);
    start += size;
  }
  return spreadShortLast(withRest(sizes, frames.length - start, settings), minBatchSize, 1);
}

/** ESPnet's rule: a batch keeps the clip that took it past `batchBins`, and is priced by that clip alone. */
function overshootingSizes({ frames, tokens }: Shapes, widths: Widths, settings: BatchingSettings): number[] {
  const { batchBins, minBatchSize } = settings;
  const sizes: number[] = [];
  let size = 0;
  for (let at = 0; at < frames.length; at++) {
    size++;
    if (size >= minBatchSize && size * (frames[at]! * widths.frame + tokens[at]! * widths.token) > batchBins) {
      sizes.push(size);
      size = 0;
    }
  }
  return spreadShortLast(withRest(sizes, size, settings), minBatchSize, 0);
}

/** Prices a batch by its padded rectangles, and closes it before the clip that would take it past `batchBins`. */
function cappedSizes({ frames, tokens }: Shapes, widths: Widths, settings: BatchingSettings): number[] {
  const { batchBins, minBatchSize } = settings;
  const sizes: number[] = [];
  let size = 0;
  let mostTokens = 0;
  const hasRoom = (frameCount: number, tokenCount: number) =>
    size < minBatchSize ||
    (size + 1) * (frameCount * widths.frame + Math.max(mostTokens, tokenCount) * widths.token) <= batchBins;
  for (let at = 0; at < frames.length; at++) {
    if (!hasRoom(frames[at]!, tokens[at]!)) {
      sizes.push(size);
      size = mostTokens = 0;
    }
    size++;
    mostTokens = Math.max(mostTokens, tokens[at]!);
  }
  if (size > 0 && !hasRoom(frames.at(-1)!, 0)) return [...sizes, size];
  return topUpShortLast(withRest(sizes, size, settings), minBatchSize);
}

/** Adds a last batch of the clips that did not fill one, unless they are dropped. */
function withRest(sizes: number[], rest: number, { dropLast }: BatchingSettings): number[] {
  if (rest > 0 && (!dropLast || sizes.length === 0)) sizes.push(rest);
  return sizes;
}

/** Deals a last batch below the minimum out to the others, backwards and in a circle, skipping `skip` at first. */
function spreadShortLast(sizes: number[], minBatchSize: number, skip: number): number[] {
  if (sizes.length < 2 || sizes.at(-1)! >= minBatchSize) return sizes;
  const spare = sizes.pop()!;
  for (let dealt = 0; dealt < spare; dealt++) sizes[sizes.length - 1 - ((dealt + skip) % sizes.length)]!++;
  return sizes;
}

/** Fills a last batch below the minimum from those before it, since adding to them would break their cap. */
function topUpShortLast(sizes: number[], minBatchSize: number): number[] {
  for (let batch = sizes.length - 1; batch > 0 && sizes[batch]! < minBatchSize; batch--) {
    sizes[batch - 1]! -= minBatchSize - sizes[batch]!;
    sizes[batch] = minBatchSize;
  }
  if (sizes.length > 1 && sizes[0]! < minBatchSize) sizes.splice(0, 2, sizes[0]! + sizes[1]!);
  return sizes;
}
