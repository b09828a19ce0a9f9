import { kernels, type Address } from '../../kernels/kernels.ts';
import { floatsAt, Scratch } from '../../kernels/memory.ts';

/** One step of 16-bit audio. */
export const STEP = 1 / 32768;
/** What no power is taken to be below, so that every level is finite. */
const FLOOR_POWER = 1e-20;

export const decibels = (power: number): number => 10 * Math.log10(Math.max(FLOOR_POWER, power));
export const powerOf = (db: number): number => Math.exp((db * Math.LN10) / 10);

export interface TimeRange {
  startSeconds: number;
  endSeconds: number;
}

/** A clip in whole frames of about 10 ms. The arrays are views of kernel memory, valid until the next clip. */
export interface Frames {
  address: Address;
  sampleRateHz: number;
  frameSamples: number;
  count: number;
  means: Float32Array;
  /** Without the frame's own mean. */
  powers: Float32Array;
  /** Of the steps between samples, in which a faint "s" or "f" stands out from a rumble. */
  treblePowers: Float32Array;
  lows: Float32Array;
  highs: Float32Array;
}

const rows = new Scratch();

export function framesOf(address: Address, sampleCount: number, sampleRateHz: number): Frames {
  const frameSamples = 4 * Math.round(sampleRateHz / 400);
  const count = Math.floor(sampleCount / frameSamples);
  const target = rows.reserve(5 * count * 4);
  kernels().frameLevels(address, count, frameSamples, target, count * 4);
  const row = (index: number) => floatsAt(target + index * count * 4, count);
  return {
    address,
    sampleRateHz,
    frameSamples,
    count,
    means: row(0),
    powers: row(1),
    treblePowers: row(2),
    lows: row(3),
    highs: row(4),
  };
}

/** Whether a frame holds more than a constant with a step of dither. */
export function isLive({ highs, lows }: Frames, frame: number): boolean {
  return highs[frame]! - lows[frame]! > 2 * STEP;
}

/** The frames [first, end) that are left without the digital silence at either end. All of them, if there is no more. */
export function liveRange(frames: Frames): { first: number; end: number } {
  let [first, end] = [0, frames.count];
  while (first < end && !isLive(frames, first)) first++;
  while (first < end && !isLive(frames, end - 1)) end--;
  return first < end ? { first, end } : { first: 0, end: frames.count };
}
