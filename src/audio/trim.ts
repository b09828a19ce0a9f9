import { kernels } from '../kernels/kernels.ts';
import { addressOf, Scratch } from '../kernels/memory.ts';

export interface TrimOptions {
  /** A frame this far below the loudest frame, or further, is silence. */
  topDb: number;
  frameSamples: number;
  hopSamples: number;
}

const POWER_FLOOR = 1e-10;

const edgeFrame = new Scratch();

/**
 * The samples [startSample, endSample) from the first loud frame to the last, as `librosa.effects.trim` found them
 * before version 0.9: frames are centred, and the clip is mirrored at its ends. Digital silence is kept whole.
 */
export function trimSilence(
  samples: Float32Array,
  { topDb, frameSamples, hopSamples }: TrimOptions,
): { startSample: number; endSample: number } {
  const count = samples.length;
  if (count === 0) return { startSample: 0, endSample: 0 };
  const wasm = kernels();
  const address = addressOf(samples);
  const padSamples = Math.floor(frameSamples / 2);

  const powers = new Float64Array(1 + Math.floor((count + 2 * padSamples - frameSamples) / hopSamples));
  let loudest = 0;
  for (let frame = 0; frame < powers.length; frame++) {
    const start = frame * hopSamples - padSamples;
    let source = address + start * 4;
    if (start < 0 || start + frameSamples > count) {
      source = edgeFrame.reserve(frameSamples * 4);
      wasm.readPadded(address, count, count, 1, 0, start, frameSamples, source);
    }
    const power = Math.max(POWER_FLOOR, wasm.sumSquares(source, frameSamples) / frameSamples);
    powers[frame] = power;
    loudest = Math.max(loudest, power);
  }

  const threshold = loudest * 10 ** (-topDb / 10);
  const first = powers.findIndex((power) => power > threshold);
  if (first < 0) return { startSample: 0, endSample: 0 };
  let last = powers.length - 1;
  while (powers[last]! <= threshold) last--;
  return { startSample: first * hopSamples, endSample: Math.min(count, (last + 1) * hopSamples) };
}
