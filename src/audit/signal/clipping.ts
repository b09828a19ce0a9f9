// Clipping piles samples up at one level. That pile outlasts a change of gain, and as a blur also a lossy codec, so it
// is looked for under the clip's own peak and not at full scale.
import { kernels } from '../../kernels/kernels.ts';
import { bytesAt, Scratch } from '../../kernels/memory.ts';
import { STEP, type Frames, type TimeRange } from './frames.ts';

/** The upper half of each side's range, in bins of 0.2% of its peak. */
const BINS = 256;
/** Fainter audio has so few levels that its peaks are flat anyway. */
const MIN_PEAK = 128 * STEP;
/** A flat top holds at least this many samples, and this share of what the tenth of the range under it holds. A sine has 0.16. */
const FLAT = { samples: 6, ratio: 0.3, underBins: 50 };
/** A blurred top is a window of bins that holds `ratio` times more than a window under it, and than the one above it. */
const BLUR = { bins: 32, samples: 40, ratio: 1.5, deviations: 4 };
/** A codec overshoots the pile by less than this. A pile further under the peak is a steady hum in the voice, such as an "n". */
const MAX_OVERSHOOT = 1.45;
/** Where only a few levels occur, as in 8 bits, the top one must hold this many times more than the next. */
const COARSE = { occupiedShare: 0.3, samples: 12, ratio: 3 };

const TONE = { tolerance: 0.05, share: 0.9 };

export interface Clipping extends TimeRange {
  /** Of all samples. The range is the worst stretch. */
  share: number;
  /** Where the waveform is cut off. Full scale is 1. */
  level: number;
  /** A blurred pile is good evidence in speech, but a siren or a note makes one too. Samples over full scale are still whole. */
  kind: 'flat' | 'blurred' | 'over';
}

interface Pile {
  samples: number;
  /** From the clip's offset. */
  height: number;
  kind: 'flat' | 'blurred';
}

const counters = new Scratch();

/** Element b is how many samples of one side lie in bin b or above. */
function tailCounts(frames: Frames, extremes: Float32Array, centre: number, reach: number): Uint32Array {
  const address = counters.reserve((BINS + 1) * 4);
  const tails = new Uint32Array(bytesAt(0, 0).buffer, address, BINS + 1);
  const [offset, scale] = [-centre - reach / 2, (2 * BINS) / reach];
  kernels().countLevels(
    frames.address,
    frames.count,
    frames.frameSamples,
    extremes.byteOffset,
    offset,
    scale,
    BINS,
    address,
  );
  tails[BINS] = 0;
  for (let bin = BINS - 1; bin >= 0; bin--) tails[bin]! += tails[bin + 1]!;
  return tails;
}

const heightOf = (bin: number, reach: number) => (Math.abs(reach) * (BINS + bin)) / (2 * BINS);

/** The counts of the bins that hold any, from the top, if they are few for so many samples. */
function coarseLevels(tails: Uint32Array): number[] | null {
  const counts = [];
  for (let bin = BINS - 1; bin >= 0; bin--)
    if (tails[bin]! > tails[bin + 1]!) counts.push(tails[bin]! - tails[bin + 1]!);
  return counts.length - 1 < COARSE.occupiedShare * Math.min(BINS, tails[0]! - (counts[0] ?? 0)) ? counts : null;
}

function coarsePile([samples = 0, next = 0]: number[], reach: number): Pile | null {
  return samples >= Math.max(COARSE.samples, COARSE.ratio * next)
    ? { samples, height: heightOf(BINS - 1, reach), kind: 'flat' }
    : null;
}

function flatPile(tails: Uint32Array, reach: number): Pile | null {
  // Dither, added after the clipping, spreads the top over three steps.
  const top = BINS - Math.ceil((2.5 * STEP * 2 * BINS) / Math.abs(reach));
  const samples = tails[top]!;
  const isFlat = samples >= FLAT.samples && samples >= FLAT.ratio * (tails[top - FLAT.underBins]! - samples);
  return isFlat ? { samples, height: heightOf(top, reach), kind: 'flat' } : null;
}

