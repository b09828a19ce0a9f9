// Each clip's characters are counted once. The table for any choice of clips is then a sum, which needs no text.
import type { TextTableRow } from '../../audit/text/tables.ts';
import { kernels } from '../../kernels/kernels.ts';
import { addressOf, bytesAt, Scratch } from '../../kernels/memory.ts';
import { CODE_POINTS } from '../../text/code-points.ts';
import { forEachWord } from '../../text/words.ts';
import type { Found } from './laid-out.ts';
import type { Derivation, TextBlocks } from './text-blocks.ts';

/** With more kinds of entry than this, an entry takes four bytes in place of two. */
const MOST_NARROW_KINDS = 2 ** 16;
const RECENT_KINDS = 8192;

/**
 * A clip has an entry for each of its characters, which names a kind: that character, so many times. A block holds the
 * numbers of clips and kinds; each clip's `n`, its words and where its entries end; each kind's code point and count;
 * and the entries.
 */
export const characterCounts: Derivation<Int32Array> = {
  texts: ['text'],
  inputs: ['text'],
  flags: ['retyped'],
  make: countBlock,
};

function partsOf(block: Int32Array) {
  const [clips, kinds] = [block[0]!, block[1]!];
  let end = 2;
  const next = (length: number) => block.subarray(end, (end += length));
  const parts = { n: next(clips), words: next(clips), ends: next(clips), codes: next(kinds), counts: next(kinds) };
  return { ...parts, entries: block.subarray(end), isWide: kinds > MOST_NARROW_KINDS };
}

/** `seconds` has each clip's length at its `n` less `least`, and -1 for a clip that does not count. Commonest first. */
export async function tallyCharacters(
  blocks: TextBlocks<Int32Array>,
  seconds: Float64Array,
  least: number,
): Promise<{ words: number; characters: TextTableRow[] }> {
  const byCode = new Map<number, TextTableRow>();
  let words = 0;
  await blocks.forEach((block) => (words += addBlock(block, seconds, least, byCode)));
  const characters = [...byCode].sort(([a, first], [b, second]) => second.occurrences - first.occurrences || a - b);
  return { words, characters: characters.map(([, row]) => row) };
}

/** Finds the clips that have the character with this code point. */
export function findCharacter(block: Int32Array, code: number, { marks, least }: Found): void {
  const { n, ends, codes, entries, isWide } = partsOf(block);
  if (!codes.includes(code)) return;
  const isWanted = new Uint8Array(codes.map((each) => Number(each === code)));
  const kinds = isWide ? entries : new Uint16Array(entries.buffer, entries.byteOffset, 2 * entries.length);
  for (let clip = 0, at = 0; clip < n.length; at = ends[clip++]!) {
    const end = ends[clip]!;
    while (at < end && isWanted[kinds[at]!] === 0) at++;
    marks[n[clip]! - least] = Number(at < end);
  }
}

const scratch = new Scratch();

/** Returns the number of words. */
function addBlock(block: Int32Array, chosen: Float64Array, least: number, byCode: Map<number, TextTableRow>): number {
  const { n, words, ends, codes, counts, entries, isWide } = partsOf(block);
  const sumsAt = scratch.reserve(16 * codes.length + 8 * n.length);
  const { buffer } = bytesAt(sumsAt, 0);
  const sums = new Float64Array(buffer, sumsAt, 2 * codes.length).fill(0);
  const seconds = new Float64Array(buffer, sumsAt + sums.byteLength, n.length);
  const wordCount = gatherChosen(n, words, chosen, least, seconds);
  if (wordCount < 0) return 0;

  const offset = addressOf(block) - block.byteOffset;
  kernels().tallyEntries(
    offset + entries.byteOffset,
    isWide,
    offset + ends.byteOffset,
    seconds.byteOffset,
    n.length,
    sumsAt,
  );
  for (let kind = 0; kind < codes.length; kind++) {
    const clips = sums[2 * kind]!;
    if (clips === 0) continue;
    const code = codes[kind]!;
    let row = byCode.get(code);
    if (!row) byCode.set(code, (row = { text: String.fromCodePoint(code), occurrences: 0, clips: 0, seconds: 0 }));
    row.occurrences += clips * counts[kind]!;
    row.clips += clips;
    row.seconds += sums[2 * kind + 1]!;
  }
  return wordCount;
}

/** Fills `seconds` for the clips `n`. Returns the words of those that count, or -1 if none does. */
function gatherChosen(n: Int32Array, words: Int32Array, chosen: Float64Array, least: number, seconds: Float64Array) {
  let clips = 0;
  let wordCount = 0;
  for (let clip = 0; clip < n.length; clip++) {
    const index = n[clip]! - least;
    const length = (seconds[clip] = index >= 0 && index < chosen.length ? chosen[index]! : -1);
    const counts = Number(length >= 0);
    clips += counts;
    wordCount += counts * words[clip]!;
  }
  return clips > 0 ? wordCount : -1;
}

/** By code point, how often the current clip has it. */
let countsByCode: Int32Array | undefined;

function countBlock(numbers: number[], texts: (string | null)[]): Int32Array {
  const countOf = (countsByCode ??= new Int32Array(CODE_POINTS));
  const entries = new Uint32Array(texts.reduce((most, text) => most + (text?.length ?? 0), 0));
  const [words, ends] = [new Int32Array(texts.length), new Int32Array(texts.length)];
  /** By count × CODE_POINTS + code point. */
  const kinds = new Map<number, number>();
  // The kinds that were last used, which are several times quicker to find here.
  const [lastKeys, lastKinds] = [new Float64Array(RECENT_KINDS), new Int32Array(RECENT_KINDS)];
  let end = 0;
  for (let clip = 0; clip < texts.length; clip++) {
    const [text, first] = [texts[clip] ?? '', end];
    for (let at = 0; at < text.length; at++) {
      const code = text.codePointAt(at)!;
      if (code > 0xffff) at++;
      if (countOf[code]!++ === 0) entries[end++] = code;
    }
    for (let at = first; at < end; at++) {
      const code = entries[at]!;
      const key = countOf[code]! * CODE_POINTS + code;
      const slot = (code * 17 + countOf[code]!) % RECENT_KINDS;
      countOf[code] = 0;
      if (lastKeys[slot] !== key) lastKinds[slot] = kinds.get(key) ?? kinds.set(key, kinds.size).size - 1;
      lastKeys[slot] = key;
      entries[at] = lastKinds[slot]!;
    }
    forEachWord(text, () => words[clip]!++);
    ends[clip] = end;
  }

  const Entries = kinds.size > MOST_NARROW_KINDS ? Uint32Array : Uint16Array;
  const block = new Int32Array(
    2 + 3 * texts.length + 2 * kinds.size + Math.ceil((end * Entries.BYTES_PER_ELEMENT) / 4),
  );
  block.set([texts.length, kinds.size]);
  const parts = partsOf(block);
  parts.n.set(numbers);
  parts.words.set(words);
  parts.ends.set(ends);
  kinds.forEach((kind, key) => {
    parts.codes[kind] = key % CODE_POINTS;
    parts.counts[kind] = Math.floor(key / CODE_POINTS);
  });
  new Entries(block.buffer, parts.entries.byteOffset, end).set(entries.subarray(0, end));
  return block;
}
