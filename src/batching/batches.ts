/** Batches, flat: batch `i` holds the clips `order[starts[i]]` up to, but not including, `order[starts[i + 1]]`. */
export interface Batches {
  /** Indices into `Lengths`. */
  order: Int32Array;
  /** One more than there are batches. */
  starts: Int32Array;
}

/** Cuts consecutive runs of these sizes from the front of `clips`. Clips past the last run are left out. */
export function cutRuns(clips: Int32Array, sizes: readonly number[]): Batches {
  const starts = new Int32Array(sizes.length + 1);
  for (let batch = 0; batch < sizes.length; batch++) starts[batch + 1] = starts[batch]! + sizes[batch]!;
  return { order: clips.subarray(0, starts[sizes.length]), starts };
}

/** Batches of one size, and a shorter last one unless it is dropped. */
export function evenSizes(count: number, batchSize: number, dropLast: boolean): number[] {
  const sizes = new Array<number>(Math.floor(count / batchSize)).fill(batchSize);
  const rest = count % batchSize;
  if (rest > 0 && !dropLast) sizes.push(rest);
  return sizes;
}

export function cutEvenly(clips: Int32Array, batchSize: number, dropLast: boolean): Batches {
  return cutRuns(clips, evenSizes(clips.length, batchSize, dropLast));
}

/** The batches that `picks` numbers, each at most once, in that order. */
export function pickBatches({ order, starts }: Batches, picks: Int32Array): Batches {
  const picked = new Int32Array(order.length);
  const pickedStarts = new Int32Array(picks.length + 1);
  let filled = 0;
  for (let at = 0; at < picks.length; at++) {
    const batch = picks[at]!;
    for (let from = starts[batch]!; from < starts[batch + 1]!; from++) picked[filled++] = order[from]!;
    pickedStarts[at + 1] = filled;
  }
  return { order: picked.subarray(0, filled), starts: pickedStarts };
}
