// The bits of an MP3 stream, and the Huffman codes that turn them into a granule's 576 lines.
import { CODE_OF_TABLE, ESCAPE_BITS, FIRST_QUAD_CODE, HUFFMAN_CODES, HUFFMAN_WORDS } from './mp3-tables';

export const LINES = 576;

/** A code's first table is indexed by this many bits. A longer word goes on in a second table. */
const ROOT_BITS = 9;
const LONGEST_WORD = 19;
const MOST_MAGNITUDE = 15 + 8191;

/** int32 entries: length with signs << 16 | length << 8 | symbol, or for a second table, the complement of its first index << 4 | its index bits. */
let roots: usize = 0;
/** m^(4/3) for each magnitude m. */
let powers: usize = 0;
/** The four lines for each symbol << 4 | the four bits after it. */
const quads = memory.data(256 * 16, 16);

/** The 57 or more bits from `position` on, at the top. Streams are stored backwards from `origin`, which spares a byte swap. */
export function peek(origin: usize, position: i32): u64 {
  return load<u64>(origin - 8 - (position >> 3)) << (position & 7);
}

/** Stores `count` bytes backwards from `origin`. It may overrun by 15 bytes. */
export function storeBackwards(origin: usize, source: usize, count: i32): void {
  for (let at = 0; at < count; at += 16) {
    const bytes = v128.load(source + at);
    v128.store(origin - 16 - at, i8x16.shuffle(bytes, bytes, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0));
  }
}

function digitAt(index: i32): i32 {
  const code = HUFFMAN_WORDS.charCodeAt(index);
  return code - (code > 57 ? 87 : 48);
}

function fillEntries(table: usize, first: i32, count: i32, entry: i32): void {
  for (let index = first; index < first + count; index++) store<i32>(table + (index << 2), entry);
}

export function prepareHuffman(): void {
  const restBits = LONGEST_WORD - ROOT_BITS;
  roots = heap.alloc(HUFFMAN_CODES << (ROOT_BITS + 2));
  memory.fill(roots, 0, HUFFMAN_CODES << (ROOT_BITS + 2));
  // The first pass finds how many bits each second table needs, and the second fills them.
  let nextTable = 0;
  for (let pass = 0; pass < 2; pass++) {
    // Counted in words of the longest length. Each code is complete, so it ends just where the next root starts.
    let word = 0;
    for (let at = 0; at < HUFFMAN_WORDS.length; at++) {
      if (HUFFMAN_WORDS.charCodeAt(at) <= 32) continue;
      const length = digitAt(at + 2);
      const symbol = (digitAt(at) << 4) | digitAt(at + 1);
      const isQuad = word >> LONGEST_WORD >= FIRST_QUAD_CODE;
      const signs = isQuad ? popcnt(symbol) : <i32>(symbol > 15) + <i32>((symbol & 15) > 0);
      const entry = ((length + signs) << 16) | (length << 8) | symbol;
      const root = roots + ((word >> restBits) << 2);
      if (length <= ROOT_BITS) fillEntries(root, 0, 1 << (ROOT_BITS - length), entry);
      else if (pass === 0) store<i32>(root, max(load<i32>(root), length - ROOT_BITS));
      else {
        if (load<i32>(root) > 0) {
          const size = 1 << load<i32>(root);
          store<i32>(root, ~((((HUFFMAN_CODES << ROOT_BITS) + nextTable) << 4) | load<i32>(root)));
          nextTable += size;
        }
        const link = ~load<i32>(root);
        const first = (link >> 4) + ((word & ((1 << restBits) - 1)) >> (restBits - (link & 15)));
        fillEntries(roots, first, 1 << ((link & 15) + ROOT_BITS - length), entry);
      }
      word += 1 << (LONGEST_WORD - length);
      at += 2;
    }
    if (pass > 0) break;
    let entries = HUFFMAN_CODES << ROOT_BITS;
    for (let index = 0; index < HUFFMAN_CODES << ROOT_BITS; index++) {
      const bits = load<i32>(roots + (index << 2));
      if (bits < 256) entries += 1 << bits;
    }
    roots = heap.realloc(roots, entries << 2);
  }
  powers = heap.alloc((MOST_MAGNITUDE + 1) << 2);
  for (let m = 0; m <= MOST_MAGNITUDE; m++) store<f32>(powers + (m << 2), <f32>(m * Math.cbrt(m)));
  for (let index = 0; index < 256; index++) {
    for (let line = 0, signBit = 8; line < 4; line++) {
      if (!((index << line) & 128)) continue;
      store<f32>(quads + (index << 4) + (line << 2), index & signBit ? -1 : 1);
      signBit >>= 1;
    }
  }
}

