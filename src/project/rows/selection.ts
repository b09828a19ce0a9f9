// The loops over every clip are in small functions of their own, which V8 optimises far sooner than async ones.
import { setTimeout as sleep } from 'node:timers/promises';
import { blobValue, type DuckDBValue } from '@duckdb/node-api';
import type { Catalogue } from '../catalogue.ts';
import { filterSql, folded, searchedFields } from './filter-sql.ts';
import { checkCondition, type Condition } from '../filter.ts';
import { findCharacter } from './character-counts.ts';
import type { Found } from './laid-out.ts';
import { findText } from './search-index.ts';
import type { TextBlocks } from './text-blocks.ts';
import { findWord, isOneWord } from './word-index.ts';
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
  const rows = (await rowsByIndex(catalogue, filter)) ?? (await rowsPassing(catalogue, filter));
  let sql: Sql | undefined = filter.length === 0 ? { where: 'true', parameters: [] } : undefined;
  const [least] = rangeOf(rows.n);
  const inOrder = least === 0 && isRising(rows.n);
  return { ...rows, seconds: sumOfKnown(rows.duration), inOrder, least, sql: () => (sql ??= membershipSql(rows.n)) };
}

/** How an index finds the rows of which a condition, or its opposite, holds. */
interface Lookup {
  index: TextBlocks<Int32Array>;
  find: (block: Int32Array, found: Found) => void;
}

async function lookupFor(catalogue: Catalogue, { field, op, values }: Condition): Promise<Lookup | null> {
  const [value = '', ...others] = values;
  if (others.length > 0 || !/^[^\n\p{Cs}]+$/u.test(value)) return null;
  if (field === 'word' && isOneWord(value))
    return { index: catalogue.words, find: (block, found) => findWord(block, value, found) };
  if (field === 'char' && [...value].length === 1)
    return { index: catalogue.characters, find: (block, found) => findCharacter(block, value.codePointAt(0)!, found) };
  const fields = searchedFields.filter((each) => field === each || field === 'search');
  if (!op.endsWith('~') || fields.length === 0) return null;
  const { text } = await catalogue.database.one<{ text: string }>(`SELECT ${folded('$1')} AS text`, values);
  return { index: catalogue.searched, find: (block, found) => findText(block, text, fields, found) };
}

function isReadySoon(index: Lookup['index']): Promise<boolean> {
  const making = index.refresh().then(() => true);
  making.catch(() => {});
  return Promise.race([making, sleep(INDEX_PATIENCE_MS, false, { ref: false })]);
}

/** Null where no index is of help, or none has been made yet. */
async function rowsByIndex(catalogue: Catalogue, filter: Condition[]): Promise<Rows | null> {
  const { count, isComplete, list } = catalogue;
  if (count < LARGE_CLIPS || !isComplete) return null;
  let rows: Rows | null = null;
  const rest: Condition[] = [];
  for (const condition of filter.map(checkCondition)) {
    const lookup = await lookupFor(catalogue, condition);
    if (!lookup || !(await isReadySoon(lookup.index))) {
      rest.push(condition);
      continue;
    }
    const all = await list.selection([]);
    const found = { marks: new Uint8Array(count - all.least), least: all.least };
    await lookup.index.forEach((block) => lookup.find(block, found));
    if (condition.op.startsWith('!')) invert(found.marks);
    rows = keepFound(rows ?? all, found);
  }
  if (!rows) return null;
  return rest.length === 0 ? rows : rowsPassingAmong(catalogue, rest, rows);
}

async function rowsPassing({ database }: Catalogue, filter: Condition[]): Promise<Rows> {
  const { where, parameters } = filterSql(filter);
  const sql = `SELECT n, coalesce(duration, -1), excluded::UTINYINT FROM clips WHERE ${where}`;
  const [n, duration, excluded] = await database.numbers([Int32Array, Float64Array, Uint8Array], sql, parameters);
  return { n, duration, excluded };
}

/** The filter is a column, and not a condition, so that DuckDB unpacks the text of these rows only. */
async function rowsPassingAmong({ database, count }: Catalogue, filter: Condition[], among: Rows): Promise<Rows> {
  const { where, parameters } = filterSql(filter);
  const membership = membershipSql(among.n, parameters.length + 1);
  const sql = `SELECT n, (${where})::UTINYINT FROM clips WHERE ${membership.where}`;
  const [n, passes] = await database.numbers([Int32Array, Uint8Array], sql, [...parameters, ...membership.parameters]);
  const [least] = rangeOf(among.n);
  const found = { marks: new Uint8Array(count - least), least };
  scatter(passes, n, found);
  return keepFound(among, found);
}

function scatter(passes: Uint8Array, n: Int32Array, { marks, least }: Found): void {
  for (let at = 0; at < n.length; at++) marks[n[at]! - least] = passes[at]!;
}

function placesFound(n: Int32Array, marks: Uint8Array, least: number): Int32Array {
  const places = new Int32Array(n.length + 1);
  let count = 0;
  for (let at = 0; at < n.length; at++) {
    // Each place is written, and stays only if it was found, since a branch here cannot be predicted.
    places[count] = at;
    count += marks[n[at]! - least]!;
  }
  return places.subarray(0, count);
}

function keepFound({ n, duration, excluded }: Rows, { marks, least }: Found): Rows {
  const places = placesFound(n, marks, least);
  const { length } = places;
  const kept = { n: new Int32Array(length), duration: new Float64Array(length), excluded: new Uint8Array(length) };
  for (let next = 0; next < length; next++) {
    const at = places[next]!;
    kept.n[next] = n[at]!;
    kept.duration[next] = duration[at]!;
    kept.excluded[next] = excluded[at]!;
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
