// Reads tensors from a .safetensors file, one at a time: a length, a JSON table, and the bytes that it points into.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { UserError } from '../../errors.ts';

export interface Tensor {
  shape: number[];
  values: Float32Array;
}

interface Entry {
  dtype: string;
  shape: number[];
  data_offsets: [number, number];
}

const LONGEST_TABLE_BYTES = 100e6;

function fromHalf(bits: number): number {
  const [exponent, fraction] = [(bits >> 10) & 31, (bits & 1023) / 1024];
  return (bits >> 15 ? -1 : 1) * (exponent ? (1 + fraction) * 2 ** (exponent - 15) : fraction * 2 ** -14);
}

const widen: Record<string, (bytes: ArrayBuffer) => Float32Array> = {
  F32: (bytes) => new Float32Array(bytes),
  F16(bytes) {
    const table = Float32Array.from({ length: 2 ** 16 }, (_, bits) => fromHalf(bits));
    return new Float32Array(new Uint16Array(bytes)).map((bits) => table[bits]!);
  },
  BF16: (bytes) => new Float32Array(new Uint32Array(new Uint16Array(bytes)).map((bits) => bits << 16).buffer),
};

/** The reason follows the model's name. */
function refuse(reason: string): never {
  throw new UserError('bad-request', reason);
}

const areCounts = (value: unknown): value is number[] =>
  Array.isArray(value) && value.every((count) => Number.isSafeInteger(count) && count >= 0);

function parseTable(bytes: ArrayBuffer): Record<string, Partial<Entry> | null> {
  try {
    return { ...(JSON.parse(Buffer.from(bytes).toString()) as object) };
  } catch {
    refuse('it is not a safetensors file');
  }
}

export class Safetensors {
  private readonly table: Record<string, Partial<Entry> | null>;
  private readonly dataStart: number;

  private constructor(private readonly file: number) {
    const tableBytes = Number(new BigUint64Array(this.bytes(0, 8))[0]);
    if (tableBytes > LONGEST_TABLE_BYTES) refuse('it is not a safetensors file');
    this.table = parseTable(this.bytes(8, tableBytes));
    this.dataStart = 8 + tableBytes;
  }

  static with<T>(path: string, use: (tensors: Safetensors) => T): T {
    const file = openSync(path, 'r');
    try {
      return use(new Safetensors(file));
    } finally {
      closeSync(file);
    }
  }

  has(name: string): boolean {
    return Object.hasOwn(this.table, name);
  }

  read(name: string): Tensor {
    if (!this.has(name)) refuse(`it lacks the tensor ${name}`);
    const { dtype, shape, data_offsets: offsets } = this.table[name] ?? {};
    if (typeof dtype !== 'string' || !areCounts(shape) || !areCounts(offsets)) refuse(`${name} is damaged`);
    if (!Object.hasOwn(widen, dtype)) refuse(`${name} is of the type ${dtype}`);
    const sizeBytes = shape.reduce((count, size) => count * size, dtype === 'F32' ? 4 : 2);
    if (sizeBytes !== offsets[1] - offsets[0]) refuse(`${name} has the wrong size`);
    return { shape, values: widen[dtype]!(this.bytes(this.dataStart + offsets[0], sizeBytes)) };
  }

  private bytes(position: number, count: number): ArrayBuffer {
    if (!(position + count <= fstatSync(this.file).size)) refuse('it is cut short');
    const bytes = new Uint8Array(count);
    readSync(this.file, bytes, 0, count, position);
    return bytes.buffer;
  }
}
