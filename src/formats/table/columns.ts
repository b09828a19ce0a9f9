import { isAudioName } from '../file-names.ts';
import { BadRow } from '../manifest.ts';
import { quote } from '../values.ts';
import { filledWidth } from './cells.ts';

/** What a format calls its columns: for each field, the headings that stand for it, best first. */
export interface Vocabulary {
  /**
   * `audio`, `id`, `text`, `raw_text`, `duration`, `speaker`, `split` and `label` have their meaning in every format, and
   * columns of no field go to `extra`. Headings are given in lower case, with only their letters and digits.
   */
  headings: { audio: string[] } & Record<string, string[]>;
  /** The fields that a header must have, besides `audio`. */
  required: string[];
}

export interface Columns {
  /** The headings as written. */
  names: string[];
  /** The index of each field's column. */
  fields: { audio: number } & Partial<Record<string, number>>;
  /** The indexes of the other columns that have a heading. */
  others: number[];
}

const commonHeadings = {
  id: ['clipid'],
  duration: ['duration', 'durations', 'durationsec', 'durationseconds', 'seconds'],
  speaker: ['speaker', 'speakername', 'speakerid'],
  split: ['split'],
  label: ['label'],
};

export const textHeadings = ['transcript', 'transcription', 'text', 'sentence'];

export const startHeading =
  /^(seg(ment)?)?(start|begin|offset|onset|from|xmin|tmin)(time)?(s|secs?|seconds|ms|msec|millis(econds)?)?$/;

/** A heading without its case, spacing and punctuation. */
export function headingKey(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
}

/** A format of whole files would read such a table wrongly, and leaves it to be mapped. */
export function listsSegments({ names }: Columns): boolean {
  return names.some((name) => startHeading.test(headingKey(name)));
}

/** Reads cells as a header, whatever their case and spacing. Null when they are not this format's header. */
export function matchHeader(cells: string[], vocabulary: Vocabulary): Columns | null {
  const names = cells.slice(0, filledWidth(cells)).map((cell) => cell.trim());
  const keys = names.map(headingKey);
  if (!keys.some((key) => vocabulary.headings.audio.includes(key))) return null;

  const fields: Partial<Record<string, number>> = {};
  const free = new Set(keys.keys());
  for (const [field, headings] of Object.entries({ ...commonHeadings, ...vocabulary.headings })) {
    const index = headings.map((heading) => keys.indexOf(heading)).find((at) => free.has(at));
    if (index === undefined) continue;
    fields[field] = index;
    free.delete(index);
  }
  const { audio } = fields;
  if (audio === undefined || vocabulary.required.some((field) => fields[field] === undefined)) return null;

  const seen = new Set<string>();
  const twin = keys.findIndex((key) => key !== '' && seen.size === seen.add(key).size);
  if (twin >= 0) throw new BadRow(`Two columns are headed ${quote(names[twin])}. Rename or remove one.`);
  return { names, fields: { ...fields, audio }, others: [...free].filter((at) => names[at] !== '') };
}

/** True for rows of an audio file, a number and a transcript, which may itself hold the separator. */
export function isPathNumberText(rows: string[][], isNumber: (cell: string) => boolean): boolean {
  const fits = ([path = '', number = '']: string[]) => isAudioName(path.trim()) && isNumber(number.trim());
  const first = rows[0]!;
  // A first row that does not fit is the header of some other table, if it is wide or is all words.
  const isWords = first.length === 3 && first.every((cell) => /^\s*\p{L}[^.]*$/u.test(cell));
  if ((first.length > 3 || isWords) && !fits(first)) return false;
  // Two cells are a path and a transcript, unless the second is a time: then the transcripts are still to be written.
  if (first.length < 3 && !rows.some(([, number = '']) => number.includes('.'))) return false;
  return rows.filter(fits).length * 2 >= rows.length;
}
