import { BadRow } from '../manifest.ts';
import type { Extent, ShardFile } from '../shards/shard-file.ts';
import { MAX_NPY_HEADER_BYTES, parseNpyHeader, type NpyHeader } from './npy-header.ts';

/** The extent is that of the values alone. */
export type StoredArray = NpyHeader & Extent;

const END_RECORD_BYTES = 22;

/** The arrays of an uncompressed `.npz` file under 4 GB, by name, found from the zip's directory. */
export function listArrays(file: ShardFile): Map<string, StoredArray> {
  const end = file.peek(Math.max(0, file.sizeBytes - END_RECORD_BYTES), END_RECORD_BYTES);
  if (end.length < END_RECORD_BYTES || end.toString('latin1', 0, 4) !== 'PK\x05\x06')
    throw new BadRow('It is cut short, or is not an npz file.');
  const directory = file.read(end.readUInt32LE(16), end.readUInt32LE(12));
  const arrays = new Map<string, StoredArray>();
  for (let at = 0; at + 46 <= directory.length;) {
    const entry = directory.subarray(at);
    if (entry.readUInt16LE(10) !== 0)
      throw new BadRow('It is compressed, and Earmark writes its batches uncompressed.');
    const nameBytes = entry.readUInt16LE(28);
    const localAt = entry.readUInt32LE(42);
    const local = file.read(localAt, 30);
    const start = localAt + local.length + local.readUInt16LE(26) + local.readUInt16LE(28);
    const header = parseNpyHeader(file.peek(start, MAX_NPY_HEADER_BYTES));
    const array = {
      ...header,
      offsetBytes: start + header.headerBytes,
      sizeBytes: entry.readUInt32LE(24) - header.headerBytes,
    };
    file.check(array);
    arrays.set(entry.toString('utf8', 46, 46 + nameBytes).replace(/\.npy$/, ''), array);
    at += 46 + nameBytes + entry.readUInt16LE(30) + entry.readUInt16LE(32);
  }
  return arrays;
}

/** A list of NumPy's fixed-width Unicode, which pads with zeros. */
export function readStrings(file: ShardFile, { type, shape, offsetBytes, sizeBytes }: StoredArray): string[] {
  const width = Number(/^<U(\d+)$/.exec(type)?.[1]);
  if (shape.length !== 1 || !(width > 0) || shape[0]! * width * 4 !== sizeBytes)
    throw new BadRow('Its ids or texts are not a list of strings.');
  const codes = new Uint32Array(file.read(offsetBytes, sizeBytes).buffer);
  if (codes.some((code) => code > 0x10ffff)) throw new BadRow('Its ids or texts are damaged.');
  return Array.from({ length: shape[0]! }, (_, row) => {
    let end = (row + 1) * width;
    while (end > row * width && codes[end - 1] === 0) end--;
    return Array.from(codes.subarray(row * width, end), (code) => String.fromCodePoint(code)).join('');
  });
}

export function readIntegers(file: ShardFile, { type, offsetBytes, sizeBytes }: StoredArray): number[] {
  if (type !== '<i4' && type !== '<i8') throw new BadRow(`Its lengths are of the type "${type}", not integers.`);
  if (sizeBytes % Number(type[2]) !== 0) throw new BadRow('Its lengths are damaged.');
  const { buffer } = file.read(offsetBytes, sizeBytes);
  return Array.from<number | bigint, number>(
    type === '<i4' ? new Int32Array(buffer) : new BigInt64Array(buffer),
    Number,
  );
}
