import { formatNumber } from '../../units.ts';
import { isAudioName } from '../file-names.ts';
import type { ManifestHead } from '../manifest.ts';
import { TextFileError, type Line } from '../text-file.ts';
import { parseNumber } from '../values.ts';
import { filledWidth, splitCells, splitHeader } from './cells.ts';
import { isKnownHeading } from './guess.ts';
import { commonest, countSpare, type Layout, maxTitleLines, separatorHint, splitRows } from './layout.ts';

const maxColumns = 10_000;

export function checkWidth(path: string, columns: number): void {
  if (columns <= maxColumns) return;
  throw new TextFileError(path, null, `It has over ${formatNumber(maxColumns)} columns, which is the limit.`);
}

/** A table whose columns have names, but as yet no meaning. */
export interface Survey extends Omit<Layout, 'columns'> {
  names: string[];
}

/** Finds the separator, header and width of a table of no known format. Null when the lines are not a table. */
export function surveyTable(head: ManifestHead): Survey | null {
  const hinted = separatorHint.exec(head.lines[0]?.text ?? '')?.[1];
  const lines = hinted ? head.lines.slice(1) : head.lines;
  const separator = hinted ?? findSeparator(lines);
  if (separator === null || lines.length === 0) return null;

  const headerAt = findHeader(lines.slice(0, maxTitleLines).map(({ text }) => splitHeader(text, separator)));
  const body = lines.slice(headerAt + 1);
  const { dialect, rows } = splitRows(body, separator, { isCsv: false });
  const sample =
    rows.length > 0 ? rows.map(({ cells }) => cells) : body.map(({ text }) => splitCells(text, dialect).cells);
  const header = headerAt < 0 ? [] : splitHeader(lines[headerAt]!.text, separator);
  const width = filledWidth(header) || widthOf(sample, dialect.padded || !',;'.includes(separator));
  checkWidth(head.path, width);
  return {
    ...dialect,
    names: nameColumns(header, width),
    firstLine: (lines[headerAt] ?? rows[0] ?? lines[0]!).number,
    hasHeader: headerAt >= 0,
    spareCells: Math.max(header.length - width, countSpare(sample, width)),
    sample,
  };
}

/** A column with no heading is called by its number, and the second "text" is "text (2)". */
export function nameColumns(header: string[], width: number): string[] {
  const counts = new Map<string, number>();
  return Array.from({ length: width }, (_, index) => {
    const name = header[index] || `${index + 1}`;
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    return count === 1 ? name : `${name} (${count})`;
  });
}

/** The one that divides the most lines, the most evenly. A bare list of audio files is a table of one column. */
function findSeparator(lines: Line[]): string | null {
  let best: string | null = null;
  let bestScore = 0;
  for (const separator of ['\t', '|', ';', ',']) {
    const widths = lines.map(({ text }) => splitHeader(text, separator).length).filter((width) => width > 1);
    const usual = commonest(widths);
    const score = widths.length + widths.filter((width) => width === usual).length / 2;
    if (widths.length * 3 >= lines.length && score > bestScore) [best, bestScore] = [separator, score];
  }
  return best ?? (lines.filter(({ text }) => isAudioName(text.trim())).length * 2 >= lines.length ? '\t' : null);
}

/** The index of the header among the first rows, or -1. It stands above the first file's name, and holds no numbers. */
function findHeader(rows: string[][]): number {
  const isNumber = (cell: string) => parseNumber(cell) !== null;
  const firstFile = rows.findIndex((cells) => cells.some(isAudioName));
  const leastWidth = Math.min(2, Math.max(...rows.map(filledWidth)));
  let best = -1;
  let bestScore = 0;
  for (const [index, cells] of rows.entries()) {
    if (index === firstFile || cells.some(isNumber)) break;
    const known = cells.filter(isKnownHeading).length;
    const standsOut = firstFile >= 0 || known > 0 || (index === 0 && rows[1]?.some(isNumber) === true);
    const score = known * 100 + filledWidth(cells);
    if (standsOut && filledWidth(cells) >= leastWidth && score > bestScore) [best, bestScore] = [index, score];
  }
  return best;
}

/** In `a.wav,Yes, please` the comma before a space is punctuation, unless the table is padded. */
function widthOf(rows: string[][], countsEveryCell: boolean): number {
  const kept = rows.map((cells) => {
    const loose = countsEveryCell ? -1 : cells.findIndex((cell, index) => index > 1 && cell.startsWith(' '));
    return loose < 0 ? cells : cells.slice(0, loose);
  });
  const usual = commonest(kept.map(({ length }) => length));
  return Math.max(Math.min(2, usual), ...kept.filter(({ length }) => length === usual).map(filledWidth));
}
