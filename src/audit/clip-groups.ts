import type { Observation } from './finding.ts';

/** What a check finds in one group: an observation for some of its clips, each by its `n`. */
export interface Verdict {
  found: [n: number, observation: Observation][];
}

/** Clips grouped by a key, with a check's verdict on each group. Only the groups that have changed are judged again. */
export class ClipGroups<Key, Found extends Verdict = Verdict> {
  /** A group that its check had nothing to say about has none. */
  readonly verdicts = new Map<Key, Found>();
  readonly found = new Map<number, Observation>();
  /** Most groups have one clip, which takes less memory without a list. */
  private readonly members = new Map<Key, number | number[]>();
  private readonly changed = new Set<Key>();

  /** `judge` is not asked about a group of fewer than `fewest` clips. */
  constructor(
    private readonly judge: (members: number[], key: Key) => Found | null,
    private readonly fewest = 2,
  ) {}

  get size(): number {
    return this.members.size;
  }

  /** Null is no group. The groups count as changed even where they are the same. */
  move(n: number, from: Key | null, to: Key | null): void {
    if (from !== null && from !== to) {
      const rest = this.membersOf(from).filter((other) => other !== n);
      if (rest.length > 0) this.members.set(from, rest);
      else this.members.delete(from);
    }
    if (to !== null && from !== to) {
      const others = this.members.get(to);
      if (Array.isArray(others)) others.push(n);
      else this.members.set(to, others === undefined ? n : [others, n]);
    }
    if (from !== null) this.changed.add(from);
    if (to !== null && (this.fewest === 1 || Array.isArray(this.members.get(to)))) this.changed.add(to);
  }

  /** Judges the groups that have changed, and returns the clips that had or now have a finding in them. */
  settle(): number[] {
    const touched: number[] = [];
    for (const key of this.changed) {
      for (const [n] of this.verdicts.get(key)?.found ?? []) if (this.found.delete(n)) touched.push(n);
      this.verdicts.delete(key);
    }
    for (const key of this.changed) {
      const members = this.membersOf(key);
      const verdict = members.length >= this.fewest ? this.judge(members, key) : null;
      if (!verdict) continue;
      this.verdicts.set(key, verdict);
      for (const [n, observation] of verdict.found) {
        touched.push(n);
        this.found.set(n, observation);
      }
    }
    this.changed.clear();
    return touched;
  }

  private membersOf(key: Key): number[] {
    const members = this.members.get(key) ?? [];
    return Array.isArray(members) ? members : [members];
  }
}
