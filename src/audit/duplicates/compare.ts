// Decides whether one clip lies within another, once the index has proposed where. Two things must hold: enough
// landmarks agree too exactly for another take, and no stretch of either clip's sound is missing from the other.
import { belowLoudestDbOf, directionOf, distanceBetween, LANDMARK_WORDS, timeMsOf } from './layout.ts';
import { LOUD_DB, type Library } from './library.ts';

/** How far a landmark of a copy may stray, and in how many bits its spectrum may differ. */
export const JITTER_MS = 8;
const SAME_BITS = 20;
/** A codec can make a neighbouring slope the steepest. Its spectrum is then still similar. */
const NEAR_MS = 48;
/** A cut changes the landmarks whose windows it crosses. */
export const EDGE_MS = 64;

/** Loud sound that goes on this long before the first similar landmark, or after the last, is another word. */
const MAX_OVERHANG_MS = 250;

/** What a perfect pair of landmarks counts for. Each differing bit, millisecond and decibel takes one off. */
const PAIR_EVIDENCE = 24;
/** Three good pairs. A larger set offers more chance likenesses, so each doubling past `SMALL_SET_WORDS` adds to it. */
const MIN_EVIDENCE = 52;
const EVIDENCE_PER_DOUBLING = 3;
const SMALL_SET_WORDS = 2 ** 17 * LANDMARK_WORDS;
const MIN_PAIRED_SHARE = 0.5;

/** What counts as a stretch of sound that the other clip lacks. */
interface Strictness {
  /** A landmark is lost if nothing near it is within this many bits. */
  similarBits: number;
  /** Landmarks further than this under the clip's loudest do not count. */
  depthDb: number;
  /** More in a row than this are a different sound. */
  maxLost: number;
}

/** For a harsh codec, and for a first look. */
const LENIENT: Strictness = { similarBits: SAME_BITS, depthDb: LOUD_DB, maxLost: 3 };

/** The more exactly two clips agree where they do, the less may be wrong elsewhere: one short word is two landmarks. */
function strictnessFor(medianBits: number, otherLouderDb: number): Strictness {
  return {
    similarBits: Math.min(SAME_BITS, 10 + 2 * medianBits),
    // A clip with a louder passage elsewhere has no landmarks for its faintest sounds.
    depthDb: Math.max(LOUD_DB, medianBits <= 1 ? 36 - otherLouderDb : 0),
    maxLost: medianBits <= 4 ? 1 : medianBits <= 7 ? 2 : LENIENT.maxLost,
  };
}

/** The first word of the clip's first landmark at or after a time. */
function seek({ words, starts }: Library, clip: number, timeMs: number): number {
  let low = starts[clip]! / LANDMARK_WORDS;
  let high = starts[clip + 1]! / LANDMARK_WORDS;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (timeMsOf(words[middle * LANDMARK_WORDS]!) < timeMs) low = middle + 1;
    else high = middle;
  }
  return low * LANDMARK_WORDS;
}

const isNearEnd = (timeMs: number, durationMs: number) =>
  Math.abs(timeMs) < EDGE_MS || Math.abs(timeMs - durationMs) < EDGE_MS;

interface Agreement {
  /** The first words of landmarks that are the same in both clips, two by two. */
  pairs: number[];
  /** Of the loud landmarks, the share that are in `pairs`. */
  pairedShare: number;
}

/**
 * Looks up the landmarks of `clip` from `fromMs` to `toMs` in `other`, `offsetMs` later. Null if a stretch is not
 * there.
 */
