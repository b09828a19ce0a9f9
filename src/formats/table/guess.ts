import { isAudioName, splitNamed } from '../file-names.ts';
import { type ColumnMapping, mappedFields } from '../source.ts';
import { isBlankNumber, parseClock, parseNumber } from '../values.ts';
import { headingKey, startHeading } from './columns.ts';
import { type Column, describe, hasFractions, isSpeaker, richness, shareOf } from './contents.ts';

export type Field = (typeof mappedFields)[number];

/** The index of each field's column. Null is no column, and a field that is left out is still to be guessed. */
export type Choice = Partial<Record<Field, number | null>>;

/** Each column that might hold ids costs a look at the disk. */
const mostColumnsProbed = 200;

const unit = '(s|secs?|seconds|ms|msec|millis(econds)?)?';

/** Headings as `headingKey` spells them, best first. */
const headings: Record<Field, RegExp[]> = {
  audio: [
    /^(audio|wave?|sound|clip|recording|mp3|flac)(file)?(path|name)?$/,
    /^(file)?(path|name)$|^(file|basename|fname)$/,
  ],
  text: [
    /^norm(ali[sz]ed)?(text|transcript(ion)?|sentence)$|^(text|transcript(ion)?)norm(ali[sz]ed)?$/,
    /^(text|transcript(ion)?s?|sentence|wrd|words)$/,
    /^(raw|source|src)(text|transcript(ion)?)$|^(txt|utterance|caption|script|phrase)$/,
  ],
  id: [/^(clip|utt(erance)?|seg(ment)?)id$/, /^(id|uid|key)$/],
  speaker: [/^(speaker|spkr?|client)(id|name)?$/, /^(voice|reader|talker|narrator)(id|name)?$/],
  split: [/^(split|subset|partition|set)$/],
  label: [/^(label|class(name)?|category)$/, /^(intent|emotion|keyword|command|classid)$/],
  start: [startHeading],
  end: [new RegExp(`^(seg(ment)?)?(end|stop|to|xmax|tmax)(time)?${unit}$`)],
  duration: [new RegExp(`^(audio|clip)?(dur(ations?)?|length)${unit}$`), /^(secs|seconds|ms)$/],
};

export function isKnownHeading(name: string): boolean {
  const key = headingKey(name);
  return mappedFields.some((field) => headings[field].some((pattern) => pattern.test(key)));
}

export interface Sample {
  names: string[];
  hasHeader: boolean;
  rows: string[][];
  /** True when these are the names of audio files without their extension. */
  leadToAudio: (ids: string[]) => boolean;
}

/** Completes a choice of columns: by their headings, and then by what they hold. */
export function guessFields(
  { names, hasHeader, rows, leadToAudio }: Sample,
  given: Choice,
): Record<Field, number | null> {
  const columns = names.map((_, index) => describe(rows, index));
  const choice = { ...given };
  const free = () => columns.filter(({ index }) => !Object.values(choice).includes(index));
  const pick = (field: Field, column: Column | undefined) => {
    if (column && choice[field] === undefined) choice[field] = column.index;
  };
  const headed = (field: Field) =>
    headings[field].flatMap((pattern) => free().filter(({ index }) => pattern.test(headingKey(names[index]!))));

  pick('audio', [...headed('audio'), ...free()].find(namesFiles));
  if (choice.audio === undefined)
    pick(
      'audio',
      free()
        .slice(0, mostColumnsProbed)
        .find(({ values }) => leadToAudio(values)),
    );
  pick(
    'audio',
    headed('audio').find(({ values }) => values.every((value) => !/^[[{]/.test(value))),
  );

  // Ids that repeat are those of recordings or sentences, not of clips.
  pick(
    'id',
    headed('id').find(({ values, distinct }) => distinct === values.length),
  );
  pick('text', headed('text').find(({ values }) => values.length > 0) ?? headed('text')[0]);
  for (const field of ['speaker', 'split', 'label'] as const) pick(field, headed(field)[0]);
  for (const field of ['start', 'end'] as const) pick(field, headed(field).find(holdsTimes));
  if (typeof choice.end !== 'number') pick('duration', headed('duration').find(holdsTimes));

  pick(
    'split',
    free().find(({ values }) => shareOf(values, (value) => splitNamed(value) !== null) === 1),
  );
  const worded = free().filter((column) => !namesFiles(column) && !holdsTimes(column) && richness(column) > 0);
  pick(
    'text',
    worded.filter((column) => !hasHeader || readsLikeSpeech(column)).sort((a, b) => richness(b) - richness(a))[0],
  );

  if (!hasHeader) {
    const times = free().filter((column) => column.values.length > 0 && holdsTimes(column));
    const at = times.findIndex((column, index) => isSpan(column, times[index + 1]));
    if (at >= 0 && choice.start === undefined && choice.end === undefined) {
      pick('start', times[at]);
      pick('end', times[at + 1]);
    } else pick('duration', times.find(hasFractions));
    const text = columns[choice.text ?? -1];
    if (text)
      pick(
        'speaker',
        free().find((column) => worded.includes(column) && isSpeaker(column, text)),
      );
  }
  return Object.fromEntries(mappedFields.map((field) => [field, choice[field] ?? null])) as Record<
    Field,
    number | null
  >;
}

/** Milliseconds where a heading says so, or where the lengths are whole numbers too large to be seconds of a clip. */
export function guessTimeUnit(
  { names, rows }: Sample,
  { start, end, duration }: Choice,
): NonNullable<ColumnMapping['timeUnit']> {
  const indexes = [start, end, duration].filter((index) => typeof index === 'number');
  const keys = indexes.map((index) => headingKey(names[index]!));
  if (keys.some((key) => /(ms|msec|millis(econds)?)$/.test(key))) return 'milliseconds';
  if (keys.some((key) => /sec(ond)?s?$/.test(key))) return 'seconds';

  const areWhole = indexes.every((index) => describe(rows, index).values.every((value) => /^\d+$/.test(value)));
  const at = (cells: string[], index?: number | null) => parseNumber(cells[index ?? -1] ?? '') ?? 0;
  const isLong = (cells: string[]) =>
    (typeof end !== 'number' ? at(cells, duration) : at(cells, end) - at(cells, start)) >= 200;
  return areWhole && rows.filter(isLong).length * 2 > rows.length ? 'milliseconds' : 'seconds';
}

function namesFiles({ values }: Column): boolean {
  return shareOf(values, isAudioName) >= 0.5;
}

function holdsTimes(column: Column): boolean {
  const values = column.values.filter((value) => !isBlankNumber(value));
  return values.length === 0 || shareOf(values, (value) => timeOf(value) !== null) > 0.5;
}

function timeOf(cell: string): number | null {
  return parseNumber(cell) ?? parseClock(cell);
}

/** Several words, or a script that is written without spaces. */
function readsLikeSpeech({ values, distinct }: Column): boolean {
  const isPhrase = (value: string) =>
    /^[^[{].*\p{L}\S* \S*\p{L}|^\p{L} \p{L}|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Thai}]{3}/u.test(value.slice(0, 200));
  return shareOf(values, isPhrase) >= 0.5 && distinct * 2 > values.length;
}

/** Neighbours of one kind, the second always a little later. A speaker's number beside a duration is not that. */
function isSpan(first: Column, second: Column | undefined): boolean {
  if (second?.index !== first.index + 1 || hasFractions(first) !== hasFractions(second)) return false;
  const isEarlier = (cell: string, row: number) => (timeOf(cell) ?? NaN) < (timeOf(second.cells[row]!) ?? NaN);
  return second.distinct > 1 && shareOf(first.cells, isEarlier) >= 0.9;
}
