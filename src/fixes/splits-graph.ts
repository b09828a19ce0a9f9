// The clips as numbers: which must stay together, and which share a sentence.
import { hashText } from '../random.ts';
import type { SplitClip } from './splits.ts';

export const NONE = -1;

/** A value from 0 to `count` - 1 for each clip, or `NONE`. */
export interface Column {
  of: Int32Array;
  count: number;
}

/** The clips of set `s` are `members` from `starts[s]` up to `starts[s + 1]`. */
export interface Partition extends Column {
  starts: Int32Array;
  members: Int32Array;
}

/** Clips are numbered by a hash of their ids, so nothing that follows depends on the order in which they came. */
export interface ClipTable {
  /** Each clip's position in the caller's list. */
  positions: Int32Array;
  /** Whole and at least 1, so that sums are exact and every clip counts. */
  lengthsMs: Float64Array;
  speakers: Column;
  sentences: Column;
  labels: Column;
  /** Sets of clips that are tied, directly or through others. */
  ties: Column;
}

class DisjointSets {
  readonly #parents: Int32Array;

  constructor(size: number) {
    this.#parents = new Int32Array(size).map((_, item) => item);
  }

  #rootOf(item: number): number {
    const parents = this.#parents;
    while (parents[item] !== item) item = parents[item] = parents[parents[item]!]!;
    return item;
  }

  /** A set's root is its lowest item. */
  join(a: number, b: number): void {
    const [rootA, rootB] = [this.#rootOf(a), this.#rootOf(b)];
    this.#parents[Math.max(rootA, rootB)] = Math.min(rootA, rootB);
  }

  toColumn(): Column {
    const of = new Int32Array(this.#parents.length);
    let count = 0;
    for (let item = 0; item < of.length; item++) {
      const root = this.#rootOf(item);
      of[item] = root === item ? count++ : of[root]!;
    }
    return { of, count };
  }
}

export function tableOf(clips: SplitClip[]): ClipTable {
  const hashes = new Int32Array(clips.length).map((_, position) => hashText(clips[position]!.id, 0));
  const positions = hashes.map((_, position) => position);
  positions.sort((a, b) => hashes[a]! - hashes[b]! || (clips[a]!.id < clips[b]!.id ? -1 : 1));
  const numbers = new Int32Array(clips.length);
  positions.forEach((position, clip) => (numbers[position] = clip));

  // The objects are read in their own order, which is much faster, and values are then renumbered in ours.
  const columnOf = (field: 'speaker' | 'sentence' | 'label'): Column => {
    const seen = new Map<string, number>();
    const of = new Int32Array(clips.length).fill(NONE);
    clips.forEach(({ [field]: value }, position) => {
      if (value === null) return;
      const known = seen.get(value);
      if (known === undefined) seen.set(value, seen.size);
      of[numbers[position]!] = known ?? seen.size - 1;
    });
    const renumbered = new Int32Array(seen.size).fill(NONE);
    let count = 0;
    for (const value of of) if (value !== NONE && renumbered[value] === NONE) renumbered[value] = count++;
    return { of: of.map((value) => (value === NONE ? NONE : renumbered[value]!)), count };
  };

  const lengthsMs = new Float64Array(clips.length);
  const tied = new DisjointSets(clips.length);
  const firstWith = new Map<string, number>();
  clips.forEach(({ seconds, ties }, position) => {
    const clip = numbers[position]!;
    lengthsMs[clip] = Math.max(1, Math.round(seconds * 1000) || 0);
    for (const tie of ties) {
      const first = firstWith.get(tie);
      if (first === undefined) firstWith.set(tie, clip);
      else tied.join(first, clip);
    }
  });
  const [speakers, sentences, labels] = [columnOf('speaker'), columnOf('sentence'), columnOf('label')];
  return { positions, lengthsMs, speakers, sentences, labels, ties: tied.toColumn() };
}

/** The sets of clips that share a value in any of the columns, directly or through others. */
export function partitionBy(columns: [Column, ...Column[]]): Partition {
  const clips = columns[0].of.length;
  const sets = new DisjointSets(clips);
  for (const { of, count } of columns) {
    const firsts = new Int32Array(count).fill(NONE);
    of.forEach((value, clip) => {
      if (value === NONE) return;
      if (firsts[value] === NONE) firsts[value] = clip;
      else sets.join(firsts[value]!, clip);
    });
  }
  const { of, count } = sets.toColumn();
  const starts = new Int32Array(count + 1);
  for (const set of of) starts[set + 1]!++;
  for (let set = 0; set < count; set++) starts[set + 1]! += starts[set]!;
  const next = starts.slice();
  const members = new Int32Array(clips);
  of.forEach((set, clip) => (members[next[set]!++] = clip));
  return { of, count, starts, members };
}

export function forEachMember({ starts, members }: Partition, set: number, visit: (clip: number) => void): void {
  for (let at = starts[set]!; at < starts[set + 1]!; at++) visit(members[at]!);
}

/** For each value of a column, the sum of its clips' amounts. */
export function totalsBy({ of, count }: Column, amounts: Float64Array): Float64Array {
  const totals = new Float64Array(count);
  for (let clip = 0; clip < of.length; clip++) if (of[clip] !== NONE) totals[of[clip]!]! += amounts[clip]!;
  return totals;
}

export const sumOf = (amounts: Float64Array) => amounts.reduce((sum, amount) => sum + amount, 0);
