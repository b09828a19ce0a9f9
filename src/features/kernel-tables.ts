// A plan's window and matrices, in the layouts that assembly/spectra.ts and assembly/matrix.ts read.
import { kernels, type Address } from '../kernels/kernels.ts';
import { release, upload } from '../kernels/memory.ts';
import type { Matrix } from './mel.ts';
import type { FeaturePlan } from './plan.ts';

export interface KernelTables {
  fft: Address;
  window: Address;
  /** 0 where the plan has no such step. */
  bands: Address;
  dct: Address;
}

const ffts = new Map<number, Address>();
const tablesByPlan = new WeakMap<FeaturePlan, KernelTables>();
const releaseWithPlan = new FinalizationRegistry(release);

export function roundUp(value: number, multiple: number): number {
  return Math.ceil(value / multiple) * multiple;
}

/** Shared by all plans and never released: there are only a few supported sizes. */
export function fftOfSize(size: number): Address {
  if (!ffts.has(size)) ffts.set(size, kernels().createFft(size));
  return ffts.get(size)!;
}

/** Every step up to the FFT is linear, so a fixed gain costs nothing when it is part of the window. */
export function packWindow(window: Float32Array, gain = 1): Float32Array {
  const packed = new Float32Array(roundUp(window.length, 4));
  packed.set(window.map((weight) => (weight * gain) / 2));
  return packed;
}

/** Keeps only each band's run of non-zero weights. Four neighbouring bands share the length of their longest run. */
export function packBands({ rows: bins, columns: bands, values }: Matrix): Float32Array {
  const weight = (bin: number, band: number) => (band < bands ? values[bin * bands + band]! : 0);
  const groups = Array.from({ length: Math.ceil(bands / 4) }, (_, group) => {
    const runs = [0, 1, 2, 3].map((lane) => {
      const band = 4 * group + lane;
      let start = 0;
      let end = bins;
      while (start < end && weight(start, band) === 0) start++;
      while (start < end && weight(end - 1, band) === 0) end--;
      return { band, start, end };
    });
    return { runs, length: Math.max(...runs.map(({ start, end }) => end - start)) };
  });

  const packed = new Float32Array(groups.reduce((sum, { length }) => sum + 8 + 4 * length, 0));
  const words = new Uint32Array(packed.buffer);
  let at = 0;
  for (const { runs, length } of groups) {
    words[at + 4] = length;
    for (const [lane, { band, start }] of runs.entries()) {
      const firstBin = Math.min(start, bins - length);
      words[at + lane] = firstBin * 16;
      for (let step = 0; step < length; step++) packed[at + 8 + 4 * step + lane] = weight(firstBin + step, band);
    }
    at += 8 + 4 * length;
  }
  return packed;
}

function packDct({ rows, columns, values }: Matrix): Float32Array {
  const stride = roundUp(columns, 16);
  const packed = new Float32Array(rows * stride);
  for (let row = 0; row < rows; row++) packed.set(values.subarray(row * columns, (row + 1) * columns), row * stride);
  return packed;
}

export function kernelTables(plan: FeaturePlan): KernelTables {
  let tables = tablesByPlan.get(plan);
  if (!tables) {
    const keep = (table: Float32Array) => {
      const address = upload(table);
      releaseWithPlan.register(plan, address);
      return address;
    };
    tables = {
      fft: fftOfSize(plan.fftSize),
      window: keep(packWindow(plan.window, plan.gain)),
      bands: plan.mel ? keep(packBands(plan.mel)) : 0,
      dct: plan.dct ? keep(packDct(plan.dct)) : 0,
    };
    tablesByPlan.set(plan, tables);
  }
  return tables;
}
