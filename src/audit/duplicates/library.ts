import { UserError } from '../../errors.ts';
import { formatNumber } from '../../units.ts';
import { belowLoudestDbOf, HEADER_BYTES, LANDMARK_BYTES, LANDMARK_WORDS, timeMsOf } from './layout.ts';

/** About 2,200 hours of speech, and 2.2 GB of index. */
export const MAX_LANDMARKS = 100_000_000;

/** A landmark this near the clip's loudest is part of its content. Quieter ones may be noise, which codecs replace. */
export const LOUD_DB = 24;

/**
 * Audio around a clip's outermost loud landmarks adds to its rank at a quarter of its length, up to this at each end.
 */
const MARGIN_MS = 200;

/** Awaited between pieces of work, to let other work run or to cancel. */
export type Pause = () => Promise<void>;

/** All fingerprints in flat arrays. Clips are numbered by rank: the one with the longest stretch of sound is 0. */
export interface Library {
  clips: number;
  /** A clip's position among the caller's fingerprints. */
  positions: Int32Array;
  /** The landmarks of every clip. Those of clip `c` are the words from `starts[c]` up to `starts[c + 1]`. */
  words: Int32Array;
  starts: Int32Array;
  durationsMs: Int32Array;
  /** The times of each clip's first and last loud landmarks. */
  firstLoudMs: Int32Array;
  lastLoudMs: Int32Array;
}

const CLIPS_PER_PAUSE = 4096;

const landmarksIn = ({ length }: Uint8Array) => Math.max(0, Math.floor((length - HEADER_BYTES) / LANDMARK_BYTES));

/** Fingerprints from a cache lie at any alignment. */
const wordAt = (bytes: Uint8Array, at: number) =>
  bytes[at]! | (bytes[at + 1]! << 8) | (bytes[at + 2]! << 16) | (bytes[at + 3]! << 24);

/** The time of the first loud landmark from either end. The loudest is one, so there always is. */
function outermostLoudMs(fingerprint: Uint8Array, fromEnd: boolean): number {
  const count = landmarksIn(fingerprint);
  for (let step = 0; step < count; step++) {
    const place = wordAt(fingerprint, HEADER_BYTES + (fromEnd ? count - 1 - step : step) * LANDMARK_BYTES);
    if (belowLoudestDbOf(place) <= LOUD_DB) return timeMsOf(place);
  }
  return 0;
}

/** Clips without landmarks, such as silence, are left out. */
export async function libraryOf(fingerprints: Uint8Array[], pause: Pause): Promise<Library> {
  const landmarks = fingerprints.reduce((sum, each) => sum + landmarksIn(each), 0);
  if (landmarks > MAX_LANDMARKS) {
    throw new UserError(
      'refused',
      `There is too much audio to search for duplicates: ${formatNumber(landmarks)} landmarks, where the limit is ` +
        `${formatNumber(MAX_LANDMARKS)} (about 2,200 hours of speech). Audit the dataset in parts.`,
    );
  }

  // Rank and position share one number, since a typed array sorts fastest without a comparator.
  const keys = new Float64Array(fingerprints.length);
  let clips = 0;
  for (const [position, each] of fingerprints.entries()) {
    if (position % CLIPS_PER_PAUSE === 0) await pause();
    if (landmarksIn(each) === 0) continue;
    const [firstMs, lastMs] = [outermostLoudMs(each, false), outermostLoudMs(each, true)];
    const marginsMs = Math.min(MARGIN_MS, firstMs) + Math.min(MARGIN_MS, wordAt(each, 0) - lastMs);
    keys[clips++] = (2 ** 26 - (lastMs - firstMs) - (marginsMs >> 2)) * fingerprints.length + position;
  }
  const positions = new Int32Array(
    keys
      .subarray(0, clips)
      .sort()
      .map((key) => key % fingerprints.length),
  );

  const words = new Int32Array(landmarks * LANDMARK_WORDS);
  const bytes = new Uint8Array(words.buffer);
  const starts = new Int32Array(clips + 1);
  const [durationsMs, firstLoudMs, lastLoudMs] = [new Int32Array(clips), new Int32Array(clips), new Int32Array(clips)];
  for (let clip = 0; clip < clips; clip++) {
    if (clip % CLIPS_PER_PAUSE === 0) await pause();
    const each = fingerprints[positions[clip]!]!;
    const count = landmarksIn(each);
    bytes.set(each.subarray(HEADER_BYTES, HEADER_BYTES + count * LANDMARK_BYTES), starts[clip]! * 4);
    starts[clip + 1] = starts[clip]! + count * LANDMARK_WORDS;
    durationsMs[clip] = wordAt(each, 0);
    firstLoudMs[clip] = outermostLoudMs(each, false);
    lastLoudMs[clip] = outermostLoudMs(each, true);
  }
  return { clips, positions, words, starts, durationsMs, firstLoudMs, lastLoudMs };
}

export function areIdentical({ words, starts, durationsMs }: Library, a: number, b: number): boolean {
  const count = starts[a + 1]! - starts[a]!;
  if (durationsMs[a] !== durationsMs[b] || count !== starts[b + 1]! - starts[b]!) return false;
  for (let at = 0; at < count; at++) if (words[starts[a]! + at] !== words[starts[b]! + at]) return false;
  return true;
}
