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

/** How far frames have come: each bin's power, the log of each band, or on through the DCT and the rescaling. */
export type Stage = 'power' | 'log' | 'scaled';

/** A clip's distinct frames, as a GPU leaves them. */
export interface Spectra {
  sampleCount: number;
  stage: Stage;
  frames: number;
  /** The most that the pieces will take. */
  bytes: number;
  /** End to end, they are [frames, columns]. */
  pieces: Float32Array[];
}

const binsOf = (plan: FeaturePlan) => plan.fftSize / 2 + 1;
const clipOf = (plan: FeaturePlan, samples: Float32Array) => samples.subarray(0, plan.fixedSamples ?? samples.length);

export function columnsAt(plan: FeaturePlan, stage: Stage): number {
  return stage === 'scaled' ? plan.width : (stage === 'log' && plan.mel?.columns) || binsOf(plan);
}

/** Kernels work on four rows at a time. */
function bytesOfRows(rows: number, columns: number): number {
  const bytes = roundUp(rows, 4) * columns * 4;
  if (bytes <= MAX_BLOCK_BYTES) return bytes;
  const sizes = `${formatBytes(bytes)}, but the limit is ${formatBytes(MAX_BLOCK_BYTES)}`;
  throw new AudioError('too-long', `The clip's features would take ${sizes}. Split it into segments.`);
}

const reserveRows = (scratch: Scratch, rows: number, columns: number) => scratch.reserve(bytesOfRows(rows, columns));

/** Gives `length` samples from the start of a frame's window: scaled, pre-emphasised and padded. */
function signalOf(plan: FeaturePlan, clip: Float32Array): (frame: number, length: number) => Address {
  const wasm = kernels();
  const input = addressOf(clip);
  const count = clip.length;
  const gain = plan.normalizePeak
    ? 1 / (Math.max(0, wasm.maximum(input, count), -wasm.minimum(input, count)) + 1e-9)
    : 1;
  const changesSamples = gain !== 1 || plan.clipPreemphasis !== 0;
  const mirrorLength = plan.padding.mode === 'reflect' ? (plan.fixedSamples ?? count) : 0;
  return (frame, length) => {
    const start = plan.firstWindowStartSample + frame * plan.hopSamples;
    if (!changesSamples && start >= 0 && start + length <= count) return input + start * 4;
    const signal = block.reserve(length * 4);
    wasm.readPadded(input, count, mirrorLength, gain, plan.clipPreemphasis, start, length, signal);
    return signal;
  };
}

