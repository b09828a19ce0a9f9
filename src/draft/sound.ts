// What the level of a sound says without any model: where it pauses, and whether it could be speech at all. Pure.

export const LEVEL_FRAME_SECONDS = 0.02;
/** Digital silence counts as this, so that it is no better a pause than any other silence. */
const FLOOR_DB = -90;
/** Syllables rise further than this above the sound between them. Hum, hiss and held tones do not. */
const LEAST_SWING_DB = 6;
/** A pause is judged over each of these many frames to either side, so that a long one beats the closure of a stop. */
const PAUSE_REACHES = [1, 4, 12];

/** In dB of full scale, for each whole frame. */
export function levelsOf(samples: Float32Array, sampleRateHz: number): Float32Array {
  const size = Math.round(LEVEL_FRAME_SECONDS * sampleRateHz);
  return new Float32Array(Math.floor(samples.length / size)).map((_, frame) => {
    let sum = 0;
    let squares = 0;
    for (let at = frame * size; at < (frame + 1) * size; at++) {
      sum += samples[at]!;
      squares += samples[at]! ** 2;
    }
    return Math.max(FLOOR_DB, 10 * Math.log10(Math.max(0, squares / size - (sum / size) ** 2)));
  });
}

/** True for silence and for steady noise. The three loudest frames are passed over, as a click is no syllable. */
export function isSteady(levels: Float32Array): boolean {
  const sorted = levels.slice().sort();
  return sorted.length < 5 || sorted.at(-4)! - sorted[Math.floor(sorted.length / 10)]! < LEAST_SWING_DB;
}

/** The border between frames, from `first` to `last`, that lies deepest in a pause. */
export function quietestBorder(levels: Float32Array, first: number, last: number): number {
  const levelAt = (frame: number) => levels[Math.max(0, Math.min(levels.length - 1, frame))]!;
  let [best, lowest] = [first, Infinity];
  for (let border = first; border <= last; border++) {
    let level = 0;
    for (const reach of PAUSE_REACHES)
      for (let frame = border - reach; frame < border + reach; frame++) level += levelAt(frame) / reach;
    if (level < lowest) [best, lowest] = [border, level];
  }
  return best;
}
