import { BadRow } from '../manifest.ts';
import { NPY_MAGIC } from './npy.ts';

export interface NpyHeader {
  /** NumPy's name for it, such as `<f4`. */
  type: string;
  shape: number[];
  fortranOrder: boolean;
  /** Where the values start. */
  headerBytes: number;
}

/** Room for any header that NumPy writes for a plain array. */
export const MAX_NPY_HEADER_BYTES = 4096;

/** `bytes` is the start of a `.npy` file. */
export function parseNpyHeader(bytes: Buffer): NpyHeader {
  if (bytes.length < 12 || bytes.toString('latin1', 0, 6) !== NPY_MAGIC) throw new BadRow('It is not a .npy array.');
  const headerBytes = bytes[6] === 1 ? 10 + bytes.readUInt16LE(8) : 12 + bytes.readUInt32LE(8);
  const text = bytes.toString('latin1', 10, Math.min(headerBytes, MAX_NPY_HEADER_BYTES));
  const type = /'descr':\s*'([^']+)'/.exec(text)?.[1];
  const shape = /'shape':\s*\(([\d\s,L]*)\)/.exec(text)?.[1];
  if (!type || shape === undefined) throw new BadRow('Its .npy header is damaged, or describes no plain array.');
  const fortranOrder = /'fortran_order':\s*True/.test(text);
  return { type, shape: (shape.match(/\d+/g) ?? []).map(Number), fortranOrder, headerBytes };
}
