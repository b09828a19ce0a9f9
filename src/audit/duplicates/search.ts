// Locality-sensitive hashing over pairs of neighbouring landmarks. Each pass keys every pair by a few bits of its two
// spectra and the time between them, and compares only pairs that share a key. Passes take other bits, so a copy whose
// bits are partly wrong still meets its original in one of them. One table serves them all, so memory stays small.
import { randomBelow, seededRandom, type Random } from '../../random.ts';
import { JITTER_MS, locate } from './compare.ts';
import { distanceBetween, LANDMARK_WORDS, timeMsOf } from './layout.ts';
import { areIdentical, type Library, type Pause } from './library.ts';

const PASSES = 12;
/** The time between two landmarks is keyed in steps of 2 ** this, in milliseconds. */
const GAP_STEP_BITS = 4;
/** A pair is compared with no more than this many others, however common its sound is. */
const MAX_COMPARED = 8;
/** Two pairs that differ in more of their 128 bits are not worth comparing their clips for. */
const PROMISING_BITS = 26;
const WORDS_PER_PAUSE = 100_000;
const REFUSAL_SLOTS = 2 ** 16;

export const NONE = -1;

/** For each clip, one of a higher rank that holds it, or `NONE`; and where in that one it starts. */
export interface Holders {
  holders: Int32Array;
  offsetsMs: Float64Array;
}

function randomMask(bits: number, random: Random): number {
  let mask = 0;
  for (let set = 0; set < bits;) {
    const bit = 1 << randomBelow(32, random);
    if ((mask & bit) === 0) set++;
    mask |= bit;
  }
  return mask;
}

class Search implements Holders {
  readonly holders: Int32Array;
  readonly offsetsMs: Float64Array;
  readonly #library: Library;
  /** By hashed key, the latest landmark that starts such a pair; and by landmark, the one before it. */
  readonly #latest: Int32Array;
  readonly #earlier: Int32Array;
  /**
   * Recent comparisons that failed, as (clip, outer, offset). Clips that share a passage meet at each landmark of it.
   */
  readonly #refusals = new Int32Array(3 * REFUSAL_SLOTS);
  readonly #tableBits: number;

  constructor(library: Library) {
    const landmarks = library.words.length / LANDMARK_WORDS;
    this.#library = library;
    this.holders = new Int32Array(library.clips).fill(NONE);
    this.offsetsMs = new Float64Array(library.clips);
    this.#tableBits = Math.min(27, Math.max(12, Math.ceil(Math.log2(landmarks + 1)) + 1));
    this.#latest = new Int32Array(2 ** this.#tableBits);
    this.#earlier = new Int32Array(landmarks);
  }

