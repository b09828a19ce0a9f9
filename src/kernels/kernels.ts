import { readFileSync } from 'node:fs';
import { installPaths } from '../install-paths.ts';
import type { AugmentKernels } from './augment-kernels.ts';
import type { FingerprintKernels } from './fingerprint-kernels.ts';
import type { MeasureKernels } from './measure-kernels.ts';

/** A byte offset into kernel memory. */
export type Address = number;

/** The exports of assembly/index.ts, where each is documented. */
export interface Kernels extends AugmentKernels, FingerprintKernels, MeasureKernels {
  memory: WebAssembly.Memory;
  allocate(bytes: number): Address;
  reallocate(address: Address, bytes: number): Address;
  release(address: Address): void;

  mp3WorkspaceBytes(streamBytes: number): number;
  startMp3(workspace: Address, streamBytes: number, rateIndex: number): void;
  decodeMp3Frame(frame: Address, frameBytes: number, target: Address, planeBytes: number): boolean;
  finishMp3Run(channel: number, values: Address, count: number): void;

  pcmToFloat(encoding: number, source: Address, count: number, target: Address): void;
  mixChannels(source: Address, count: number, channels: number, planar: boolean, target: Address): void;
  pickChannel(source: Address, count: number, stride: number, target: Address): void;
  floatToInt16(source: Address, count: number, target: Address): void;

  flacCapacity(count: number): number;
  encodeFlac(samples: Address, count: number, rateHz: number, end: Address): number;
  setFlacWindow(
    bytes: Address,
    count: number,
    rateHz: number,
    channels: number,
    sampleBits: number,
    maxBlockSamples: number,
  ): void;
  findFlacFrame(): number;
  flacFrameStart(): number;
  endsFlacStream(sampleCount: number): 0 | 1;
  flacWorkspaceBytes(maxBlockSamples: number): number;
  decodeFlac(
    workspace: Address,
    next: number,
    start: number,
    end: number,
    channel: number,
    target: Address,
    left: Address,
    right: Address,
  ): number;
  flacBytesUsed(): number;

  readPadded(
    samples: Address,
    sampleCount: number,
    mirrorLength: number,
    gain: number,
    preemphasis: number,
    start: number,
    count: number,
    target: Address,
  ): void;
  maximum(values: Address, count: number): number;
  minimum(values: Address, count: number): number;
  sumSquares(values: Address, count: number): number;
  allFinite(values: Address, count: number): 0 | 1;

  resamplePeriods(
    input: Address,
    periods: number,
    periodIn: number,
    periodOut: number,
    table: Address,
    taps: number,
    output: Address,
  ): void;
  resampleInterpolated(
    input: Address,
    remainder: number,
    fromHz: number,
    toHz: number,
    table: Address,
    phases: number,
    taps: number,
    count: number,
    output: Address,
  ): void;
  prepareSpectralTable(forward: Address, backward: Address, gains: Address, table: Address): void;
  resampleSpectral(
    forward: Address,
    backward: Address,
    table: Address,
    input: Address,
    lead: number,
    hopIn: number,
    hopOut: number,
    output: Address,
  ): void;

  foldCrc32c(message: Address, bytes: number, state: number, scratch: Address): Address;
  markTexts(text: Address, bounds: Address, count: number, wanted: Address, length: number, marks: Address): void;
  tallyEntries(entries: Address, isWide: boolean, ends: Address, seconds: Address, count: number, sums: Address): void;
  createFft(size: number): Address;
  releaseFft(fft: Address): void;
  logSpectra(
    fft: Address,
    signal: Address,
    frames: number,
    hopSamples: number,
    window: Address,
    windowSamples: number,
    removeMean: boolean,
    preemphasis: number,
    magnitude: boolean,
    bandTable: Address,
    width: number,
    logFloor: number,
    logMultiplier: number,
    target: Address,
  ): void;

  clampScale(values: Address, count: number, offset: number, scale: number, low: number, high: number): void;
  keepColumns(values: Address, rows: number, width: number, kept: number): void;
  multiplyRows(values: Address, rows: number, width: number, matrix: Address, outWidth: number, row: Address): void;
  repeatRow(row: Address, copies: number, width: number): void;
  standardize(values: Address, count: number): void;
  standardizeRows(values: Address, rows: number, width: number): void;
  standardizeColumns(values: Address, rows: number, width: number): void;
}

let instance: Kernels | undefined;

/** This thread's one instance, compiled on first use. */
export function kernels(): Kernels {
  instance ??= new WebAssembly.Instance(new WebAssembly.Module(readFileSync(installPaths.kernels)))
    .exports as unknown as Kernels;
  return instance;
}
