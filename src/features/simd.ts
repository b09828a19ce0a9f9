import { AudioError } from '../audio/errors.ts';
import { kernels, type Address } from '../kernels/kernels.ts';
import { addressOf, copyBytes, floatsAt, MAX_BLOCK_BYTES, Scratch } from '../kernels/memory.ts';
import { formatBytes } from '../units.ts';
import { kernelTables, roundUp } from './kernel-tables.ts';
import { frameCount, ownFrameCount, type FeaturePlan } from './plan.ts';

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
const powers = new Scratch();
const editedPowers = new Scratch();

/** Changes the power spectrogram, in place or into a new matrix of as many bins. */
export type SpectrogramEdit = (powers: Features) => Features;

const binsOf = (plan: FeaturePlan) => plan.fftSize / 2 + 1;

/** Kernels work on four rows at a time. */
function reserveRows(scratch: Scratch, rows: number, columns: number): Address {
  const bytes = roundUp(rows, 4) * columns * 4;
  if (bytes <= MAX_BLOCK_BYTES) return scratch.reserve(bytes);
  const sizes = `${formatBytes(bytes)}, but the limit is ${formatBytes(MAX_BLOCK_BYTES)}`;
  throw new AudioError('too-long', `The clip's features would take ${sizes}. Split it into segments.`);
}

/** Writes the first `frames` rows to `target`: log bands (or bins), or every bin's power. */
function writeSpectra(
  plan: FeaturePlan,
  samples: Float32Array,
  frames: number,
  kind: 'log' | 'power',
  target: Address,
) {
  const isLog = kind === 'log';
  const columns = (isLog && plan.mel?.columns) || binsOf(plan);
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
      isLog && plan.spectrum === 'magnitude',
      isLog ? tables.bands : 0,
      columns,
      log.floor,
      isLog ? log.multiplier : 0,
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

/** The power in each bin of the plan's first `frames` frames, as a view of kernel memory, valid until the next call. */
export function powerSpectrogram(plan: FeaturePlan, samples: Float32Array, frames: number): Features {
  const width = binsOf(plan);
  const address = reserveRows(powers, frames, width);
  writeSpectra(plan, samples.subarray(0, plan.fixedSamples ?? samples.length), frames, 'power', address);
  return { frames, width, values: floatsAt(address, frames * width) };
}

/** The clip's own frames after `edit`. Under a fixed length, those at its end follow, and then one of silence. */
function editedSpectrogram(plan: FeaturePlan, clip: Float32Array, distinctFrames: number, edit: SpectrogramEdit) {
  const { width, values } = powerSpectrogram(plan, clip, distinctFrames);
  const own = ownFrameCount(plan, clip.length);
  const edited = edit({ frames: own, width, values: values.subarray(0, own * width) });
  const frames = edited.frames + distinctFrames - own + (plan.fixedSamples === null ? 0 : 1);
  const address = reserveRows(editedPowers, frames, width);
  const all = floatsAt(address, frames * width);
  copyBytes(edited.values, all);
  all.fill(0, edited.values.length).set(values.subarray(own * width), edited.values.length);
  return { frames, address };
}

/** Applies a plan to mono samples at its rate. The values are a view of kernel memory, valid until the next call. */
export function computeFeatures(plan: FeaturePlan, samples: Float32Array, edit?: SpectrogramEdit): Features {
  const { width, log } = plan;
  let frames = frameCount(plan, samples.length);
  if (frames === 0) return { frames, width, values: new Float32Array(0) };

  const wasm = kernels();
  const columns = plan.mel?.columns ?? binsOf(plan);
  const clip = samples.subarray(0, plan.fixedSamples ?? samples.length);

  // Frames that see only the padding up to a fixed length are all alike, so the first is computed and then repeated.
  const firstSilentFrame = Math.max(0, Math.ceil((clip.length + 1 - plan.firstWindowStartSample) / plan.hopSamples));
  let distinctFrames = Math.min(frames, firstSilentFrame + 1);
  const edited = edit && editedSpectrogram(plan, clip, distinctFrames, edit);
  if (edited && plan.fixedSamples === null) frames = edited.frames;
  const address = reserveRows(output, frames, columns);
  if (edited) {
    const { fft, bands } = kernelTables(plan);
    const isMagnitude = plan.spectrum === 'magnitude';
    distinctFrames = Math.min(frames, edited.frames);
    wasm.logsOfPowers(
      fft,
      edited.address,
      distinctFrames,
      isMagnitude,
      bands,
      columns,
      log.floor,
      log.multiplier,
      address,
    );
  } else writeSpectra(plan, clip, distinctFrames, 'log', address);
  finishRows(plan, address, distinctFrames, columns);

  wasm.repeatRow(address + (distinctFrames - 1) * width * 4, frames - distinctFrames, width);
  if (plan.normalize === 'clip') wasm.standardize(address, frames * width);
  if (plan.normalize === 'frame') wasm.standardizeRows(address, frames, width);
  if (plan.normalize === 'band') wasm.standardizeColumns(address, frames, width);
  return { frames, width, values: floatsAt(address, frames * width) };
}
