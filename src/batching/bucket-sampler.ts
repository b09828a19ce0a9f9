import { cutRuns, pickBatches, type Batches } from './batches.ts';
import { leastPaddingEdges } from './bucket-edges.ts';
import { Durations, firstWhere } from './durations.ts';
import type { Lengths } from './lengths.ts';
import type { BatchingSettings } from './settings.ts';
import { gather, indices, sortByKey } from './sort.ts';

/**
 * Streams clips into duration buckets, each of which fills one batch at a time. A batch closes before the clip that
 * would take it past `maxSeconds`, so only a single clip longer than the cap can exceed it. Lhotse's rule, under
 * `bucketOvershoot`, closes it when a clip as long as its longest so far would, without looking at the next clip.
 */
export function bucketBatches(clips: Int32Array, lengths: Lengths, settings: BatchingSettings): Batches {
  const { sampleRateHz } = lengths;
  const { maxSeconds, bucketCount, bucketOvershoot, dropLast } = settings;
  const samples = gather(lengths.samples, clips);
  const edges =
    settings.bucketEdgesSeconds ??
    leastPaddingEdges(new Durations(samples, sampleRateHz), maxSeconds, bucketCount).at(-1)!;
  const fits = (size: number, longest: number) => (size * longest) / sampleRateHz <= maxSeconds;

  const filling = Array.from({ length: edges.length + 1 }, () => ({ batch: -1, longest: 0 }));
  const batchOf = new Int32Array(lengths.count);
  const sizes: number[] = [];
  for (let at = 0; at < clips.length; at++) {
    const length = samples[at]!;
    const bucket = filling[firstWhere(edges.length, (edge) => length / sampleRateHz <= edges[edge]!)]!;
    const longest = Math.max(bucket.longest, length);
    if (bucket.batch >= 0 && fits(sizes[bucket.batch]! + 1, bucketOvershoot ? bucket.longest : longest)) {
      bucket.longest = longest;
    } else {
      bucket.batch = sizes.push(0) - 1;
      bucket.longest = length;
    }
    sizes[bucket.batch]!++;
    batchOf[clips[at]!] = bucket.batch;
  }

  const batches = cutRuns(sortByKey(clips, batchOf), sizes);
  if (!dropLast) return batches;
  const unfilled = new Set(
    filling.filter(({ batch, longest }) => batch >= 0 && fits(sizes[batch]! + 1, longest)).map(({ batch }) => batch),
  );
  return pickBatches(
    batches,
    indices(sizes.length).filter((batch) => !unfilled.has(batch)),
  );
}
