// Joins a table's columns, the guess at their meaning and the user's own mapping into a way of reading it.
import type { OutputFile } from '../../export/writer.ts';
import { commonVoiceTable } from '../common-voice/table.ts';
import { coquiCsv } from '../coqui-csv/read.ts';
import { esc50 } from '../esc50/read.ts';
import { isAudioName } from '../file-names.ts';
import { readJsonClips } from '../json-clips.ts';
import { rewriteJson } from '../json-rewrite.ts';
import { kss } from '../kss/read.ts';
import { ljspeech } from '../ljspeech/read.ts';
import type { Located } from '../manifest-paths.ts';
import type { ManifestHead } from '../manifest.ts';
import { placeInTime } from '../segments.ts';
import { type ColumnMapping, type Correction, mappedFields, type SourceBatch } from '../source.ts';
import { tensorflowAsr } from '../tensorflow-asr/read.ts';
import { readLines, TextFileError } from '../text-file.ts';
import { quote, readId } from '../values.ts';
import { headingKey } from './columns.ts';
import { type Choice, type Field, guessFields, guessTimeUnit, type Sample } from './guess.ts';
import { findExtension, locatorOfIds } from './ids.ts';
import { isJson, mappedJson, surveyJson } from './json.ts';
import { findLayout, type Layout } from './layout.ts';
import { rewriteTable } from './rewrite.ts';
import { readRows, type Table } from './rows.ts';
import { checkWidth, nameColumns, type Survey, surveyTable } from './survey.ts';

const homes = ['.', 'wavs', 'wav', 'audio', 'audios', 'clips', '../wavs', '../audio'];
const idsToTry = 10;
const knownTables = [commonVoiceTable, esc50, coquiCsv, kss, tensorflowAsr, ljspeech].map(({ table }) => table);

export interface MappedReader {
  read(): AsyncGenerator<SourceBatch>;
  rewrite(corrections: Correction[], folder: string): Promise<OutputFile[]>;
}

/** It has either a reader or a fault. */
export interface Plan {
  columns: string[];
  rows: string[][];
  mapping: ColumnMapping;
  reader: MappedReader | null;
  fault: string | null;
}

/** A table's columns, and what its own format makes of them where it has one. */
type Reading = Survey & { own?: { table: Table; layout: Layout } };

export async function planMapping(head: ManifestHead, given: ColumnMapping): Promise<Plan> {
  const { path } = head;
  const json = isJson(head) ? await surveyJson(head) : null;
  const reading = json ? null : readingOf(head);
  const columns = json?.names ?? reading?.names ?? [];
  const rows = json?.rows ?? reading?.sample ?? [];
  const extensionOf = (ids: string[]) => findExtension(path, homes, ids.slice(0, idsToTry));
  const sample: Sample = {
    names: columns,
    rows,
    hasHeader: reading?.hasHeader ?? true,
    leadToAudio: (ids) => extensionOf(ids) !== null,
  };

  const { chosen, unknown } = resolveNames(given, columns);
  const choice = guessFields(sample, { ...ownChoice(reading, chosen), ...chosen });
  const timeUnit = given.timeUnit ?? guessTimeUnit(sample, choice);
  const mapping: ColumnMapping = { timeUnit };
  for (const field of mappedFields) mapping[field] = columns[choice[field] ?? -1] ?? null;

  const { audio } = choice;
  if (unknown !== null || audio === null)
    return { columns, rows, mapping, reader: null, fault: describeFault(columns, unknown) };

  const cells = rows.map((row) => row[audio]?.trim() ?? '');
  const own = reading?.own?.layout.columns.fields.audio === audio ? reading.own : undefined;
  const hasIds = own?.table.hasIds ?? !cells.some(isAudioName);
  const locate =
    own?.table.locator(path, own.layout) ?? locatorOfIds(path, homes, (hasIds && extensionOf(cells)) || '');
  const indexes = Object.entries(choice).filter((entry): entry is [Field, number] => entry[1] !== null);

  let reader: MappedReader;
  if (json) {
    const fields = Object.fromEntries(indexes.map(([field, index]) => [field, json.keys[index]!]));
    const format = mappedJson(path, { ...fields, audio: json.keys[audio]! }, timeUnit, locate);
    reader = {
      read: () => readJsonClips(head, format),
      rewrite: (corrections, folder) => rewriteJson(path, format, corrections, folder),
    };
  } else {
    const table = mappedColumns(reading!, choice, timeUnit, locate, hasIds);
    const layoutOf = (lines: ManifestHead) =>
      layoutWith(readingOf(lines) ?? reading!, { ...Object.fromEntries(indexes), audio });
    reader = {
      read: () => readRows(path, table, layoutOf(head), readLines(path)),
      rewrite: (corrections, folder) => rewriteTable(path, table, layoutOf, corrections, folder),
    };
  }
  return { columns, rows, mapping, reader, fault: null };
}

