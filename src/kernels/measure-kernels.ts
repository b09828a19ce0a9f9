import type { Address } from './kernels.ts';

/** The exports of assembly/measure.ts, where each is documented. */
export interface MeasureKernels {
  frameLevels(samples: Address, frames: number, frameSamples: number, target: Address, rowBytes: number): void;
  countLevels(
    samples: Address,
    frames: number,
    frameSamples: number,
    extremes: Address,
    offset: number,
    scale: number,
    bins: number,
    counts: Address,
  ): void;
  countAtLeast(values: Address, count: number, least: number): number;
  columnQuantiles(
    values: Address,
    rows: number,
    width: number,
    rank: number,
    low: number,
    range: number,
    halvings: number,
    target: Address,
  ): void;
  tallyChannel(
    channel: Address,
    first: Address,
    strideBytes: number,
    count: number,
    fullScale: number,
    totals: Address,
  ): void;
  weightedPowers(
    samples: Address,
    frames: number,
    frameSamples: number,
    pole: number,
    b0: number,
    b1: number,
    b2: number,
    a1: number,
    a2: number,
    work: Address,
    target: Address,
  ): void;
}