/** Writes lines `first` to `end` as signed powers. Returns the position after them, or -1 for a table that does not exist. */
export function readPairs(origin: usize, position: i32, table: i32, lines: usize, first: i32, end: i32): i32 {
  if (first >= end) return position;
  const code = <i32>load<i8>(CODE_OF_TABLE + table);
  if (code < 0) return code === -1 ? position : -1;
  const entries = roots;
  const values = powers;
  const root = entries + (code << (ROOT_BITS + 2));
  const escapeBits = <i32>load<u8>(ESCAPE_BITS + table);
  const escape = escapeBits > 0 ? 15 : 16;
  // The next word's first bits are taken from what is left of this read, so that no lookup waits for a load.
  let ahead = peek(origin, position);
  for (let line = lines + (first << 2), last = lines + (end << 2); line < last; line += 8) {
    let bits = peek(origin, position);
    let entry = load<i32>(root + ((<i32>(ahead >> (64 - ROOT_BITS))) << 2));
    if (entry < 0) {
      const index = <i32>((bits << ROOT_BITS) >> (64 - (~entry & 15)));
      entry = load<i32>(entries + (((~entry >> 4) + index) << 2));
    }
    let x = (entry >> 4) & 15;
    let y = entry & 15;
    ahead = bits << (entry >> 16);
    position += entry >> 16;
    bits <<= (entry >> 8) & 31;
    if (x === escape) {
      x += <i32>(bits >> (64 - escapeBits));
      ahead <<= escapeBits;
      bits <<= escapeBits;
      position += escapeBits;
    }
    // A zero takes the next bit as its sign without using it up, which is harmless and needs no branch.
    store<u32>(line, load<u32>(values + (x << 2)) | ((<u32>(bits >> 63)) << 31));
    bits <<= <i32>(x !== 0);
    if (y === escape) {
      y += <i32>(bits >> (64 - escapeBits));
      ahead <<= escapeBits;
      bits <<= escapeBits;
      position += escapeBits;
    }
    store<u32>(line, load<u32>(values + (y << 2)) | ((<u32>(bits >> 63)) << 31), 4);
  }
  return position;
}

/** Writes runs of four lines of 0 and ±1, from `first` until the bits end. Returns the line after the last. */
export function readQuads(origin: usize, position: i32, endPosition: i32, table: i32, lines: usize, first: i32): i32 {
  const root = roots + ((FIRST_QUAD_CODE + table) << (ROOT_BITS + 2));
  let line = first;
  for (; line <= LINES - 4 && position < endPosition; line += 4) {
    const bits = peek(origin, position);
    const entry = load<i32>(root + ((<i32>(bits >> (64 - ROOT_BITS))) << 2));
    position += entry >> 16;
    // Some encoders count their bits wrongly, and the run that passes the end is then not theirs.
    if (position > endPosition) break;
    const signs = <i32>((bits << ((entry >> 8) & 31)) >> 60);
    v128.store(lines + (line << 2), v128.load(quads + ((((entry & 15) << 4) | signs) << 4)));
  }
  return line;
}
