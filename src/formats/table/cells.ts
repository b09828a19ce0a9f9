/** How a table's lines divide into cells. */
export interface Dialect {
  separator: string;
  /**
   * `csv`: cells may be quoted, as in RFC 4180. `none`: a double quote is an ordinary character. `escaped-only`: not
   * known, so only a cell like `"a ""b"" c"`, which nobody types, is taken to be quoted.
   */
  quoting: 'csv' | 'none' | 'escaped-only';
  /** The file sets its cells off with spaces, which are no part of them. */
  padded: boolean;
}

export interface Cells {
  cells: string[];
  /** A cell began with a quote that nothing closed: it goes on in the next line, or the quote is a stray one. */
  open: boolean;
}

/**
 * Splits one record. Quotes count only where they enclose a whole cell; any others stay in the text, so that a stray
 * one costs nothing. With a `limit`, the last cell takes the rest of the record, separators and all. `starts`
 * receives the offset of each cell.
 */
export function splitCells(text: string, dialect: Dialect, limit = Infinity, starts?: number[]): Cells {
  const { separator, quoting, padded } = dialect;
  const cells: string[] = [];
  let open = false;
  for (let start = 0; start <= text.length;) {
    starts?.push(start);
    const isLast = cells.length === limit - 1;
    const first = skipSpaces(text, start);
    if (quoting !== 'none' && text[first] === '"' && (padded || first === start)) {
      const close = closingQuote(text, first);
      const end = skipSpaces(text, close + 1);
      const fillsCell = close > 0 && (end === text.length || (!isLast && text[end] === separator));
      open ||= close < 0 && quoting === 'csv';
      if (fillsCell && (quoting === 'csv' || text.indexOf('"', first + 1) < close)) {
        cells.push(text.slice(first + 1, close).replaceAll('""', '"'));
        start = end + 1;
        continue;
      }
    }
    const next = isLast ? -1 : text.indexOf(separator, start);
    const cell = next < 0 ? text.slice(start) : text.slice(start, next);
    start += cell.length + 1;
    cells.push(padded ? cell.trim() : cell);
  }
  return { cells, open };
}

/** A header's quotes and spaces are never part of a heading, whatever the rows below it do. */
export function splitHeader(text: string, separator: string): string[] {
  return splitCells(text, { separator, quoting: 'csv', padded: true }).cells;
}

export function isBlank(cell: string): boolean {
  return cell.trim() === '';
}

/** How many cells there are up to the last that holds anything. */
export function filledWidth(cells: string[]): number {
  let width = cells.length;
  while (width > 0 && isBlank(cells[width - 1]!)) width--;
  return width;
}

function skipSpaces(text: string, from: number): number {
  while (text[from] === ' ') from++;
  return from;
}

function closingQuote(text: string, opening: number): number {
  let at = text.indexOf('"', opening + 1);
  while (at >= 0 && text[at + 1] === '"') at = text.indexOf('"', at + 2);
  return at;
}
