import { gather, indices, sortByKey } from './sort.ts';

/** Clip lengths in rising order. A clip's place in that order is its rank; a bucket is a range of ranks. */
export class Durations {
  readonly count: number;
  /** By rank. */
  readonly samples: Int32Array;
  /** `totals[rank]` is the sum of the samples below that rank. */
  readonly totals: Float64Array;

  constructor(
    samples: Int32Array,
    readonly sampleRateHz: number,
  ) {
    this.count = samples.length;
    this.samples = gather(samples, sortByKey(indices(this.count), samples));
    this.totals = new Float64Array(this.count + 1);
    for (let rank = 0; rank < this.count; rank++) this.totals[rank + 1] = this.totals[rank]! + this.samples[rank]!;
  }

  seconds(rank: number): number {
    return this.samples[rank]! / this.sampleRateHz;
  }

  /** How many clips fall below a bucket edge. As in Lhotse, one exactly on the edge does. */
  countUpTo(edgeSeconds: number): number {
    return firstWhere(this.count, (rank) => this.seconds(rank) > edgeSeconds);
  }
}

/** The first of 0 to count − 1 that passes a test that all later ones pass too; `count` if none does. */
export function firstWhere(count: number, test: (at: number) => boolean): number {
  let low = 0;
  for (let high = count; low < high;) {
    const middle = (low + high) >>> 1;
    if (test(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}
