// Thrift's compact protocol, as far as Parquet's page headers and footer need it.

/** A number is an i32, and a bigint an i64. A struct is keyed by field id. A list's items are all of one type. */
export type Thrift = number | bigint | string | Thrift[] | Struct;
export interface Struct {
  [field: number]: Thrift | undefined;
}

/** Appends an unsigned integer, seven bits to a byte. */
export function pushVarint(bytes: number[], value: number): void {
  for (; value > 127; value = Math.floor(value / 128)) bytes.push((value % 128) | 128);
  bytes.push(value);
}

export function encodeThrift(struct: Struct): Buffer {
  const bytes: number[] = [];
  push(bytes, struct);
  return Buffer.from(bytes);
}

function typeOf(value: Thrift): number {
  if (typeof value === 'object') return Array.isArray(value) ? 9 : 12;
  return typeof value === 'number' ? 5 : typeof value === 'bigint' ? 6 : 8;
}

function push(bytes: number[], value: Thrift): void {
  if (typeof value === 'string') {
    const text = Buffer.from(value);
    pushVarint(bytes, text.length);
    for (const byte of text) bytes.push(byte);
  } else if (typeof value !== 'object') {
    // Zigzag, for a number that is never negative.
    pushVarint(bytes, Number(value) * 2);
  } else if (Array.isArray(value)) {
    bytes.push((Math.min(value.length, 15) << 4) | typeOf(value[0] ?? {}));
    if (value.length >= 15) pushVarint(bytes, value.length);
    for (const item of value) push(bytes, item);
  } else {
    // Integer keys come in rising order. Each id is written as the step from the last, which is below 16 in Parquet.
    let lastId = 0;
    for (const [id, field] of Object.entries(value) as [string, Thrift | undefined][]) {
      if (field === undefined) continue;
      bytes.push(((Number(id) - lastId) << 4) | typeOf(field));
      push(bytes, field);
      lastId = Number(id);
    }
    bytes.push(0);
  }
}
