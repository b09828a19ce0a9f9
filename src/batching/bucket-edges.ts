import { bucketCost } from './bucket-cost.ts';
import { firstWhere, type Durations } from './durations.ts';

/** How many places an edge may go. The search's time grows with its square. */
const candidateCount = 512;

/** A place for an edge: `rank` clips lie below it. */
interface Cut {
  rank: number;
  seconds: number;
}

/**
 * For each number of buckets from 1 to `maxBuckets`, the edges with the least expected padding when batches of
 * `maxSeconds` are drawn at random from each bucket. A list is shorter where more edges would not help.
 *
 * A bucket's cost depends on no other bucket, so dynamic programming over the candidate edges finds the best set.
 */
export function leastPaddingEdges(durations: Durations, maxSeconds: number, maxBuckets: number): number[][] {
  const cuts = candidateCuts(durations);
  const size = cuts.length;
  const paddedSamples = bucketCost(durations, maxSeconds);
  const costs = new Float64Array(size * size);
  for (let end = 1; end < size; end++) {
    for (let start = 0; start < end; start++)
      costs[end * size + start] = paddedSamples(cuts[start]!.rank, cuts[end]!.rank);
  }

  // `least[end]` is the cost of the clips below cut `end` in the buckets so far; `lastStarts` is how to get there.
  let least = Float64Array.from(cuts, (_, end) => costs[end * size]!);
  const lastStarts: Int32Array[] = [];
  const plans: number[][] = [[]];
  while (plans.length < maxBuckets) {
    const next = least.slice();
    const starts = Int32Array.from(cuts, (_, end) => end);
    for (let end = 2; end < size; end++) {
      for (let start = 1; start < end; start++) {
        const cost = least[start]! + costs[end * size + start]!;
        // The margin keeps rounding error from buying an edge.
        if (cost < next[end]! * (1 - 1e-12)) {
          next[end] = cost;
          starts[end] = start;
        }
      }
    }
    least = next;
    lastStarts.unshift(starts);

    const edges: number[] = [];
    let end = size - 1;
    for (const row of lastStarts) {
      if (row[end] !== end) edges.unshift(cuts[row[end]!]!.seconds);
      end = row[end]!;
    }
    plans.push(edges);
  }
  return plans;
}

/** Lhotse's `estimate_duration_buckets` over every clip: the same amount of audio in each bucket. Repeats are removed. */
export function equalDurationEdges(durations: Durations, buckets: number): number[] {
  const { count, totals } = durations;
  const share = totals[count]! / buckets;
  const edges = new Set<number>();
  for (let start = 0; ;) {
    const below = totals[start]!;
    start = firstWhere(count, (rank) => totals[rank]! - below > share);
    if (start === count) return [...edges];
    edges.add(durations.seconds(start));
  }
}

/**
 * Cuts in rising order, from rank 0 to the last. It keeps halving the span of durations with the most to lose (clips ×
 * width), which puts cuts close together where clips are dense, and finds gaps, outliers and spikes of equal lengths.
 */
function candidateCuts(durations: Durations): Cut[] {
  const { count, samples, sampleRateHz } = durations;
  const cuts: Cut[] = [
    { rank: 0, seconds: 0 },
    { rank: count, seconds: Infinity },
  ];
  const stakeOf = (start: number, end: number) =>
    end - start < 2 ? 0 : (end - start) * (samples[end - 1]! - samples[start]!);
  const stakes = [stakeOf(0, count)];
  while (cuts.length < candidateCount + 2) {
    const span = stakes.indexOf(Math.max(...stakes));
    if (stakes[span] === 0) break;
    const start = cuts[span]!.rank;
    const end = cuts[span + 1]!.rank;
    const longestBelow = durations.countUpTo((durations.seconds(start) + durations.seconds(end - 1)) / 2) - 1;
    // A whole millisecond is easy to read. The one past the clip, not on it, keeps a spike of equal lengths on the
    // same side whichever way a library breaks ties.
    const seconds = (Math.floor((samples[longestBelow]! * 1000) / sampleRateHz) + 1) / 1000;
    const rank = durations.countUpTo(seconds);
    if (rank >= end) {
      stakes[span] = 0;
    } else {
      cuts.splice(span + 1, 0, { rank, seconds });
      stakes.splice(span, 1, stakeOf(start, rank), stakeOf(rank, end));
    }
  }
  return cuts;
}
