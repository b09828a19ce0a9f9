// Where a clip's sound starts and ends. Trimming cuts by this, so whatever is in doubt counts as sound.
import { isLive, liveRange, powerOf, type Frames } from './frames.ts';

/** Levels are compared over this many frames, and the floor is the quietest stretch of `FLOOR_FRAMES`. */
const RUN_FRAMES = 3;
const FLOOR_FRAMES = 10;
/** Over the floor and under the loudest run: what is surely a sound, and what may be the fringe of one. */
const SURE = { overFloor: powerOf(12), underLoudest: powerOf(-45) };
const FRINGE = { overFloor: powerOf(6), underLoudest: powerOf(-55) };
/** The closure before a final "t" or "k" can last this long. */
const GAP_FRAMES = 20;
/** The nearer the floor is to the loudest run, the more of a word's weak edge it can hide, and the wider the margin. */
const MARGINS = [
  { floor: powerOf(-18), frames: 35 },
  { floor: powerOf(-30), frames: 25 },
  { floor: powerOf(-45), frames: 15 },
];
const LEAST_MARGIN_FRAMES = 6;

/** Frames [first, end), how many more to keep at each side to be safe, and the mean power of those that are surely sound. */
interface Sound {
  first: number;
  end: number;
  margin: number;
  power: number;
}

/** The loudest run, and the quietest stretch that is not digital silence. */
interface Levels {
  loudest: number;
  floor: number;
}

function levelsOf(frames: Frames, powers: Float32Array): Levels {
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

/** In a clip with no pause the floor is itself sound, so a bar is never nearer to the loudest run than to the floor. */
function barOf({ overFloor, underLoudest }: typeof SURE, { loudest, floor }: Levels): number {
  if (loudest <= floor * SURE.overFloor) return Infinity;
  return Math.min(Math.max(floor * overFloor, loudest * underLoudest), Math.sqrt(floor * loudest) || Infinity);
}

/** For a clip in which nothing stands out for long. */
function everythingLive(frames: Frames): Sound | null {
  const { first, end } = liveRange(frames);
  if (!isLive(frames, first)) return null;
  const power = frames.powers.subarray(first, end).reduce((sum, each) => sum + each, 0) / (end - first);
  return { first, end, margin: LEAST_MARGIN_FRAMES, power };
}

/** Null if all is digital silence. */
export function findSound(frames: Frames): Sound | null {
  const { count, powers, treblePowers } = frames;
  const [whole, treble] = [levelsOf(frames, powers), levelsOf(frames, treblePowers)];
  if (whole.loudest <= whole.floor * SURE.overFloor) return everythingLive(frames);
  const [sureBar, sureTrebleBar] = [barOf(SURE, whole), barOf(SURE, treble)];
  const [fringeBar, fringeTrebleBar] = [barOf(FRINGE, whole), barOf(FRINGE, treble)];
  // A rumble wavers from frame to frame, so a fringe must hold for three.
  const isFringe = (frame: number) =>
    isLive(frames, frame) &&
    (treblePowers[frame]! >= fringeTrebleBar ||
      (powers[frame - 1] ?? 0) + powers[frame]! + (powers[frame + 1] ?? 0) >= 3 * fringeBar);

  let [first, last, run, sum, sure] = [-1, -1, 0, 0, 0];
  for (let frame = 0; frame < count; frame++) {
    const isSure = powers[frame]! >= sureBar || treblePowers[frame]! >= sureTrebleBar;
    run = isSure && isLive(frames, frame) ? run + 1 : 0;
    if (run === 0) continue;
    sum += powers[frame]!;
    sure++;
    // A lone click is no reason to keep the silence between it and the speech.
    if (run < RUN_FRAMES) continue;
    if (first < 0) first = frame - run + 1;
    last = frame;
  }
  if (first < 0) return everythingLive(frames);

  for (let frame = first - 1; frame >= Math.max(0, first - GAP_FRAMES); frame--) if (isFringe(frame)) first = frame;
  for (let frame = last + 1; frame < Math.min(count, last + 1 + GAP_FRAMES); frame++) if (isFringe(frame)) last = frame;
  const margin = MARGINS.find(({ floor }) => whole.floor > whole.loudest * floor)?.frames ?? LEAST_MARGIN_FRAMES;
  return { first, end: last + 1, margin, power: sum / sure };
}
