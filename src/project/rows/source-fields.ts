import { UserError } from '../../errors.ts';
import type { Dataset } from '../dataset.ts';
import { jsonPointerOf } from './filter-sql.ts';
import type { SourceField } from '../filter.ts';

const ROWS_ASKED_FOR_NAMES = 1000;

/** A misspelt name would pass no clip, or after `!=` every clip. */
export async function requireSourceField(dataset: Dataset, field: SourceField): Promise<void> {
  await dataset.read;
  const { database } = dataset.catalogue;
  const { isKnown } = await database.one<{ isKnown: boolean }>(
    'SELECT count(*) > 0 AS isKnown FROM (FROM clips WHERE json_exists(extra, $1) LIMIT 1)',
    [jsonPointerOf(field)],
  );
  if (isKnown) return;
  const { names } = await database.one<{ names: string | null }>(`
    SELECT string_agg(DISTINCT 'field:' || name, ', ' ORDER BY 'field:' || name) AS names
    FROM (SELECT unnest(json_keys(extra)) AS name FROM (FROM clips WHERE extra IS NOT NULL LIMIT ${ROWS_ASKED_FOR_NAMES}))`);
  const others = names ? `There are ${names}.` : 'This source has no fields of its own.';
  throw new UserError('bad-request', `No clip has ${field}. ${others}`);
}
