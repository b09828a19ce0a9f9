// Where a clip's sound starts and ends. Trimming cuts by this, so whatever is in doubt counts as sound.
import { isLive, powerOf, type Frames } from './frames.ts';

/** Levels are compared over this many frames, and the floor is the quietest stretch of `FLOOR_FRAMES`. */
const RUN_FRAMES = 3;
const FLOOR_FRAMES = 10;
/** Over the floor and under the loudest run: what is surely a sound, and what may be the fringe of one. */
const SURE = { overFloor: powerOf(12), underLoudest: powerOf(-45) };
const FRINGE = { overFloor: powerOf(6), underLoudest: powerOf(-55) };
/** The closure before a final "t" or "k" can last this long. */
const GAP_FRAMES = 20;
const MARGIN_FRAMES = 2;
/** A floor this near the loudest run can hide the weak sounds at a word's edge, so the margin grows. */
const NOISY_FLOOR = powerOf(-30);
const NOISY_MARGIN_FRAMES = 20;

/** The loudest run, and the quietest stretch that is not digital silence. */
function levelsOf(frames: Frames, powers: Float32Array): { loudest: number; floor: number } {
  let [loudest, floor, run, stretch, live] = [0, Infinity, 0, 0, 0];
  for (let frame = 0; frame < frames.count; frame++) {
    run += powers[frame]! - (frame >= RUN_FRAMES ? powers[frame - RUN_FRAMES]! : 0);
    stretch += powers[frame]! - (frame >= FLOOR_FRAMES ? powers[frame - FLOOR_FRAMES]! : 0);
    live = isLive(frames, frame) ? live + 1 : 0;
    if (run > loudest) loudest = run;
    if (live >= FLOOR_FRAMES && stretch < floor) floor = stretch;
  }
  return { loudest: loudest / RUN_FRAMES, floor: floor < Infinity ? Math.max(0, floor) / FLOOR_FRAMES : 0 };
}

/** Frames [first, end). `power` is the mean of those that are surely sound. Null if all is digital silence. */
export function findSound(frames: Frames): { first: number; end: number; power: number } | null {
  const { count, powers, treblePowers } = frames;
  const [whole, treble] = [levelsOf(frames, powers), levelsOf(frames, treblePowers)];
  const above = (rule: typeof SURE) => {
    // In a clip with no pause the floor is itself sound, so the bar never comes near the loudest run.
    const [bar, trebleBar] = [whole, treble].map(({ loudest, floor }) =>
      Math.min(Math.max(floor * rule.overFloor, loudest * rule.underLoudest), Math.sqrt(floor * loudest) || Infinity),
    ) as [number, number];
    return (frame: number) => (powers[frame]! >= bar || treblePowers[frame]! >= trebleBar) && isLive(frames, frame);
  };
  const [isSure, isFringe] = [above(SURE), above(FRINGE)];

  let [first, last, run, sum, sure] = [-1, -1, 0, 0, 0];
  for (let frame = 0; frame < count; frame++) {
    run = isSure(frame) ? run + 1 : 0;
    if (run === 0) continue;
    sum += powers[frame]!;
    sure++;
    // A lone click is no reason to keep the silence between it and the speech.
    if (run < RUN_FRAMES) continue;
    if (first < 0) first = frame - run + 1;
    last = frame;
  }
  if (sure === 0) return null;
  if (first < 0) return { first: 0, end: count, power: sum / sure };

  for (let frame = first - 1; frame >= Math.max(0, first - GAP_FRAMES); frame--) if (isFringe(frame)) first = frame;
  for (let frame = last + 1; frame < Math.min(count, last + 1 + GAP_FRAMES); frame++) if (isFringe(frame)) last = frame;
  const margin = whole.floor > whole.loudest * NOISY_FLOOR ? NOISY_MARGIN_FRAMES : MARGIN_FRAMES;
  return { first: Math.max(0, first - margin), end: Math.min(count, last + 1 + margin), power: sum / sure };
}
