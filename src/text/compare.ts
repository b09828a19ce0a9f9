// A transcript against what a model heard, with case, punctuation and Unicode form ignored.
import { align, type Pairing } from './alignment.ts';
import { rangeOfMatch, scripts, type Range } from './code-points.ts';
import { cachedByWord } from './word-cache.ts';
import { forEachWord, sentenceKey } from './words.ts';

export interface Token extends Range {
  /** What is compared. */
  key: string;
}

export interface ErrorRate {
  unit: 'word' | 'character';
  errors: number;
  /** The transcript's, in that unit. */
  length: number;
  /** Above 1 where the model heard much more than the transcript has. */
  rate: number;
}

/** Each side as it was written. One is empty for a missing or extra run. `start` and `end` are in the transcript. */
export interface ComparedRun extends Range {
  text: string;
  heard: string;
  isSame: boolean;
}

const unspaced = new RegExp(scripts('Han Hiragana Katakana Thai Lao Khmer Myanmar Tibetan'), 'gu');
const letterWithMarks = /[\p{L}\p{N}][\p{M}\u1160-\u11ff\uff9e\uff9f]*/gu;
const keyOf = cachedByWord((word) => [sentenceKey(word)]);

/** Characters where those of unspaced scripts outnumber the other words. */
function unitOf(text: string): ErrorRate['unit'] {
  const characters = text.match(unspaced)?.length ?? 0;
  return characters > 0 && characters >= tokensOf(text.replace(unspaced, ' '), 'word').length ? 'character' : 'word';
}

/** A character's token has its marks, so that a diff never parts them. */
export function tokensOf(text: string, unit: ErrorRate['unit']): Token[] {
  const tokens: Token[] = [];
  const add = (start: number, end: number) => {
    const key = keyOf(text.slice(start, end))[0]!;
    if (key) tokens.push({ start, end, key });
  };
  if (unit === 'word') forEachWord(text, add);
  else for (const { start, end } of Array.from(text.matchAll(letterWithMarks), rangeOfMatch)) add(start, end);
  return tokens;
}

const keysOf = (tokens: Token[]) => tokens.map(({ key }) => key);

/** The word error rate, or the character error rate, which counts code points and no spaces. */
export function errorRate(text: string, heard: string, unit = unitOf(text)): ErrorRate {
  const itemsOf = (each: string) => (unit === 'word' ? keysOf(tokensOf(each, unit)) : [...sentenceKey(each)]);
  const expected = itemsOf(text);
  const errors = align(expected, itemsOf(heard)).filter(({ isSame }) => !isSame).length;
  return { unit, errors, length: expected.length, rate: errors / Math.max(1, expected.length) };
}

/** Runs that agree and runs that differ, in turn. */
export function diffTexts(text: string, heard: string, unit = unitOf(text)): ComparedRun[] {
  const [written, spoken] = [tokensOf(text, unit), tokensOf(heard, unit)];
  const groups: Pairing[][] = [];
  for (const pairing of align(keysOf(written), keysOf(spoken))) {
    if (groups.at(-1)?.[0]!.isSame === pairing.isSame) groups.at(-1)!.push(pairing);
    else groups.push([pairing]);
  }
  let reached = 0;
  return groups.map((group) => {
    const own = group.flatMap(({ expected }) => (expected === null ? [] : written[expected]!));
    const other = group.flatMap(({ heard }) => (heard === null ? [] : spoken[heard]!));
    const [start, end] = [own[0]?.start ?? reached, own.at(-1)?.end ?? reached];
    reached = end;
    const heardRun = heard.slice(other[0]?.start ?? 0, other.at(-1)?.end ?? 0);
    return { start, end, text: text.slice(start, end), heard: heardRun, isSame: group[0]!.isSame };
  });
}