  async pass(number: number, pause: Pause): Promise<void> {
    const { clips, starts } = this.#library;
    const random = seededRandom('duplicates', number);
    // Longer keys keep chance meetings rare in a large set, and cost only the noisiest of its short copies.
    const keyBits = Math.max(8, this.#tableBits - 12);
    const masks = [randomMask(keyBits, random), randomMask(keyBits, random)] as const;
    // Some passes skip a landmark, in case the copy has gained one.
    const reach = (number % 3 === 2 ? 2 : 1) * LANDMARK_WORDS;
    const gapShiftMs = randomBelow(2 ** GAP_STEP_BITS, random);

    this.#latest.fill(NONE);
    for (let from = 0, to = 0; from < clips; from = to) {
      while (to < clips && starts[to]! - starts[from]! < WORDS_PER_PAUSE) to++;
      // Apart from the comparing, the table's cache misses overlap.
      this.#insert(from, to, reach, ...masks, gapShiftMs);
      for (let clip = from; clip < to; clip++) if (this.holders[clip] === NONE) this.#findHolder(clip, reach);
      await pause();
    }
  }

  #insert(from: number, to: number, reach: number, firstMask: number, secondMask: number, gapShiftMs: number): void {
    const { words, starts } = this.#library;
    const [latest, earlier, shift] = [this.#latest, this.#earlier, 32 - this.#tableBits];
    for (let clip = from; clip < to; clip++) {
      // What a known copy holds, its holder does too.
      if (this.holders[clip] !== NONE) continue;
      const end = starts[clip + 1]! - reach;
      for (let at = starts[clip]!, landmark = (at / LANDMARK_WORDS) | 0; at < end; at += LANDMARK_WORDS, landmark++) {
        const gap = (timeMsOf(words[at + reach]!) - timeMsOf(words[at]!) + gapShiftMs) >> GAP_STEP_BITS;
        let key = Math.imul(words[at + 1]! & firstMask, 0x9e3779b1);
        key = Math.imul(key ^ (key >>> 15) ^ (words[at + reach + 1]! & secondMask), 0x85ebca6b);
        key = Math.imul((key ^ (key >>> 15)) + 4 * gap + 2 * (words[at]! & 1) + (words[at + reach]! & 1), 0xc2b2ae35);
        earlier[landmark] = latest[key >>> shift]!;
        latest[key >>> shift] = landmark;
      }
    }
  }

  #findHolder(clip: number, reach: number): void {
    const { words, starts } = this.#library;
    const earlier = this.#earlier;
    const start = starts[clip]!;
    const end = starts[clip + 1]! - reach;
    for (let at = start, landmark = (at / LANDMARK_WORDS) | 0; at < end; at += LANDMARK_WORDS, landmark++) {
      let met = earlier[landmark]!;
      for (let compared = 0; met !== NONE && compared < MAX_COMPARED; compared++, met = earlier[met]!) {
        const other = met * LANDMARK_WORDS;
        if (other >= start) continue;
        const firstMs = timeMsOf(words[other]!) - timeMsOf(words[at]!);
        const secondMs = timeMsOf(words[other + reach]!) - timeMsOf(words[at + reach]!);
        if (Math.abs(firstMs - secondMs) > JITTER_MS) continue;
        if (distanceBetween(words, at, other) + distanceBetween(words, at + reach, other + reach) > PROMISING_BITS)
          continue;
        if (this.#tryHolder(clip, this.#clipAt(other), (firstMs + secondMs) >> 1)) return;
      }
    }
  }

  #clipAt(word: number): number {
    const { clips, starts } = this.#library;
    let low = 0;
    for (let high = clips - 1; low < high;) {
      const middle = (low + high + 1) >>> 1;
      if (starts[middle]! <= word) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  #tryHolder(clip: number, outer: number, guessMs: number): boolean {
    const refusals = this.#refusals;
    const slot = 3 * ((Math.imul(clip, 40503) + Math.imul(outer, 9973) + guessMs) & (REFUSAL_SLOTS - 1));
    if (refusals[slot] === clip && refusals[slot + 1] === outer && refusals[slot + 2] === guessMs) return false;
    const offsetMs = locate(this.#library, clip, outer, guessMs);
    if (offsetMs === null) {
      refusals[slot] = clip;
      refusals[slot + 1] = outer;
      refusals[slot + 2] = guessMs;
      return false;
    }
    this.holders[clip] = outer;
    this.offsetsMs[clip] = offsetMs;
    return true;
  }

  /** Equal fingerprints are copies even with too few landmarks to compare, as a click or a bark has. */
  async findIdentical(pause: Pause): Promise<void> {
    const { clips, words, starts, durationsMs } = this.#library;
    const firsts = this.#latest.fill(NONE);
    for (let clip = 0; clip < clips; clip++) {
      if (clip % 4096 === 0) await pause();
      let hash = durationsMs[clip]!;
      for (let at = starts[clip]!; at < starts[clip + 1]!; at++) {
        hash = Math.imul(hash ^ (hash >>> 15) ^ words[at]!, 0x9e3779b1);
      }
      // The table has more slots than there are landmarks, so a free one is never far.
      for (let slot = hash >>> (32 - this.#tableBits); ; slot = (slot + 1) % firsts.length) {
        const first = firsts[slot]!;
        if (first === NONE) firsts[slot] = clip;
        else if (areIdentical(this.#library, first, clip)) this.holders[clip] = first;
        else continue;
        break;
      }
    }
  }
}

export async function findHolders(library: Library, pause: Pause): Promise<Holders> {
  const search = new Search(library);
  await search.findIdentical(pause);
  for (let pass = 0; pass < PASSES; pass++) await search.pass(pass, pause);
  return { holders: search.holders, offsetsMs: search.offsetsMs };
}
