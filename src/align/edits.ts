// The edits that follow from a check.
import { UserError } from '../errors.ts';
import type { Change } from '../project/changes.ts';
import type { Dataset } from '../project/dataset.ts';
import { textChange, type EditResult } from '../project/editor.ts';
import { NOT_EXCLUDED, type Condition } from '../project/filter.ts';
import { formatCount } from '../units.ts';
import { withNumbersSpelled } from './accept.ts';
import { checkerOf } from './checker.ts';
import { isKept, keepChange } from './kept.ts';
import { checkColumns } from './suitability.ts';

/** Marks checked transcripts as right, or takes the mark off. */
export async function keepTranscripts(dataset: Dataset, ids: string[], keeps: boolean): Promise<EditResult> {
  const checker = checkerOf(dataset);
  await checker.current();
  const result = await dataset.editor.commit(async () => {
    const changes = dataset.projects.map((): Change[] => []);
    for (const id of new Set(ids)) {
      const row = await dataset.catalogue.get(id);
      if (row.doubt === null) throw new UserError('bad-clip', `"${id}" has not been checked, so it has no doubt.`);
      if (isKept(row) !== keeps) changes[row.source]!.push(keepChange(row, keeps));
    }
    const what = ids.length === 1 ? `the transcript of ${ids[0]}` : formatCount(ids.length, 'transcript');
    return { changes, title: keeps ? `Keep ${what} as right` : `Doubt ${what} again` };
  });
  await checker.current();
  return result;
}

/** Writes the numbers of checked clips in words. `left` names the clips that still have digits. */
export async function spellNumbers(dataset: Dataset, filter: Condition[]): Promise<EditResult & { left: string[] }> {
  const checker = checkerOf(dataset);
  await checker.current();
  const left: string[] = [];
  const result = await dataset.editor.commit(async () => {
    const columns = [...checkColumns, 'sourceText', 'draftBy', 'conflict'] as const;
    const all = await dataset.catalogue.select(columns, [...filter, NOT_EXCLUDED]);
    const rows = all.filter(({ text }) => /\d/.test(text ?? ''));
    const texts = new Map<number, string>();
    // A new transcript would settle a conflict with the source, which is for a person to do.
    for await (const chunk of checker.scores(rows.filter(({ conflict }) => !conflict)))
      for (const { row, score } of chunk) texts.set(row.n, withNumbersSpelled(score));
    const changes = dataset.projects.map((): Change[] => []);
    for (const row of rows) {
      const to = texts.get(row.n) ?? row.text!;
      if (to !== row.text) changes[row.source]!.push(textChange(row, to, row.draftBy));
      if (/\d/.test(to)) left.push(row.id);
    }
    return { changes, title: `Spell out the numbers of ${formatCount(changes.flat().length, 'clip')}` };
  });
  await checker.current();
  return { ...result, left };
}
