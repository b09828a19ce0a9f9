// Reading many clips quickly. They cross from DuckDB as one JSON list for each column.
import type { Catalogue, ClipRow, Selected } from '../catalogue.ts';
import { runStarts } from './database.ts';
import { filterSql } from './filter-sql.ts';
import type { Condition } from '../filter.ts';

const RUN_PLACES = 8192;

/** Columns that mostly repeat another. Such a value is not sent twice. */
const repeats: Partial<Record<keyof ClipRow, keyof ClipRow>> = { id: 'key', sourceText: 'text' };

/** Some columns of the clips that pass the filter, from the place `first` up to `end`, in the source's order. */
export async function readColumns<K extends keyof ClipRow>(
  { database }: Catalogue,
  columns: readonly K[],
  filter: Condition[],
  first: number,
  end: number,
): Promise<Selected<K>[]> {
  const { where, parameters } = filterSql(filter);
  const names = [...new Set<keyof ClipRow>(['n', 'place', 'start', ...columns])];
  const repeated = names.filter((name) => names.includes(repeats[name]!));
  const lists = names.map((name) => {
    const value = repeated.includes(name)
      ? `CASE WHEN "${name}" IS DISTINCT FROM "${repeats[name]}" THEN ["${name}"] END`
      : `"${name}"`;
    return `to_json(list(${value}))::VARCHAR AS "${name}"`;
  });
  const json = await database.one<Record<string, string | null>>(
    `SELECT ${lists.join(', ')} FROM clips WHERE place >= ${first} AND place < ${end} AND ${where}`,
    parameters,
  );
  if (json.n === null) return [];
  const blank = JSON.parse(JSON.stringify(Object.fromEntries(names.map((name) => [name, null])))) as object;
  let rows: Record<string, unknown>[] | undefined;
  for (const name of names) {
    const values = JSON.parse(json[name]!) as unknown[];
    rows ??= values.map(() => ({ ...blank }));
    for (let at = 0; at < values.length; at++) if (values[at] !== null) rows[at]![name] = values[at];
  }
  for (const name of repeated)
    for (const row of rows!) row[name] = row[name] === null ? row[repeats[name]!] : (row[name] as unknown[])[0];
  return (rows as Selected<K>[]).sort(
    (a, b) => a.place - b.place || a.start - b.start || Math.abs(a.n) - Math.abs(b.n),
  );
}

/** The same of every place, a run at a time. */
export async function* scanColumns<K extends keyof ClipRow>(
  catalogue: Catalogue,
  columns: readonly K[],
  filter: Condition[],
): AsyncGenerator<Selected<K>[]> {
  const read = (first: number) => readColumns(catalogue, columns, filter, first, first + RUN_PLACES);
  for await (const [, rows] of catalogue.database.oneAhead(runStarts(catalogue.count, RUN_PLACES), read))
    if (rows.length > 0) yield rows;
}
