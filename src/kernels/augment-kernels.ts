import type { Address } from './kernels.ts';

/** The exports of assembly/augment.ts, and those of assembly/spectra.ts that only augmentations use. */
export interface AugmentKernels {
  mixInto(target: Address, source: Address, count: number, gain: number): void;
  addComb(target: Address, input: Address, echo: Address, count: number, delay: number, gain: number): void;
  fillNormal(target: Address, count: number, state: Address): void;

  writePointOffsets(fft: Address, table: Address): void;
  convolverBytes(fft: Address, filterGroups: number): number;
  convolve(
    fft: Address,
    offsets: Address,
    workspace: Address,
    filter: Address,
    filterGroups: number,
    input: Address,
    halfGroups: number,
    output: Address,
  ): void;

  addProjectedFrames(
    fft: Address,
    offsets: Address,
    spare: Address,
    window: Address,
    signal: Address,
    frames: number,
    hopSamples: number,
    powers: Address,
    target: Address,
  ): void;
  stepEstimate(
    sum: Address,
    weights: Address,
    latest: Address,
    estimate: Address,
    count: number,
    momentum: number,
  ): void;

  logsOfPowers(
    fft: Address,
    powers: Address,
    frames: number,
    magnitude: boolean,
    bandTable: Address,
    width: number,
    logFloor: number,
    logMultiplier: number,
    target: Address,
  ): void;
}
