/** The offset of the first `wanted` in the bytes from `from` up to `end`, or -1. It reads up to 16 bytes past `end`. */
function findBytes(text: usize, from: i32, end: i32, wanted: usize, length: i32): i32 {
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

/**
 * Sets a byte of `marks` to 1 for each of `count` texts that holds `wanted`. `bounds` has their `count + 1` offsets in
 * `text`, as i32.
 */
export function markTexts(text: usize, bounds: usize, count: i32, wanted: usize, length: i32, marks: usize): void {
  const last = load<i32>(bounds + 4 * count);
  for (let from = load<i32>(bounds), row = 0; ;) {
    const start = findBytes(text, from, last, wanted, length);
    if (start < 0) return;
    while (load<i32>(bounds + 4 * row, 4) <= start) row++;
    const rowEnd = load<i32>(bounds + 4 * row, 4);
    if (start + length <= rowEnd) store<u8>(marks + row, 1);
    from = rowEnd;
  }
}

/**
 * Each of `count` clips has a run of `entries` (u16, or u32 if `isWide`), up to its i32 in `ends`. Unless its f64 in
 * `seconds` is negative, each entry names a pair of f64 in `sums`, which gains 1 and those seconds.
 */
export function tallyEntries(entries: usize, isWide: bool, ends: usize, seconds: usize, count: i32, sums: usize): void {
  for (let clip = 0, at = 0; clip < count; clip++) {
    const end = load<i32>(ends + 4 * clip);
    const length = load<f64>(seconds + 8 * clip);
    const gain = f64x2.replace_lane(f64x2.splat(1), 1, length);
    for (; length >= 0 && at < end; at++) {
      const sum = sums + 16 * (isWide ? load<u32>(entries + 4 * at) : <u32>load<u16>(entries + 2 * at));
      v128.store(sum, f64x2.add(v128.load(sum), gain));
    }
    at = end;
  }
}
