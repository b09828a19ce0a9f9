// What the ways of resampling share: the filter, a Kaiser-windowed sinc, and their input.
import { kernels, type Address } from '../kernels/kernels.ts';
import { Scratch } from '../kernels/memory.ts';

/** Half the filter's length, in samples of the lower rate. With the next two, it gives 0.09 dB and -93 dB. */
export const HALF_WIDTH = 51;
const KAISER_BETA = 9.3;
/** The -6 dB point, as a share of the lower Nyquist frequency. */
const CUTOFF = 0.9415;

export interface Resampler {
  /** Outputs per call of `run`; it may write this many even when fewer are asked for. */
  blockOutputs: number;
  run(input: Address, inputCount: number, firstOutput: number, outputs: number, target: Address): void;
  release(): void;
}

const block = new Scratch();

/** 1 / (k!)^2. The series of I0 has converged by here for arguments up to the Kaiser beta. */
const besselTerms = new Float64Array(22).fill(1);
for (let k = 1; k < besselTerms.length; k++) besselTerms[k] = besselTerms[k - 1]! / (k * k);

function besselI0(x: number): number {
  const quarterSquare = (x * x) / 4;
  let sum = 0;
  for (let k = besselTerms.length - 1; k >= 0; k--) sum = sum * quarterSquare + besselTerms[k]!;
  return sum;
}

export function gcd(a: number, b: number): number {
  return b === 0 ? a : gcd(b, a % b);
}

/** The filter as a function of distance in input samples, and the distance beyond which it is zero. */
export function designFilter(fromHz: number, toHz: number): { reach: number; weight: (distance: number) => number } {
  const scale = Math.min(1, toHz / fromHz);
  const gain = (CUTOFF * scale) / besselI0(KAISER_BETA);
  return {
    reach: Math.ceil(HALF_WIDTH / scale),
    weight(distance) {
      const position = (distance * scale) / HALF_WIDTH;
      if (Math.abs(position) >= 1) return 0;
      const angle = Math.PI * CUTOFF * scale * distance;
      const sinc = angle === 0 ? 1 : Math.sin(angle) / angle;
      return gain * sinc * besselI0(KAISER_BETA * Math.sqrt(1 - position * position));
    },
  };
}

/** Samples [start, start + count) of the input, with silence beyond its ends. */
export function readBlock(input: Address, inputCount: number, start: number, count: number): Address {
  if (start >= 0 && start + count <= inputCount) return input + start * 4;
  const address = block.reserve(count * 4);
  kernels().readPadded(input, inputCount, 0, 1, 0, start, count, address);
  return address;
}
