import { readPathBytes } from '../audio/embedded.ts';
import { UserError } from '../errors.ts';
import { readKaldiMatrix } from './kaldi/matrix.ts';
import { BadRow } from './manifest.ts';
import { parseNpyHeader } from './npz/npy-header.ts';
import type { StoredFeatures } from './source.ts';

/** Row-major, time first. */
export interface FeatureMatrix {
  frames: number;
  width: number;
  values: Float32Array;
}

/** By NumPy's name for the type. */
const floatTypes: Record<string, { bytes: number; at: (data: Buffer, offset: number) => number }> = {
  '<f2': { bytes: 2, at: (data, offset) => fromHalf(data.readUInt16LE(offset)) },
  '<f4': { bytes: 4, at: (data, offset) => data.readFloatLE(offset) },
  '<f8': { bytes: 8, at: (data, offset) => data.readDoubleLE(offset) },
};

/** Throws an AudioError where the file cannot be read, and a UserError where it holds no such matrix. */
export async function loadStoredFeatures(stored: StoredFeatures): Promise<FeatureMatrix> {
  try {
    const { frames, width, values } = await loadWhole(stored);
    const [first, end] = (stored.frameRange ?? [0, frames]).map((frame) => Math.min(frame, frames)) as [number, number];
    return { frames: Math.max(0, end - first), width, values: values.subarray(first * width, end * width) };
  } catch (error) {
    if (!(error instanceof BadRow)) throw error;
    throw new UserError('bad-clip', `The stored features cannot be read. ${error.message}`);
  }
}

async function loadWhole({ path, encoding, width = 0, transposed = false }: StoredFeatures): Promise<FeatureMatrix> {
  if (encoding === 'kaldi') return readKaldiMatrix(path);
  const { buffer, byteOffset, length } = await readPathBytes(path);
  const bytes = Buffer.from(buffer, byteOffset, length);
  if (encoding === 'float32') {
    const frames = length / 4 / width;
    if (!Number.isInteger(frames)) throw new BadRow(`${length} bytes are not whole frames of ${width} float32 values.`);
    return matrixOf(bytes, '<f4', frames, width, transposed);
  }
  const { type, shape, fortranOrder, headerBytes } = parseNpyHeader(bytes);
  // A batch or channel axis of one item changes nothing.
  const axes =
    shape.length === 3 && shape.includes(1)
      ? shape[2] === 1
        ? shape.slice(0, 2)
        : shape.filter((_, axis) => axis !== shape.indexOf(1))
      : shape;
  if (axes.length !== 2) throw new BadRow(`Their shape is (${shape.join(', ')}), which is not a matrix.`);
  const [frames, bands] = (transposed ? [...axes].reverse() : axes) as [number, number];
  return matrixOf(bytes.subarray(headerBytes), type, frames, bands, transposed !== fortranOrder);
}

function matrixOf(data: Buffer, type: string, frames: number, width: number, bandFirst: boolean): FeatureMatrix {
  const float = Object.hasOwn(floatTypes, type) && floatTypes[type];
  if (!float) throw new BadRow(`Their type is "${type}", not float16, float32 or float64.`);
  if (frames * width * float.bytes > data.length)
    throw new BadRow(`They end before their ${frames} × ${width} values do.`);
  const values = new Float32Array(frames * width);
  for (let index = 0; index < values.length; index++) {
    const from = bandFirst ? (index % width) * frames + Math.floor(index / width) : index;
    values[index] = float.at(data, from * float.bytes);
  }
  return { frames, width, values };
}

/** IEEE 754 binary16: a sign, 5 bits of exponent and 10 of fraction. */
function fromHalf(bits: number): number {
  const [sign, exponent, fraction] = [bits >> 15 ? -1 : 1, (bits >> 10) & 31, bits & 1023];
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  return sign * (exponent ? 1024 + fraction : 2 * fraction) * 2 ** (exponent - 25);
}