function readingOf(head: ManifestHead): Reading | null {
  for (const table of knownTables) {
    let layout;
    try {
      layout = findLayout(head, table, true);
    } catch (error) {
      // Two columns with one heading stop a format, but can be mapped.
      if (!(error instanceof TextFileError)) throw error;
    }
    if (!layout) continue;
    const { names } = layout.columns;
    checkWidth(head.path, names.length);
    return { ...layout, names: nameColumns(layout.hasHeader ? names : [], names.length), own: { table, layout } };
  }
  return surveyTable(head);
}

/** The columns as the table's own format reads them, but for those that the user has given another meaning. */
function ownChoice(reading: Reading | null, chosen: Choice): Choice {
  const choice: Choice = {};
  for (const field of reading?.own ? mappedFields : []) {
    const index = reading!.own!.layout.columns.fields[field];
    if (index === undefined && !reading!.hasHeader) choice[field] = null;
    else if (index !== undefined && !Object.values(chosen).includes(index)) choice[field] = index;
  }
  return choice;
}

/** A column is named exactly, or in another case and spacing, or by its number. */
function resolveNames(given: ColumnMapping, columns: string[]): { chosen: Choice; unknown: string | null } {
  const chosen: Choice = {};
  let unknown = null;
  for (const field of mappedFields) {
    const name = given[field];
    if (name === null) chosen[field] = null;
    if (typeof name !== 'string') continue;
    const key = headingKey(name) || name;
    const index = [columns.indexOf(name), columns.map(headingKey).indexOf(key), Number(name) - 1].find(
      (at) => at in columns,
    );
    chosen[field] = index ?? null;
    if (index === undefined) unknown ??= name;
  }
  return { chosen, unknown };
}

function describeFault(columns: string[], unknown: string | null): string {
  if (columns.length === 0) return 'It has no columns: it is neither a table nor JSON Lines.';
  const listed = `Its columns are ${columns.slice(0, 40).map(quote).join(', ')}${columns.length > 40 ? ', …' : ''}.`;
  if (unknown !== null) return `It has no column ${quote(unknown)}. ${listed}`;
  return `No column is known to name the audio files. ${listed} Map them, as with --column audio=NAME --column text=NAME.`;
}

function layoutWith({ names, own, ...rest }: Reading, fields: Layout['columns']['fields']): Layout {
  // LJSpeech's text as written stands in for a blank normalised one, unless the user has changed either.
  const { text, raw_text: raw }: Partial<Record<string, number>> = own?.layout.columns.fields ?? {};
  const all: typeof fields =
    raw !== undefined && fields.text === text && !Object.values(fields).includes(raw)
      ? { ...fields, raw_text: raw }
      : fields;
  const others = [...names.keys()].filter((index) => !Object.values(all).includes(index));
  // A duration is read with the other times, in the mapping's unit.
  const { duration, ...untimed } = all;
  return { ...rest, columns: { names, fields: { ...untimed, length: duration }, others } };
}

function mappedColumns(
  { names, hasHeader }: Reading,
  choice: Record<Field, number | null>,
  timeUnit: ColumnMapping['timeUnit'],
  locate: (cell: string) => Located,
  hasIds: boolean,
): Table {
  const headingsOf = (index: number | null) => (hasHeader && index !== null ? [headingKey(names[index]!)] : []);
  const headings = Object.fromEntries(mappedFields.map((field) => [field, headingsOf(choice[field])]));
  return {
    isCsv: false,
    hasIds,
    headings: { ...headings, audio: headings.audio!, duration: [], length: headings.duration! },
    required: choice.text === null ? [] : ['text'],
    locator: () => locate,
    finish(clip, field) {
      placeInTime(clip, { offset: field('start'), end: field('end'), duration: field('length') }, timeUnit);
      clip.id = readId(field('id')) ?? clip.id;
    },
  };
}
