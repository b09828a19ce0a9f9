/** One step of an alignment: the index of an item on each side, or null where that side has none. */
export interface Pairing {
  expected: number | null;
  heard: number | null;
  isSame: boolean;
}

/** The table of steps takes a byte a cell. Two texts of 2,000 items fit whole. */
const MOST_CELLS = 4_200_000;
const NARROWEST_BAND = 8;
const [BOTH, ONLY_EXPECTED, ONLY_HEARD] = [0, 1, 2];

/**
 * Pairs two sequences with the fewest substitutions, deletions and insertions. Past `MOST_CELLS` it searches only a
 * band around the diagonal, so time and memory stay linear, and it may then find more edits than the fewest.
 */
export function align<Item>(expected: ArrayLike<Item>, heard: ArrayLike<Item>): Pairing[] {
  const shorter = Math.min(expected.length, heard.length);
  let [head, tail] = [0, 0];
  while (head < shorter && expected[head] === heard[head]) head++;
  while (head + tail < shorter && expected[expected.length - 1 - tail] === heard[heard.length - 1 - tail]) tail++;
  const [rows, columns] = [expected.length - head - tail, heard.length - head - tail];

  // A band at least twice the slope wide keeps each row in touch with the one before.
  const slope = columns / Math.max(1, rows);
  const affordable = Math.max(Math.floor(MOST_CELLS / (rows + 1)), 2 * Math.ceil(slope) + NARROWEST_BAND);
  const width = Math.min(columns + 1, affordable);
  const firstColumn = (row: number) => Math.max(0, Math.min(columns + 1 - width, Math.round(row * slope - width / 2)));

  const steps = new Uint8Array((rows + 1) * width).fill(ONLY_HEARD, 0, width);
  let above = Array.from({ length: width }, (_, column) => column);
  let costs = above.slice();
  for (let row = 1; row <= rows; row++) {
    const first = firstColumn(row);
    const shift = first - firstColumn(row - 1);
    const item = expected[head + row - 1];
    for (let cell = 0, left = Infinity; cell < width; cell++) {
      const over = cell + shift;
      const differs = item === heard[head + first + cell - 1] ? 0 : 1;
      const both = over > 0 && over <= width ? above[over - 1]! + differs : Infinity;
      const down = over < width ? above[over]! + 1 : Infinity;
      const best = Math.min(both, down, left + 1);
      steps[row * width + cell] =
        best === both && !differs ? BOTH : best === down ? ONLY_EXPECTED : best === both ? BOTH : ONLY_HEARD;
      costs[cell] = left = best;
    }
    [above, costs] = [costs, above];
  }

  const pairings: Pairing[] = [];
  for (let [row, column] = [rows + tail, columns + tail]; row > -head || column > -head;) {
    const isShared = row > rows || (row <= 0 && column <= 0);
    const step = isShared ? BOTH : steps[row * width + column - firstColumn(row)];
    const from = step === ONLY_HEARD ? null : head + --row;
    const to = step === ONLY_EXPECTED ? null : head + --column;
    pairings.push({ expected: from, heard: to, isSame: from !== null && to !== null && expected[from] === heard[to] });
  }
  return pairings.reverse();
}
