// The text and the model's reading as letters that can be compared, whatever their case, accents and punctuation. Pure.
import type { Segment } from '../../vad/segmenter.ts';
import { LEVEL_FRAME_SECONDS } from '../sound.ts';
import type { ScriptWord } from './script.ts';

/** One token of a CTC model's greedy reading. Times are seconds into the recording. */
export interface HeardToken {
  text: string;
  startsWord: boolean;
  start: number;
  end: number;
}

/** What a model made of a stretch of a recording. `levels` start at its start. */
export interface Hearing extends Segment {
  tokens: HeardToken[];
  levels: Float32Array;
}

/** This much quiet between two heard letters is a pause. */
const PAUSE_SECONDS = 0.25;
/** This much sound between them may be words that the model missed. */
const UNHEARD_SECONDS = 0.25;
/** A frame is quiet this far under the usual level of speech, or halfway to the background if that is nearer. */
const QUIET_DB = 14;
/** How many letters it may take to say a digit or a sign. */
const LETTERS_PER_SIGN = 10;

/** What lies before a heard letter. */
export const [IN_WORD, BETWEEN_WORDS, PAUSE] = [0, 1, 2];
/** Among the text's code points: a border between words or sentences, and room for any one letter, or none. */
export const [WORD_BORDER, SENTENCE_BORDER, ANY] = [-1, -2, -3];

export interface HeardLetters {
  /** A frame under this level is quiet. */
  quietDb: number;
  codes: number[];
  /** The token that each came from. */
  tokens: HeardToken[];
  /** These three describe what lies before each letter, and after the last. */
  gaps: number[];
  quietSeconds: number[];
  hasUnheard: boolean[];
}

const folded = (text: string) => text.normalize('NFKD').toUpperCase().toLowerCase();

export const frameAt = ({ start }: Hearing, seconds: number) => Math.round((seconds - start) / LEVEL_FRAME_SECONDS);

const quantile = (values: Float32Array, share: number) => values.slice().sort()[Math.floor(values.length * share)] ?? 0;

function quietLevelOf(hearing: Hearing): number {
  const { tokens, levels } = hearing;
  const speechDb = quantile(
    Float32Array.from(tokens, ({ start }) => levels[frameAt(hearing, start)] ?? 0),
    0.5,
  );
  return Math.max(speechDb - QUIET_DB, (speechDb + quantile(levels, 0.05)) / 2);
}

export function heardLetters(hearing: Hearing): HeardLetters {
  const quietDb = quietLevelOf(hearing);
  const letters: HeardLetters = { quietDb, codes: [], tokens: [], gaps: [], quietSeconds: [], hasUnheard: [] };
  const addGap = (next?: HeardToken) => {
    const before = letters.tokens.at(-1);
    const [from, to] = [before?.end ?? hearing.start, next?.start ?? hearing.end];
    const levels = hearing.levels.subarray(frameAt(hearing, from), frameAt(hearing, to));
    const quiet = levels.filter((level) => level < quietDb).length * LEVEL_FRAME_SECONDS;
    const isPause = !before || !next || quiet >= PAUSE_SECONDS;
    letters.gaps.push(isPause ? PAUSE : next.startsWord && next !== before ? BETWEEN_WORDS : IN_WORD);
    letters.quietSeconds.push(quiet);
    letters.hasUnheard.push(to - from - quiet >= UNHEARD_SECONDS);
  };
  for (const token of hearing.tokens) {
    for (const [letter] of folded(token.text).matchAll(/[\p{L}\p{N}]/gu)) {
      addGap(token);
      letters.codes.push(letter.codePointAt(0)!);
      letters.tokens.push(token);
    }
  }
  addGap();
  return letters;
}

export const letterCount = (text: string) => folded(text).match(/\p{L}/gu)?.length ?? 0;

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
