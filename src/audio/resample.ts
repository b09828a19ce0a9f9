// A resampler with a Kaiser-windowed sinc: flat within 0.1 dB to 90% of the lower Nyquist frequency, and
// under -90 dB from that frequency up. Output n sits exactly at input n * fromHz / toHz; beyond the ends is silence.
import { kernels } from '../kernels/kernels.ts';
import { addressOf, copyBytes, floatsAt, release, Scratch, upload } from '../kernels/memory.ts';
import { designFilter, gcd, readBlock, type Resampler } from './resample-filter.ts';
import { spectralResampler } from './resample-spectral.ts';
import { checkSpanLength, resampledCount } from './span.ts';

/** Ratios that would need more weights than this use interpolated phases instead. */
const MAX_EXACT_WEIGHTS = 2 ** 18;
/** Per sample of the lower rate. Blending neighbours then errs by about -106 dB. */
const INTERPOLATED_PHASES = 512;
/** Input is read in blocks of about this size, which stay in the cache. */
const BLOCK_SAMPLES = 8192;
const CACHED_FILTERS = 64;

const result = new Scratch();
const resamplers = new Map<string, Resampler>();

/** One filter for every phase that occurs, laid out for `resamplePeriods`. Null if that table would be too large. */
function exactResampler(fromHz: number, toHz: number): Resampler | null {
  const { reach, weight } = designFilter(fromHz, toHz);
  const phases = toHz / gcd(fromHz, toHz);
  const periodOut = (phases * 8) / gcd(phases, 8);
  const periodIn = (periodOut * fromHz) / toHz;
  const taps = 2 * reach + Math.ceil((7 * fromHz) / toHz);
  if (periodOut * taps > MAX_EXACT_WEIGHTS) return null;

  const weights = new Float32Array((periodOut / 8) * (4 + taps * 8));
  const words = new Uint32Array(weights.buffer);
  for (let first = 0, at = 0; first < periodOut; first += 8) {
    const firstInput = Math.floor((first * fromHz) / toHz);
    words[at] = firstInput;
    at += 4;
    for (let tap = 0; tap < taps; tap++) {
      const input = firstInput + tap - (reach - 1);
      for (let output = first; output < first + 8; output++) weights[at++] = weight(input - (output * fromHz) / toHz);
    }
  }

  const table = upload(weights);
  return {
    release: () => release(table),
    blockOutputs: 4 * Math.ceil(BLOCK_SAMPLES / (4 * periodIn)) * periodOut,
    run(input, inputCount, firstOutput, outputs, target) {
      const periods = 4 * Math.ceil(outputs / (4 * periodOut));
      const start = (firstOutput / periodOut) * periodIn - (reach - 1);
      const samples = readBlock(input, inputCount, start, periods * periodIn + taps);
      kernels().resamplePeriods(samples, periods, periodIn, periodOut, table, taps, target);
    },
  };
}

function interpolatedResampler(fromHz: number, toHz: number): Resampler {
  const { reach, weight } = designFilter(fromHz, toHz);
  const phases = Math.ceil(INTERPOLATED_PHASES * Math.min(1, toHz / fromHz));
  const taps = 4 * Math.ceil(reach / 2);
  const weights = new Float32Array((phases + 1) * taps);
  for (let phase = 0; phase <= phases; phase++) {
    for (let tap = 0; tap < taps; tap++) weights[phase * taps + tap] = weight(tap - (reach - 1) - phase / phases);
  }

  const table = upload(weights);
  return {
    release: () => release(table),
    blockOutputs: resampledCount(BLOCK_SAMPLES, fromHz, toHz),
    run(input, inputCount, firstOutput, outputs, target) {
      const remainder = (firstOutput * fromHz) % toHz;
      const start = (firstOutput * fromHz - remainder) / toHz - (reach - 1);
      const samples = readBlock(input, inputCount, start, resampledCount(outputs, toHz, fromHz) + taps + 1);
      kernels().resampleInterpolated(samples, remainder, fromHz, toHz, table, phases, taps, outputs, target);
    },
  };
}

function resamplerFor(fromHz: number, toHz: number): Resampler {
  const key = `${fromHz} ${toHz}`;
  const resampler =
    resamplers.get(key) ??
    spectralResampler(fromHz, toHz) ??
    exactResampler(fromHz, toHz) ??
    interpolatedResampler(fromHz, toHz);
  // A Map iterates in order of insertion, so inserting again keeps the least recently used first.
  resamplers.delete(key);
  resamplers.set(key, resampler);
  for (const [oldKey, old] of resamplers) {
    if (resamplers.size <= CACHED_FILTERS) break;
    old.release();
    resamplers.delete(oldKey);
  }
  return resampler;
}

/** As `resample`, but the result is a view of `scratch`, which must not hold the input. */
export function resampleInto(scratch: Scratch, samples: Float32Array, fromHz: number, toHz: number): Float32Array {
  if (![fromHz, toHz].every((rate) => Number.isInteger(rate) && rate > 0)) {
    throw new RangeError(`Sample rates must be positive whole numbers, not ${fromHz} and ${toHz}.`);
  }
  const count = resampledCount(samples.length, fromHz, toHz);
  checkSpanLength(count, toHz);
  const resampler = resamplerFor(fromHz, toHz);
  const input = addressOf(samples);
  const output = scratch.reserve((count + resampler.blockOutputs) * 4);
  for (let done = 0; done < count; done += resampler.blockOutputs) {
    resampler.run(input, samples.length, done, Math.min(resampler.blockOutputs, count - done), output + done * 4);
  }
  return floatsAt(output, count);
}

/** A new array of `resampledCount(samples.length, fromHz, toHz)` samples. */
export function resample(samples: Float32Array, fromHz: number, toHz: number): Float32Array {
  const view = fromHz === toHz ? samples : resampleInto(result, samples, fromHz, toHz);
  const copy = new Float32Array(Buffer.allocUnsafeSlow(view.byteLength).buffer);
  copyBytes(view, copy);
  return copy;
}
