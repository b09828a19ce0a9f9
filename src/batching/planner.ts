import { seededRandom } from '../random.ts';
import { equalDurationEdges, leastPaddingEdges } from './bucket-edges.ts';
import { lhotseSnippet, nemoSnippet } from './bucket-snippets.ts';
import { Durations } from './durations.ts';
import type { Lengths } from './lengths.ts';
import type { BatchingSettings } from './settings.ts';
import { shuffleThroughBuffer } from './shuffle.ts';
import { gather, indices } from './sort.ts';

export interface BucketPlan {
  buckets: number;
  /** Each bucket's longest duration, but for the last bucket. Fewer than `buckets` − 1 where more would not help. */
  edgesSeconds: number[];
  /** The share of padding, from 0 to 1, that Lhotse's sampler yields with these edges. */
  padding: number;
  /** The edges that Lhotse chooses when given none: the same amount of audio in each bucket. */
  equalDurationEdgesSeconds: number[];
  equalDurationPadding: number;
  /** Python. */
  lhotse: string;
  /** YAML. */
  nemo: string;
}

/** Clips that each simulation draws: enough to bring its noise to about a tenth of a point. */
const simulatedClips = 200_000;
const maxSimulatedEpochs = 200;

/** The best edges for each number of buckets from 1 to `maxBuckets`, under the settings' `maxSeconds`. */
export function planBuckets(lengths: Lengths, settings: BatchingSettings, maxBuckets: number): BucketPlan[] {
  const durations = new Durations(lengths.samples, lengths.sampleRateHz);
  const paddingWith = lhotseSimulator(durations, settings.maxSeconds);
  let best = { edgesSeconds: [] as number[], padding: Infinity };
  return leastPaddingEdges(durations, settings.maxSeconds, maxBuckets).map((edgesSeconds, at) => {
    const buckets = at + 1;
    const equalDurationEdgesSeconds = equalDurationEdges(durations, buckets);
    const equalDurationPadding = paddingWith(equalDurationEdgesSeconds);
    // The search works on an estimate. The simulation has the last word, so no plan is worse than a rival in hand.
    best = [
      { edgesSeconds, padding: paddingWith(edgesSeconds) },
      { edgesSeconds: equalDurationEdgesSeconds, padding: equalDurationPadding },
      best,
    ].reduce((least, rival) => (rival.padding < least.padding ? rival : least));
    return {
      buckets,
      ...best,
      equalDurationEdgesSeconds,
      equalDurationPadding,
      lhotse: lhotseSnippet(durations, best.edgesSeconds, settings),
      nemo: nemoSnippet(durations, best.edgesSeconds, settings),
    };
  });
}

/**
 * Gives the padding share of Lhotse's `DynamicBucketingSampler` for any edges. Lhotse adds a clip first and closes the
 * batch once another as long as its longest would not fit. Every call replays the same shuffles, so that two sets of
 * edges differ by their merit and not by luck. A small set is run for many epochs; a large one is thinned evenly.
 */
function lhotseSimulator(durations: Durations, maxSeconds: number): (edgesSeconds: number[]) => number {
  const count = Math.min(durations.count, simulatedClips);
  const stride = durations.count / count;
  const samples = gather(
    durations.samples,
    indices(count).map((at) => (at + 0.5) * stride),
  );
  const realSamples = samples.reduce((sum, length) => sum + length, 0);
  if (realSamples === 0) return () => 0;

  const random = seededRandom('planner');
  const epochs = Array.from({ length: Math.min(maxSimulatedEpochs, Math.round(simulatedClips / count)) }, () => {
    const ranks = shuffleThroughBuffer(indices(count), count, random);
    return { ranks, lengths: gather(samples, ranks) };
  });
  const capSamples = maxSeconds * durations.sampleRateHz;
  const bucketOfRank = new Uint8Array(count);

  return (edgesSeconds) => {
    let start = 0;
    [...edgesSeconds, Infinity].forEach((edge, bucket) => {
      const end = Math.ceil(durations.countUpTo(edge) / stride - 0.5);
      bucketOfRank.fill(bucket, start, end);
      start = end;
    });

    let paddedSamples = 0;
    for (const { ranks, lengths } of epochs) {
      const sizes = new Int32Array(edgesSeconds.length + 1);
      const longests = new Int32Array(edgesSeconds.length + 1);
      for (let at = 0; at < count; at++) {
        const bucket = bucketOfRank[ranks[at]!]!;
        const size = ++sizes[bucket]!;
        const longest = (longests[bucket] = Math.max(longests[bucket]!, lengths[at]!));
        if ((size + 1) * longest > capSamples) {
          paddedSamples += size * longest;
          sizes[bucket] = longests[bucket] = 0;
        }
      }
      paddedSamples += sizes.reduce((sum, size, bucket) => sum + size * longests[bucket]!, 0);
    }
    return 1 - (realSamples * epochs.length) / paddedSamples;
  };
}
