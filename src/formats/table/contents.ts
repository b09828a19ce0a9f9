import { parseNumber } from '../values.ts';
import { isBlank } from './cells.ts';

/** What a column holds, in a sample of rows. */
export interface Column {
  index: number;
  /** Trimmed, row by row. */
  cells: string[];
  /** The cells that hold anything. */
  values: string[];
  distinct: number;
}

export function describe(rows: string[][], index: number): Column {
  const cells = rows.map((row) => row[index]?.trim() ?? '');
  const values = cells.filter((cell) => !isBlank(cell));
  return { index, cells, values, distinct: new Set(values).size };
}

export function shareOf(values: string[], test: (value: string, index: number) => boolean): number {
  return values.filter(test).length / values.length;
}

/** One bad cell does not turn a column of durations into text. */
export function isNumeric({ values }: Column): boolean {
  return shareOf(values, (value) => parseNumber(value) !== null) > 0.5;
}

export function hasFractions({ values }: Column): boolean {
  return values.some((value) => /^\d*[.,]\d+$/.test(value));
}

export function repeats({ values, distinct }: Column): boolean {
  return distinct * 1.5 <= values.length;
}

/** How much a column says: the length of its distinct values, unless they are codes like `speaker_01`. */
export function richness({ values }: Column): number {
  const areCodes = values.every((value) => /^[\w-]+$/.test(value) && /[\d_]/.test(value));
  return areCodes ? 0 : [...new Set(values)].join('').length;
}

/** Text as written and text normalised agree, in many rows, on everything but case and punctuation. */
export function sameWords(a: Column, b: Column): boolean {
  const letters = (cell: string) => cell.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
  return shareOf(a.cells, (cell, row) => cell !== '' && letters(cell) === letters(b.cells[row]!)) >= 0.25;
}

export function isSpeaker(column: Column, text: Column): boolean {
  const isName = (value: string) => value.length <= 64 && value.split(' ').length <= 3 && !/[.,!?。！？]$/.test(value);
  if (!column.values.every(isName)) return false;
  if (repeats(column) && column.distinct < text.distinct) return true;
  return (
    column.values.every((value) => /^[\w-]+$/.test(value)) &&
    shareOf(text.values, (value) => value.includes(' ')) >= 0.5
  );
}
