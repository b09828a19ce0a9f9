import type { Tensor } from '../../batching/collate.ts';

export const NPY_MAGIC = '\x93NUMPY';

const types: Record<string, string> = {
  Float32Array: '<f4',
  Float64Array: '<f8',
  Int8Array: '|i1',
  Uint8Array: '|u1',
  Int16Array: '<i2',
  Int32Array: '<i4',
  BigInt64Array: '<i8',
};

/** The header and the data of a version 1.0 `.npy` file. Strings become a fixed-width Unicode array, which needs no pickle. */
export function npyPieces(array: Tensor | string[]): [header: Buffer, data: ArrayBufferView] {
  if (!Array.isArray(array)) return [header(types[array.data[Symbol.toStringTag]]!, array.shape), array.data];
  const rows = array.map((text) => Array.from(text, (character) => character.codePointAt(0)!));
  const width = rows.reduce((widest, row) => Math.max(widest, row.length), 1);
  const data = new Uint32Array(rows.length * width);
  rows.forEach((row, index) => data.set(row, index * width));
  return [header(`<U${width}`, [rows.length]), data];
}

function header(type: string, shape: number[]): Buffer {
  const description = `{'descr': '${type}', 'fortran_order': False, 'shape': (${shape.map((size) => `${size},`).join(' ')}), }`;
  const magic = `${NPY_MAGIC}\x01\x00`;
  // The data starts on a multiple of 64 bytes.
  const length = Math.ceil((magic.length + 2 + description.length + 1) / 64) * 64 - magic.length - 2;
  return Buffer.from(
    `${magic}${String.fromCharCode(length & 255, length >> 8)}${description.padEnd(length - 1)}\n`,
    'latin1',
  );
}
