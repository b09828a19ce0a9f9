// Finds the changes that were made to a clip. Those of small edits are in memory. Of large ones only a hash of each clip
// is, and the line that holds a change is read again when it is wanted.
import { facetOf, type Change, type Edit, type Facet, type Step } from '../changes.ts';
import { settles } from './fold.ts';
import { hashOf, type Part } from './journal-lines.ts';
import { EditsByHash } from './single-edits.ts';

const PARTS_KEPT = 6;

/** One facet of a large edit. */
class PartIndex {
  /** An open hash table of 1 + a change's position among all of them. It is made when first needed. */
  private table: { slots: Int32Array; hashes: Int32Array; starts: number[] } | undefined;

  constructor(
    readonly edit: Edit,
    readonly parts: Part[],
  ) {}

  /** For each part that may hold any of the clips: pairs of a position in `hashes`, from `wanted`, and a row of the part. */
  candidates(hashes: number[], wanted: number[]): Map<Part, number[]> {
    const { slots, hashes: own, starts } = (this.table ??= this.build());
    const found = this.parts.map((): number[] => []);
    const mask = slots.length - 1;
    let part = 0;
    for (const at of wanted) {
      const hash = hashes[at]!;
      for (let slot = hash & mask; slots[slot] !== 0; slot = (slot + 1) & mask) {
        const position = slots[slot]! - 1;
        if (own[position] !== hash) continue;
        while (position < starts[part]!) part--;
        while (position >= starts[part + 1]!) part++;
        found[part]!.push(at, position - starts[part]!);
      }
    }
    return new Map(found.flatMap((pairs, index) => (pairs.length > 0 ? [[this.parts[index]!, pairs]] : [])));
  }

  private build() {
    const starts = [0];
    for (const { hashes } of this.parts) starts.push(starts.at(-1)! + hashes.length);
    const hashes = new Int32Array(starts.at(-1)!);
    this.parts.forEach((part, index) => hashes.set(part.hashes, starts[index]));
    const slots = new Int32Array(2 ** Math.ceil(Math.log2(1.5 * hashes.length + 1)));
    const mask = slots.length - 1;
    for (let position = 0; position < hashes.length; position++) {
      let slot = hashes[position]! & mask;
      while (slots[slot] !== 0) slot = (slot + 1) & mask;
      slots[slot] = position + 1;
    }
    return { slots, hashes, starts };
  }
}

export class Steps {
  /** How many changes have been read again from the file. */
  reread = 0;
  private readonly small = new Map<string, Step[]>();
  /** Edits that join `small` when it is next needed, which an open from a checkpoint may never do. */
  private readonly unlisted: Edit[] = [];
  /** These stay out of `small`, so that they need not be parsed. */
  private readonly unparsed = new EditsByHash(({ outline }) => outline!.clipHash);
  /** Newest first. */
  private readonly large: { facet: Facet; index: PartIndex }[] = [];
  private readonly recent = new Map<Part, Change[]>();

  constructor(private readonly readPart: (part: Part) => Change[]) {}

  add(edit: Edit): void {
    if (edit.outline) return this.unparsed.add(edit);
    this.unlisted.push(edit);
    if (edit.parts.length === 0) return;
    for (const facet of new Set(edit.parts.map(({ field }) => facetOf[field]))) {
      const parts = edit.parts.filter(({ field }) => facetOf[field] === facet);
      this.large.unshift({ facet, index: new PartIndex(edit, parts) });
    }
  }

  changesIn(part: Part): Change[] {
    const changes = this.recent.get(part) ?? this.readPart(part);
    if (!this.recent.delete(part)) this.reread += changes.length;
    this.recent.set(part, changes);
    if (this.recent.size > PARTS_KEPT) this.recent.delete(this.recent.keys().next().value!);
    return changes;
  }

  /**
   * Each clip's steps, oldest first, in one facet or all. With `depth` 'state', it is only enough of those in force to tell
   * what they add up to, which takes a facet.
   */
  of(clips: string[], facet: Facet | null, depth: 'state' | 'all'): Step[][] {
    if (clips.length === 0) return [];
    for (const edit of this.unlisted.splice(0)) {
      for (const change of edit.changes) {
        const step = { edit, change };
        if (!this.small.get(change.clip)?.push(step)) this.small.set(change.clip, [step]);
      }
    }
    const isWanted = (edit: Edit) => depth === 'all' || !edit.undone;
    /** For each clip, the newest edit so far that settles it. */
    const floors = new Int32Array(clips.length).fill(-1);
    const lists = clips.map((clip, at) => {
      const own = this.smallStepsOf(clip);
      if (!own) return [];
      const steps = own.filter(({ edit, change }) => isWanted(edit) && (!facet || facetOf[change.field] === facet));
      const last = depth === 'state' ? steps.findLastIndex(settles) : -1;
      if (last >= 0) floors[at] = steps[last]!.edit.number;
      return last > 0 ? steps.slice(last) : steps;
    });
    const indexes = this.large.filter((each) => isWanted(each.index.edit) && (!facet || each.facet === facet));
    if (indexes.length === 0) return lists;

    const hashes = clips.map(hashOf);
    let wanted = [...clips.keys()];
    for (const { index } of indexes) {
      const { edit } = index;
      wanted = wanted.filter((at) => floors[at]! < edit.number);
      if (wanted.length === 0) break;
      for (const [part, pairs] of index.candidates(hashes, wanted)) {
        const changes = this.changesIn(part);
        for (let pair = 0; pair < pairs.length; pair += 2) {
          const at = pairs[pair]!;
          const step = { edit, change: changes[pairs[pair + 1]!]! };
          if (step.change.clip !== clips[at]) continue;
          if (lists[at]!.length === 0) lists[at] = [step];
          else lists[at]!.push(step);
          if (depth === 'state' && settles(step)) floors[at] = edit.number;
        }
      }
    }
    for (const steps of lists) if (steps.length > 1) steps.sort((a, b) => a.edit.number - b.edit.number);
    return lists;
  }

  /** Oldest first. */
  private smallStepsOf(clip: string): Step[] | undefined {
    const parsed = this.small.get(clip);
    const others = this.unparsed.isEmpty ? [] : this.unparsed.of(clip);
    if (others.length === 0) return parsed;
    const steps = others
      .map((edit) => ({ edit, change: edit.changes[0]! }))
      .filter(({ change }) => change.clip === clip);
    return steps.concat(parsed ?? []).sort((a, b) => a.edit.number - b.edit.number);
  }
}
