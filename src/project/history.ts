// The edits of all a dataset's sources as one list. An edit that spans sources has the same id in each journal.
import { UserError } from '../errors.ts';
import type { Fix } from '../fixes/schema.ts';
import { titleOf, type Change, type Edit, type Step } from './changes.ts';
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

export const keysOf = ({ changes }: Edit) => [...new Set(changes.map(({ clip }) => clip))];

/** Oldest first. */
export function historyOf(journals: Journal[]): HistoryEntry[] {
  const entries = new Map<string, Omit<HistoryEntry, 'number'>>();
  for (const edit of journals.flatMap((journal) => journal.allEdits())) {
    const { id, madeAt: at, fix = null, where = null } = edit;
    const clips = keysOf(edit).length + (entries.get(id)?.clips ?? 0);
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

/** The steps on a clip that are in force, and came after `edit`. */
function stepsAfter(journal: Journal, clip: string, edit: Edit): Step[] {
  const steps = journal.stepsOf(clip);
  return steps.slice(steps.findLastIndex((step) => step.edit === edit) + 1).filter((step) => !step.edit.undone);
}

/** How many of an edit's clips have since been retyped or cut, and so keep what they have whether it is in force or not. */
export function countOverruled(journal: Journal, edit: Edit): number {
  const overrules = (own: Change, { change, edit: later }: Step) =>
    change.field === 'replaced' || (own.field === 'text' && change.field === 'text' && !later.fix);
  const overruled = edit.changes.filter((own) =>
    stepsAfter(journal, own.clip, edit).some((step) => overrules(own, step)),
  );
  return new Set(overruled.map(({ clip }) => clip)).size;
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
  for (const { clip, field } of edit.changes) {
    if (field !== (op === 'undo' ? 'cut' : 'replaced')) continue;
    const later = stepsAfter(journal, clip, edit).findLast(({ change }) => change.field !== 'accepted');
    if (later) refuse(later.edit, 'reverted');
    if (op === 'undo') continue;
    const steps = journal.stepsOf(clip).filter((step) => step.edit !== edit);
    const rival = steps.find((step) => step.change.field === 'replaced' && !step.edit.undone);
    if (rival) refuse(rival.edit, 'reverted');
    const makers = steps.filter(({ change }) => change.field === 'cut').map((step) => step.edit);
    if (makers.length > 0 && makers.every(({ undone }) => undone)) refuse(makers.at(-1)!, 'restored');
  }
}