/** The same for a GPU. Each result is a view of kernel memory, valid until the next. */
export function signalReader(
  plan: FeaturePlan,
  samples: Float32Array,
): (frame: number, length: number) => Float32Array {
  const read = signalOf(plan, clipOf(plan, samples));
  return (frame, length) => floatsAt(read(frame, length), length);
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
  const columns = columnsAt(plan, kind);
  const wasm = kernels();
  const tables = kernelTables(plan);
  const { hopSamples, window, log } = plan;
  const read = signalOf(plan, samples);
  const samplesUnder = (frames: number) => (roundUp(frames, 4) - 1) * hopSamples + roundUp(window.length, 4);

  for (let first = 0; first < frames; first += BLOCK_FRAMES) {
    const blockFrames = Math.min(BLOCK_FRAMES, frames - first);
    wasm.logSpectra(
      tables.fft,
      read(first, samplesUnder(blockFrames)),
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
  writeSpectra(plan, clipOf(plan, samples), frames, 'power', address);
  return { frames, width, values: floatsAt(address, frames * width) };
}

/** The clip's own frames after `edit`. Under a fixed length, those at its end follow, and then one of silence. */
function editedSpectrogram(plan: FeaturePlan, own: number, { frames: all, values }: Features, edit: SpectrogramEdit) {
  const width = binsOf(plan);
  const edited = edit({ frames: own, width, values: values.subarray(0, own * width) });
  const frames = edited.frames + all - own + (plan.fixedSamples === null ? 0 : 1);
  const address = reserveRows(editedPowers, frames, width);
  const rows = floatsAt(address, frames * width);
  copyBytes(edited.values, rows);
  rows.fill(0, edited.values.length).set(values.subarray(own * width), edited.values.length);
  return { frames, address };
}

/** Frames that see only the padding up to a fixed length are all alike, so the first is computed and then repeated. */
function distinctFrameCount(plan: FeaturePlan, sampleCount: number): number {
  const length = Math.min(sampleCount, plan.fixedSamples ?? sampleCount);
  const firstSilentFrame = Math.max(0, Math.ceil((length + 1 - plan.firstWindowStartSample) / plan.hopSamples));
  return Math.min(frameCount(plan, sampleCount), firstSilentFrame + 1);
}

/** The steps that need the whole clip. `write` gives its distinct frames at `stage`, which is 'power' under an edit. */
function assemble(
  plan: FeaturePlan,
  sampleCount: number,
  stage: Stage,
  write: (frames: number, target: Address) => void,
  edit: SpectrogramEdit | undefined,
): Features {
  const { width, log } = plan;
  let frames = frameCount(plan, sampleCount);
  if (frames === 0) return { frames, width, values: new Float32Array(0) };

  const wasm = kernels();
  const columns = columnsAt(plan, 'log');
  let distinctFrames = distinctFrameCount(plan, sampleCount);
  let address: Address;
  if (edit) {
    const bins = binsOf(plan);
    const source = reserveRows(powers, distinctFrames, bins);
    write(distinctFrames, source);
    const unedited = { frames: distinctFrames, width: bins, values: floatsAt(source, distinctFrames * bins) };
    const edited = editedSpectrogram(plan, ownFrameCount(plan, sampleCount), unedited, edit);
    if (plan.fixedSamples === null) frames = edited.frames;
    address = reserveRows(output, frames, columns);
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
  } else {
    address = reserveRows(output, frames, columns);
    write(distinctFrames, address);
  }
  if (stage !== 'scaled') finishRows(plan, address, distinctFrames, columns);

  wasm.repeatRow(address + (distinctFrames - 1) * width * 4, frames - distinctFrames, width);
  if (plan.normalize === 'clip') wasm.standardize(address, frames * width);
  if (plan.normalize === 'frame') wasm.standardizeRows(address, frames, width);
  if (plan.normalize === 'band') wasm.standardizeColumns(address, frames, width);
  return { frames, width, values: floatsAt(address, frames * width) };
}

/** Applies a plan to mono samples at its rate. The values are a view of kernel memory, valid until the next call. */
export function computeFeatures(plan: FeaturePlan, samples: Float32Array, edit?: SpectrogramEdit): Features {
  const stage = edit ? 'power' : 'log';
  const write = (frames: number, target: Address) => writeSpectra(plan, clipOf(plan, samples), frames, stage, target);
  return assemble(plan, samples.length, stage, write, edit);
}

/** What a GPU has to compute of a clip: every step before the first that needs all of it. Throws if it is too long. */
export function spectraNeeded(plan: FeaturePlan, sampleCount: number, isEdited: boolean): Spectra {
  const stage = isEdited ? 'power' : plan.log.range === null ? 'scaled' : 'log';
  const frames = distinctFrameCount(plan, sampleCount);
  const bytes = bytesOfRows(frames, columnsAt(plan, isEdited ? 'power' : 'log'));
  return { sampleCount, stage, frames, bytes, pieces: [] };
}

/** As `computeFeatures`, from what a GPU has computed. */
export function finishFeatures(plan: FeaturePlan, spectra: Spectra, edit?: SpectrogramEdit): Features {
  const write = (_: number, target: Address) => {
    for (const piece of spectra.pieces) {
      copyBytes(piece, floatsAt(target, piece.length));
      target += piece.byteLength;
    }
  };
  return assemble(plan, spectra.sampleCount, spectra.stage, write, edit);
}
