// The fixes that set one field from itself: text, speaker, label, split, and excluding. They are the ones made on millions
// of clips, so they work on columns, and what DuckDB wrote as JSON goes into the journal as it is.
import { randomUUID } from 'node:crypto';
import { WorkerCrash } from '../jobs/worker-process.ts';
import type { Dataset } from '../project/dataset.ts';
import { SOURCE_ORDER } from '../project/rows/catalogue-tables.ts';
import { runStarts, type Database } from '../project/rows/database.ts';
import type { ColumnRun } from '../project/journal/edit-writer.ts';
import { filterSql } from '../project/rows/filter-sql.ts';
import type { Condition } from '../project/filter.ts';
import { jsonBytes, parseList } from '../text/json-lists.ts';
import { LARGE_CLIPS, PART_CHANGES } from '../project/sizes.ts';
import { rewriteBlock, type RewriteOrder } from './rewrite-task.ts';
import { isTextFix, type Fix, type FixOf, type TextFix } from './schema.ts';
import { rewriterOf } from './text.ts';

export type ColumnFix = TextFix | FixOf<'set' | 'exclude' | 'include'>;

export const isColumnFix = (fix: Fix): fix is ColumnFix =>
  isTextFix(fix) || fix.kind === 'set' || fix.kind === 'exclude' || fix.kind === 'include';

const QUERY_PLACES = 10 * PART_CHANGES;
const BLOCKS_PER_WORKER = 4;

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
    const lists = columns.map(([name, sql]) => {
      // Whole numbers need no escaping, and joining them takes a third of the time.
      const json = ['n', 'microseconds'].includes(name)
        ? `'[' || string_agg(${sql}, ',' ${order}) FILTER (${isDue}) || ']'`
        : `to_json(list(${sql} ${order}) FILTER (${isDue}))`;
      return `encode(${json}) AS "_${name}"`;
    });
    return database.all<Block>(
      `SELECT source, count(*)::INTEGER AS matched, ${lists.join(', ')} FROM clips
       WHERE place >= ${first} AND place < ${first + QUERY_PLACES} AND ${where}
       GROUP BY source, place // ${PART_CHANGES} ORDER BY min(place)`,
      to === undefined ? parameters : [...parameters, to],
    );
  };
}

const NO_VALUES = jsonBytes([]);

const inWords = (value: unknown) =>
  typeof value === 'boolean' ? (value ? 'excluded' : 'included') : ((value as string | null) ?? 'none');

/** Only for the few changes that a preview shows. */
function describer({ same, each }: ColumnRun): ColumnOutcome['describe'] {
  const lists: Record<string, unknown[]> = {};
  const valueAt = (name: string, at: number) => (each[name] ? (lists[name] ??= parseList(each[name]))[at] : same[name]);
  return (at) => ({ before: inWords(valueAt('from', at)), after: inWords(valueAt('to', at)) });
}

function rewriterFor({ catalogue, runtime }: Dataset, fix: TextFix) {
  // A bad pattern is refused here, whether or not any clip passes the filter.
  rewriterOf(fix);
  const runId = randomUUID();
  return async (texts: Uint8Array, spared: number[]) => {
    const order: RewriteOrder = { fix, runId, texts, spared };
    if (catalogue.count < LARGE_CLIPS) return rewriteBlock(order);
    return runtime.background.run('rewriteBlock', order).catch((error: unknown) => {
      if (error instanceof WorkerCrash) return rewriteBlock(order);
      throw error;
    });
  };
}

/** `isSpared` names clips that must be left as they are. */
export async function* columnOutcomes(
  dataset: Dataset,
  fix: ColumnFix,
  filter: Condition[],
  isSpared: ((source: number, field: ColumnRun['field'], clip: string) => boolean) | null,
): AsyncGenerator<ColumnOutcome> {
  const { catalogue, runtime } = dataset;
  const rewrite = isTextFix(fix) ? rewriterFor(dataset, fix) : null;
  const field = fix.kind === 'set' ? fix.field : rewrite ? 'text' : 'excluded';
  const to = fix.kind === 'set' ? fix.value?.trim() || null : rewrite ? undefined : fix.kind === 'exclude';

  async function outcomeOf({ source, matched, ...lists }: Block): Promise<ColumnOutcome> {
    const bytesOf = (name: string) => lists[`_${name}`] ?? NO_VALUES;
    const parsed = <Value>(name: string) => parseList<Value>(bytesOf(name));
    const clips = parsed<string>('clip');
    const spared = new Set(isSpared && [...clips.keys()].filter((at) => isSpared(source, field, clips[at]!)));
    const rewritten = clips.length > 0 ? await rewrite?.(bytesOf('from'), [...spared]) : null;
    const due = rewritten ? rewritten.due : spared.size > 0 ? [...clips.keys()].filter((at) => !spared.has(at)) : null;
    const pick = <Value>(values: Value[]) => due?.map((at) => values[at]!) ?? values;
    const jsonOf = (name: string) => (due ? jsonBytes(pick(parsed(name))) : bytesOf(name));

    const run: ColumnRun = { field, clips: pick(clips), numbers: pick(parsed<number>('n')), same: {}, each: {} };
    const befores = rewrite ? null : parsed('from');
    for (const name of ['clip', 'from', 'source', 'draftBy', 'conflict'])
      if (name === 'from' && befores?.every((value) => value === befores[0])) run.same.from = befores[0];
      else if (`_${name}` in lists) run.each[name] = jsonOf(name);
    if (rewritten) run.each.to = rewritten.texts;
    else run.same.to = to;
    const seconds = pick(parsed<number>('microseconds')).reduce((sum, each) => sum + each, 0) / 1e6;
    return { source, matched, run, seconds, describe: describer(run), emptied: rewritten?.emptied ?? [] };
  }

  // DuckDB reads the next places while these are worked on, and takes in the last ones on the other connection.
  const database = await catalogue.database.beside();
  const started: Promise<ColumnOutcome>[] = [];
  try {
    const read = await blockReader(database, { field, to }, filter);
    for await (const [, blocks] of database.oneAhead(runStarts(catalogue.count, QUERY_PLACES), read)) {
      for (const block of blocks) {
        started.push(outcomeOf(block));
        started.at(-1)!.catch(() => {});
        if (started.length > BLOCKS_PER_WORKER * runtime.background.size) yield started.shift()!;
      }
    }
    while (started.length > 0) yield started.shift()!;
  } finally {
    await database.close();
  }
}
