// Each clip's characters are counted once. The table for any choice of clips is then a sum, which needs no text.
import type { TextTableRow } from '../../audit/text/tables.ts';
import { CODE_POINTS } from '../../text/code-points.ts';
import { forEachWord } from '../../text/words.ts';
import type { Derivation } from './text-blocks.ts';

/**
 * A block holds its highest code point, then a record for each clip: its `n`, its words, the number of entries, and the
 * entries. An entry has a code point in its low bits and a count above them. A count of 0 stands for MOST_COUNTED more.
 */
const CODE_BITS = 21;
const CODE_MASK = 2 ** CODE_BITS - 1;
const MOST_COUNTED = 1023;

export const characterCounts: Derivation<Int32Array> = {
  text: 'text',
  inputs: ['text'],
  flags: ['retyped'],
  make: countBlock,
};

/** `seconds` has each clip's length at its `n` less `least`, and -1 for a clip that does not count. Commonest first. */
export function tallyCharacters(
  blocks: Int32Array[],
  seconds: Float64Array,
  least: number,
): { words: number; characters: TextTableRow[] } {
  // For each code point: occurrences, clips and seconds.
  const sums = new Float64Array(3 * (1 + blocks.reduce((highest, block) => Math.max(highest, block[0]!), 0)));
  let words = 0;
  for (const block of blocks) words += addBlock(block, seconds, least, sums);
  const characters: TextTableRow[] = [];
  for (let at = 0; at < sums.length; at += 3) {
    if (sums[at] === 0) continue;
    const text = String.fromCodePoint(at / 3);
    characters.push({ text, occurrences: sums[at]!, clips: sums[at + 1]!, seconds: sums[at + 2]! });
  }
  return { words, characters: characters.sort((a, b) => b.occurrences - a.occurrences) };
}

/** Returns the number of words. */
function addBlock(block: Int32Array, chosen: Float64Array, least: number, sums: Float64Array): number {
  let words = 0;
  for (let at = 1, end; at < block.length; at = end) {
    end = at + 3 + block[at + 2]!;
    const index = block[at]! - least;
    const seconds = index >= 0 && index < chosen.length ? chosen[index]! : -1;
    if (seconds < 0) continue;
    words += block[at + 1]!;
    for (at += 3; at < end; at++) {
      const entry = block[at]!;
      const sum = (entry & CODE_MASK) * 3;
      const count = entry >> CODE_BITS;
      if (count === 0) {
        sums[sum]! += MOST_COUNTED;
        continue;
      }
      sums[sum]! += count;
      sums[sum + 1]!++;
      sums[sum + 2]! += seconds;
    }
  }
  return words;
}

/** By code point, where the current clip's entry is, if it lies in the current record. */
let entryOfCode: Int32Array | undefined;

function countBlock(numbers: number[], texts: (string | null)[]): Int32Array {
  const entryOf = (entryOfCode ??= new Int32Array(CODE_POINTS));
  const block = new Int32Array(texts.reduce((most, text) => most + 3 + (text?.length ?? 0), 1));
  let end = 1;
  for (const [row, text] of texts.entries()) {
    if (!text) continue;
    const record = end;
    const entries = (end += 3);
    for (let at = 0; at < text.length; at++) {
      const code = text.codePointAt(at)!;
      if (code > 0xffff) at++;
      if (code > block[0]!) block[0] = code;
      let entry = entryOf[code]!;
      if (entry < entries || entry >= end || (block[entry]! & CODE_MASK) !== code)
        block[(entry = entryOf[code] = end++)] = code;
      else if (block[entry]! >> CODE_BITS === MOST_COUNTED) block[entry] = block[end++] = code;
      block[entry]! += 1 << CODE_BITS;
    }
    block[record] = numbers[row]!;
    forEachWord(text, () => block[record + 1]!++);
    block[record + 2] = end - entries;
  }
  return block.slice(0, end);
}
