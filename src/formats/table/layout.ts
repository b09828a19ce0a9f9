import { isAudioName } from '../file-names.ts';
import { BadRow, type ManifestHead } from '../manifest.ts';
import { type Line, TextFileError } from '../text-file.ts';
import { type Dialect, filledWidth, splitCells, splitHeader } from './cells.ts';
import { type Columns, headingKey, matchHeader, type Vocabulary } from './columns.ts';
import { findDialect, type Quoting } from './dialect.ts';
import { isKnownHeading } from './guess.ts';

/** What is needed to find a format's table in a file. */
export interface TableShape extends Vocabulary, Quoting {
  /** The header that these rows lack, or null if they are not this format's. The rows have one width, of two or more. */
  guessHeader?(rows: string[][], separator: string): string[] | null;
  /** A further test, for a shape that files of other kinds have too. `named` is as in Reader. */
  confirm?(path: string, layout: Layout, named: boolean): boolean;
}

export interface Layout extends Dialect {
  columns: Columns;
  /** The line of the header, or else of the first row. What stands above may be a title. */
  firstLine: number;
  hasHeader: boolean;
  /** How many empty cells every row has beyond its last column. */
  spareCells: number;
  /** Some of the rows. */
  sample: string[][];
}

const separators = ['\t', '|', ',', ';'];
export const maxTitleLines = 20;

/** Excel's first line for a file whose separator is not the local one. */
export const separatorHint = /^"?sep=(.)"?[\t,;]*\s*$/i;

/** Works out a table's separator, quoting and columns from its first lines. Null when it is not of this shape. */
export function findLayout(head: ManifestHead, shape: TableShape, named: boolean): Layout | null {
  const hinted = separatorHint.exec(head.lines[0]?.text ?? '')?.[1];
  const lines = hinted ? head.lines.slice(1) : head.lines;
  for (const hasHeader of [true, false]) {
    if (!hasHeader && hasOtherHeader(lines)) return null;
    for (const separator of hinted ? [hinted] : separators) {
      const layout = hasHeader
        ? layoutUnderHeader(head.path, lines, separator, shape)
        : layoutWithoutHeader(lines, separator, shape);
      if (!layout || !(named || hasHeader || separator === '|' || hasWords(layout))) continue;
      if (shape.confirm?.(head.path, layout, named) ?? true) return layout;
    }
  }
  return null;
}

/** A table whose header says something else is not to be read by the shape of its rows. */
function hasOtherHeader(lines: Line[]): boolean {
  for (const { text } of lines.slice(0, maxTitleLines)) {
    const readings = separators.map((separator) => splitHeader(text, separator));
    if (readings.some((cells) => cells.some(isAudioName))) return false;
    // `a|words|words` is a row, so the headings must differ.
    if (readings.some((cells) => new Set(cells.filter(isKnownHeading).map(headingKey)).size > 1)) return true;
  }
  return false;
}

function layoutUnderHeader(path: string, lines: Line[], separator: string, shape: TableShape): Layout | null {
  for (const [index, { number, text }] of lines.slice(0, maxTitleLines).entries()) {
    const cells = splitHeader(text, separator);
    let columns;
    try {
      columns = matchHeader(cells, shape);
    } catch (error) {
      throw error instanceof BadRow ? new TextFileError(path, number, error.message) : error;
    }
    if (!columns || columns.names.length < 2) continue;

    const { dialect, rows } = splitRows(lines.slice(index + 1), separator, shape);
    const sample = rows.map((row) => row.cells);
    const spareCells = Math.max(cells.length - columns.names.length, countSpare(sample, columns.names.length));
    return { ...dialect, columns, firstLine: number, hasHeader: true, spareCells, sample };
  }
  return null;
}

function layoutWithoutHeader(lines: Line[], separator: string, shape: TableShape): Layout | null {
  if (!shape.guessHeader || !lines.some(({ text }) => text.includes(separator))) return null;
  const { dialect, rows } = splitRows(lines, separator, shape);
  const strayLines = lines.filter(({ text }) => !text.includes(separator)).length;
  if (!rows[0] || strayLines > rows.length + Math.min(3, rows.length)) return null;

  const width = commonest(rows.map(({ cells }) => cells.length));
  const regular = rows.map(({ cells }) => cells).filter((cells) => cells.length === width);
  const usedWidth = Math.max(2, ...regular.map(filledWidth));
  const sample = regular.map((cells) => cells.slice(0, usedWidth));

  const header = shape.guessHeader(sample, separator);
  const columns = header && matchHeader(header, shape);
  if (!columns) return null;
  const all = rows.map(({ cells }) => cells);
  const spareCells = countSpare(all, columns.names.length);
  return { ...dialect, columns, firstLine: rows[0].number, hasHeader: false, spareCells, sample: all };
}

/** A list of files and their lengths, found beside the audio, is not its manifest. */
function hasWords({ sample, columns }: Layout): boolean {
  return sample.some((cells) => /\p{L}/u.test(cells[columns.fields.text ?? -1] ?? ''));
}

/** The dialect of these lines, and those of them that are rows. A title fills one cell; so do rows yet to be transcribed. */
export function splitRows(lines: Line[], separator: string, quoting: Quoting) {
  const dialect = findDialect(
    lines.map(({ text }) => text),
    separator,
    quoting,
  );
  const rows = lines.map(({ number, text }) => ({ number, cells: splitCells(text, dialect).cells }));
  const filled = rows.filter(({ cells }) => filledWidth(cells) > 1);
  return {
    dialect,
    rows: filled.length > 0 ? filled : rows.filter(({ cells }) => cells.length > 1 && filledWidth(cells) > 0),
  };
}

/** One row that ends in a comma has a comma in its transcript; when they all do, the sheet had an empty column. */
export function countSpare(rows: string[][], width: number): number {
  if (rows.length === 0) return 0;
  return Math.max(0, Math.min(...rows.map((cells) => cells.length - Math.max(width, filledWidth(cells)))));
}

/** The value that occurs most; the first to reach that count wins a tie. */
export function commonest(values: number[]): number {
  const counts = new Map<number, number>();
  let best = 0;
  for (const value of values) {
    counts.set(value, (counts.get(value) ?? 0) + 1);
    if (counts.get(value)! > (counts.get(best) ?? 0)) best = value;
  }
  return best;
}
