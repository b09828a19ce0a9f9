// Runs of samples in kernel memory, and what the augmentations do with them.
import { fftOfSize, roundUp } from '../features/kernel-tables.ts';
import { kernels, type Address } from '../kernels/kernels.ts';
import { addressOf, allocate, copyBytes, floatsAt, Scratch } from '../kernels/memory.ts';
import type { Random } from '../random.ts';

/** `sumSquares` adds in float32, which is exact enough for this many. */
const ENERGY_BLOCK_SAMPLES = 2048;
const GENERATOR_WORDS = 16;
/** A longer block leaves the cache, and a shorter one needs more products. */
const [LEAST_BLOCK_SAMPLES, MOST_BLOCK_SAMPLES] = [128, 4096];
const BLOCKS_PER_FILTER = 4;

const generator = new Scratch();
const paddedFilter = new Scratch();
const paddedInput = new Scratch();
const workspace = new Scratch();
const offsetTables = new Map<number, Address>();

export function samplesIn(scratch: Scratch, count: number): Float32Array {
  return floatsAt(scratch.reserve(count * 4), count);
}

export function copyInto(scratch: Scratch, samples: Float32Array): Float32Array {
  const copy = samplesIn(scratch, samples.length);
  copyBytes(samples, copy);
  return copy;
}

export function peakOf(samples: Float32Array): number {
  const address = addressOf(samples);
  return Math.max(0, kernels().maximum(address, samples.length), -kernels().minimum(address, samples.length));
}

export function energyOf(samples: Float32Array): number {
  const address = addressOf(samples);
  let energy = 0;
  for (let done = 0; done < samples.length; done += ENERGY_BLOCK_SAMPLES)
    energy += kernels().sumSquares(address + done * 4, Math.min(ENERGY_BLOCK_SAMPLES, samples.length - done));
  return energy;
}

/** In place, and then held within ±`limit`. The samples are in kernel memory. A gain that silence gave is ignored. */
export function amplify(samples: Float32Array, gain: number, limit = Infinity): void {
  if (Number.isFinite(gain)) kernels().clampScale(samples.byteOffset, samples.length, 0, gain, -limit, limit);
}

/** `target` is in kernel memory, and at least as long as `source`. */
export function mixInto(target: Float32Array, source: Float32Array, gain: number): void {
  kernels().mixInto(target.byteOffset, addressOf(source), source.length, gain);
}

/** Standard normal numbers. */
export function normalsIn(scratch: Scratch, count: number, random: Random): Float32Array {
  const state = samplesIn(generator, GENERATOR_WORDS);
  const words = new Uint32Array(state.buffer, state.byteOffset, GENERATOR_WORDS);
  for (let at = 0; at < words.length; at++) words[at] = random() * 2 ** 32;
  const normals = samplesIn(scratch, count);
  kernels().fillNormal(normals.byteOffset, count, state.byteOffset);
  return normals;
}

/** A complex transform, and where it leaves each frequency. */
export function complexFft(points: number): { fft: Address; offsets: Address } {
  const fft = fftOfSize(2 * points);
  if (!offsetTables.has(points)) {
    offsetTables.set(points, allocate(points * 4));
    kernels().writePointOffsets(fft, offsetTables.get(points)!);
  }
  return { fft, offsets: offsetTables.get(points)! };
}

/** Samples [first, first + count) of the full convolution. `scratch` may hold the input. */
export function convolveInto(
  scratch: Scratch,
  samples: Float32Array,
  filter: Float32Array,
  { first, count }: { first: number; count: number },
): Float32Array {
  const wasm = kernels();
  const suited = 2 ** Math.ceil(Math.log2(filter.length / BLOCKS_PER_FILTER));
  const blockSamples = Math.max(LEAST_BLOCK_SAMPLES, Math.min(MOST_BLOCK_SAMPLES, suited));
  const { fft, offsets } = complexFft(2 * blockSamples);
  const groupSamples = 4 * blockSamples;
  const [taps, outputs] = [roundUp(filter.length, groupSamples), roundUp(count, 2 * groupSamples)];
  const lead = taps + blockSamples;

  const weights = paddedFilter.reserve(taps * 4);
  wasm.readPadded(addressOf(filter), filter.length, 0, 1 / (2 * blockSamples), 0, 0, taps, weights);
  const input = samplesIn(paddedInput, lead + outputs);
  const used = samples.subarray(Math.max(0, first - lead), first + outputs);
  const start = Math.max(0, lead - first);
  input.fill(0, 0, start).fill(0, start + used.length);
  copyBytes(used, input.subarray(start));

  const filterGroups = taps / groupSamples;
  const room = workspace.reserve(wasm.convolverBytes(fft, filterGroups));
  const output = scratch.reserve(outputs * 4);
  wasm.convolve(fft, offsets, room, weights, filterGroups, input.byteOffset, outputs / (2 * groupSamples), output);
  return floatsAt(output, count);
}
