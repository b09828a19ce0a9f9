// Chooses one held-out split. Groups (speakers, with whatever is tied to them) go to it whole. Where they share
// sentences with the rest, each such sentence goes to one side and the other side's readings are dropped. The best cut
// is NP-hard to find, so this alternates: the cheapest sentences for the groups, then the groups that read those
// sentences most.
import type { Random } from '../random.ts';
import { CLOSE_ENOUGH, fill, type Stock } from './splits-fill.ts';
import { forEachMember, NONE, sumOf, totalsBy, type Column, type Partition } from './splits-graph.ts';

/** Groups under this share of the target are equally welcome. Larger ones are taken only when those run out. */
const SMALL_SHARE = 1 / 20;
/** More speakers than the hours need let the split do with fewer sentences. Their total is tried in steps of this. */
const BUDGET_STEP = 1.15;
const STEPS_WITHOUT_GAIN = 4;
const MAX_ROUNDS = 5;

export interface Pool {
  groups: Partition;
  /** Groups, joined by their sentences. */
  components: Partition;
  /** All `NONE` if sentences may be shared. */
  sentences: Column;
  labels: Column;
  labelShares: Float64Array;
  /** Zero for a clip that an earlier split took or dropped. */
  lengthsMs: Float64Array;
}

export interface HeldOut {
  groups: number[];
  sentences: number[];
}

interface Choice extends HeldOut {
  droppedMs: number;
  missMs: number;
  /** In milliseconds of dropped audio, with the choice's other faults converted to that. */
  cost: number;
}

class Chooser {
  readonly #pool: Pool;
  readonly #stock: Stock;
  readonly #sentenceMs: Float64Array;
  readonly #totalMs: number;
  readonly #groupsLeft: number;
  /** Scratch: how much of each sentence the groups on trial read. */
  readonly #ownMs: Float64Array;

  constructor(
    pool: Pool,
    readonly targetMs: number,
    readonly groupsToLeave: number,
    readonly random: Random,
  ) {
    this.#pool = pool;
    this.#stock = { ...pool, sets: pool.groups, sizesMs: totalsBy(pool.groups, pool.lengthsMs) };
    this.#sentenceMs = totalsBy(pool.sentences, pool.lengthsMs);
    this.#totalMs = sumOf(pool.lengthsMs);
    this.#groupsLeft = this.#stock.sizesMs.filter((sizeMs) => sizeMs > 0).length;
    this.#ownMs = new Float64Array(pool.sentences.count);
  }

  choose(): Choice | null {
    let best = this.#bestBudget(this.#ordered(this.#stock, (group) => this.#sharedShare(group)));
    if (best && this.#isFree(best)) return best;
    // Speakers who read only each other's sentences are dear one by one, and free together.
    const { components, groups, lengthsMs } = this.#pool;
    const stock = { ...this.#pool, sets: components, sizesMs: totalsBy(components, lengthsMs) };
    const whole = new Set<number>();
    for (const component of fill(
      stock,
      this.#ordered(stock, () => 0),
      this.targetMs,
    )) {
      forEachMember(components, component, (clip) => lengthsMs[clip]! > 0 && whole.add(groups.of[clip]!));
    }

    for (let round = 0; best && round < MAX_ROUNDS; round++) {
      const next = this.#bestBudget(this.#orderedAround(best));
      if (!next || next.cost >= best.cost) break;
      best = next;
    }
    return cheaper(best, this.#weigh([...whole]));
  }

  #isFree({ droppedMs, missMs }: Choice): boolean {
    return droppedMs === 0 && Math.abs(missMs) <= CLOSE_ENOUGH * this.targetMs;
  }

  /** The sets that are left: small before large, then by `dearness` from 0 to 1 in tenths, then at random. */
  #ordered({ sizesMs }: Stock, dearness: (set: number) => number): Int32Array {
    return sortedBy(sizesMs, (set) => {
      const size = Math.max(0, Math.ceil(Math.log2(sizesMs[set]! / (SMALL_SHARE * this.targetMs))));
      return 11 * size + Math.ceil(10 * dearness(set)) + this.random();
    });
  }

  /** The groups that are left, by the share of their audio that `choice` would have no use for. */
  #orderedAround(choice: Choice): Int32Array {
    const { groups, sentences, lengthsMs } = this.#pool;
    const { sizesMs } = this.#stock;
    const isTaken = new Uint8Array(sentences.count);
    for (const sentence of choice.sentences) isTaken[sentence] = 1;
    const usedMs = totalsBy(
      groups,
      lengthsMs.map((lengthMs, clip) => {
        const sentence = sentences.of[clip]!;
        return sentence === NONE || isTaken[sentence] ? lengthMs : 0;
      }),
    );
    return sortedBy(sizesMs, (group) => {
      const bulk = Math.max(0, sizesMs[group]! / this.targetMs - SMALL_SHARE);
      return 1 - usedMs[group]! / sizesMs[group]! + bulk + 0.01 * this.random();
    });
  }

