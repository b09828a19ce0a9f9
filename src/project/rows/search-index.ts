// What a search looks through, folded once and laid end to end.
import { kernels } from '../../kernels/kernels.ts';
import { addressOf, bytesAt, copyBytes, Scratch } from '../../kernels/memory.ts';
import { folded, searchedFields } from './filter-sql.ts';
import type { Derivation } from './text-blocks.ts';

export interface Sought {
  /** Folded, and not empty. */
  text: string;
  fields: readonly (typeof searchedFields)[number][];
  /** Passes over what is plainly only part of a word. */
  asWord: boolean;
}

/**
 * A block holds the number of rows, each row's `n`, the bounds of the texts, and the texts in UTF-8: the first field of
 * every row, then the second, and so on.
 */
export const searchIndex: Derivation<Int32Array> = {
  texts: searchedFields.map((field) => folded(`coalesce(${field}, '')`)),
  inputs: ['text', 'speaker', 'label'],
  flags: ['retyped', 'adjusted'],
  make(numbers, ...fields) {
    const texts = ([] as string[]).concat(...(fields as string[][]));
    const bytes = Buffer.from(texts.join(''));
    const bounds = 1 + numbers.length;
    const block = new Int32Array(bounds + texts.length + 1 + Math.ceil(bytes.length / 4));
    block.set([numbers.length, ...numbers]);
    for (let at = 0, end = 0; at < texts.length; at++) block[bounds + at + 1] = end += Buffer.byteLength(texts[at]!);
    bytes.copy(new Uint8Array(block.buffer), 4 * (bounds + texts.length + 1));
    return block;
  },
};

const scratch = new Scratch();

/** Sets `found[n - least]` to 1 for each row of the block that holds the text. */
export function findInBlock(block: Int32Array, { text, fields, asWord }: Sought, found: Uint8Array, least: number) {
  const wanted = Buffer.from(text);
  const rows = block[0]!;
  const address = addressOf(block);
  const wantedAt = scratch.reserve(wanted.length + rows);
  const marksAt = wantedAt + wanted.length;
  copyBytes(wanted, bytesAt(wantedAt, wanted.length));
  const marks = bytesAt(marksAt, rows).fill(0);
  const boundsAt = (field: number) => address + 4 * (1 + rows + field * rows);
  const textsAt = boundsAt(searchedFields.length) + 4;
  for (const field of fields) {
    const bounds = boundsAt(searchedFields.indexOf(field));
    kernels().markTexts(textsAt, bounds, rows, wantedAt, wanted.length, asWord, marksAt);
  }
  for (let row = 0; row < rows; row++) found[block[1 + row]! - least] = marks[row]!;
}
