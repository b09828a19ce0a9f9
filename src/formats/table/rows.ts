import { formatCount } from '../../units.ts';
import { isAudioName, splitOfManifest } from '../file-names.ts';
import type { Located } from '../manifest-paths.ts';
import { BadRow, tryRow } from '../manifest.ts';
import type { SourceBatch, SourceClip } from '../source.ts';
import type { Line } from '../text-file.ts';
import { quote, readId, readName, readStatedSeconds } from '../values.ts';
import { filledWidth, isBlank, splitCells, splitHeader } from './cells.ts';
import { type Columns, matchHeader } from './columns.ts';
import { type Layout, separatorHint, type TableShape } from './layout.ts';
import { readRecords, type TableRecord } from './records.ts';

/** A dataset format that is a table with a row for each clip. */
export interface Table extends TableShape {
  /** The audio column may hold ids, with no extension to know a row by. */
  hasIds?: boolean;
  /** Its rows end in empty cells, so one cell too many is a separator in a transcript, not an empty column. */
  endsInBlanks?: boolean;
  /** Makes the function that finds the audio for a cell of the audio column. */
  locator(path: string, layout: Layout): (cell: string) => Located;
  /** Completes a clip from the format's own fields. */
  finish?(clip: SourceClip, field: (name: string) => string | undefined): void;
}

/** A row that became a clip. */
export interface TableRow {
  clip: SourceClip;
  record: TableRecord;
  columns: Columns;
  /** Column by column. */
  cells: string[];
  /** How many of the record's cells these are made of: more, where a transcript holds bare separators. */
  width: number;
}

/** Turns a table's lines into clips and problems. `onRow` hears where each clip came from. */
export async function* readRows(
  path: string,
  table: Table,
  layout: Layout,
  lines: AsyncIterable<Line[]> | Line[][],
  onRow?: (row: TableRow) => void,
): AsyncGenerator<SourceBatch> {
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

    const { cells: fitted, width } = fitCells(record, columns, layout, table);
    const field = (name: string) => fitted[columns.fields[name] ?? -1];
    const written = field('audio')!.trim();
    const { id, path: audio } = locate(written);
    if (namesFiles && !/[./\\]/.test(written)) throw new BadRow(`${quote(written)} is not a file's name.`);
    const text = field('text');
    const rawText = field('raw_text');
    const clip: SourceClip = {
      id: readId(field('id')) ?? id,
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
    onRow?.({ clip, record, columns, cells: fitted, width });
    return clip;
  };

  for await (const records of readRecords(lines, layout, isRow)) {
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
function fitCells(
  { text, cells }: TableRecord,
  { names, fields }: Columns,
  layout: Layout,
  { endsInBlanks }: Table,
): Pick<TableRow, 'cells' | 'width'> {
  const { separator } = layout;
  const mismatch = () =>
    `This row has ${formatCount(cells.length, 'field')}, not ${names.length} (${names.join(', ')}).`;
  if (cells.length <= Math.max(fields.audio, fields.raw_text ?? fields.text ?? 0)) throw new BadRow(mismatch());
  if (cells.length <= names.length) return { cells, width: cells.length };

  const endsWithText = fields.text === names.length - 1 && fields.raw_text === undefined && separator !== '|';
  const mayBePunctuation = endsWithText && separator !== '\t';
  const spare = Math.min(
    cells.length - Math.max(names.length, filledWidth(cells)),
    mayBePunctuation || endsInBlanks ? layout.spareCells : Infinity,
  );
  if (cells.length - spare === names.length) return { cells, width: names.length };
  if (endsWithText) {
    const kept = text.split(separator).slice(0, -spare || undefined);
    return { cells: splitCells(kept.join(separator), layout, names.length).cells, width: cells.length - spare };
  }
  const remedy =
    layout.quoting === 'csv' ? 'put the field that holds it in double quotes' : 'this format cannot store one';
  throw new BadRow(`${mismatch()} Look for an extra ${quote(separator)}: ${remedy}.`);
}
