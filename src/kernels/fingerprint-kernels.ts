import type { Address } from './kernels.ts';

/** The exports of assembly/fingerprint.ts. */
export interface FingerprintKernels {
  traceEnvelope(signal: Address, steps: number, weights: Address, energies: Address, envelope: Address): void;
  findLandmarks(
    envelope: Address,
    steps: number,
    minShare: number,
    floorShare: number,
    steadyShare: number,
    slopes: Address,
    target: Address,
  ): number;
  describeLandmarks(
    fft: Address,
    signal: Address,
    landmarks: Address,
    count: number,
    window: Address,
    signs: Address,
    target: Address,
  ): void;
}
