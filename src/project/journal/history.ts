// The edits of all a dataset's sources as one list. An edit that spans sources has the same id in each journal.
import { UserError } from '../../errors.ts';
import type { Fix } from '../../fixes/schema.ts';
import { countChanges, titleOf, type Edit, type Field, type Step } from '../changes.ts';
import type { Journal } from './journal.ts';

export interface HistoryEntry {
  id: string;
  /** From 1, oldest first. */
  number: number;
  title: string;
  /** ISO 8601. */
  at: string;
  clips: number;
  undone: boolean;
  /** The rule and filter of a bulk fix. */
  fix: Fix | null;
  where: string | null;
}

export type Revisit = 'undo' | 'redo';

/** Oldest first. */
export function historyOf(journals: Journal[]): HistoryEntry[] {
  const entries = new Map<string, Omit<HistoryEntry, 'number'>>();
  for (const edit of journals.flatMap((journal) => journal.allEdits())) {
    const { id, madeAt: at, fix = null, where = null } = edit;
    const clips = edit.clipCount + (entries.get(id)?.clips ?? 0);
    const undone = edit.undone && (entries.get(id)?.undone ?? true);
    entries.set(id, { id, title: titleOf(edit), at, clips, undone, fix, where });
  }
  const list = [...entries.values()];
  if (journals.length > 1) list.sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
  return list.map((entry, index) => ({ ...entry, number: index + 1 }));
}

/** With several sources, the most recent of their journals' candidates. */
export function nextTo(journals: Journal[], op: Revisit): Edit | undefined {
  return journals
    .flatMap((journal) => (op === 'undo' ? journal.nextUndo : journal.nextRedo) ?? [])
    .sort((a, b) => Date.parse(b.at) - Date.parse(a.at))[0];
}

/** The first few clips that an edit changes. */
export function firstKeysOf(journal: Journal, edit: Edit, most: number): string[] {
  const keys = new Set<string>();
  for (const changes of journal.changesOf(edit))
    for (const { clip } of changes) if (keys.size >= most || keys.add(clip).size >= most) return [...keys];
  return [...keys];
}

/** How many of an edit's clips have since been retyped or cut, and so keep what they have whether it is in force or not. */
export function countOverruled(journal: Journal, edit: Edit): number {
  const hasText = countChanges(edit, (field) => field === 'text') > 0;
  const cut = new Set<string>();
  const retyped = new Set<string>();
  for (const later of journal.allEdits().slice(edit.number + 1)) {
    const overrules = (field: Field) => field === 'replaced' || (field === 'text' && hasText && !later.fix);
    for (const changes of later.undone ? [] : journal.changesOf(later, overrules))
      for (const { clip, field } of changes) (field === 'text' ? retyped : cut).add(clip);
  }
  const clips = [...new Set([...cut, ...retyped])];
  const isOverruled = (steps: Step[], at: number) =>
    steps.some((step) => step.edit === edit && (cut.has(clips[at]!) || step.change.field === 'text'));
  return journal.stepsOf(clips).filter(isOverruled).length;
}

/**
 * Reverting or restoring a cut makes clips vanish. Later edits of those would vanish with them, and a later cut would
 * put the same audio in the dataset twice.
 */
export function refuseTangledCuts(journal: Journal, edit: Edit, op: Revisit): void {
  const refuse = (other: Edit, otherOp: string) => {
    const verb = op === 'undo' ? 'reverted' : 'restored';
    throw new UserError(
      'refused',
      `"${titleOf(edit)}" cannot be ${verb} until "${titleOf(other)}" is ${otherOp}, since that edit changes the same audio.`,
    );
  };
  const changes = [...journal.changesOf(edit, (field) => field === (op === 'undo' ? 'cut' : 'replaced'))].flat();
  for (const all of journal.stepsOf(changes.map(({ clip }) => clip))) {
    const later = all.findLast(
      (step) => step.edit.number > edit.number && !step.edit.undone && step.change.field !== 'accepted',
    );
    if (later) refuse(later.edit, 'reverted');
    if (op === 'undo') continue;
    const steps = all.filter((step) => step.edit !== edit);
    const rival = steps.find((step) => step.change.field === 'replaced' && !step.edit.undone);
    if (rival) refuse(rival.edit, 'reverted');
    const makers = steps.filter(({ change }) => change.field === 'cut').map((step) => step.edit);
    if (makers.length > 0 && makers.every(({ undone }) => undone)) refuse(makers.at(-1)!, 'restored');
  }
}