function blurredPile(tails: Uint32Array, reach: number, peak: number): Pile | null {
  const { bins, ratio, deviations } = BLUR;
  const within = (bin: number) => tails[bin]! - tails[Math.min(BINS, bin + bins)]!;
  let [best, bestScore, trough] = [-1, deviations, Infinity];
  for (let bin = bins; bin <= BINS - bins - 8; bin += 4) {
    trough = Math.min(trough, within(bin - bins));
    const samples = within(bin);
    if (heightOf(bin, reach) * MAX_OVERSHOOT < peak) continue;
    if (samples < BLUR.samples || samples < ratio * trough || samples < ratio * tails[bin + bins]!) continue;
    const score = (samples - trough) / Math.sqrt(samples + trough);
    if (score > bestScore) [best, bestScore] = [bin, score];
  }
  return best < 0 ? null : { samples: tails[best]!, height: heightOf(best, reach), kind: 'blurred' };
}

/** The longest stretch of frames that reach a level, with gaps no longer than a low voice's period. */
function worstStretch(
  { count, highs, lows, frameSamples, sampleRateHz }: Frames,
  low: number,
  high: number,
): TimeRange {
  let [best, bestEnd, start, last] = [0, 0, 0, -Infinity];
  for (let frame = 0; frame < count; frame++) {
    if (highs[frame]! < high && lows[frame]! > low) continue;
    if (frame - last > 3) start = frame;
    last = frame;
    if (frame + 1 - start > bestEnd - best) [best, bestEnd] = [start, frame + 1];
  }
  return { startSeconds: (best * frameSamples) / sampleRateHz, endSeconds: (bestEnd * frameSamples) / sampleRateHz };
}

/** A sine lingers at its peaks too. It gives itself away by a power of half its amplitude squared, in frame after frame. */
function isTone({ count, highs, lows, powers }: Frames, low: number, high: number): boolean {
  let [loud, likeSine] = [0, 0];
  for (let frame = 0; frame < count; frame++) {
    const amplitude = (highs[frame]! - lows[frame]!) / 2;
    if (amplitude < (high - low) * 0.4) continue;
    loud++;
    if (Math.abs(powers[frame]! / amplitude ** 2 - 0.5) < TONE.tolerance) likeSine++;
  }
  return loud > 0 && likeSine >= loud * TONE.share;
}

function overFullScale(frames: Frames): Clipping {
  const count = frames.count * frames.frameSamples;
  const atLeast = (level: number) => kernels().countAtLeast(frames.address, count, level);
  return { share: (count - atLeast(-1) + atLeast(1)) / count, level: 1, kind: 'over', ...worstStretch(frames, -1, 1) };
}

/** `centre` is the clip's offset, and `low` and `high` are its extremes. */
export function findClipping(frames: Frames, centre: number, low: number, high: number): Clipping | null {
  const [under, over] = [low - centre, high - centre].map((reach, side) => {
    if (Math.abs(reach) < MIN_PEAK) return null;
    const tails = tailCounts(frames, side ? frames.highs : frames.lows, centre, reach);
    const levels = coarseLevels(tails);
    if (levels) return coarsePile(levels, reach);
    return flatPile(tails, reach) ?? blurredPile(tails, reach, Math.max(high - centre, centre - low));
  });
  if ((!under && !over) || (Math.max(high, -low) < 0.999 && isTone(frames, low, high)))
    return high > 1 || low < -1 ? overFullScale(frames) : null;
  return {
    share: ((under?.samples ?? 0) + (over?.samples ?? 0)) / (frames.count * frames.frameSamples),
    level: Math.max(under ? under.height - centre : 0, over ? over.height + centre : 0),
    kind: under?.kind === 'flat' || over?.kind === 'flat' ? 'flat' : 'blurred',
    ...worstStretch(frames, under ? centre - under.height : -Infinity, over ? centre + over.height : Infinity),
  };
}
