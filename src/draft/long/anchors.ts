// A rough map from the text to the reading: the longest chain of short runs of letters that both have, in order. Pure.

/** `row` of the text starts the same run of letters as `column` of the reading. */
export interface Anchor {
  row: number;
  column: number;
}

/** A run is long enough to tell this many bits, so that chance seldom repeats it: 8 Latin letters, or 4 Chinese ones. */
const RUN_BITS = 36;
/** Of the places where the reading has a run, only so many are tried: those nearest to where an even pace would put it. */
const MOST_PLACES = 16;

function hashAt(codes: number[], start: number, length: number): number {
  let hash = 0;
  for (let at = start; at < start + length; at++) hash = Math.imul(hash ^ codes[at]!, 0x9e3779b1) ^ (hash >>> 15);
  return hash >> 1;
}

/** The first index below `count` that passes, where all later ones do too. */
function firstWhere(count: number, passes: (index: number) => boolean): number {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

interface Link extends Anchor {
  before: Link | undefined;
}

/** Rows that are not letters are negative, and are passed over. Time is n log n. */
export function findAnchors(rows: number[], heard: number[]): Anchor[] {
  const letterRows = [...rows.keys()].filter((row) => rows[row]! >= 0);
  const letters = letterRows.map((row) => rows[row]!);
  const length = Math.max(4, Math.min(8, Math.round(RUN_BITS / Math.log2(new Set(letters).size + 1))));
  const places = new Map<number, number[]>();
  for (let column = 0; column + length <= heard.length; column++) {
    const hash = hashAt(heard, column, length);
    if (!places.get(hash)?.push(column)) places.set(hash, [column]);
  }

  // Patience sorting: `ends[n]` is the chain of n + 1 anchors that ends earliest in the reading.
  const ends: Link[] = [];
  for (let at = 0; at + length <= letters.length; at++) {
    const columns = places.get(hashAt(letters, at, length)) ?? [];
    const nearest = firstWhere(columns.length, (index) => columns[index]! >= (at * heard.length) / letters.length);
    const first = Math.max(0, Math.min(nearest - MOST_PLACES / 2, columns.length - MOST_PLACES));
    for (const column of columns.slice(first, first + MOST_PLACES).reverse()) {
      const size = firstWhere(ends.length, (index) => ends[index]!.column >= column);
      if (ends[size]?.column !== column) ends[size] = { row: letterRows[at]!, column, before: ends[size - 1] };
    }
  }
  const chain: Anchor[] = [];
  for (let link = ends.at(-1); link; link = link.before) chain.push({ row: link.row, column: link.column });
  return chain.reverse();
}
