import { rememberLatest } from '../../api/latest.ts';
import { oneAtATime } from '../../jobs/one-at-a-time.ts';
import { SOURCE_ORDER } from './catalogue-tables.ts';
import type { Catalogue, ClipRow, Selected, Sort } from '../catalogue.ts';
import type { Database } from './database.ts';
import type { Condition } from '../filter.ts';
import { membershipSql, selectClips, type Selection } from './selection.ts';

/** The top of a sorted list is found far sooner than the whole order. */
const HEAD_ROWS = 600;
/** How long after the top of a new order is shown the rest is worked out, in case the user scrolls. */
const SORT_AHEAD_MS = 400;
const MOST_REMEMBERED_IDS = 20_000;
/** The fewest rows in a run of `runs`. */
const RUN_ROWS = 50_000;

interface ListSize {
  total: number;
  seconds: number;
}

/** Filtered and sorted views of the catalogue. Each is worked out once for a revision, and a page is then a slice of it. */
export class ClipList {
  private readonly wholeLists = rememberLatest<ListSize | null>(1);
  private readonly everything = rememberLatest<Selection>(1);
  private readonly selections = rememberLatest<Selection>(1);
  private readonly heads = rememberLatest<Int32Array>(2);
  private readonly orders = rememberLatest<Int32Array>(1);
  private readonly sortInTurn = oneAtATime();
  private readonly numberOfId = new Map<string, number>();
  private ahead: { list: string; timer: NodeJS.Timeout } | undefined;

  constructor(private readonly catalogue: Catalogue) {}

  selection(filter: Condition[]): Promise<Selection> {
    const { catalogue } = this;
    const remember = filter.length === 0 ? this.everything : this.selections;
    return remember([catalogue.revision, filter], () => selectClips(catalogue, filter));
  }

  async page(filter: Condition[], sort: Sort | null, offset: number, limit: number) {
    const whole = await this.wholeList(filter, sort);
    if (whole) {
      const length = Math.max(0, Math.min(limit, whole.total - offset));
      return { ...whole, rows: await this.rows(Array.from({ length }, (_, at) => offset + at)) };
    }
    const { n, seconds } = await this.selection(filter);
    const order = await (offset + limit <= HEAD_ROWS ? this.head(filter, sort) : this.order(filter, sort));
    if (sort && n.length > HEAD_ROWS) this.sortAhead(filter, sort);
    return { total: n.length, seconds, rows: await this.rows([...order.subarray(offset, offset + limit)]) };
  }

  /** The clip's position in the list, if it is in it. */
  async locate(id: string, filter: Condition[], sort: Sort | null): Promise<number | null> {
    const clip = await this.catalogue.get(id).catch(() => null);
    if (await this.wholeList(filter, sort)) return clip?.n ?? null;
    const selection = await this.selection(filter);
    const unsorted = clip ? selection.n.indexOf(clip.n) : -1;
    if (unsorted < 0) return null;
    if (!sort && selection.inOrder) return unsorted;
    const index = (await this.head(filter, sort)).indexOf(clip!.n);
    return index < 0 ? countBefore(await this.catalogue.aside(), selection, sort, clip!) : index;
  }

