// A block of an index in which rows are found by bytes that they hold. It has the number of rows, each row's `n`, the bounds
// of their runs of bytes, and the runs: the first of every row, then the second, and so on.
import { kernels } from '../../kernels/kernels.ts';
import { addressOf, bytesAt, copyBytes, Scratch } from '../../kernels/memory.ts';

/** `marks[n - least]` is 1 for a row that was found. */
export interface Found {
  marks: Uint8Array;
  least: number;
}

/** `ends` are the offsets in `bytes` at which the runs end. */
export function layOut(numbers: number[], ends: number[], bytes: Uint8Array): Int32Array {
  const head = 2 + numbers.length + ends.length;
  const block = new Int32Array(head + Math.ceil(bytes.length / 4));
  block.set([numbers.length, ...numbers]);
  block.set(ends, 2 + numbers.length);
  new Uint8Array(block.buffer).set(bytes, 4 * head);
  return block;
}

const scratch = new Scratch();

/** Finds the rows that hold `wanted` in any of these of their `runs`. */
export function markRows(
  block: Int32Array,
  { wanted, runs, runsPerRow }: { wanted: Uint8Array; runs: number[]; runsPerRow: number },
  { marks, least }: Found,
): void {
  const rows = block[0]!;
  const address = addressOf(block);
  const wantedAt = scratch.reserve(wanted.length + rows);
  const ownAt = wantedAt + wanted.length;
  copyBytes(wanted, bytesAt(wantedAt, wanted.length));
  const own = bytesAt(ownAt, rows).fill(0);
  const boundsAt = (run: number) => address + 4 * (1 + rows + run * rows);
  for (const run of runs)
    kernels().markTexts(boundsAt(runsPerRow) + 4, boundsAt(run), rows, wantedAt, wanted.length, ownAt);
  for (let row = 0; row < rows; row++) marks[block[1 + row]! - least] = own[row]!;
}
