// Each transcript's words as hashes of 64 bits. In ten million clips, the chance that a query meets a false one is under 1e-10.
import { forEachWord } from '../../text/words.ts';
import { layOut, markRows, type Found } from './laid-out.ts';
import type { Derivation } from './text-blocks.ts';

/** Writes two numbers at `at`. Each half is stirred with the other, so words that agree in one still differ in the next. */
function writeHash(text: string, start: number, end: number, hashes: Int32Array, at: number): void {
  let low = 0x811c9dc5 | 0;
  let high = end - start;
  for (let unit = start; unit < end; unit++) {
    low = Math.imul(low ^ text.charCodeAt(unit), 0x85ebca6b);
    high = Math.imul(high ^ low ^ (high >>> 13), 0xc2b2ae35);
    low ^= high >>> 11;
  }
  hashes[at] = low;
  hashes[at + 1] = high;
}

export const wordIndex: Derivation<Int32Array> = {
  texts: ["coalesce(text, '')"],
  inputs: ['text'],
  flags: ['retyped'],
  make(numbers, texts) {
    const hashes = new Int32Array(2 * texts.reduce((most, text) => most + text!.length, 0));
    let length = 0;
    const ends = texts.map((text) => {
      forEachWord(text!, (start, end) => writeHash(text!, start, end, hashes, (length += 2) - 2));
      return 4 * length;
    });
    return layOut(numbers, ends, new Uint8Array(hashes.buffer, 0, 4 * length));
  },
};

export function isOneWord(text: string): boolean {
  let isWhole = false;
  forEachWord(text, (start, end) => (isWhole = end - start === text.length));
  return isWhole;
}

export function findWord(block: Int32Array, word: string, found: Found): void {
  const hash = new Int32Array(2);
  writeHash(word, 0, word.length, hash, 0);
  markRows(block, { wanted: new Uint8Array(hash.buffer), runs: [0], runsPerRow: 1 }, found);
}