  /** Some columns of the whole list, a run at a time. */
  async *runs<K extends keyof ClipRow>(
    columns: readonly K[],
    filter: Condition[],
    sort: Sort | null,
  ): AsyncGenerator<Selected<K>[]> {
    if (!sort) {
      yield* this.catalogue.scan(columns, filter);
      return;
    }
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
    const fetch = (columns: string, wanted: number[]) =>
      this.catalogue.database.all<ClipRow & { hidden: boolean }>(
        `SELECT ${columns} FROM listed WHERE n IN (${wanted.join()})`,
      );
    // Unpacking transcripts is most of the cost, and few differ from the source's.
    const rows = await fetch('* EXCLUDE (stamp, sourceText, stagedText)', numbers);
    const retyped = rows.filter(({ retyped }) => retyped).map(({ n }) => n);
    const sources = new Map(
      (retyped.length > 0 ? await fetch('n, sourceText', retyped) : []).map((row) => [row.n, row]),
    );
    for (const row of rows) row.sourceText = row.retyped ? sources.get(row.n)!.sourceText : row.text;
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

  close(): void {
    clearTimeout(this.ahead?.timer);
  }

  /** The list's size, where it is every row as the sources gave it. A clip's position is then its `n`. */
  private wholeList(filter: Condition[], sort: Sort | null): Promise<ListSize | null> | null {
    if (filter.length > 0 || sort) return null;
    return this.wholeLists([this.catalogue.revision], async () => {
      const { isCut, ...size } = await this.catalogue.database.one<ListSize & { isCut: boolean }>(
        `SELECT count(*) FILTER (n >= 0)::INTEGER AS total, coalesce(sum(duration) FILTER (n >= 0), 0) AS seconds,
           count(*) FILTER (hidden = (n >= 0)) > 0 AS isCut FROM listed`,
      );
      return isCut ? null : size;
    });
  }

  private sortAhead(filter: Condition[], sort: Sort): void {
    const list = JSON.stringify([filter, sort]);
    if (list === this.ahead?.list) return;
    clearTimeout(this.ahead?.timer);
    this.ahead = {
      list,
      timer: setTimeout(() => void this.order(filter, sort).catch(() => {}), SORT_AHEAD_MS).unref(),
    };
  }

  private async head(filter: Condition[], sort: Sort | null): Promise<Int32Array> {
    // An edit may land while the selection is being made.
    const { revision } = this.catalogue;
    const selection = await this.selection(filter);
    if (!sort && selection.inOrder) return selection.n;
    return this.heads([revision, filter, sort], () =>
      sorted(this.catalogue.database, selection, sort, `LIMIT ${HEAD_ROWS}`),
    );
  }

  /** A sort that has had to wait is of the latest revision, so a burst of edits costs two. */
  private async order(filter: Condition[], sort: Sort | null): Promise<Int32Array> {
    const { n, inOrder } = await this.selection(filter);
    if (n.length <= HEAD_ROWS || (!sort && inOrder)) return this.head(filter, sort);
    return this.sortInTurn(() =>
      this.orders([this.catalogue.revision, filter, sort], async () => {
        const selection = await this.selection(filter);
        return sorted(await this.catalogue.aside(), selection, sort);
      }),
    );
  }
}

async function sorted(database: Database, selection: Selection, sort: Sort | null, limit = ''): Promise<Int32Array> {
  const { where, parameters } = selection.sql();
  const first = sort ? `"${sort.field}" ${sort.descending ? 'DESC' : 'ASC'} NULLS LAST, ` : '';
  const sql = `SELECT n FROM clips WHERE ${where} ORDER BY ${first}${selection.inOrder ? 'n' : SOURCE_ORDER} ${limit}`;
  return (await database.numbers([Int32Array], sql, parameters))[0];
}

/** How many clips `sorted` puts ahead of this one. Counting them is several times quicker than sorting. */
async function countBefore(database: Database, selection: Selection, sort: Sort | null, clip: ClipRow) {
  const { where, parameters } = selection.sql();
  const values = [...parameters];
  const bind = (value: string | number) => `$${values.push(value)}${typeof value === 'number' ? '::DOUBLE' : ''}`;
  let isAhead = selection.inOrder
    ? `n < ${clip.n}`
    : `(${SOURCE_ORDER}) < (${clip.place}, ${bind(clip.start)}, ${Math.abs(clip.n)})`;
  if (sort) {
    const [column, value] = [`"${sort.field}"`, clip[sort.field]];
    isAhead =
      value === null
        ? `${column} IS NOT NULL OR ${isAhead}`
        : `${column} ${sort.descending ? '>' : '<'} ${bind(value)} OR (${column} = $${values.length} AND ${isAhead})`;
  }
  const sql = `SELECT count(*)::INTEGER AS count FROM clips WHERE ${where} AND (${isAhead})`;
  return (await database.one<{ count: number }>(sql, values)).count;
}

function inOrderOf<Row extends { n: number }>(numbers: number[], rows: Row[]): Row[] {
  const byNumber = new Map(rows.map((row) => [row.n, row]));
  return numbers.flatMap((n) => byNumber.get(n) ?? []);
}
