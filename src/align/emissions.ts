// What a CTC model says of each frame, and the small form in which that is kept.
import { deflateSync, inflateSync } from 'node:zlib';

export interface Emissions {
  frames: number;
  /** The number of symbols. */
  width: number;
  frameSeconds: number;
  /** Natural logarithms of probabilities, frames by symbols. */
  values: Float32Array;
}

/** A byte is the square root of a cost times this, which is finest for the likeliest symbols and reaches 40 nats. */
const STEPS = 40;
/** Of a large alphabet, only so many symbols of each frame are kept. */
const MOST_KEPT = 48;
const LOG_PROBABILITIES = Float32Array.from({ length: 256 }, (_, byte) => -((byte / STEPS) ** 2));

export function joinEmissions(parts: Emissions[]): Emissions {
  const { width, frameSeconds } = parts[0]!;
  const values = new Float32Array(parts.reduce((sum, part) => sum + part.values.length, 0));
  parts.reduce((at, part) => (values.set(part.values, at), at + part.values.length), 0);
  return { frames: values.length / width, width, frameSeconds, values };
}

/** The likeliest symbol of each frame. */
export function bestPath({ frames, width, values }: Emissions): Int32Array {
  const path = new Int32Array(frames);
  for (let frame = 0, at = 0; frame < frames; frame++, at += width)
    for (let id = 1; id < width; id++) if (values[at + id]! > values[at + path[frame]!]!) path[frame] = id;
  return path;
}

export function packEmissions({ width, values }: Emissions): Uint8Array {
  const bytes = new Uint8Array(values.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = Math.min(255, Math.round(Math.sqrt(-values[at]!) * STEPS));
  for (let at = 0; width > MOST_KEPT && at < bytes.length; at += width) {
    const frame = bytes.subarray(at, at + width);
    const limit = frame.slice().sort()[MOST_KEPT - 1]!;
    for (let id = 0; id < width; id++) if (frame[id]! > limit) frame[id] = 255;
  }
  return deflateSync(bytes);
}

/** Throws if the bytes are damaged. */
export function unpackEmissions(packed: Uint8Array, width: number, frameSeconds: number): Emissions {
  const bytes = inflateSync(packed);
  const values = new Float32Array(bytes.length);
  for (let at = 0; at < bytes.length; at++) values[at] = LOG_PROBABILITIES[bytes[at]!]!;
  return { frames: values.length / width, width, frameSeconds, values };
}
