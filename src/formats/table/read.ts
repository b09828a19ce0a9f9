import { formatCount } from '../../units.ts';
import { isAudioName, splitOfManifest } from '../file-names.ts';
import type { Located } from '../manifest-paths.ts';
import { BadRow, readHead, tryRow } from '../manifest.ts';
import type { Reader } from '../reader.ts';
import type { SourceBatch, SourceClip } from '../source.ts';
import { readLines, TextFileError } from '../text-file.ts';
import { quote, readName, readStatedSeconds } from '../values.ts';
import { filledWidth, isBlank, splitCells, splitHeader } from './cells.ts';
import { type Columns, matchHeader } from './columns.ts';
import { findLayout, type Layout, separatorHint, type TableShape } from './layout.ts';
import { readRecords, type TableRecord } from './records.ts';

/** A dataset format that is a table with a row for each clip. */
export interface Table extends TableShape {
  /** The audio column may hold ids, with no extension to know a row by. */
  hasIds?: boolean;
  /** Makes the function that finds the audio for a cell of the audio column. */
  locator(path: string, layout: Layout): (cell: string) => Located;
  /** Completes a clip from the format's own fields. */
  finish?(clip: SourceClip, field: (name: string) => string | undefined): void;
}

export function tableFormat(table: Table): Reader {
  return {
    recognise: (head, named) => findLayout(head, table, named) !== null,
    read: (path) => readTable(path, table),
  };
}

async function* readTable(path: string, table: Table): AsyncGenerator<SourceBatch> {
  const layout = findLayout(await readHead(path), table, true);
  if (!layout) throw new TextFileError(path, null, 'Its columns are no longer those that it was opened with.');
  const locate = table.locator(path, layout);
  const split = splitOfManifest(path);
  let { columns } = layout;
  // Where rows name their files, one that does not is a note or a sum under the table.
  const fileRows = layout.sample.filter((cells) => isAudioName(cells[columns.fields.audio]?.trim() ?? ''));
  const namesFiles = !table.hasIds && fileRows.length * 2 >= layout.sample.length && fileRows.length > 0;

  const isRow = (cells: string[]) => {
    const audio = cells[columns.fields.audio]?.trim() ?? '';
    return isAudioName(audio) || (table.hasIds === true && /^\S+$/.test(audio) && cells.length >= columns.names.length);
  };

  const readRecord = (record: TableRecord): SourceClip | null => {
    const { number, cells } = record;
    const isAbove = number < layout.firstLine && !isRow(cells);
    if (isAbove && (layout.hasHeader || separatorHint.test(record.text))) return null;
    if (record.fault) throw new BadRow(record.fault);
    if (filledWidth(cells) === 0) return null;
    // With no header below it, a title cannot be told from a broken row.
    if (isAbove) throw new BadRow(`${quote(record.text)} is not a row. It was taken for a title.`);

    // Files joined end to end repeat their headers, not always in the same order.
    const header = mayBeHeader(cells, columns) && matchHeader(splitHeader(record.text, layout.separator), table);
    if (header) {
      columns = header;
      return null;
    }

    const fitted = fitCells(record, columns, layout);
    const field = (name: string) => fitted[columns.fields[name] ?? -1];
    const written = field('audio')!.trim();
    const { id, path: audio } = locate(written);
    if (namesFiles && !/[./\\]/.test(written)) throw new BadRow(`${quote(written)} is not a file's name.`);
    const text = field('text');
    const rawText = field('raw_text');
    const clip: SourceClip = {
      id,
      audio,
      startSeconds: 0,
      durationSeconds: null,
      statedSeconds: readStatedSeconds(field('duration')),
      text: (text === undefined || isBlank(text) ? rawText || text : text) ?? null,
      speaker: readName(field('speaker')),
      split: readName(field('split')) ?? split,
      label: readName(field('label')),
      line: number,
      extra: rawText ? { raw_text: rawText } : null,
    };
    for (const index of columns.others) {
      if (fitted[index]) (clip.extra ??= {})[columns.names[index]!] = fitted[index];
    }
    table.finish?.(clip, field);
    return clip;
  };

  for await (const records of readRecords(readLines(path), layout, isRow)) {
    const batch: SourceBatch = { clips: [], problems: [] };
    for (const record of records) {
      tryRow(batch, path, record.number, () => {
        const clip = readRecord(record);
        if (clip) batch.clips.push(clip);
      });
    }
    yield batch;
  }
}

/** A quick test that spares nearly every row the full one. */
function mayBeHeader(cells: string[], columns: Columns): boolean {
  return !/\.\w+\s*$|\d\d/.test(cells[columns.fields.audio] ?? '');
}

/** A row's cells, column by column, or a BadRow where that would be a guess. */
function fitCells({ text, cells }: TableRecord, { names, fields }: Columns, layout: Layout): string[] {
  const { separator } = layout;
  const mismatch = () =>
    `This row has ${formatCount(cells.length, 'field')}, not ${names.length} (${names.join(', ')}).`;
  if (cells.length <= Math.max(fields.audio, fields.raw_text ?? fields.text ?? 0)) throw new BadRow(mismatch());
  if (cells.length <= names.length) return cells;

  const endsWithText = fields.text === names.length - 1 && fields.raw_text === undefined && separator !== '|';
  const mayBePunctuation = endsWithText && separator !== '\t';
  const spare = Math.min(
    cells.length - Math.max(names.length, filledWidth(cells)),
    mayBePunctuation ? layout.spareCells : Infinity,
  );
  if (cells.length - spare === names.length) return cells;
  if (endsWithText) {
    const kept = text.split(separator).slice(0, -spare || undefined);
    return splitCells(kept.join(separator), layout, names.length).cells;
  }
  const remedy =
    layout.quoting === 'csv' ? 'put the field that holds it in double quotes' : 'this format cannot store one';
  throw new BadRow(`${mismatch()} Look for an extra ${quote(separator)}: ${remedy}.`);
}
