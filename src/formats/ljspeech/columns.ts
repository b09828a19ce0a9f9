import { isBlank } from '../table/cells.ts';
import { parseNumber } from '../values.ts';

interface Column {
  index: number;
  /** Trimmed, row by row. */
  cells: string[];
  /** The cells that hold anything. */
  values: string[];
  distinct: number;
}

/**
 * Names the columns of a file that has no header. The first is the id. LJSpeech's imitators put speakers and durations
 * where it has text, so the rest are known by what they hold.
 */
export function guessColumns(rows: string[][]): string[] {
  const header = rows[0]!.map((_, index) => (index === 0 ? 'id' : `column${index + 1}`));
  const columns = header.map((_, index) => describe(rows, index)).slice(1);
  const name = (column: Column | undefined, heading: string) => {
    if (column && !header.includes(heading)) header[column.index] = heading;
  };

  const filled = columns.filter(({ values }) => values.length > 0);
  if (filled.length === 0) return ['id', 'text'];
  const worded = filled.filter((column) => !isNumeric(column));
  // In a set of spoken digits every column is a number, and the text is still one of them.
  const candidates = worded.length > 0 ? worded : filled.filter((column) => !hasFractions(column)).slice(-1);
  const richest = candidates.reduce((a, b) => (richness(b) > richness(a) ? b : a), candidates[0] ?? filled[0]!);

  const texts: Column[] = [];
  for (const column of filled) {
    if (column === richest || sameWords(column, richest)) texts.push(column);
    else if (isNumeric(column) && hasFractions(column)) name(column, 'duration');
    else if (isNumeric(column)) name(column.index < richest.index || repeats(column) ? column : undefined, 'speaker');
    else if (isSpeaker(column, richest)) name(column, 'speaker');
    else texts.push(column);
  }

  const [first, second] = texts as [Column, Column?];
  if (second?.index === first.index + 1) {
    name(first, 'raw_text');
    name(second, 'text');
  } else {
    // `id||text` leaves the text as written empty, though a later row may have one.
    name(first.index === 2 && columns[0]!.values.length === 0 ? columns[0] : undefined, 'raw_text');
    name(first, 'text');
  }
  return header;
}

function describe(rows: string[][], index: number): Column {
  const cells = rows.map((row) => row[index]!.trim());
  const values = cells.filter((cell) => !isBlank(cell));
  return { index, cells, values, distinct: new Set(values).size };
}

function shareOf(values: string[], test: (value: string, index: number) => boolean): number {
  return values.filter(test).length / values.length;
}

/** One bad cell does not turn a column of durations into text. */
function isNumeric({ values }: Column): boolean {
  return shareOf(values, (value) => parseNumber(value) !== null) > 0.5;
}

function hasFractions({ values }: Column): boolean {
  return values.some((value) => /^\d*[.,]\d+$/.test(value));
}

function repeats({ values, distinct }: Column): boolean {
  return distinct * 1.5 <= values.length;
}

/** How much a column says: the length of its distinct values, unless they are codes like `speaker_01`. */
function richness({ values }: Column): number {
  const areCodes = values.every((value) => /^[\w-]+$/.test(value) && /[\d_]/.test(value));
  return areCodes ? 0 : [...new Set(values)].join('').length;
}

/** Text as written and text normalised agree, in many rows, on everything but case and punctuation. */
function sameWords(a: Column, b: Column): boolean {
  const letters = (cell: string) => cell.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
  return shareOf(a.cells, (cell, row) => cell !== '' && letters(cell) === letters(b.cells[row]!)) >= 0.25;
}

function isSpeaker(column: Column, text: Column): boolean {
  const isName = (value: string) => value.length <= 64 && value.split(' ').length <= 3 && !/[.,!?。！？]$/.test(value);
  if (!column.values.every(isName)) return false;
  if (repeats(column) && column.distinct < text.distinct) return true;
  return (
    column.values.every((value) => /^[\w-]+$/.test(value)) &&
    shareOf(text.values, (value) => value.includes(' ')) >= 0.5
  );
}
