// What a search looks through, folded once and laid end to end.
import { kernels } from '../../kernels/kernels.ts';
import { bytesAt, copyBytes, Scratch } from '../../kernels/memory.ts';
import { SEARCHED_SQL } from './filter-sql.ts';
import type { Derivation } from './text-blocks.ts';

/** A block holds the number of rows, each row's `n`, the offset where each row's text ends, and the texts in UTF-8. */
export const searchIndex: Derivation<Int32Array> = {
  text: SEARCHED_SQL,
  inputs: ['text', 'speaker', 'label'],
  flags: ['retyped', 'adjusted'],
  make(numbers, texts) {
    const rows = numbers.length;
    const bytes = Buffer.from(texts.join(''));
    const block = new Int32Array(1 + 2 * rows + Math.ceil(bytes.length / 4));
    block.set([rows, ...numbers]);
    for (let row = 0, end = 0; row < rows; row++) block[1 + rows + row] = end += Buffer.byteLength(texts[row]!);
    bytes.copy(new Uint8Array(block.buffer), 4 * (1 + 2 * rows));
    return block;
  },
};

const scratch = new Scratch();

/** Calls `visit` with the `n` of each row that holds the text, which must be folded and not empty. */
export function findInBlocks(blocks: Int32Array[], folded: string, visit: (n: number) => void): void {
  const wasm = kernels();
  const wanted = Buffer.from(folded);
  for (const block of blocks) {
    const rows = block[0]!;
    const texts = block.subarray(1 + 2 * rows);
    const address = scratch.reserve(wanted.length + texts.byteLength);
    const text = address + wanted.length;
    copyBytes(wanted, bytesAt(address, wanted.length));
    copyBytes(texts, bytesAt(text, texts.byteLength));
    const ends = block.subarray(1 + rows, 1 + 2 * rows);
    for (let from = 0, row = 0; row < rows;) {
      const start = wasm.findBytes(text, from, ends[rows - 1]!, address, wanted.length);
      if (start < 0) break;
      while (ends[row]! <= start) row++;
      // What runs on into the next row is no match.
      if (start + wanted.length <= ends[row]!) visit(block[1 + row]!);
      from = ends[row++]!;
    }
  }
}
