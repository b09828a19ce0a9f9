import { kernels } from '../kernels/kernels.ts';
import { addressOf, copyBytes, floatsAt, Scratch } from '../kernels/memory.ts';
import { buildWindow } from './framing.ts';
import { fftOfSize, packWindow, roundUp } from './kernel-tables.ts';
import type { FeaturePlan } from './plan.ts';
import type { Features } from './simd.ts';

export interface DisplaySpectrogram {
  columns: number;
  /** Evenly spaced from 0 Hz to half the sample rate, both included. */
  bins: number;
  /** [columns, bins], in dB: a full-scale sine reads 0. */
  values: Float32Array;
}

export const SPECTROGRAM_FLOOR_DB = -140;

/** About 32 ms resolves the harmonics of a voice and still shows its syllables. */
const WINDOW_SECONDS = 0.032;
const MIN_FFT_SIZE = 256;
const MAX_FFT_SIZE = 2048;

const window = new Scratch();
const frames = new Scratch();
const rows = new Scratch();

/**
 * One FFT per column, centred on the middle of the column, so the work does not depend on the zoom.
 * Windows reach past `startSample` and `endSample` into the rest of `samples`, and into silence beyond.
 */
export function displaySpectrogram(
  samples: Float32Array,
  sampleRateHz: number,
  { startSample, endSample, columns }: { startSample: number; endSample: number; columns: number },
): DisplaySpectrogram {
  const nearestSize = 2 ** Math.round(Math.log2(sampleRateHz * WINDOW_SECONDS));
  const size = Math.min(MAX_FFT_SIZE, Math.max(MIN_FFT_SIZE, nearestSize));
  const bins = size / 2 + 1;
  // Under a Hann window, a sine of amplitude 1 has a magnitude of size / 4.
  const gain = 4 / size;
  const floor = 10 ** (SPECTROGRAM_FLOOR_DB / 10);

  const wasm = kernels();
  const fft = fftOfSize(size);
  const input = addressOf(samples);
  const weights = window.reserve(size * 4);
  floatsAt(weights, size).set(packWindow(buildWindow('hann', size)));
  const signal = frames.reserve(4 * size * 4);
  const target = rows.reserve(4 * bins * 4);

  const values = new Float32Array(columns * bins);
  for (let first = 0; first < columns; first += 4) {
    for (let lane = 0; lane < 4; lane++) {
      const centre = Math.round(startSample + ((first + lane + 0.5) * (endSample - startSample)) / columns);
      const start = Math.max(-size, Math.min(samples.length, centre - size / 2));
      wasm.readPadded(input, samples.length, 0, gain, 0, start, size, signal + lane * size * 4);
    }
    wasm.logSpectra(fft, signal, 4, size, weights, size, false, 0, false, 0, bins, floor, 10 / Math.LN10, target);
    values.set(floatsAt(target, Math.min(4, columns - first) * bins), first * bins);
  }
  return { columns, bins, values };
}

/** A plan's power spectrogram on the same scale, as a view of kernel memory that holds until the next call of either. */
export function inDecibels(plan: FeaturePlan, { frames: count, width, values }: Features): Features {
  const wasm = kernels();
  const bytes = roundUp(count, 4) * width * 4;
  const [powers, target] = [frames.reserve(bytes), rows.reserve(bytes)];
  copyBytes(values, floatsAt(powers, values.length));
  const fullScale = (plan.window.reduce((sum, weight) => sum + weight) * plan.gain * 0.5) ** 2;
  wasm.clampScale(powers, values.length, 0, 1 / fullScale, 0, Infinity);
  const floor = 10 ** (SPECTROGRAM_FLOOR_DB / 10);
  wasm.logsOfPowers(fftOfSize(plan.fftSize), powers, count, false, 0, width, floor, 10 / Math.LN10, target);
  return { frames: count, width, values: floatsAt(target, values.length) };
}
