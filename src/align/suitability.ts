// Which clips a check can take, and whether a model suits them.
import { UserError } from '../errors.ts';
import { NO_AUDIO, spanColumns, type Selected } from '../project/catalogue.ts';
import { flagSql } from '../project/rows/filter-sql.ts';
import type { Reason } from '../recipes/left-out.ts';
import { formatNumber, formatShare } from '../units.ts';
import { isEnglish } from './alphabet.ts';
import type { CtcModel } from './model.ts';
import type { ClipScore } from './results.ts';
import { Speller } from './spelling.ts';

export const checkColumns = [
  ...spanColumns,
  'id',
  'key',
  'text',
  'duration',
  'problem',
  'problemCode',
  'doubt',
  'accepted',
  'source',
  'file',
  'line',
] as const;
export type CheckRow = Selected<(typeof checkColumns)[number]>;

/** Matching takes time and memory for every pair of a frame and a letter. */
const LONGEST_SECONDS = 300;
const LONGEST_CHARACTERS = 6000;
const SAMPLED_CLIPS = 2000;

/** Clips that `whyUncheckable` passes, give or take white space. */
export const CHECKABLE_SQL = `NOT ${flagSql.untranscribed} AND audio IS NOT NULL AND problem IS NULL
  AND duration <= ${LONGEST_SECONDS} AND if(strlen(text) <= ${LONGEST_CHARACTERS}, true, length(text) <= ${LONGEST_CHARACTERS})`;

/** The language that a clip's own fields give it, where that is not the model's; otherwise null. */
export function otherLanguageSql(model: CtcModel | undefined): string {
  if (!model || !isEnglish(model.alphabet)) return 'NULL';
  const stated = ['lang', 'language', 'locale'].map((field) => `nullif(extra->>'${field}', '')`).join(', ');
  return `nullif(regexp_replace(coalesce(${stated}), '^(en(g|glish|[-_].*)?|unk(nown)?|und(efined|etermined)?|none|null|n/a|auto|[-?])$', '', 'i'), '')`;
}

export const inOtherLanguage = (language: string): Reason => ({
  code: 'other-language',
  message: `The dataset gives its language as "${language}", and the model knows English.`,
});

export const UNSPELLABLE: Reason = {
  code: 'other-language',
  message: "The model cannot write most of its transcript's letters.",
};

export function whyUncheckable({ audio, text, duration, problem, problemCode }: CheckRow): Reason | null {
  if (audio === null) return { code: 'no-audio', message: NO_AUDIO };
  if (problemCode) return { code: problemCode, message: problem! };
  if (!text?.trim()) return { code: 'no-text', message: 'It has no transcript to check. A model can draft one.' };
  if ((duration ?? 0) <= LONGEST_SECONDS && text.length <= LONGEST_CHARACTERS) return null;
  const limits = `${LONGEST_SECONDS} s and ${formatNumber(LONGEST_CHARACTERS)} characters`;
  return { code: 'too-long', message: `A check takes clips of up to ${limits}. Split this one with its text first.` };
}

/** English with a few names and loan words stays far below 1% of foreign letters; French, German and Spanish are above. */
export function refuseOtherLanguage({ name, alphabet }: CtcModel, rows: CheckRow[]): void {
  const speller = new Speller(alphabet);
  const counts = new Map<string, number>();
  let [letters, foreign] = [0, 0];
  for (const { text } of sampleOf(rows, SAMPLED_CLIPS))
    for (const letter of text!.toLowerCase().normalize().match(/\p{L}/gu) ?? []) {
      letters++;
      if (speller.knows(letter)) continue;
      foreign++;
      counts.set(letter, (counts.get(letter) ?? 0) + 1);
    }
  const share = foreign / Math.max(1, letters);
  if (share < 0.01 || (foreign < 30 && share < 0.5)) return;
  const commonest = [...counts].sort((a, b) => b[1] - a[1]).slice(0, 6);
  throw new UserError(
    'other-language',
    `${name} seems to be for another language: it cannot write ${formatShare(share)} of the transcripts' letters (${commonest.map(([letter]) => letter).join(' ')}). Choose a CTC model for their language, or check only the clips that are in the model's.`,
  );
}

/** Spread evenly. */
export const sampleOf = <T>(rows: T[], most: number) =>
  rows.filter((_, index) => index % Math.ceil(rows.length / most) === 0);

/** In a language that it does not know a model is unsure, and doubts little. But it spells few words as they are written. */
export function warningFor({ name }: CtcModel, sample: ClipScore[]): string | null {
  const words = sample.flatMap((score) => score.words);
  const share = words.filter(({ doubt }) => doubt > 0).length / words.length;
  if (sample.length < 10 || !(share > 0.6)) return null;
  return `${name} hears ${formatShare(share)} of the words differently, so its doubts say little. Either it does not know this language or kind of audio, or the transcripts are paired with the wrong clips.`;
}
