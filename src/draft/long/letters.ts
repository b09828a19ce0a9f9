// The text and the model's reading as letters that can be compared, whatever their case, accents and punctuation. Pure.
import type { ScriptWord } from './script.ts';

/** One token of a CTC model's greedy reading. Times are seconds into the recording. */
export interface HeardToken {
  text: string;
  startsWord: boolean;
  start: number;
  end: number;
}

/** A gap between two heard letters that lasts this long is a pause. */
const PAUSE_SECONDS = 0.3;
/** How many letters it may take to say a digit or a sign. */
const LETTERS_PER_SIGN = 10;

/** What lies before a heard letter. */
export const [IN_WORD, BETWEEN_WORDS, PAUSE] = [0, 1, 2];
/** Among the text's code points: a border between words or sentences, and room for any one letter, or none. */
export const [WORD_BORDER, SENTENCE_BORDER, ANY] = [-1, -2, -3];

export interface HeardLetters {
  codes: number[];
  /** The token that each came from. */
  tokens: HeardToken[];
  /** One more than there are letters. */
  gaps: number[];
}

const folded = (text: string) => text.normalize('NFKD').toUpperCase().toLowerCase();

export function heardLetters(reading: HeardToken[]): HeardLetters {
  const letters: HeardLetters = { codes: [], tokens: [], gaps: [] };
  for (const token of reading) {
    for (const [letter] of folded(token.text).matchAll(/[\p{L}\p{N}]/gu)) {
      const before = letters.tokens.at(-1);
      const isPause = !before || token.start - before.end >= PAUSE_SECONDS;
      letters.gaps.push(isPause ? PAUSE : token.startsWord && token !== before ? BETWEEN_WORDS : IN_WORD);
      letters.codes.push(letter.codePointAt(0)!);
      letters.tokens.push(token);
    }
  }
  letters.gaps.push(PAUSE);
  return letters;
}

/** Each word has a border before it, and the last one after it too. Digits and signs become room, which suits any language. */
export function scriptRows(words: ScriptWord[]): number[] {
  const rows: number[] = [];
  for (const { text, breakBefore } of words) {
    rows.push(breakBefore === 'sentence' ? SENTENCE_BORDER : WORD_BORDER);
    for (const [sign, letter] of folded(text).matchAll(/(\p{L})|[\p{N}\p{Sc}&%+=#*@°§]/gu)) {
      if (letter) rows.push(sign.codePointAt(0)!);
      else for (let count = 0; count < LETTERS_PER_SIGN; count++) rows.push(ANY);
    }
  }
  rows.push(SENTENCE_BORDER);
  return rows;
}
