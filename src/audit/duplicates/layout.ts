// A fingerprint is little-endian 32-bit words: the clip's length in milliseconds, then three for each landmark, in
// order of time. The first of the three is its place: time, level and direction. The others describe the spectrum
// around it.

export const HEADER_BYTES = 4;
export const LANDMARK_WORDS = 3;
export const LANDMARK_BYTES = 4 * LANDMARK_WORDS;

/** 9.3 hours. Sound after that has no landmarks. */
export const MAX_TIME_MS = 2 ** 25 - 1;

export function placeOf(timeMs: number, belowLoudestDb: number, falls: boolean): number {
  return (timeMs << 7) | (Math.min(63, belowLoudestDb) << 1) | Number(falls);
}

export const timeMsOf = (place: number) => place >>> 7;

/** How far the landmark lies under the clip's loudest. */
export const belowLoudestDbOf = (place: number) => (place >>> 1) & 63;

/** 1 where the sound falls, 0 where it rises. */
export const directionOf = (place: number) => place & 1;

function countBits(word: number): number {
  word -= (word >>> 1) & 0x55555555;
  word = (word & 0x33333333) + ((word >>> 2) & 0x33333333);
  return Math.imul((word + (word >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/** In how many of 64 bits the spectra of two landmarks differ. `a` and `b` are the indices of their first words. */
export function distanceBetween(words: Int32Array, a: number, b: number): number {
  return countBits(words[a + 1]! ^ words[b + 1]!) + countBits(words[a + 2]! ^ words[b + 2]!);
}
