import { AudioError } from '../audio/errors.ts';
import { kernels, type Address } from '../kernels/kernels.ts';
import { addressOf, floatsAt, MAX_BLOCK_BYTES, Scratch } from '../kernels/memory.ts';
import { formatBytes } from '../units.ts';
import { kernelTables, roundUp } from './kernel-tables.ts';
import { frameCount, type FeaturePlan } from './plan.ts';

export interface Features {
  frames: number;
  width: number;
  /** [frames, width]. */
  values: Float32Array;
}

/** The clip is padded and pre-emphasised a block at a time, so that no copy of all of it is made. */
const BLOCK_FRAMES = 32;

const block = new Scratch();
const dctRow = new Scratch();
const output = new Scratch();

/** Writes the first `frames` rows of log bands (or bins), `columns` wide, to `target`. */
function writeLogSpectra(plan: FeaturePlan, samples: Float32Array, frames: number, columns: number, target: Address) {
  const wasm = kernels();
  const tables = kernelTables(plan);
  const { hopSamples, window, log } = plan;
  const input = addressOf(samples);
  const count = samples.length;

  const gain = plan.normalizePeak
    ? 1 / (Math.max(0, wasm.maximum(input, count), -wasm.minimum(input, count)) + 1e-9)
    : 1;
  const changesSamples = gain !== 1 || plan.clipPreemphasis !== 0;
  const mirrorLength = plan.padding.mode === 'reflect' ? (plan.fixedSamples ?? count) : 0;
  const samplesUnder = (frames: number) => (roundUp(frames, 4) - 1) * hopSamples + roundUp(window.length, 4);
  const signal = block.reserve(samplesUnder(BLOCK_FRAMES) * 4);

  for (let first = 0; first < frames; first += BLOCK_FRAMES) {
    const blockFrames = Math.min(BLOCK_FRAMES, frames - first);
    const start = plan.firstWindowStartSample + first * hopSamples;
    const length = samplesUnder(blockFrames);
    const isInPlace = !changesSamples && start >= 0 && start + length <= count;
    if (!isInPlace) wasm.readPadded(input, count, mirrorLength, gain, plan.clipPreemphasis, start, length, signal);
    wasm.logSpectra(
      tables.fft,
      isInPlace ? input + start * 4 : signal,
      blockFrames,
      hopSamples,
      tables.window,
      window.length,
      plan.removeDcOffset,
      plan.framePreemphasis,
      plan.spectrum === 'magnitude',
      tables.bands,
      columns,
      log.floor,
      log.multiplier,
      target + first * columns * 4,
    );
  }
}

/** Turns rows of `columns` log values into rows of `plan.width` features, in place. */
function finishRows(plan: FeaturePlan, values: Address, rows: number, columns: number): void {
  const wasm = kernels();
  const { log, width, rescale } = plan;
  if (log.range !== null) {
    wasm.clampScale(values, rows * columns, 0, 1, wasm.maximum(values, rows * columns) - log.range, Infinity);
  }
  if (plan.dct) {
    wasm.multiplyRows(values, rows, columns, kernelTables(plan).dct, width, dctRow.reserve(roundUp(width, 16) * 4));
  } else if (width < columns) {
    wasm.keepColumns(values, rows, columns, width);
  }
  if (rescale) {
    const { offset, scale, min, max } = rescale;
    wasm.clampScale(values, rows * width, offset, scale, min ?? -Infinity, max ?? Infinity);
  }
}

/** Applies a plan to mono samples at its rate. The values are a view of kernel memory, valid until the next call. */
export function computeFeatures(plan: FeaturePlan, samples: Float32Array): Features {
  const { width } = plan;
  const frames = frameCount(plan, samples.length);
  if (frames === 0) return { frames, width, values: new Float32Array(0) };

  const columns = plan.mel?.columns ?? plan.fftSize / 2 + 1;
  const bytes = roundUp(frames, 4) * columns * 4;
  if (bytes > MAX_BLOCK_BYTES) {
    const sizes = `${formatBytes(bytes)}, but the limit is ${formatBytes(MAX_BLOCK_BYTES)}`;
    throw new AudioError('too-long', `The clip's features would take ${sizes}. Split it into segments.`);
  }
  const address = output.reserve(bytes);
  const clip = samples.subarray(0, plan.fixedSamples ?? samples.length);

  // Frames that see only the padding up to a fixed length are all alike, so the first is computed and then repeated.
  const firstSilentFrame = Math.max(0, Math.ceil((clip.length + 1 - plan.firstWindowStartSample) / plan.hopSamples));
  const distinctFrames = Math.min(frames, firstSilentFrame + 1);
  writeLogSpectra(plan, clip, distinctFrames, columns, address);
  finishRows(plan, address, distinctFrames, columns);

  const wasm = kernels();
  wasm.repeatRow(address + (distinctFrames - 1) * width * 4, frames - distinctFrames, width);
  if (plan.normalize === 'clip') wasm.standardize(address, frames * width);
  if (plan.normalize === 'frame') wasm.standardizeRows(address, frames, width);
  if (plan.normalize === 'band') wasm.standardizeColumns(address, frames, width);
  return { frames, width, values: floatsAt(address, frames * width) };
}
