// The edits of all a dataset's sources as one list. An edit that spans sources has the same id in each journal.
import { UserError } from '../errors.ts';
import type { Fix } from '../fixes/schema.ts';
import { titleOf, type Edit } from './changes.ts';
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
  replays?: string;
}

export type Revisit = 'undo' | 'redo';

export const keysOf = ({ changes }: Edit) => [...new Set(changes.map(({ clip }) => clip))];

/** Oldest first. */
export function historyOf(journals: Journal[]): HistoryEntry[] {
  const entries = new Map<string, Omit<HistoryEntry, 'number'>>();
  for (const edit of journals.flatMap((journal) => journal.allEdits())) {
    const { id, madeAt: at, undone, fix = null, where = null, replays } = edit;
    const clips = keysOf(edit).length + (entries.get(id)?.clips ?? 0);
    entries.set(id, { id, title: titleOf(edit), at, clips, undone, fix, where, replays });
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

/** Cuts build on each other. Taking one out from under another would put the same audio in the dataset twice. */
export function refuseTangledCuts(journal: Journal, edit: Edit, op: Revisit): void {
  const refuse = (message: string) => {
    throw new UserError('refused', `"${titleOf(edit)}" cannot be ${message}`);
  };
  for (const { clip, field } of edit.changes) {
    if (field !== (op === 'undo' ? 'cut' : 'replaced')) continue;
    const steps = journal.stepsOf(clip);
    const later = steps.find((step) => step.change.field === 'replaced' && !step.edit.undone && step.edit !== edit);
    if (later) refuse(`${op === 'undo' ? 'reverted' : 'restored'} before "${titleOf(later.edit)}" is reverted.`);
    const makers = steps.filter(({ change }) => change.field === 'cut').map((step) => step.edit);
    if (op === 'redo' && makers.length > 0 && makers.every(({ undone }) => undone))
      refuse(`restored before "${titleOf(makers.at(-1)!)}" is.`);
  }
}
