// The loops over every clip are in small functions of their own, which V8 optimises far sooner than async ones.
import { setTimeout as sleep } from 'node:timers/promises';
import { blobValue, type DuckDBValue } from '@duckdb/node-api';
import type { Catalogue } from '../catalogue.ts';
import { filterSql, folded, searchedFields } from './filter-sql.ts';
import type { Condition } from '../filter.ts';
import { findInBlock, type Sought } from './search-index.ts';
import { LARGE_CLIPS } from '../sizes.ts';

/** An index that takes longer than this to make or mend is left to finish, and the text itself is searched. */
const INDEX_PATIENCE_MS = 500;

interface Sql {
  where: string;
  parameters: DuckDBValue[];
}

interface Rows {
  n: Int32Array;
  /** Seconds, or -1 where they are not known. */
  duration: Float64Array;
  /** 0 or 1. */
  excluded: Uint8Array;
}

/** The clips that pass a filter. */
export interface Selection extends Rows {
  seconds: number;
  /** They are in the source's order, and none is a piece. */
  inOrder: boolean;
  /** No `n` is less, and it is 0 or less. */
  least: number;
  /** Selects the same rows again, without the cost of the filter. */
  sql: () => Sql;
}

export async function selectClips(catalogue: Catalogue, filter: Condition[]): Promise<Selection> {
  const narrowed = await narrowByIndex(catalogue, filter);
  const rows =
    narrowed?.rest.length === 0
      ? narrowed.rows
      : await rowsPassing(catalogue, narrowed?.rest ?? filter, narrowed?.rows);
  let sql: Sql | undefined = filter.length === 0 ? { where: 'true', parameters: [] } : undefined;
  const [least] = rangeOf(rows.n);
  const inOrder = least === 0 && isRising(rows.n);
  return { ...rows, seconds: sumOfKnown(rows.duration), inOrder, least, sql: () => (sql ??= membershipSql(rows.n)) };
}

function soughtBy({ field, op, values }: Condition): Omit<Sought, 'text'> | null {
  if (values.length !== 1 || !/^[^\n]+$/.test(values[0]!)) return null;
  if (field === 'word' && op === '=') return { fields: ['text'], asWord: true };
  const fields = searchedFields.filter((each) => field === each || field === 'search');
  return op.endsWith('~') && fields.length > 0 ? { fields, asWord: false } : null;
}

/** The rows that the index leaves, and the conditions that they have yet to pass. Null where it is no help, or has yet to be made. */
async function narrowByIndex(catalogue: Catalogue, filter: Condition[]) {
  const { count, isComplete, searched, database } = catalogue;
  const conditions = filter.filter(soughtBy);
  if (conditions.length === 0 || count < LARGE_CLIPS || !isComplete) return null;
  const making = searched.refresh().then(() => true);
  making.catch(() => {});
  if (!(await Promise.race([making, sleep(INDEX_PATIENCE_MS, false, { ref: false })]))) return null;
  const all = await catalogue.list.selection([]);
  let rows: Rows = all;
  for (const condition of conditions) {
    const { text } = await database.one<{ text: string }>(`SELECT ${folded('$1')} AS text`, condition.values);
    const found = new Uint8Array(count - all.least);
    const sought = { ...soughtBy(condition)!, text };
    await searched.forEach((block) => findInBlock(block, sought, found, all.least));
    if (condition.op === '!~') invert(found);
    rows = keepFound(rows, found, all.least);
  }
  // The index knows neither letter case nor every edge of a word.
  return { rows, rest: filter.filter((condition) => soughtBy(condition)?.asWord !== false) };
}

async function rowsPassing({ database }: Catalogue, filter: Condition[], among?: Rows): Promise<Rows> {
  let { where, parameters }: Sql = filterSql(filter);
  if (among) {
    const membership = membershipSql(among.n, parameters.length + 1);
    where = `CASE WHEN ${membership.where} THEN ${where} END`;
    parameters = [...parameters, ...membership.parameters];
  }
  const sql = `SELECT n, coalesce(duration, -1), excluded::UTINYINT FROM clips WHERE ${where}`;
  const [n, duration, excluded] = await database.numbers([Int32Array, Float64Array, Uint8Array], sql, parameters);
  return { n, duration, excluded };
}

function keepFound({ n, duration, excluded }: Rows, found: Uint8Array, least: number): Rows {
  let count = 0;
  for (let at = 0; at < n.length; at++) count += found[n[at]! - least]!;
  const kept = { n: new Int32Array(count), duration: new Float64Array(count), excluded: new Uint8Array(count) };
  for (let at = 0, next = 0; next < count; at++) {
    // Each row is written, and stays only if it was found, since a branch here cannot be predicted.
    kept.n[next] = n[at]!;
    kept.duration[next] = duration[at]!;
    kept.excluded[next] = excluded[at]!;
    next += found[n[at]! - least]!;
  }
  return kept;
}

function invert(found: Uint8Array): void {
  for (let at = 0; at < found.length; at++) found[at]! ^= 1;
}

function sumOfKnown(seconds: Float64Array): number {
  let sum = 0;
  for (let at = 0; at < seconds.length; at++) if (seconds[at]! > 0) sum += seconds[at]!;
  return sum;
}

function isRising(numbers: Int32Array): boolean {
  for (let at = 1; at < numbers.length; at++) if (numbers[at]! <= numbers[at - 1]!) return false;
  return true;
}

/** It always takes in 0. */
function rangeOf(numbers: Int32Array): [least: number, most: number] {
  let least = 0;
  let most = 0;
  for (let at = 0; at < numbers.length; at++) {
    if (numbers[at]! < least) least = numbers[at]!;
    if (numbers[at]! > most) most = numbers[at]!;
  }
  return [least, most];
}

/** A condition that holds for the rows with these numbers, which cross as one bit each. */
export function membershipSql(numbers: Int32Array, parameter = 1): Sql {
  const [least, most] = rangeOf(numbers);
  const where = `CASE WHEN n BETWEEN ${least} AND ${most} THEN get_bit($${parameter}::BIT, n + ${-least}) = 1 ELSE false END`;
  return { where, parameters: [blobValue(bitsOf(numbers, least, most))] };
}

function bitsOf(numbers: Int32Array, least: number, most: number): Uint8Array {
  const bits = new Uint8Array(((most - least) >> 3) + 1);
  for (let at = 0; at < numbers.length; at++) {
    const bit = numbers[at]! - least;
    bits[bit >> 3]! |= 128 >> (bit & 7);
  }
  return bits;
}
