/** The offset of the first `wanted` in the bytes from `from` up to `end`, or -1. It reads up to 16 bytes past `end`. */
export function findBytes(text: usize, from: i32, end: i32, wanted: usize, length: i32): i32 {
  const first = v128.load8_splat(wanted);
  const last = v128.load8_splat(wanted + length - 1);
  for (let at = from; at + length <= end; at += 16) {
    const starts = i8x16.eq(v128.load(text + at), first);
    const ends = i8x16.eq(v128.load(text + at + length - 1), last);
    for (let candidates = i8x16.bitmask(v128.and(starts, ends)); candidates !== 0; candidates &= candidates - 1) {
      const start = at + ctz(candidates);
      if (start + length > end) return -1;
      let same = 1;
      while (same < length && load<u8>(text + start + same) === load<u8>(wanted + same)) same++;
      if (same === length) return start;
    }
  }
  return -1;
}
