import type { ChannelWatcher } from '../../audio/source.ts';
import { kernels } from '../../kernels/kernels.ts';
import { bytesAt, Scratch } from '../../kernels/memory.ts';
import { decibels, STEP } from './frames.ts';

/** Within two steps of it, since the positive side ends a step short. */
const FULL_SCALE = 1 - 2 * STEP;
const TOTALS = 4;

const totals = new Scratch();

/** A file's channels before they are mixed, and before any gain. */
export interface ChannelLevels {
  /** Each one's level without its offset, in dB of full scale. */
  levelsDb: number[];
  /** The level of the largest difference between a channel and the first. */
  differenceDb: number;
  /** The largest share of a channel's samples that are at full scale. */
  fullScaleShare: number;
}

/** Pass `watch` to one decode, and then ask `levels`. Tallies share their memory, so a process runs one at a time. */
export class ChannelTally {
  #channels = 0;
  #sampleCount = 0;

  readonly watch: ChannelWatcher = (starts, strideBytes, count) => {
    const address = totals.reserve(starts.length * TOTALS * 8);
    // A stream may change its layout part of the way through, and then only the last part counts.
    if (starts.length !== this.#channels) {
      [this.#channels, this.#sampleCount] = [starts.length, 0];
      bytesAt(address, starts.length * TOTALS * 8).fill(0);
    }
    this.#sampleCount += count;
    starts.forEach((start, channel) =>
      kernels().tallyChannel(start, starts[0]!, strideBytes, count, FULL_SCALE, address + channel * TOTALS * 8),
    );
  };

  /** Null for a mono file. */
  levels(): ChannelLevels | null {
    if (this.#channels === 0) return null;
    const sums = new Float64Array(bytesAt(0, 0).buffer, totals.reserve(0), this.#channels * TOTALS);
    // A channel that the clip does not use may hold anything. One that is not finite counts as silent.
    const means = (total: number) =>
      Array.from({ length: this.#channels }, (_, channel) => sums[channel * TOTALS + total]! / this.#sampleCount).map(
        (mean) => (Number.isFinite(mean) ? mean : 0),
      );
    const offsets = means(0);
    return {
      levelsDb: means(1).map((square, channel) => decibels(square - offsets[channel]! ** 2)),
      differenceDb: decibels(Math.max(...means(2))),
      fullScaleShare: Math.max(...means(3)),
    };
  }
}

/** Whether a channel at this level holds more than a step of dither. */
export function isAudibleLevel(levelDb: number): boolean {
  return levelDb > decibels(STEP ** 2) + 1;
}
