import { isTextFix } from '../../fixes/schema.ts';
import type { SourceProblem } from '../../formats/source.ts';
import { countChanges, countClips, facetOf, type Edit, type Facet, type Field } from '../changes.ts';
import type { LineReader } from './journal-file.ts';
import { hashOf, type Entry, type Part } from './journal-lines.ts';
import type { Steps } from './steps.ts';

const isText = (field: Field) => field === 'text';

/** All that the lines so far add up to. */
export class JournalState {
  readonly problems: SourceProblem[] = [];
  readonly edits = new Map<string, Edit>();
  /** Each edit once for every line that made, undid or redid it, with where that line starts. */
  readonly events: { edit: Edit; offset: number }[] = [];
  /** The parts of edits whose own line has not come yet, by the edit's id. */
  readonly looseParts = new Map<string, Map<number, Part>>();
  readonly facets = new Set<Facet>();
  readonly undoStack: Edit[] = [];
  redoStack: Edit[] = [];
  /** A digest of the edits of transcripts that are in force, and the rules among all of them. */
  basis = 0;
  readonly rules: Edit[] = [];

  constructor(
    readonly inode: number,
    readonly reader: LineReader,
    readonly steps: Steps,
  ) {}

  /** False for an edit that has lost one of its parts. */
  apply(entry: Entry | Part, offset: number): boolean {
    if (entry.op === 'part') {
      const parts = this.looseParts.get(entry.edit) ?? new Map<number, Part>();
      this.looseParts.set(entry.edit, parts.set(entry.index, entry));
      return true;
    }
    let edit = this.edits.get(entry.op === 'edit' ? entry.id : entry.edit);
    if (entry.op === 'edit') {
      const { id, at, title, fix, where, replays, audited, changes } = entry;
      const loose = this.looseParts.get(id);
      const parts = loose ? [...loose.values()].sort((a, b) => a.index - b.index) : [];
      this.looseParts.delete(id);
      if (edit) return true;
      if (parts.length !== (entry.parts ?? 0)) return false;
      const clipCount = entry.clips ?? (changes.length === 1 ? 1 : countClips(changes));
      const number = this.edits.size;
      edit = {
        id,
        number,
        title,
        fix,
        where,
        replays,
        audited,
        changes,
        parts,
        clipCount,
        undone: false,
        madeAt: at,
        at,
      };
      if (fix && isTextFix(fix) && entry.basis !== undefined) {
        edit.drift = entry.basis ^ this.basis;
        this.rules.push(edit);
      }
      this.edits.set(id, edit);
      this.steps.add(edit);
      for (const { field } of parts.length > 0 ? [...changes, ...parts] : changes) this.facets.add(facetOf[field]);
      this.undoStack.push(edit);
      if (this.redoStack.length > 0) this.redoStack = [];
    } else {
      // Two processes may undo the same edit at once. It is undone once.
      if (!edit || edit.undone === (entry.op === 'undo')) return true;
      edit.undone = entry.op === 'undo';
      edit.at = entry.at;
      const [from, to] = edit.undone ? [this.undoStack, this.redoStack] : [this.redoStack, this.undoStack];
      const index = from.lastIndexOf(edit);
      if (index >= 0) from.splice(index, 1);
      to.push(edit);
    }
    this.events.push({ edit, offset });
    if (countChanges(edit, isText) > 0) {
      const hash = hashOf(edit.id);
      this.basis ^= hash;
      if (entry.op !== 'edit') for (const rule of this.rules) if (rule.number > edit.number) rule.drift! ^= hash;
    }
    return true;
  }
}