  /** How much of a group's sentences others read: 0 for none, towards 1 as their readings outweigh its own. */
  #sharedShare(group: number): number {
    const { groups, sentences, lengthsMs } = this.#pool;
    let sharedMs = 0;
    forEachMember(groups, group, (clip) => {
      const [sentence, lengthMs] = [sentences.of[clip]!, lengthsMs[clip]!];
      if (sentence !== NONE && lengthMs > 0) sharedMs += lengthMs * (1 - lengthMs / this.#sentenceMs[sentence]!);
    });
    return sharedMs / this.#stock.sizesMs[group]!;
  }

  #bestBudget(order: Int32Array): Choice | null {
    let best: Choice | null = null;
    let idleSteps = 0;
    let count = 0;
    for (
      let budgetMs = this.targetMs;
      budgetMs < this.#totalMs && idleSteps < STEPS_WITHOUT_GAIN;
      budgetMs *= BUDGET_STEP
    ) {
      const groups = fill(this.#stock, order, budgetMs);
      const choice = this.#weigh(groups);
      if (choice && this.#isFree(choice)) return choice;
      // Where groups are large, several budgets buy the same number of them.
      if (cheaper(best, choice) !== best) [best, idleSteps] = [choice, 0];
      else if (groups.length > count) idleSteps++;
      count = groups.length;
    }
    // When the targets leave little room, filling them can leave too few groups for the other splits.
    return best ?? this.#weigh([...order.subarray(0, 1)]);
  }

  /** The best sentences for these groups, and what that costs. Null if too little would be left. */
  #weigh(chosen: number[]): Choice | null {
    if (chosen.length === 0 || this.#groupsLeft - chosen.length < this.groupsToLeave) return null;
    const { groups, sentences, lengthsMs } = this.#pool;
    const [ownMs, allMs, { sizesMs }] = [this.#ownMs, this.#sentenceMs, this.#stock];
    const read: number[] = [];
    let [chosenMs, squares, keptMs] = [0, 0, 0];
    for (const group of chosen) {
      chosenMs += sizesMs[group]!;
      squares += sizesMs[group]! ** 2;
      forEachMember(groups, group, (clip) => {
        const sentence = sentences.of[clip]!;
        if (sentence === NONE) keptMs += lengthsMs[clip]!;
        else if (lengthsMs[clip]! > 0) {
          if (ownMs[sentence] === 0) read.push(sentence);
          ownMs[sentence]! += lengthsMs[clip]!;
        }
      });
    }

    const taken: number[] = [];
    let restMs = this.#totalMs - chosenMs;
    read.sort((a, b) => allMs[a]! / ownMs[a]! - allMs[b]! / ownMs[b]! || a - b);
    for (const sentence of read) {
      const [gainMs, lossMs] = [ownMs[sentence]!, allMs[sentence]! - ownMs[sentence]!];
      ownMs[sentence] = 0;
      const comesNearer = keptMs === 0 || keptMs + gainMs / 2 <= this.targetMs;
      if (lossMs > 0 && !(comesNearer && lossMs < restMs)) continue;
      taken.push(sentence);
      keptMs += gainMs;
      restMs -= lossMs;
    }
    if (keptMs === 0) return null;

    const droppedMs = this.#totalMs - restMs - keptMs;
    const missMs = keptMs - this.targetMs;
    // Too much only takes from training, but too little is not what was asked for.
    const missCost = missMs > 0 ? 3 * missMs : -missMs * Math.max(3, this.#totalMs / this.targetMs / 2);
    const fewGroupsCost = (2 * this.targetMs * squares) / chosenMs ** 2;
    return { groups: chosen, sentences: taken, droppedMs, missMs, cost: droppedMs + missCost + fewGroupsCost };
  }
}

const cheaper = (a: Choice | null, b: Choice | null) => (b && (!a || b.cost < a.cost) ? b : a);

/** The sets that are not empty, by a key. */
function sortedBy(sizesMs: Float64Array, keyOf: (set: number) => number): Int32Array {
  const keys = sizesMs.map((sizeMs, set) => (sizeMs > 0 ? keyOf(set) : 0));
  const sets = new Int32Array(keys.length).map((_, set) => set).filter((set) => sizesMs[set]! > 0);
  return sets.sort((a, b) => keys[a]! - keys[b]! || a - b);
}

/** Null if no split can be made that leaves `groupsToLeave` groups, and something to train on. */
export function holdOut(pool: Pool, targetMs: number, groupsToLeave: number, random: Random): HeldOut | null {
  return new Chooser(pool, targetMs, groupsToLeave, random).choose();
}
