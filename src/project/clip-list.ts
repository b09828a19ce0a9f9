import { blobValue, type DuckDBValue } from '@duckdb/node-api';
import { rememberLatest } from '../api/latest.ts';
import { oneAtATime } from '../jobs/one-at-a-time.ts';
import { SOURCE_ORDER } from './catalogue-tables.ts';
import type { Catalogue, ClipRow, Selected, Sort } from './catalogue.ts';
import type { Database } from './database.ts';
import { filterSql } from './filter-sql.ts';
import type { Condition } from './filter.ts';

/** The top of a sorted list is found far sooner than the whole order. */
const HEAD_ROWS = 1000;
const MOST_REMEMBERED_IDS = 20_000;
/** The fewest rows in a run of `runs`. */
const RUN_ROWS = 50_000;

/** The clips that pass a filter. */
export interface Selection {
  n: Float64Array;
  /** Seconds, or -1 where they are not known. */
  duration: Float64Array;
  /** 0 or 1. */
  excluded: Float64Array;
  seconds: number;
  /** They are in the source's order, and none is a piece. */
  inOrder: boolean;
  /** Selects the same rows again, without the cost of the filter. */
  where: string;
  parameters: DuckDBValue[];
}

/** Filtered and sorted views of the catalogue. Each is worked out once for a revision, and a page is then a slice of it. */
export class ClipList {
  private readonly selections = rememberLatest<Selection>(2);
  private readonly heads = rememberLatest<Float64Array>(2);
  private readonly orders = rememberLatest<Float64Array>(1);
  private readonly sortInTurn = oneAtATime();
  private readonly numberOfId = new Map<string, number>();
  private sorter: Promise<Database> | undefined;

  constructor(private readonly catalogue: Catalogue) {}

  selection(filter: Condition[]): Promise<Selection> {
    return this.selections([this.catalogue.revision, filter], async () => {
      const { where, parameters } = filterSql(filter);
      const sql = `SELECT n, coalesce(duration, -1), excluded FROM clips WHERE ${where}`;
      const [n, duration, excluded] = (await this.catalogue.database.numbers(sql, parameters)) as [
        Float64Array,
        Float64Array,
        Float64Array,
      ];
      let seconds = 0;
      let inOrder = true;
      for (let at = 0; at < n.length; at++) {
        if (duration[at]! > 0) seconds += duration[at]!;
        if (n[at]! <= (at > 0 ? n[at - 1]! : -1)) inOrder = false;
      }
      const again = filter.length > 0 ? membershipSql(n) : { where, parameters };
      return { n, duration, excluded, seconds, inOrder, ...again };
    });
  }

  async page(filter: Condition[], sort: Sort | null, offset: number, limit: number) {
    const { n, seconds } = await this.selection(filter);
    const order = await (offset + limit <= HEAD_ROWS ? this.head(filter, sort) : this.order(filter, sort));
    return { total: n.length, seconds, rows: await this.rows([...order.subarray(offset, offset + limit)]) };
  }

  /** The clip's position in the list, if it is in it. */
  async locate(id: string, filter: Condition[], sort: Sort | null): Promise<number | null> {
    const clip = await this.catalogue.get(id).catch(() => null);
    if (!clip || !(await this.selection(filter)).n.includes(clip.n)) return null;
    let index = (await this.head(filter, sort)).indexOf(clip.n);
    if (index < 0) index = (await this.order(filter, sort)).indexOf(clip.n);
    return index < 0 ? null : index;
  }

  /** Some columns of the whole list, a run at a time. */
  async *runs<K extends keyof ClipRow>(
    columns: readonly K[],
    filter: Condition[],
    sort: Sort | null,
  ): AsyncGenerator<Selected<K>[]> {
    if (!sort) return yield* this.catalogue.scan(columns, filter);
    const order = await this.order(filter, sort);
    const names = [...new Set(['n', 'place', 'start', ...columns])];
    // Each run reads the whole table, so their number is bounded.
    const size = Math.max(RUN_ROWS, Math.ceil(order.length / 20));
    for (let first = 0; first < order.length; first += size) {
      const run = order.subarray(first, first + size);
      const { where, parameters } = membershipSql(run);
      const rows = await this.catalogue.database.manyRows<Selected<K>>(names, `clips WHERE ${where}`, parameters);
      yield inOrderOf([...run], rows);
    }
  }

  /** In the order asked for, less any that a cut has hidden. */
  async rows(numbers: number[]): Promise<ClipRow[]> {
    if (numbers.length === 0) return [];
    // With any other condition, DuckDB would not use the index.
    const sql = `SELECT * EXCLUDE (searched, stamp) FROM listed WHERE n IN (${numbers.join()})`;
    const rows = await this.catalogue.database.all<ClipRow & { hidden: boolean }>(sql);
    if (this.numberOfId.size > MOST_REMEMBERED_IDS) this.numberOfId.clear();
    for (const { id, n } of rows) this.numberOfId.set(id, n);
    return inOrderOf(
      numbers,
      rows.filter(({ hidden }) => !hidden),
    );
  }

  /** Where a clip that was lately listed stood, which spares a search through all the ids. */
  lastNumberOf(id: string): number | undefined {
    return this.numberOfId.get(id);
  }

  async close(): Promise<void> {
    await this.sortInTurn(async () => (await this.sorter?.catch(() => null))?.close());
  }

  private async head(filter: Condition[], sort: Sort | null): Promise<Float64Array> {
    const selection = await this.selection(filter);
    if (!sort && selection.inOrder) return selection.n;
    return this.heads([this.catalogue.revision, filter, sort], () =>
      sorted(this.catalogue.database, selection, sort, `LIMIT ${HEAD_ROWS}`),
    );
  }

  /** Sorts on a connection of its own. One that has had to wait is of the latest revision, so a burst of edits costs two. */
  private async order(filter: Condition[], sort: Sort | null): Promise<Float64Array> {
    const { n, inOrder } = await this.selection(filter);
    if (n.length <= HEAD_ROWS || (!sort && inOrder)) return this.head(filter, sort);
    return this.sortInTurn(() =>
      this.orders([this.catalogue.revision, filter, sort], async () => {
        const selection = await this.selection(filter);
        return sorted(await (this.sorter ??= this.catalogue.database.beside()), selection, sort);
      }),
    );
  }
}

async function sorted(database: Database, selection: Selection, sort: Sort | null, limit = ''): Promise<Float64Array> {
  const first = sort ? `"${sort.field}" ${sort.descending ? 'DESC' : 'ASC'} NULLS LAST, ` : '';
  const sql = `SELECT n FROM clips WHERE ${selection.where} ORDER BY ${first}${selection.inOrder ? 'n' : SOURCE_ORDER} ${limit}`;
  return (await database.numbers(sql, selection.parameters))[0]!;
}

/** A condition that holds for the rows with these numbers, which cross as one bit each. */
function membershipSql(numbers: Float64Array): { where: string; parameters: DuckDBValue[] } {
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
  const where = `CASE WHEN n BETWEEN ${least} AND ${most} THEN get_bit($1::BIT, n + ${-least}) = 1 ELSE false END`;
  return { where, parameters: [blobValue(bits)] };
}

function inOrderOf<Row extends { n: number }>(numbers: number[], rows: Row[]): Row[] {
  const byNumber = new Map(rows.map((row) => [row.n, row]));
  return numbers.flatMap((n) => byNumber.get(n) ?? []);
}
