// What a search looks through, folded once and laid end to end.
import { folded, searchedFields } from './filter-sql.ts';
import { layOut, markRows, type Found } from './laid-out.ts';
import type { Derivation } from './text-blocks.ts';

export type SearchedField = (typeof searchedFields)[number];

/** A row has a run of UTF-8 for each of `searchedFields`. */
export const searchIndex: Derivation<Int32Array> = {
  texts: searchedFields.map((field) => folded(`coalesce(${field}, '')`)),
  inputs: ['text', 'speaker', 'label'],
  flags: ['retyped', 'adjusted'],
  make(numbers, ...fields) {
    const texts = ([] as string[]).concat(...(fields as string[][]));
    let end = 0;
    const ends = texts.map((text) => (end += Buffer.byteLength(text)));
    return layOut(numbers, ends, Buffer.from(texts.join('')));
  },
};

/** `text` is folded, and not empty. */
export function findText(block: Int32Array, text: string, fields: SearchedField[], found: Found): void {
  const runs = fields.map((field) => searchedFields.indexOf(field));
  markRows(block, { wanted: Buffer.from(text), runs, runsPerRow: searchedFields.length }, found);
}
