// The fixes that set one field from itself: text, speaker, label, split, and excluding. They are the ones made on millions
// of clips, so they work on columns, and what DuckDB wrote as JSON goes into the journal as it is.
import type { Catalogue } from '../project/catalogue.ts';
import { SOURCE_ORDER } from '../project/rows/catalogue-tables.ts';
import { wellFormedJson, type Database } from '../project/rows/database.ts';
import type { ColumnRun } from '../project/journal/edit-writer.ts';
import { filterSql } from '../project/rows/filter-sql.ts';
import type { Condition } from '../project/filter.ts';
import { jsonBytes } from '../project/journal/journal-lines.ts';
import { PART_CHANGES } from '../project/sizes.ts';
import { isTextFix, type Fix, type FixOf, type TextFix } from './schema.ts';
import { rewriterOf } from './text.ts';

export type ColumnFix = TextFix | FixOf<'set' | 'exclude' | 'include'>;

export const isColumnFix = (fix: Fix): fix is ColumnFix =>
  isTextFix(fix) || fix.kind === 'set' || fix.kind === 'exclude' || fix.kind === 'include';

const QUERY_PLACES = 10 * PART_CHANGES;

/** What a fix makes of some neighbouring clips of one source. The lists run beside `run.clips`. */
export interface ColumnOutcome {
  source: number;
  matched: number;
  run: ColumnRun;
  seconds: number;
  /** The values before and after, in words. */
  describe: (at: number) => { before: string; after: string };
  /** Positions of the clips that are left with an empty transcript. */
  emptied: number[];
}

/** Under `_` and a column's name, it has a JSON list in UTF-8, or null where no clip is due. */
type Block = { source: number; matched: number } & Record<`_${string}`, Uint8Array | null>;

/** Reads the clips of some places that pass the filter and lack the value `to`, as a block for each part's worth. */
async function blockReader(
  database: Database,
  { field, to }: { field: string; to?: string | boolean | null },
  filter: Condition[],
): Promise<(first: number) => Promise<Block[]>> {
  const { where, parameters } = filterSql(filter);
  const { withPieces, ...has } = await database.one<{ withPieces: number[] | null } & Record<string, unknown>>(
    `SELECT (SELECT list(DISTINCT place // ${QUERY_PLACES}) FROM listed WHERE n < 0) AS withPieces,
       bool_or(retyped) AS source, count(draftBy) > 0 AS draftBy, bool_or(conflict) AS conflict FROM listed`,
  );
  const ofText = Object.entries({ source: 'sourceText', draftBy: 'draftBy', conflict: 'nullif(conflict, false)' });
  const columns = [
    ...Object.entries({ n: 'n', clip: 'key', from: field, microseconds: 'coalesce(duration * 1e6, 0)::BIGINT' }),
    ...ofText.filter(([name]) => field === 'text' && has[name as keyof typeof has]),
  ];
  const isDue = field === 'text' ? 'text IS NOT NULL' : `${field} IS DISTINCT FROM $${parameters.length + 1}`;
  return (first) => {
    const order = withPieces?.includes(first / QUERY_PLACES) ? `ORDER BY ${SOURCE_ORDER}` : '';
    const lists = columns.map(
      ([name, sql]) => `encode(to_json(list(${sql} ${order}) FILTER (${isDue}))) AS "_${name}"`,
    );
    return database.all<Block>(
      `SELECT source, count(*)::INTEGER AS matched, ${lists.join(', ')} FROM clips
       WHERE place >= ${first} AND place < ${first + QUERY_PLACES} AND ${where}
       GROUP BY source, place // ${PART_CHANGES} ORDER BY min(place)`,
      to === undefined ? parameters : [...parameters, to],
    );
  };
}

const bufferOf = (bytes: Uint8Array | null | undefined) =>
  bytes ? Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length) : Buffer.from('[]');

/** `isSpared` names clips that must be left as they are. */
export async function* columnOutcomes(
  catalogue: Catalogue,
  fix: ColumnFix,
  filter: Condition[],
  isSpared: ((source: number, field: ColumnRun['field'], clip: string) => boolean) | null,
): AsyncGenerator<ColumnOutcome> {
  const rewrite = isTextFix(fix) ? rewriterOf(fix) : null;
  const field = fix.kind === 'set' ? fix.field : rewrite ? 'text' : 'excluded';
  const to = fix.kind === 'set' ? fix.value?.trim() || null : rewrite ? undefined : fix.kind === 'exclude';
  const inWords = (value: unknown) =>
    typeof value === 'boolean' ? (value ? 'excluded' : 'included') : ((value as string | null) ?? 'none');

  const outcomeOf = ({ source, matched, ...lists }: Block): ColumnOutcome => {
    const parsed = <Value>(name: string) => JSON.parse(bufferOf(lists[`_${name}`]).toString()) as Value[];
    const [clips, befores] = [parsed<string>('clip'), parsed<string | boolean | null>('from')];
    const afters = rewrite?.(befores as string[]);
    const due: number[] = [];
    for (let at = 0; at < clips.length; at++)
      if (afters?.[at] !== befores[at] && !isSpared?.(source, field, clips[at]!)) due.push(at);
    const isAll = due.length === clips.length;
    const pick = <Value>(values: Value[]) => (isAll ? values : due.map((at) => values[at]!));
    const jsonOf = (name: string) => (isAll ? bufferOf(lists[`_${name}`]) : jsonBytes(pick(parsed(name))));

    const run: ColumnRun = { field, clips: pick(clips), numbers: pick(parsed<number>('n')), same: {}, each: {} };
    for (const name of ['clip', 'from', 'source', 'draftBy', 'conflict'])
      if (name === 'from' && !afters && befores.every((value) => value === befores[0])) run.same.from = befores[0];
      else if (`_${name}` in lists) run.each[name] = jsonOf(name);
    if (afters) run.each.to = Buffer.from(wellFormedJson(pick(afters)));
    else run.same.to = to;
    return {
      source,
      matched,
      run,
      seconds: pick(parsed<number>('microseconds')).reduce((sum, each) => sum + each, 0) / 1e6,
      describe: (at) => ({ before: inWords(befores[due[at]!]), after: afters?.[due[at]!] ?? inWords(to) }),
      emptied: afters ? [...due.keys()].filter((at) => afters[due[at]!]!.trim() === '') : [],
    };
  };

  // DuckDB reads the next places while these are worked on, and takes in the last ones on the other connection.
  const database = await catalogue.database.beside();
  try {
    const read = await blockReader(database, { field, to }, filter);
    let next = read(0);
    for (let end = QUERY_PLACES; end - QUERY_PLACES < catalogue.count; end += QUERY_PLACES) {
      const blocks = await next;
      if (end < catalogue.count) (next = read(end)).catch(() => {});
      for (const block of blocks) yield outcomeOf(block);
    }
    await next;
  } finally {
    await database.close();
  }
}
