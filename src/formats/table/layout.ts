import { BadRow, type ManifestHead } from '../manifest.ts';
import { type Line, TextFileError } from '../text-file.ts';
import { type Dialect, filledWidth, splitCells } from './cells.ts';
import { type Columns, matchHeader, type Vocabulary } from './columns.ts';

/** What is needed to find a format's table in a file. */
export interface TableShape extends Vocabulary {
  /** True CSV is quoted whatever its separator. In other formats, tabs and pipes come without quoting. */
  isCsv: boolean;
  /** The header that these rows lack, or null if they are not this format's. The rows have one width, of two or more. */
  guessHeader?(rows: string[][], separator: string): string[] | null;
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
const maxTitleLines = 20;

/** Excel's first line for a file whose separator is not the local one. */
export const separatorHint = /^"?sep=(.)"?[\t,;]*\s*$/i;

/** Works out a table's separator, quoting and columns from its first lines. Null when it is not of this shape. */
export function findLayout(head: ManifestHead, shape: TableShape): Layout | null {
  const hinted = separatorHint.exec(head.lines[0]?.text ?? '')?.[1];
  const lines = hinted ? head.lines.slice(1) : head.lines;
  const candidates = hinted ? [hinted] : separators;
  for (const separator of candidates) {
    const layout = layoutUnderHeader(head.path, lines, separator, shape);
    if (layout) return layout;
  }
  for (const separator of candidates) {
    const layout = layoutWithoutHeader(lines, separator, shape);
    if (layout) return layout;
  }
  return null;
}

function layoutUnderHeader(path: string, lines: Line[], separator: string, shape: TableShape): Layout | null {
  for (const [index, { number, text }] of lines.slice(0, maxTitleLines).entries()) {
    const { cells } = splitCells(text, { separator, quoted: true, padded: true });
    let columns;
    try {
      columns = matchHeader(cells, shape);
    } catch (error) {
      throw error instanceof BadRow ? new TextFileError(path, number, error.message) : error;
    }
    if (!columns || columns.names.length < 2) continue;

    const body = lines.slice(index + 1).filter((line) => line.text.includes(separator));
    const dialect = findDialect(body, separator, shape);
    const sample = splitRows(body, dialect).map((row) => row.cells);
    const spareCells = Math.max(cells.length - columns.names.length, countSpare(sample, columns.names.length));
    return { ...dialect, columns, firstLine: number, hasHeader: true, spareCells, sample };
  }
  return null;
}

function layoutWithoutHeader(lines: Line[], separator: string, shape: TableShape): Layout | null {
  const body = lines.filter((line) => line.text.includes(separator));
  if (!shape.guessHeader || body.length * 2 < lines.length - Math.min(3, body.length)) return null;
  const dialect = findDialect(body, separator, shape);
  const rows = splitRows(body, dialect).filter(({ cells }) => filledWidth(cells) > 1);
  const width = commonest(rows.map(({ cells }) => cells.length));
  const regular = rows.map(({ cells }) => cells).filter((cells) => cells.length === width);
  const usedWidth = Math.max(...regular.map(filledWidth));
  const sample = regular.map((cells) => cells.slice(0, usedWidth));

  const header = rows[0] && shape.guessHeader(sample, separator);
  const columns = header && matchHeader(header, shape);
  if (!columns || !rows[0]) return null;
  const all = rows.map(({ cells }) => cells);
  const spareCells = countSpare(all, columns.names.length);
  return { ...dialect, columns, firstLine: rows[0].number, hasHeader: false, spareCells, sample: all };
}

function splitRows(lines: Line[], dialect: Dialect): { number: number; cells: string[] }[] {
  return lines
    .map(({ number, text }) => ({ number, cells: splitCells(text, dialect).cells }))
    .filter(({ cells }) => filledWidth(cells) > 0);
}

function findDialect(body: Line[], separator: string, shape: TableShape): Dialect {
  const texts = body.map(({ text }) => text).filter((text) => filledWidth(text.split(separator)) > 1);
  const isPadded = (text: string) => {
    const [first = '', second = ''] = text.split(separator, 2);
    return first.endsWith(' ') || second.startsWith(' ');
  };
  const padded = texts.length > 0 && texts.every(isPadded);
  const quoted = shape.isCsv || separator === ',' || separator === ';' || wasSavedAsCsv(texts, separator);
  return { separator, quoted, padded };
}

/**
 * A transcript may well be in quotes of its own. Only a CSV writer also quotes the path or doubles the quotes inside a
 * cell, and it leaves no quote bare.
 */
function wasSavedAsCsv(texts: string[], separator: string): boolean {
  const withQuotes = texts.filter((text) => text.includes('"'));
  const enclosed = /^"[^"]*(""[^"]*)*"$/;
  if (withQuotes.length === 0) return false;
  if (texts.every((text) => enclosed.test(text.split(separator, 1)[0]!.trim()))) return true;
  const cells = withQuotes.flatMap((text) => text.split(separator)).filter((cell) => cell.includes('"'));
  return cells.every((cell) => enclosed.test(cell)) && cells.some((cell) => cell.slice(1, -1).includes('""'));
}

/** One row that ends in a comma has a comma in its transcript; when they all do, the sheet had an empty column. */
function countSpare(rows: string[][], width: number): number {
  if (rows.length === 0) return 0;
  return Math.max(0, Math.min(...rows.map((cells) => cells.length - Math.max(width, filledWidth(cells)))));
}

/** The value that occurs most; the first to reach that count wins a tie. */
function commonest(values: number[]): number {
  const counts = new Map<number, number>();
  let best = 0;
  for (const value of values) {
    counts.set(value, (counts.get(value) ?? 0) + 1);
    if (counts.get(value)! > (counts.get(best) ?? 0)) best = value;
  }
  return best;
}
