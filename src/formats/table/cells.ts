/** How a table's lines divide into cells. */
export interface Dialect {
  separator: string;
  /** Cells may be quoted, as in RFC 4180. Otherwise a double quote is an ordinary character. */
  quoted: boolean;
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
 * one costs nothing. With a `limit`, the last cell takes the rest of the record, separators and all.
 */
export function splitCells(text: string, dialect: Dialect, limit = Infinity): Cells {
  const { separator, quoted, padded } = dialect;
  const cells: string[] = [];
  let open = false;
  for (let start = 0; start <= text.length;) {
    const isLast = cells.length === limit - 1;
    const first = skipSpaces(text, start);
    if (quoted && text[first] === '"' && (padded || first === start)) {
      const close = closingQuote(text, first);
      const end = skipSpaces(text, close + 1);
      if (close < 0) open = true;
      else if (end === text.length || (!isLast && text[end] === separator)) {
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
