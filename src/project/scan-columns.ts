// Reading many clips quickly. They cross from DuckDB as one JSON list for each column.
import type { Catalogue, ClipRow, Selected } from './catalogue.ts';
import { filterSql } from './filter-sql.ts';
import type { Condition } from './filter.ts';

const RUN_ROWS = 20_000;

/** Columns that mostly repeat another. Such a value is not sent twice. */
const repeats: Partial<Record<keyof ClipRow, keyof ClipRow>> = { id: 'key', sourceText: 'text' };

/** Some columns of every clip that passes the filter, in the source's order, a run at a time. */
export async function* scanColumns<K extends keyof ClipRow>(
  { database }: Catalogue,
  columns: readonly K[],
  filter: Condition[],
): AsyncGenerator<Selected<K>[]> {
  const { where, parameters } = filterSql(filter);
  const names = [...new Set<keyof ClipRow>(['n', 'place', 'start', ...columns])];
  const repeated = names.filter((name) => names.includes(repeats[name]!));
  const lists = names.map((name) => {
    const value = repeated.includes(name)
      ? `CASE WHEN "${name}" IS DISTINCT FROM "${repeats[name]}" THEN ["${name}"] END`
      : `"${name}"`;
    return `to_json(list(${value}))::VARCHAR AS "${name}"`;
  });
  const { end } = await database.one<{ end: number }>('SELECT coalesce(max(place), -1) + 1 AS "end" FROM listed');
  const read = (start: number) => {
    const from = `clips WHERE place >= ${start} AND place < ${start + RUN_ROWS} AND ${where}`;
    const reading = database.one<Record<string, string | null>>(`SELECT ${lists.join(', ')} FROM ${from}`, parameters);
    reading.catch(() => {});
    return reading;
  };
  const blank = Object.fromEntries(names.map((name) => [name, null]));
  let next = read(0);
  for (let start = 0; start < end; start += RUN_ROWS) {
    const json = await next;
    if (start + RUN_ROWS < end) next = read(start + RUN_ROWS);
    if (json.n === null) continue;
    let rows: Record<string, unknown>[] | undefined;
    for (const name of names) {
      const values = JSON.parse(json[name]!) as unknown[];
      rows ??= values.map(() => ({ ...blank }));
      for (let at = 0; at < values.length; at++) rows[at]![name] = values[at];
    }
    for (const name of repeated)
      for (const row of rows!) row[name] = row[name] === null ? row[repeats[name]!] : (row[name] as unknown[])[0];
    yield (rows as Selected<K>[]).sort(
      (a, b) => a.place - b.place || a.start - b.start || Math.abs(a.n) - Math.abs(b.n),
    );
  }
}
