// A transcript as a model would spell it. Case and punctuation fall away, and each word keeps its place in the text.
import { isEnglish, type Alphabet } from './alphabet.ts';
import { readNumber } from './english-numbers.ts';
import { signReadings, wordReadings } from './english.ts';
import { WILDCARD } from './forced-align.ts';
import { IDEOGRAPH } from './ideographs.ts';

/** The ways to say a stretch of a word, as ids, the usual one first. An empty one is silence; [WILDCARD] is anything. */
export type Part = number[][];

export interface SpelledWord {
  /** UTF-16 offsets in the transcript, without the punctuation around the word. */
  start: number;
  end: number;
  /** "B-52s" has three. */
  parts: Part[];
  /** What each part is in the transcript. */
  pieces: string[];
}

const anything = (): Part => [[WILDCARD], []];
/** Notes such as [laughter] and <unk>. */
const NOTE = String.raw`\[[^\[\]]{1,80}\]|<[^<>]{1,80}>|\{[^{}]{1,80}\}`;
const NOTES = new RegExp(NOTE, 'g');
const MONEY = String.raw`[$€£][\d,.]+ (?:thousand|[mb]illion|trillion)\b`;
const CHUNK = new RegExp(
  String.raw`(${NOTE})|${MONEY}|${IDEOGRAPH.source}\p{M}*|(?:(?!--|\.\.|[,;!?](?!\d)|${IDEOGRAPH.source})[^\s—…\[<{])+`,
  'giu',
);
const LETTERS = /^[\p{L}\p{M}]+(?:['’ʼ\p{Cf}][\p{L}\p{M}]+)*/u;
/** Letters that have no decomposition, for a model that lacks them. */
const PLAIN_LETTERS: Record<string, string> = { ß: 'ss', æ: 'ae', œ: 'oe', ø: 'o', ł: 'l', đ: 'd', ı: 'i', ς: 'σ' };

export class Speller {
  private readonly ids = new Map<string, number>();
  private readonly isEnglish: boolean;

  constructor(private readonly alphabet: Alphabet) {
    for (const [id, symbol] of alphabet.symbols.entries()) if (symbol) this.ids.set(symbol.toLowerCase(), id);
    if (alphabet.separator !== null) this.ids.set(' ', alphabet.separator);
    this.isEnglish = isEnglish(alphabet);
  }

  words(text: string): SpelledWord[] {
    const words: SpelledWord[] = [];
    const hasLowerCase = /\p{Ll}/u.test(text);
    for (const { 0: chunk, 1: note, index } of text.matchAll(CHUNK)) {
      const word: SpelledWord = { start: index, end: index + chunk.length, parts: [], pieces: [] };
      if (note) [word.parts, word.pieces] = [[anything()], [note]];
      for (let at = 0; !note && at < chunk.length;) {
        const { length, part } = this.partAt(chunk, at, hasLowerCase);
        if (part && word.parts.push(part) === 1) word.start = index + at;
        if (part) word.pieces.push(chunk.slice(at, at + length));
        at += length;
        if (part) word.end = index + at;
      }
      if (word.parts.length > 0) words.push(word);
    }
    return words;
  }

  /** The model can write this letter, with its accents. */
  knows(letter: string): boolean {
    return this.ids.has(letter) || [...letter.normalize('NFD')].every((each) => this.ids.has(each));
  }

  /** Most of its letters, notes aside, are of a script that the model cannot write. */
  cannotSpell(text: string): boolean {
    if (this.isEnglish && !/[^ -~]/.test(text)) return false;
    const letters = text.replace(NOTES, '').match(/\p{L}/gu) ?? [];
    return letters.filter((letter) => !this.idsOf(letter)).length > letters.length / 2;
  }

  private partAt(chunk: string, at: number, hasLowerCase: boolean): { length: number; part: Part | null } {
    // No number or word is longer, and the bound keeps a text without spaces linear.
    const rest = chunk.slice(at, at + 100);
    const letters = LETTERS.exec(rest)?.[0];
    if (letters) {
      const standsOut = hasLowerCase && letters === letters.toUpperCase();
      const readings = this.isEnglish ? wordReadings(letters, standsOut) : [letters];
      return { length: letters.length, part: this.partOf(readings) };
    }
    const isSpoken = (character = '') => (/[\p{L}\p{N}]/u.test(character) ? character : '');
    const [before, sign] = [isSpoken(chunk[at - 1]), String.fromCodePoint(rest.codePointAt(0)!)];
    const number = this.isEnglish && !(before && sign === '.') && readNumber(rest.toLowerCase());
    if (number) return { length: number.length, part: this.partOf(number.readings) };
    const readings = this.isEnglish && signReadings(sign, before, isSpoken(rest[sign.length]));
    if (readings) return { length: sign.length, part: this.partOf(readings) };
    // With a number go its ending and its signs, as in "1er" and "3,5%", since they change how it is read.
    const unreadable = /^(?:\p{N}[\p{N}\p{L}.,:%]*(?<![.,:])|[\p{Sc}%&@+=°§])/u.exec(rest)?.[0];
    return { length: (unreadable ?? sign).length, part: unreadable ? anything() : null };
  }

  private partOf(readings: string[]): Part {
    const spellings = readings.map((reading) => this.idsOf(reading));
    return spellings[0] ? spellings.filter((ids) => ids !== null) : anything();
  }

  private idsOf(reading: string): number[] | null {
    const ids = [];
    for (const character of reading.toLowerCase().replace(/[’ʼ]/g, "'").normalize()) {
      const plain = this.ids.has(character) ? character : (PLAIN_LETTERS[character] ?? character.normalize('NFKD'));
      for (const each of plain) {
        const id = this.ids.get(each);
        if (id !== undefined) ids.push(id);
        else if (/[\p{L}\p{N}]/u.test(each) && each !== 'ـ') return null;
      }
    }
    return ids;
  }
}

/** The words as they are if they have at most so many letters in all; otherwise without the readings of their numbers. */
export function withinLetters(words: SpelledWord[], mostLetters: number): SpelledWord[] {
  const lettersOf = (part: Part) => part.reduce((sum, ids) => sum + ids.length, 0);
  if (words.reduce((sum, { parts }) => sum + lettersOf(parts.flat()), 0) <= mostLetters) return words;
  const simplest = (part: Part) => (part.length > 1 && lettersOf(part) > 12 ? anything() : [part[0]!]);
  return words.map((word) => ({ ...word, parts: word.parts.map(simplest) }));
}

export interface Tokens {
  /** With the separator between words, as a CTC model's training targets have it. */
  ids: number[];
  /** Each word's tokens are ids[firstToken] up to ids[endToken]. A word that is not spoken has none. */
  words: { start: number; end: number; firstToken: number; endToken: number }[];
}

/** One reading of the words. `choose` picks among a part's spellings; the default takes the usual one. */
export function tokensOf(words: SpelledWord[], { separator }: Alphabet, choose = (part: Part) => part[0]!): Tokens {
  const ids: number[] = [];
  const placed = words.map(({ start, end, parts }) => {
    let firstToken: number | undefined;
    for (const spelling of parts.map(choose).filter(({ length }) => length > 0)) {
      if (separator !== null && ids.length > 0) ids.push(separator);
      firstToken ??= ids.length;
      ids.push(...spelling);
    }
    return { start, end, firstToken: firstToken ?? ids.length, endToken: ids.length };
  });
  return { ids, words: placed };
}
