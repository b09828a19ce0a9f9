import { forEachMember, NONE, type Column, type Partition } from './splits-graph.ts';

/** Nearer to a budget than this share of it is near enough. */
export const CLOSE_ENOUGH = 0.005;
/** The last few sets chosen may be exchanged for others, to come nearer. */
const EXCHANGEABLE = 24;

/** Sets of clips to choose from, and what is known of their clips. */
export interface Stock {
  sets: Partition;
  sizesMs: Float64Array;
  /** Zero for a clip that is no longer to be had. */
  lengthsMs: Float64Array;
  labels: Column;
  /** Each class's share of the whole dataset's length. */
  labelShares: Float64Array;
}

/** A function that admits a set if that brings the classes nearer to their shares of a budget, by chi-square. */
function classKeeper(
  { sets, lengthsMs, labels, labelShares }: Stock,
  budgetMs: number,
  chosen: number[],
): (set: number) => boolean {
  const lackingMs = labelShares.map((share) => share * budgetMs);
  for (const set of chosen) {
    forEachMember(sets, set, (clip) => labels.of[clip] !== NONE && (lackingMs[labels.of[clip]!]! -= lengthsMs[clip]!));
  }
  return (set) => {
    let change = 0;
    const move = (sign: number) => (clip: number) => {
      const label = labels.of[clip]!;
      if (label === NONE) return;
      const before = lackingMs[label]!;
      lackingMs[label] = before - sign * lengthsMs[clip]!;
      change += (lackingMs[label] ** 2 - before ** 2) / labelShares[label]!;
    };
    forEachMember(sets, set, move(1));
    if (change < 0) return true;
    forEachMember(sets, set, move(-1));
    return false;
  };
}

/** At least one of the sets in `order`, from as early in it as may be, whose lengths add up to about `budgetMs`. */
export function fill(stock: Stock, order: Int32Array, budgetMs: number): number[] {
  const { sizesMs } = stock;
  const chosen: number[] = [];
  const isChosen = new Uint8Array(sizesMs.length);
  let lackingMs = budgetMs;
  const takeWhatFits = (admits: (set: number) => boolean) => {
    for (const set of order) {
      if (isChosen[set] || sizesMs[set]! > lackingMs || !admits(set)) continue;
      chosen.push(set);
      isChosen[set] = 1;
      lackingMs -= sizesMs[set]!;
    }
  };
  // In stages, so that every class has some before any has more than its share.
  if (stock.labels.count > 1)
    for (const share of [0.4, 0.8, 1]) takeWhatFits(classKeeper(stock, share * budgetMs, chosen));
  takeWhatFits(() => true);

  // Each step adds the one set, or makes the one exchange, that comes nearest.
  for (let step = 0; step < 4 && Math.abs(lackingMs) > CLOSE_ENOUGH * budgetMs; step++) {
    let best = { missMs: chosen.length === 0 ? Infinity : Math.abs(lackingMs), slot: NONE, set: NONE };
    for (let slot = chosen.length; slot >= Math.max(0, chosen.length - EXCHANGEABLE); slot--) {
      const leaving = chosen[slot];
      const roomMs = lackingMs + (leaving === undefined ? 0 : sizesMs[leaving]!);
      for (const set of order) {
        const missMs = Math.abs(roomMs - sizesMs[set]!);
        if (missMs >= best.missMs || isChosen[set]) continue;
        if (leaving === undefined || leadingLabel(stock, set) === leadingLabel(stock, leaving))
          best = { missMs, slot, set };
      }
    }
    if (best.set === NONE) break;
    const leaving = chosen[best.slot];
    if (leaving !== undefined) {
      isChosen[leaving] = 0;
      lackingMs += sizesMs[leaving]!;
    }
    chosen[best.slot] = best.set;
    isChosen[best.set] = 1;
    lackingMs -= sizesMs[best.set]!;
  }
  return chosen;
}

/** Exchanges stay within a class, so as not to undo the proportions. A set's first clip stands for it. */
function leadingLabel({ sets, labels }: Stock, set: number): number {
  return labels.of[sets.members[sets.starts[set]!]!]!;
}
