import { splitOfManifest } from '../file-names.ts';
import type { JsonFormat } from '../json-clips.ts';
import { isRow, readJsonRows, type Row } from '../json-rows.ts';
import type { Located } from '../manifest-paths.ts';
import { BadRow, type ManifestHead } from '../manifest.ts';
import { placeInTime } from '../segments.ts';
import { blankClip, type ColumnMapping } from '../source.ts';
import { quote, readId, readName, readText } from '../values.ts';
import type { Field } from './guess.ts';

const sampleRows = 500;
const maxColumns = 200;
const maxNesting = 3;

export function isJson({ lines }: ManifestHead): boolean {
  const objects = lines.filter(({ text }) => /^\s*\[?\s*\{\s*("|$)/.test(text));
  return objects.length > 0 && (/^\s*[[{]/.test(lines[0]!.text) || objects.length * 2 >= lines.length);
}

/** JSON rows seen as a table. The column "audio.path" is the field `path` of the object `audio`. */
export interface JsonSurvey {
  names: string[];
  /** For each column, the keys that lead to it. */
  keys: string[][];
  rows: string[][];
}

export async function surveyJson(head: ManifestHead): Promise<JsonSurvey> {
  const objects: Row[] = [];
  for await (const rows of readJsonRows(head)) {
    for (const row of rows) if ('value' in row && isRow(row.value)) objects.push(row.value);
    if (objects.length >= sampleRows) break;
  }
  const sample = objects.slice(0, sampleRows);
  const columns = new Map<string, string[]>();
  const collect = (row: Row, above: string[]) => {
    for (const [key, value] of Object.entries(row)) {
      const keys = [...above, key];
      if (isRow(value) && keys.length < maxNesting) collect(value, keys);
      else if (columns.size < maxColumns) columns.set(keys.join('.'), keys);
    }
  };
  for (const row of sample) collect(row, []);
  const keys = [...columns.values()];
  return {
    names: [...columns.keys()],
    keys,
    rows: sample.map((row) => keys.map((path) => asCell(valueAt(row, path)))),
  };
}

/** `fields` gives the keys of each field that is mapped. */
export function mappedJson(
  path: string,
  fields: Partial<Record<Field, string[]>> & { audio: string[] },
  timeUnit: ColumnMapping['timeUnit'],
  locate: (cell: string) => Located,
): JsonFormat {
  const split = splitOfManifest(path);
  const used = new Set(Object.values(fields).flatMap((keys) => (keys.length === 1 ? keys : [])));
  const audioOf = (row: Row) => {
    const value = valueAt(row, fields.audio);
    if (typeof value === 'string' || typeof value === 'number') return String(value).trim();
    const name = fields.audio.join('.');
    throw new BadRow(
      value === undefined ? `This row has no ${name}.` : `The ${name} is ${quote(value)}, which is not a path.`,
    );
  };
  return {
    textField: fields.text ?? null,
    pathsOf(row, { audio }) {
      const written = audioOf(row);
      return /\.\w+$/.test(written) ? [{ field: fields.audio, written, path: audio! }] : [];
    },
    toClip(row) {
      const field = (name: Field) => fields[name] && (valueAt(row, fields[name]) ?? null);
      const { id, path: audio } = locate(audioOf(row));
      const clip = blankClip(id, audio);
      placeInTime(clip, { offset: field('start'), end: field('end'), duration: field('duration') }, timeUnit);
      const others = Object.entries(row).filter(([key]) => !used.has(key));
      clip.id = readId(field('id')) ?? clip.id;
      clip.text = readText(field('text'));
      clip.speaker = readName(field('speaker'));
      clip.split = readName(field('split')) ?? split;
      clip.label = readName(field('label'));
      clip.extra = others.length > 0 ? Object.fromEntries(others) : null;
      return clip;
    },
  };
}

function valueAt(row: Row, keys: string[]): unknown {
  return keys.reduce<unknown>(
    (value, key) => (isRow(value) && Object.hasOwn(value, key) ? value[key] : undefined),
    row,
  );
}

function asCell(value: unknown): string {
  return typeof value === 'string' ? value : value === null || value === undefined ? '' : JSON.stringify(value);
}
