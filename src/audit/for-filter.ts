import type { Dataset } from '../project/dataset.ts';
import { isSourceField, type Condition } from '../project/filter.ts';
import { requireSourceField } from '../project/rows/source-fields.ts';
import { severities } from './finding.ts';

/**
 * A filter on findings needs an audit that is up to date. One on doubt needs the results of earlier checks. Any other
 * loads the code of neither. A finding or a source's field that does not exist is refused.
 */
export async function auditIfAsked(dataset: Dataset, filter: Condition[]): Promise<void> {
  for (const { field } of filter) if (isSourceField(field)) await requireSourceField(dataset, field);
  if (filter.some(({ field }) => field === 'doubt'))
    await (await import('../align/checker.ts')).checkerOf(dataset).current();
  const names = filter.flatMap(({ field, values }) => (field === 'finding' ? values : []));
  if (names.length === 0) return;
  const [{ auditorOf }, { checkOf }] = await Promise.all([import('./auditor.ts'), import('./checks.ts')]);
  for (const name of names) if (!(severities as readonly string[]).includes(name)) checkOf(name);
  await auditorOf(dataset).current();
}
