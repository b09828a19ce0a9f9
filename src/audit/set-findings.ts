// Keeps the findings that compare clips up to date. An edit costs as much as the groups that its clip is in.
import type { Recipe } from '../recipes/schema.ts';
import { isEvaluationSplit } from '../recipes/training-set.ts';
import type { AuditedClip } from './audited-clip.ts';
import { ClipGroups, type Verdict } from './clip-groups.ts';
import type { CopyGroup, Twins } from './copies.ts';
import type { Observation } from './finding.ts';
import {
  copyOf,
  findLeak,
  findOverlaps,
  imbalanceOf,
  leakKeys,
  leakOfWhole,
  notTrained,
  segmentKey,
  sideOf,
  TRAINING,
  type Leak,
  type Shared,
} from './set-checks.ts';

/** A clip as it was, or undefined if it was not in the set. */
export type Formerly = Map<number, AuditedClip | undefined>;

/** Speakers, sentences or recordings that are in two splits. */
class Leaks {
  whole: Observation | null = null;
  private readonly groups: ClipGroups<string, Leak>;
  private heldOut = 0;

  constructor(
    private readonly what: Shared,
    clipsOf: (members: number[]) => AuditedClip[],
  ) {
    this.groups = new ClipGroups((members, key) => findLeak(what, key, clipsOf(members)));
  }

  /** Where the dataset as a whole is at fault, its clips get a note, or nothing if it could not have been otherwise. */
  of(n: number): Observation | undefined {
    const observation = this.groups.found.get(n);
    if (!observation || !this.whole) return observation;
    return this.whole.severity === 'info' ? undefined : { ...observation, severity: 'info' };
  }

  move(n: number, from: AuditedClip | undefined, to: AuditedClip | undefined): void {
    const [was, is] = [from ? leakKeys[this.what](from) : null, to ? leakKeys[this.what](to) : null];
    if (was === is && from?.row.split === to?.row.split && from?.row.start === to?.row.start) return;
    this.heldOut +=
      Number(is !== null && sideOf(to!) !== TRAINING) - Number(was !== null && sideOf(from!) !== TRAINING);
    this.groups.move(n, was, is);
  }

  settle(): number[] {
    const { groups, whole: before } = this;
    const touched = groups.settle();
    let shared = 0;
    for (const { heldOut } of groups.verdicts.values()) shared += heldOut;
    this.whole = leakOfWhole(this.what, groups.size, groups.found.size, { all: this.heldOut, shared });
    const isAsBefore = !before === !this.whole && before?.severity === this.whole?.severity;
    return isAsBefore ? touched : touched.concat([...groups.found.keys()]);
  }
}

export class SetFindings {
  /** What is found of the dataset as a whole. */
  whole: Observation[] = [];
  /** By the twins that a search found, some of which may have left the set since. */
  private readonly copyGroups = new Map<Twins, CopyGroup[]>();
  private readonly copyFindings = new Map<number, Observation>();
  private readonly sides = new Map<string, number>();
  /** Null until the set has two sides. `originals` are the clips in the leaks' groups. */
  private apart: { overlaps: ClipGroups<string>; leaks: Leaks[]; originals: Map<number, AuditedClip> } | null = null;
  private readonly classes: ClipGroups<string, Verdict & { trained: number }>;
  private hasClasses = false;

  /** `clips` is the caller's, who changes it and then calls `update`. */
  constructor(
    private readonly clips: Map<number, AuditedClip>,
    recipe: Recipe,
    private readonly classRatio: number,
  ) {
    const tested = new Map<string | null, boolean>();
    const isTrained = (n: number) => {
      const { split } = clips.get(n)!.row;
      if (!tested.has(split)) tested.set(split, isEvaluationSplit(recipe, split));
      return !tested.get(split);
    };
    this.classes = new ClipGroups((members, label) => {
      const trained = members.filter(isTrained).length;
      return { trained, found: trained > 0 ? [] : members.map((n) => [n, notTrained(label)]) };
    }, 1);
  }

  get copies(): CopyGroup[] {
    return [...this.copyGroups.values()].flat();
  }

  of(n: number): Observation[] {
    const { apart } = this;
    return [
      this.copyFindings.get(n) ?? apart?.overlaps.found.get(n),
      ...(apart?.leaks.map((leaks) => leaks.of(n)) ?? []),
      this.hasClasses ? this.classes.found.get(n) : undefined,
    ].filter((observation) => observation !== undefined);
  }

  /** Takes up the clips that have changed, and the copies that they are among. Returns every clip whose findings may have. */
  update(changed: Formerly, copies: Map<Twins, CopyGroup[]>): Set<number> {
    const touched = new Set(changed.keys());
    for (const [twins, groups] of copies) {
      this.copyGroups.set(twins, groups);
      for (const { n } of twins) {
        touched.add(n);
        this.copyFindings.delete(n);
      }
      for (const group of groups) for (const copy of group.others) this.copyFindings.set(copy.n, copyOf(copy, group));
    }
    for (const [n, was] of changed) {
      const is = this.clips.get(n);
      this.countSide(was, -1);
      this.countSide(is, 1);
      if (was?.row.label !== is?.row.label || was?.row.split !== is?.row.split)
        this.classes.move(n, was?.row.label ?? null, is?.row.label ?? null);
    }
    this.keepApart(changed, touched);

    for (const n of this.classes.settle()) touched.add(n);
    const trained = [...this.classes.verdicts].flatMap(([name, { trained: count }]) => (count ? { name, count } : []));
    if (this.hasClasses !== trained.length >= 2) for (const n of this.classes.found.keys()) touched.add(n);
    this.hasClasses = trained.length >= 2;
    const leaks = this.apart?.leaks.map(({ whole }) => whole) ?? [];
    this.whole = [...leaks, imbalanceOf(trained, this.classRatio)].filter((observation) => observation !== null);
    return touched;
  }

  private countSide(clip: AuditedClip | undefined, step: number): void {
    const side = clip ? sideOf(clip) : null;
    if (side === null) return;
    this.sides.set(side, (this.sides.get(side) ?? 0) + step);
    if (this.sides.get(side) === 0) this.sides.delete(side);
  }

  private keepApart(changed: Formerly, touched: Set<number>): void {
    const { clips, copyFindings } = this;
    const isNew = !this.apart;
    if (isNew) {
      if (this.sides.size < 2) return;
      for (const n of clips.keys()) touched.add(n);
    }
    const clipsOf = (members: number[]) => members.map((n) => clips.get(n)!);
    const { overlaps, leaks, originals } = (this.apart ??= {
      overlaps: new ClipGroups<string>((members) => findOverlaps(clipsOf(members), copyFindings)),
      leaks: (['recording', 'speaker', 'sentence'] as const).map((what) => new Leaks(what, clipsOf)),
      originals: new Map<number, AuditedClip>(),
    });
    for (const n of touched) {
      const was = isNew ? undefined : changed.has(n) ? changed.get(n) : clips.get(n);
      overlaps.move(n, segmentKey(was), segmentKey(clips.get(n)));
    }
    for (const n of overlaps.settle()) touched.add(n);
    for (const n of touched) {
      // A copy has been named as such, and naming its recording, speaker and sentence too would say it four times.
      const clip = clips.get(n);
      const original =
        clip && sideOf(clip) !== null && !copyFindings.has(n) && !overlaps.found.has(n) ? clip : undefined;
      if (original === originals.get(n)) continue;
      for (const each of leaks) each.move(n, originals.get(n), original);
      if (original) originals.set(n, original);
      else originals.delete(n);
    }
    for (const n of leaks.flatMap((each) => each.settle())) touched.add(n);
  }
}
