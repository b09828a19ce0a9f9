import type { Durations } from './durations.ts';

/** A bucket is cut into slices that end at these shares of its clips; thinner at the top, which sets the padding. */
const sliceEnds = [0.2, 0.4, 0.58, 0.73, 0.84, 0.91, 0.955, 0.98, 0.992, 0.997, 0.9992, 1];

/** Batches of more clips are priced as if they had this many. By then the longest is from the top slice. */
const largestBatch = 4096;

/** For each slice's end F, by m: F^m, and the sum of (i + 1)·F^i over i below m. */
function powerTables(share: number) {
  const powers = new Float64Array(largestBatch + 1).fill(1);
  const weightedSums = new Float64Array(largestBatch + 1);
  for (let m = 1; m <= largestBatch; m++) {
    powers[m] = powers[m - 1]! * share;
    weightedSums[m] = weightedSums[m - 1]! + m * powers[m - 1]!;
  }
  return { share, powers, weightedSums };
}

/**
 * Estimates, in constant time, the samples that the bucket of ranks [start, end) pads to under Lhotse's sampler. Pricing
 * every clip at the bucket's longest instead would spend edges on rare long clips that few batches meet.
 *
 * Each slice stands for clips of its mean length x, of which k = ⌊cap / x⌋ fill a batch. A batch whose longest clip is
 * from the slice that ends at share F, after one that ends at E, closes in one of two ways:
 * - on its k-th clip, with probability F^k − E^k;
 * - on a later clip, which is the first from this slice, with probability (F − E) × that of m ≥ k shorter clips having
 *   left the batch open. That is G^m, where G ends the last slice whose k exceeds m.
 *
 * Summing over slices gives a batch's expected clips and padded samples, whose ratio is the cost of a clip.
 */
export function bucketCost(durations: Durations, maxSeconds: number): (start: number, end: number) => number {
  const { samples, totals, sampleRateHz } = durations;
  const capSamples = maxSeconds * sampleRateHz;
  const slices = [0, ...sliceEnds].map(powerTables);
  const totalBelow = (rank: number) => {
    const whole = Math.floor(rank);
    return rank > whole ? totals[whole]! + (rank - whole) * samples[whole]! : totals[whole]!;
  };

  return (start, end) => {
    const clips = end - start;
    if (clips === 0) return 0;
    const asOneBatch = clips * samples[end - 1]!;
    if (asOneBatch <= capSamples) return asOneBatch;

    let batchClips = 0;
    let batchSamples = 0;
    // The sum, over m from the slice's k up, of (m + 1) × the probability that m clips leave a batch open.
    let weightedOpen = 0;
    let previousFill = Math.min(clips, largestBatch);
    let previousTotal = totals[start]!;
    for (let at = 1; at < slices.length; at++) {
      const previous = slices[at - 1]!;
      const slice = slices[at]!;
      const share = slice.share - previous.share;
      const total = totalBelow(start + clips * slice.share);
      const length = (total - previousTotal) / (clips * share);
      const fill = length * previousFill <= capSamples ? previousFill : Math.max(1, Math.floor(capSamples / length));
      weightedOpen += previous.weightedSums[previousFill]! - previous.weightedSums[fill]!;
      const expectedClips = fill * (slice.powers[fill]! - previous.powers[fill]!) + share * weightedOpen;
      batchClips += expectedClips;
      batchSamples += expectedClips * length;
      previousFill = fill;
      previousTotal = total;
    }
    return (clips * batchSamples) / batchClips;
  };
}
