// A waveform to listen to, for a spectrogram that has been changed and so has none. No model ever gets it.
import { buildWindow } from '../features/framing.ts';
import { roundUp } from '../features/kernel-tables.ts';
import { ownFrameCount } from '../features/plan.ts';
import type { FeatureSettings } from '../features/settings.ts';
import { powerSpectrogram, type SpectrogramEdit } from '../features/simd.ts';
import { kernels } from '../kernels/kernels.ts';
import { allocate, copyBytes, floatsAt, release, Scratch } from '../kernels/memory.ts';
import { seededRandom } from '../random.ts';
import { planFor } from '../recipes/shapes.ts';
import { amplify, complexFft, mixInto, normalsIn, peakOf } from './signal.ts';

const ROUNDS = 32;
/** Of the fast Griffin-Lim algorithm, as in librosa. */
const MOMENTUM = 0.99;
/** Phases are found well when this many frames cover each sample. */
const OVERLAP = 4;
/** Where the windows sum to less than this share of their most, at the clip's ends, the audio fades. */
const LEAST_COVER = 0.02;

const dither = new Scratch();

/**
 * A model's frames lie too far apart to be inverted well, so the same edit is also made to frames that lie between
 * them. The search starts from the clip's own phases, which leaves what the edit did not touch as it was.
 */
export function resynthesise(
  samples: Float32Array,
  settings: FeatureSettings,
  sampleRateHz: number,
  edit: SpectrogramEdit,
): Float32Array {
  // What filters the signal before its transform would be heard too.
  const plan = planFor({ ...settings, normalizePeak: false, preemphasis: 0, removeDcOffset: false }, sampleRateHz);
  const { hopSamples, fftSize } = plan;
  const ownFrames = ownFrameCount(plan, samples.length);
  if (ownFrames === 0) return samples.slice();
  const blocks: number[] = [];
  const zeros = (count: number) => {
    blocks.push(allocate(count * 4));
    return floatsAt(blocks.at(-1)!, count).fill(0);
  };
  try {
    const gridCount = Math.min(2 * OVERLAP, Math.ceil((OVERLAP * hopSamples) / plan.window.length));
    const grids = Array.from({ length: gridCount }, (_, grid) => {
      const shift = Math.round((grid * hopSamples) / gridCount);
      const shifted = { ...plan, firstWindowStartSample: plan.firstWindowStartSample + shift };
      const { frames, width, values } = edit(powerSpectrogram(shifted, samples, ownFrames));
      const powers = zeros(roundUp(frames, 4) * width);
      copyBytes(values, powers);
      return { start: fftSize + shifted.firstWindowStartSample, frames, powers };
    });
    const { frames } = grids[0]!;
    const count = Math.max(1, samples.length + (frames - ownFrames) * hopSamples);

    // Every signal below has `fftSize` samples before the clip's first.
    const length = Math.max(count, (frames + 4) * hopSamples) + 3 * fftSize;
    const [sum, weights, latest, estimate] = [zeros(length), zeros(length), zeros(length), zeros(length)];
    const window = zeros(fftSize);
    window.set(buildWindow(settings.window, plan.window.length));
    for (const { start } of grids) {
      for (let frame = 0; frame < frames; frame++) {
        for (let n = 0, at = start + frame * hopSamples; n < fftSize; n++) weights[at++]! += window[n]! ** 2;
      }
    }
    const leastWeight = LEAST_COVER * peakOf(weights);
    for (let at = 0; at < length; at++) weights[at] = 1 / (Math.max(leastWeight, weights[at]!) * fftSize * plan.gain);

    if (frames === ownFrames) copyBytes(samples, estimate.subarray(fftSize));
    mixInto(estimate, normalsIn(dither, length, seededRandom('resynthesis')), 1e-7);

    const wasm = kernels();
    const { fft, offsets } = complexFft(fftSize);
    const spare = zeros(fftSize * 8).byteOffset;
    for (let round = 0; round < ROUNDS; round++) {
      for (const { start, powers } of grids) {
        const [from, to] = [estimate.byteOffset + start * 4, sum.byteOffset + start * 4];
        const rows = roundUp(frames, 4);
        wasm.addProjectedFrames(fft, offsets, spare, window.byteOffset, from, rows, hopSamples, powers.byteOffset, to);
      }
      wasm.stepEstimate(sum.byteOffset, weights.byteOffset, latest.byteOffset, estimate.byteOffset, length, MOMENTUM);
    }
    const result = latest.subarray(fftSize, fftSize + count);
    amplify(result, Math.min(1, 1 / peakOf(result)));
    return result.slice();
  } finally {
    for (const block of blocks) release(block);
  }
}
