import { hashText, randomBelow, seededRandom, type Random } from '../random.ts';
import type { Texts } from './lengths.ts';
import { sortByKeyThenText } from './sort.ts';

/**
 * Shuffles clips by sorting on a hash of `key` and each id. Two clips therefore come out in the same order however the
 * manifest is ordered and whichever other clips are in it.
 */
export function shuffleById(clips: Int32Array, ids: Texts, ...key: (string | number)[]): Int32Array {
  const salt = randomBelow(2 ** 31, seededRandom(...key));
  const hashes = new Int32Array(ids.length);
  for (let at = 0; at < clips.length; at++) {
    const clip = clips[at]!;
    hashes[clip] = hashText(ids.at(clip)!, salt) >>> 1;
  }
  return sortByKeyThenText(clips, hashes, ids);
}

/**
 * `tf.data`'s shuffle: emits a random slot of a buffer and refills it from the input, so nothing moves more than
 * `bufferSize` − 1 places earlier. A buffer that holds everything makes every order equally likely.
 */
export function shuffleThroughBuffer(items: Int32Array, bufferSize: number, random: Random): Int32Array {
  // The buffer is the `bufferSize` places from `at` on.
  const shuffled = items.slice();
  for (let at = 0; at < shuffled.length; at++) {
    const slot = at + randomBelow(Math.min(bufferSize, shuffled.length - at), random);
    const item = shuffled[slot]!;
    shuffled[slot] = shuffled[at]!;
    shuffled[at] = item;
  }
  return shuffled;
}
