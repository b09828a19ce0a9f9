import { setTimeout as sleep } from 'node:timers/promises';
import { blobValue, type DuckDBValue } from '@duckdb/node-api';
import type { Catalogue } from '../catalogue.ts';
import { filterSql, folded } from './filter-sql.ts';
import type { Condition } from '../filter.ts';
import { findInBlocks } from './search-index.ts';
import { LARGE_CLIPS } from '../sizes.ts';

/** An index that takes longer than this to load or mend is left to finish, and the text itself is searched. */
const INDEX_PATIENCE_MS = 500;

interface Sql {
  where: string;
  parameters: DuckDBValue[];
}

interface Rows {
  n: Float64Array;
  /** Seconds, or -1 where they are not known. */
  duration: Float64Array;
  /** 0 or 1. */
  excluded: Float64Array;
}

/** The clips that pass a filter. Its SQL selects the same rows again, without the cost of the filter. */
export interface Selection extends Rows, Sql {
  seconds: number;
  /** They are in the source's order, and none is a piece. */
  inOrder: boolean;
}

/** The rows that hold a text, and the condition, if any, that needs no further test. */
interface Search {
  found: Uint8Array;
  pieces: Set<number>;
  answers: Condition | null;
}

export async function selectClips(catalogue: Catalogue, filter: Condition[]): Promise<Selection> {
  const searches = await searchesAmong(catalogue, filter);
  const rest = filter.filter((condition) => !searches.some((search) => search.answers === condition));
  const { n, duration, excluded } = await rowsPassing(catalogue, rest, searches);
  let seconds = 0;
  let inOrder = true;
  for (let at = 0; at < n.length; at++) {
    if (duration[at]! > 0) seconds += duration[at]!;
    if (n[at]! <= (at > 0 ? n[at - 1]! : -1)) inOrder = false;
  }
  const again = filter.length > 0 ? membershipSql(n) : { where: 'true', parameters: [] };
  return { n, duration, excluded, seconds, inOrder, ...again };
}

/** Looks up in the index whatever it can answer or narrow down, unless the index has yet to be made. */
async function searchesAmong(catalogue: Catalogue, filter: Condition[]): Promise<Search[]> {
  const { count, isComplete, searched, database } = catalogue;
  const conditions = filter.filter(isHelpedByIndex);
  if (conditions.length === 0 || count < LARGE_CLIPS || !isComplete) return [];
  const making = searched.current();
  making.catch(() => {});
  const blocks = await Promise.race([making, sleep(INDEX_PATIENCE_MS, null, { ref: false })]);
  if (!blocks) return [];
  const searches = [];
  for (const condition of conditions) {
    const { wanted } = await database.one<{ wanted: string }>(`SELECT ${folded('$1')} AS wanted`, condition.values);
    const found = new Uint8Array(count);
    const pieces = new Set<number>();
    findInBlocks(blocks, wanted, (n) => (n < 0 ? pieces.add(n) : (found[n] = 1)));
    searches.push({ found, pieces, answers: condition.field === 'search' ? condition : null });
  }
  return searches;
}

async function rowsPassing(catalogue: Catalogue, filter: Condition[], searches: Search[]): Promise<Rows> {
  let { where, parameters }: Sql = filterSql(filter);
  if (searches.length > 0) {
    const rows = keepFound(await catalogue.list.selection([]), searches);
    if (filter.length === 0) return rows;
    const among = membershipSql(rows.n, parameters.length + 1);
    where = `CASE WHEN ${among.where} THEN ${where} END`;
    parameters = [...parameters, ...among.parameters];
  }
  const sql = `SELECT n, coalesce(duration, -1), excluded::UTINYINT FROM clips WHERE ${where}`;
  const [n, duration, excluded] = await catalogue.database.numbers(sql, parameters);
  return { n: n!, duration: duration!, excluded: excluded! };
}

const isHelpedByIndex = ({ field, op, values }: Condition) =>
  op === '~' && values.length === 1 && values[0] !== '' && ['search', 'id', 'text', 'speaker', 'label'].includes(field);

function keepFound(rows: Rows, searches: Search[]): Rows {
  const kept = new Int32Array(rows.n.length);
  let count = 0;
  for (let at = 0; at < kept.length; at++) {
    const n = rows.n[at]! | 0;
    let passed = 0;
    while (passed < searches.length && (n < 0 ? searches[passed]!.pieces.has(n) : searches[passed]!.found[n] === 1))
      passed++;
    if (passed === searches.length) kept[count++] = at;
  }
  const pick = (column: Float64Array) => {
    const picked = new Float64Array(count);
    for (let at = 0; at < count; at++) picked[at] = column[kept[at]!]!;
    return picked;
  };
  return { n: pick(rows.n), duration: pick(rows.duration), excluded: pick(rows.excluded) };
}

/** A condition that holds for the rows with these numbers, which cross as one bit each. */
export function membershipSql(numbers: Float64Array, parameter = 1): Sql {
  let [least, most] = [0, 0];
  for (let at = 0; at < numbers.length; at++) {
    least = Math.min(least, numbers[at]!);
    most = Math.max(most, numbers[at]!);
  }
  const bits = new Uint8Array(((most - least) >> 3) + 1);
  for (let at = 0; at < numbers.length; at++) {
    const bit = numbers[at]! - least;
    bits[bit >> 3]! |= 128 >> (bit & 7);
  }
  const where = `CASE WHEN n BETWEEN ${least} AND ${most} THEN get_bit($${parameter}::BIT, n + ${-least}) = 1 ELSE false END`;
  return { where, parameters: [blobValue(bits)] };
}
