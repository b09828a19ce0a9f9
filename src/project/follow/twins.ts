// Rows that share an id are told apart by a hash of their transcripts. So a clip's key changes when its row gains a twin
// or loses one, and its edits have to follow it.
import { createHash } from 'node:crypto';
import type { Catalogue } from '../catalogue.ts';
import type { Journal } from '../journal/journal.ts';

/** `missing` are edited keys that no row has. */
export async function followTwins(
  catalogue: Catalogue,
  source: number,
  { heirs }: Journal,
  missing: Set<string>,
): Promise<void> {
  const twins = await catalogue.database.all<{ key: string; sourceId: string; sourceText: string | null }>(
    `SELECT key, sourceId, sourceText FROM listed WHERE source = ${source} AND sourceId IS NOT NULL`,
  );
  for (const { key, sourceId, sourceText } of twins)
    if (missing.has(sourceId)) heirs.set(key, { from: sourceId, sourceText });

  const formerTwins = new Set([...missing].filter((key) => /#[\da-f]{6}$/.test(key)));
  if (formerTwins.size === 0) return;
  const singles = await catalogue.withKeys(
    ['key', 'sourceText'],
    source,
    [...formerTwins].map((key) => key.slice(0, -7)),
  );
  for (const { key, sourceText } of singles) {
    const formerKey = `${key}#${createHash('sha256')
      .update(sourceText ?? '')
      .digest('hex')
      .slice(0, 6)}`;
    if (formerTwins.has(formerKey)) heirs.set(key, { from: formerKey, sourceText });
  }
}
