import { parse } from 'csv-parse/sync';
import { type Dialect, filledWidth } from './cells.ts';

export interface Quoting {
  /** True CSV is quoted whatever its separator. In other formats, tabs and pipes come without quoting. */
  isCsv: boolean;
  /** Its transcripts hold what looks like a spreadsheet's quoting, so that is no sign of one. */
  hasLiteralQuotes?: boolean;
}

/** Works out from a table's first rows whether it pads its cells and whether it quotes them. */
export function findDialect(lines: string[], separator: string, { isCsv, hasLiteralQuotes }: Quoting): Dialect {
  const rows = lines.map((line) => line.split(separator)).filter((cells) => filledWidth(cells) > 1);
  const paddedRows = rows.filter(([first = '', second = '']) => first.endsWith(' ') || second.startsWith(' '));
  const padded = paddedRows.length * 3 > rows.length * 2;

  if (isCsv || separator === ',' || separator === ';') return { separator, padded, quoting: 'csv' };
  // Of two cells, at most one is a transcript with quotes of its own.
  const leading = rows.flatMap((cells) => cells.slice(0, hasLiteralQuotes ? 2 : 1));
  const quotesPaths = leading.length > 0 && leading.every((cell) => /^\s*".*"\s*$/s.test(cell));
  if (quotesPaths || hasLiteralQuotes) return { separator, padded, quoting: quotesPaths ? 'csv' : 'none' };
  if (!lines.some((line) => line.includes('"'))) return { separator, padded, quoting: 'escaped-only' };
  return { separator, padded, quoting: wasSavedAsCsv(lines, separator) ? 'csv' : 'none' };
}

/**
 * Formats with tabs or pipes have no quoting, and a transcript may well be in quotes of its own. A spreadsheet adds
 * quotes all the same. Its files are strictly valid CSV, and have quotes just where a cell needs them.
 */
function wasSavedAsCsv(lines: string[], separator: string): boolean {
  const cells: { value: string; quoted: boolean }[] = [];
  let records: unknown[][];
  try {
    records = parse(lines.join('\n'), {
      delimiter: separator,
      record_delimiter: '\n',
      relax_column_count: true,
      cast(value, { quoting }) {
        cells.push({ value, quoted: quoting });
        return value;
      },
    });
  } catch {
    return false;
  }
  const quoted = cells.filter((cell) => cell.quoted).map(({ value }) => value);
  // Two stray quotes make valid CSV too, by swallowing the cells or rows between them.
  const swallowsRows = quoted.some((value) => value.includes(separator) && value.includes('\n'));
  const swallowsCells = new Set(records.map(({ length }) => length).filter((width) => width > 1)).size > 1;
  if (swallowsRows || swallowsCells) return false;
  if (quoted.some((value) => /["\n]/.test(value) || value.includes(separator))) return true;
  // Excel also quotes every cell that holds a comma.
  return quoted.length >= 3 && cells.every(({ value, quoted }) => quoted === value.includes(','));
}
