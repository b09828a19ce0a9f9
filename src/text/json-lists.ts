// Columns of values cross to DuckDB, to workers and into the journal as JSON lists.

/** JSON.stringify escapes half a surrogate pair, which is not text and which DuckDB refuses. */
export function wellFormedJson(values: unknown[]): string {
  const json = JSON.stringify(values);
  return json.includes('\\ud')
    ? json.replace(/\\(?:\\|ud[89a-f]..)/g, (escape) => (escape.length > 2 ? '\uFFFD' : escape))
    : json;
}

export const jsonBytes = (values: unknown[]) => Buffer.from(wellFormedJson(values));

export const parseList = <Value>({ buffer, byteOffset, length }: Uint8Array) =>
  JSON.parse(Buffer.from(buffer, byteOffset, length).toString()) as Value[];
