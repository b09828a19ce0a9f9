// Parquet data pages (version 1): a header, repetition levels, definition levels, then plain uncompressed values.
import { totalBytes, type Piece } from '../../export/byte-sink.ts';
import type { Matrix } from '../../recipes/prepare.ts';
import { encodeThrift, pushVarint } from './thrift.ts';

export const encodings = { plain: 0, rle: 3 };

/** The definition level of a value that is there. Every field is optional, as Hugging Face needs, and a list adds one more. */
const present = { flat: 1, inStruct: 2, inList: 3, inNestedList: 5 };
const EMPTY_LIST = 1;

type Run = [level: number, count: number];

export interface Page<Part extends Piece = Piece> {
  pieces: (Part | Buffer)[];
  /** Empty lists count too. */
  valueCount: number;
}

function uint32(value: number): Buffer {
  const bytes = Buffer.allocUnsafe(4);
  bytes.writeUInt32LE(value);
  return bytes;
}

/** Run-length encoded, after their size. No level here needs more than a byte. */
function levels(runs: Run[]): Buffer[] {
  const bytes: number[] = [];
  for (const [level, count] of runs) {
    if (count === 0) continue;
    pushVarint(bytes, count * 2);
    bytes.push(level);
  }
  return [uint32(bytes.length), Buffer.from(bytes)];
}

function page<Part extends Piece>(repetition: Run[] | null, definition: Run[], values: (Part | Buffer)[]): Page<Part> {
  const valueCount = definition.reduce((sum, [, count]) => sum + count, 0);
  const body = [...(repetition ? levels(repetition) : []), ...levels(definition), ...values];
  const sizeBytes = totalBytes(body);
  // PageHeader: type, uncompressed size, compressed size, and a DataPageHeader with the encodings of values and levels.
  const header = {
    1: 0,
    2: sizeBytes,
    3: sizeBytes,
    5: { 1: valueCount, 2: encodings.plain, 3: encodings.rle, 4: encodings.rle },
  };
  return { pieces: [encodeThrift(header), ...body], valueCount };
}

/** One row of `audio.bytes`. */
export function filePage(file: Piece): Page {
  return page(null, [[present.inStruct, 1]], [uint32(file.byteLength), file]);
}

/** One row of a list of frames, each a list of floats. Level 0 starts the row, 1 a frame, and 2 goes on within one. */
export function matrixPage({ data, shape: [frames, width] }: Matrix): Page {
  if (frames === 0) return page([[0, 1]], [[EMPTY_LIST, 1]], []);
  const repetition: Run[] = [];
  for (let frame = 0; frame < frames; frame++) repetition.push([frame === 0 ? 0 : 1, 1], [2, width - 1]);
  return page<Piece>(repetition, [[present.inNestedList, frames * width]], [data]);
}

export function textPage(texts: string[], place: 'flat' | 'inStruct' = 'flat'): Page<Buffer> {
  const values = texts.map((text) => Buffer.from(text)).flatMap((bytes) => [uint32(bytes.length), bytes]);
  return page(null, [[present[place], texts.length]], values);
}

export function intPage(values: number[]): Page<Buffer> {
  return page(null, [[present.flat, values.length]], [int32s(values)]);
}

export function intListPage(lists: number[][]): Page<Buffer> {
  return page(
    lists.flatMap(({ length }): Run[] => [
      [0, 1],
      [1, Math.max(0, length - 1)],
    ]),
    lists.map(({ length }): Run => (length > 0 ? [present.inList, length] : [EMPTY_LIST, 1])),
    [int32s(lists.flat())],
  );
}

function int32s(values: number[]): Buffer {
  return Buffer.from(Int32Array.from(values).buffer);
}
