import { asRow, type JsonRow, readJsonRows, type Row } from '../json-rows.ts';
import { BadRow, readHead } from '../manifest.ts';
import { TextFileError } from '../text-file.ts';
import { quote } from '../values.ts';

/** The rows of a manifest, gzipped or not. Where the file is cut off, the last row is a fault that says so. */
export async function* readRows(path: string): AsyncGenerator<JsonRow[]> {
  let lastLine = 0;
  try {
    for await (const rows of readJsonRows(await readHead(path))) {
      lastLine = rows.at(-1)?.line ?? lastLine;
      yield rows;
    }
  } catch (error) {
    if (!(error instanceof TextFileError) || lastLine === 0) throw error;
    yield [{ line: lastLine + 1, fault: error.reason }];
  }
}

export function rowOf(row: JsonRow): Row {
  if ('fault' in row) throw new BadRow(row.fault);
  return asRow(row.value);
}

export function listOf(value: unknown, field: string): unknown[] {
  if (value === undefined || value === null || Array.isArray(value)) return value ?? [];
  throw new BadRow(`The ${field} are ${quote(value)}, which is not a list.`);
}

export function stringOf(value: unknown, field: string): string {
  if (typeof value === 'string' || typeof value === 'number') return String(value);
  throw new BadRow(
    value === undefined ? `It has no ${field}.` : `The ${field} is ${quote(value)}, which is not a string.`,
  );
}
