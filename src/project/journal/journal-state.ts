import { isTextFix } from '../../fixes/schema.ts';
import type { SourceProblem } from '../../formats/source.ts';
import { countChanges, countClips, facetOf, type Edit, type Facet, type Field } from '../changes.ts';
import type { LineReader } from './journal-file.ts';
import { hashOf, type Entry, type Part } from './journal-lines.ts';
import { EditsByHash } from './single-edits.ts';
import type { Steps } from './steps.ts';

const idHashOf = (edit: Edit) => edit.outline?.idHash ?? hashOf(edit.id);
const isText = (field: Field) => field === 'text';

/** All that the lines so far add up to. */
export class JournalState {
  readonly problems: SourceProblem[] = [];
  /** Oldest first. */
  readonly edits: Edit[] = [];
  private readonly byId = new EditsByHash(idHashOf);
  /** Each edit once for every line that made, undid or redid it, with where that line starts. */
  readonly events: { edits: Edit[]; offsets: number[] } = { edits: [], offsets: [] };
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

  editWithId(id: string): Edit | undefined {
    return this.byId.of(id).find((edit) => edit.id === id);
  }

  /** False for an edit that has lost one of its parts. */
  apply(entry: Entry | Part, offset: number): boolean {
    if (entry.op === 'part') {
      const parts = this.looseParts.get(entry.edit) ?? new Map<number, Part>();
      this.looseParts.set(entry.edit, parts.set(entry.index, entry));
    } else if (entry.op === 'edit') return this.make(entry, offset);
    else this.revisit(entry, offset);
    return true;
  }

  private make(entry: Entry & { op: 'edit' }, offset: number): boolean {
    const { id, at, title, fix, where, replays, audited, changes } = entry;
    const loose = this.looseParts.get(id);
    const parts = loose ? [...loose.values()].sort((a, b) => a.index - b.index) : [];
    this.looseParts.delete(id);
    if (this.editWithId(id)) return true;
    if (parts.length !== (entry.parts ?? 0)) return false;
    const clipCount = entry.clips ?? (changes.length === 1 ? 1 : countClips(changes));
    const edit: Edit = {
      id,
      number: 0,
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
    this.add(edit, offset);
    return true;
  }

  /** Puts in force an edit that was not there before. */
  add(edit: Edit, offset: number): void {
    edit.number = this.edits.push(edit) - 1;
    this.byId.add(edit);
    this.steps.add(edit);
    if (edit.outline) this.facets.add(facetOf[edit.outline.field]);
    else for (const { field } of [...edit.changes, ...edit.parts]) this.facets.add(facetOf[field]);
    this.undoStack.push(edit);
    if (this.redoStack.length > 0) this.redoStack = [];
    this.noteEvent(edit, offset);
    if (countChanges(edit, isText) > 0) this.basis ^= idHashOf(edit);
  }

  private noteEvent(edit: Edit, offset: number): void {
    this.events.edits.push(edit);
    this.events.offsets.push(offset);
  }

  private revisit(entry: Exclude<Entry, { op: 'edit' }>, offset: number): void {
    const edit = this.editWithId(entry.edit);
    // Two processes may undo the same edit at once. It is undone once.
    if (!edit || edit.undone === (entry.op === 'undo')) return;
    edit.undone = entry.op === 'undo';
    edit.at = entry.at;
    const [from, to] = edit.undone ? [this.undoStack, this.redoStack] : [this.redoStack, this.undoStack];
    const index = from.lastIndexOf(edit);
    if (index >= 0) from.splice(index, 1);
    to.push(edit);
    this.noteEvent(edit, offset);
    if (countChanges(edit, isText) === 0) return;
    const hash = idHashOf(edit);
    this.basis ^= hash;
    for (const rule of this.rules) if (rule.number > edit.number) rule.drift! ^= hash;
  }
}
