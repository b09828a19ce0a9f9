import type { Texts } from './lengths.ts';

const digitBits = 11;
const digitMask = (1 << digitBits) - 1;

/** 0, 1, …, count − 1. */
export function indices(count: number): Int32Array {
  const order = new Int32Array(count);
  for (let at = 0; at < count; at++) order[at] = at;
  return order;
}

/** `values[index]` for each index of `order`. */
export function gather(values: Int32Array | Uint16Array, order: Int32Array): Int32Array {
  const gathered = new Int32Array(order.length);
  for (let at = 0; at < order.length; at++) gathered[at] = values[order[at]!]!;
  return gathered;
}

/**
 * A stable radix sort of `order` by `keys[index]`, which must not be negative. Ties keep their order in either
 * direction. The result is a new array.
 */
export function sortByKey(order: Int32Array, keys: Int32Array | Uint16Array, descending = false): Int32Array {
  const count = order.length;
  let from = { order: order.slice(), keys: gather(keys, order) };
  let to = { order: new Int32Array(count), keys: new Int32Array(count) as Int32Array };
  let usedBits = 0;
  for (let at = 0; at < count; at++) usedBits |= from.keys[at]!;

  const flip = descending ? digitMask : 0;
  for (let shift = 0; shift < 32 && usedBits >>> shift !== 0; shift += digitBits) {
    const { order: fromOrder, keys: fromKeys } = from;
    const { order: toOrder, keys: toKeys } = to;
    const next = new Int32Array(digitMask + 2);
    for (let at = 0; at < count; at++) next[(((fromKeys[at]! >>> shift) & digitMask) ^ flip) + 1]!++;
    for (let digit = 1; digit <= digitMask; digit++) next[digit]! += next[digit - 1]!;
    for (let at = 0; at < count; at++) {
      const key = fromKeys[at]!;
      const place = next[((key >>> shift) & digitMask) ^ flip]!++;
      toOrder[place] = fromOrder[at]!;
      toKeys[place] = key;
    }
    [from, to] = [to, from];
  }
  return from.order;
}

/**
 * Sorts `order` by `keys[index]`, then by `texts[index]` in code point order (as Python compares strings). Ties keep
 * their order. The result is a new array.
 */
export function sortByKeyThenText(order: Int32Array, keys: Int32Array, texts: Texts): Int32Array {
  const sorted = sortByKey(order, keys);
  const sortedKeys = gather(keys, sorted);
  for (let start = 0, end = 1; start < sorted.length; start = end++) {
    while (end < sorted.length && sortedKeys[end] === sortedKeys[start]) end++;
    if (end - start > 1) sortByText(sorted.subarray(start, end), texts);
  }
  return sorted;
}

/** A stable radix sort from the first character on, in place. Unlike comparing, it reads a shared folder name once. */
function sortByText(order: Int32Array, allTexts: Texts): void {
  const texts = new Array<string>(order.length);
  for (let at = 0; at < order.length; at++) texts[at] = allTexts.at(order[at]!)!;
  const places = indices(order.length);
  const units = new Int32Array(order.length);
  const dealt = new Int32Array(order.length);
  const next = new Int32Array(257);

  // Ranges of `places` whose texts agree before `depth`.
  const pending = [{ start: 0, end: order.length, depth: 0 }];
  for (let range = pending.pop(); range; range = pending.pop()) {
    const { start, end } = range;
    const depth = sharedLength(texts, places, start, end, range.depth);
    let least = 2 ** 20;
    let most = -1;
    for (let at = start; at < end; at++) {
      const unit = (units[at] = unitAt(texts[places[at]!]!, depth));
      least = Math.min(least, unit);
      most = Math.max(most, unit);
    }
    if (most < 0) continue;

    // Units too far apart for 256 piles are dealt by their high bits, and come round again.
    const shift = Math.max(0, 24 - Math.clz32(most - least));
    const piles = ((most - least) >> shift) + 1;
    for (let pile = 0; pile <= piles; pile++) next[pile] = 0;
    for (let at = start; at < end; at++) next[((units[at]! - least) >> shift) + 1]!++;
    next[0] = start;
    for (let pile = 0; pile < piles; pile++) {
      const size = next[pile + 1]!;
      next[pile + 1] = next[pile]! + size;
      if (size > 1) pending.push({ start: next[pile]!, end: next[pile + 1]!, depth: shift > 0 ? depth : depth + 1 });
    }
    for (let at = start; at < end; at++) dealt[next[(units[at]! - least) >> shift]!++] = places[at]!;
    for (let at = start; at < end; at++) places[at] = dealt[at]!;
  }
  order.set(gather(order, places));
}

/** The length of the prefix that a range of texts share, given that they share `known` units. */
function sharedLength(texts: string[], places: Int32Array, start: number, end: number, known: number): number {
  const first = texts[places[start]!]!;
  let shared = first.length;
  let prefix: string | undefined;
  for (let at = end - 1; at > start && shared > known; at--) {
    const text = texts[places[at]!]!;
    // Comparing whole strings is several times faster than reading them a unit at a time.
    if (text.slice(0, shared) === prefix) continue;
    const most = Math.min(shared, text.length);
    shared = known;
    while (shared < most && text.charCodeAt(shared) === first.charCodeAt(shared)) shared++;
    prefix = first.slice(0, shared);
  }
  return shared;
}

/** A UTF-16 unit, with surrogates moved above all others so that units order as code points do; −1 past the end. */
function unitAt(text: string, at: number): number {
  if (at >= text.length) return -1;
  const unit = text.charCodeAt(at);
  return (unit & 0xf800) === 0xd800 ? unit + 0x10000 : unit;
}