function agreement(
  library: Library,
  clip: number,
  other: number,
  offsetMs: number,
  fromMs: number,
  toMs: number,
  { similarBits, depthDb, maxLost }: Strictness,
): Agreement | null {
  const { words, starts, durationsMs } = library;
  const isCut = (timeMs: number) =>
    isNearEnd(timeMs, durationsMs[clip]!) || isNearEnd(timeMs + offsetMs, durationsMs[other]!);
  const pairs: number[] = [];
  const otherEnd = starts[other + 1]!;
  let nearest = seek(library, other, fromMs + offsetMs - NEAR_MS);
  let loud = 0;
  let paired = 0;
  let lost = 0;
  let lostFromMs = 0;
  let lostToMs = 0;
  let similarMs = -1;
  const overhangs = (byMs: number) => lost >= Math.min(2, maxLost) && byMs > MAX_OVERHANG_MS;
  for (let at = seek(library, clip, fromMs); at < starts[clip + 1]!; at += LANDMARK_WORDS) {
    const place = words[at]!;
    const timeMs = timeMsOf(place);
    if (timeMs > toMs) break;
    while (nearest < otherEnd && timeMsOf(words[nearest]!) < timeMs + offsetMs - NEAR_MS) nearest += LANDMARK_WORDS;

    let isPaired = false;
    let isSimilar = false;
    for (let each = nearest; each < otherEnd && !isPaired; each += LANDMARK_WORDS) {
      const lateMs = timeMsOf(words[each]!) - timeMs - offsetMs;
      if (lateMs > NEAR_MS) break;
      if (distanceBetween(words, at, each) > similarBits) continue;
      isSimilar = true;
      isPaired = Math.abs(lateMs) <= JITTER_MS && directionOf(place) === directionOf(words[each]!);
      if (isPaired) pairs.push(at, each);
    }

    if (isSimilar) {
      if (similarMs < 0 && overhangs(timeMs - lostFromMs)) return null;
      similarMs = timeMs;
      lost = 0;
    } else if (belowLoudestDbOf(place) <= depthDb && !isCut(timeMs)) {
      lostToMs = timeMs;
      if (lost++ === 0) lostFromMs = timeMs;
      if (lost > maxLost && timeMs - lostFromMs > EDGE_MS) return null;
    }
    if (belowLoudestDbOf(place) > LOUD_DB) continue;
    if (isPaired) paired++;
    if (isPaired || (timeMs > fromMs + EDGE_MS && timeMs < toMs - EDGE_MS)) loud++;
  }
  if (overhangs(lostToMs - similarMs)) return null;
  return { pairs, pairedShare: paired / Math.max(1, loud) };
}

/** How exactly pairs of landmarks agree, after taking out their common delay and gain. */
function weigh(words: Int32Array, pairs: number[]) {
  const count = pairs.length / 2;
  const lateMs = (at: number) => timeMsOf(words[pairs[at + 1]!]!) - timeMsOf(words[pairs[at]!]!);
  const softerDb = (at: number) => belowLoudestDbOf(words[pairs[at + 1]!]!) - belowLoudestDbOf(words[pairs[at]!]!);
  let offsetMs = 0;
  let gainDb = 0;
  for (let at = 0; at < pairs.length; at += 2) {
    offsetMs += lateMs(at) / count;
    gainDb += softerDb(at) / count;
  }
  const distances = new Uint8Array(count);
  let evidence = 0;
  for (let at = 0; at < pairs.length; at += 2) {
    const bits = (distances[at / 2] = distanceBetween(words, pairs[at]!, pairs[at + 1]!));
    evidence += PAIR_EVIDENCE - bits - Math.abs(lateMs(at) - offsetMs) - Math.abs(softerDb(at) - gainDb);
  }
  return { offsetMs, gainDb, medianBits: distances.sort()[count >> 1]!, evidence };
}

/**
 * Where `clip` starts within `outer`, given that it would be near `guessMs`; or null unless nearly all its sound is
 * there. The start is negative if `clip` has more silence in front.
 */
export function locate(library: Library, clip: number, outer: number, guessMs: number): number | null {
  const { words, durationsMs, firstLoudMs, lastLoudMs } = library;
  const firstMs = firstLoudMs[clip]!;
  const lastMs = lastLoudMs[clip]!;
  if (firstMs + guessMs < -EDGE_MS || lastMs + guessMs > durationsMs[outer]! + EDGE_MS) return null;

  const found = agreement(library, clip, outer, guessMs, 0, durationsMs[clip]!, LENIENT);
  if (!found || found.pairedShare < MIN_PAIRED_SHARE) return null;
  const { offsetMs, gainDb, medianBits, evidence } = weigh(words, found.pairs);
  const doublings = Math.max(0, Math.log2(words.length / SMALL_SET_WORDS));
  if (evidence < MIN_EVIDENCE + EVIDENCE_PER_DOUBLING * doublings) return null;

  const [inward, outward] = [
    strictnessFor(medianBits, Math.max(0, gainDb)),
    strictnessFor(medianBits, Math.max(0, -gainDb)),
  ];
  if (!agreement(library, clip, outer, offsetMs, 0, durationsMs[clip]!, inward)) return null;
  return agreement(library, outer, clip, -offsetMs, firstMs + offsetMs, lastMs + offsetMs, outward) ? offsetMs : null;
}
