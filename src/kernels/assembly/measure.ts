// What the audit measures in a waveform. A frame is a run of samples whose length is a multiple of 4.
import { add, mul, sub, sumLanes } from './lanes';

export { weightedPowers } from './measure-loudness';

function largestLane(a: v128): f32 {
  a = f32x4.pmax(a, v128.shuffle<f32>(a, a, 2, 3, 0, 1));
  return f32x4.extract_lane(f32x4.pmax(a, v128.shuffle<f32>(a, a, 1, 0, 3, 2)), 0);
}

/**
 * For each frame, five values: the mean, the variance, the mean square of the steps between samples, the lowest sample
 * and the highest. Each of them has a row of `target`, `rowBytes` long.
 */
export function frameLevels(samples: usize, frames: usize, frameSamples: usize, target: usize, rowBytes: usize): void {
  const each: f32 = 1 / <f32>frameSamples;
  for (const targetEnd = target + frames * 4; target < targetEnd; target += 4) {
    // Measuring from the frame's first sample keeps a large offset from swamping a small variance.
    const origin = v128.load32_splat(samples);
    let sum = f32x4.splat(0);
    let squares = sum;
    let steps = sum;
    let low = origin;
    let high = origin;
    let previous = origin;
    for (const end = samples + frameSamples * 4; samples < end; samples += 16) {
      const current = v128.load(samples);
      const step = sub(current, v128.shuffle<f32>(previous, current, 3, 4, 5, 6));
      const centred = sub(current, origin);
      sum = add(sum, centred);
      squares = add(squares, mul(centred, centred));
      steps = add(steps, mul(step, step));
      low = f32x4.pmin(low, current);
      high = f32x4.pmax(high, current);
      previous = current;
    }
    const mean = inline.always(sumLanes(sum)) * each;
    store<f32>(target, mean + f32x4.extract_lane(origin, 0));
    store<f32>(target + rowBytes, abs<f32>(inline.always(sumLanes(squares)) * each - mean * mean));
    store<f32>(target + 2 * rowBytes, inline.always(sumLanes(steps)) * each);
    store<f32>(target + 3 * rowBytes, -inline.always(largestLane(f32x4.neg(low))));
    store<f32>(target + 4 * rowBytes, inline.always(largestLane(high)));
  }
}

/**
 * Counts samples into `bins` u32 counters, by the whole part of (sample + offset) * scale. Those under 0 are left out,
 * and `extremes` has the sample of each frame that comes out highest, so that most frames need no look.
 */
export function countLevels(
  samples: usize,
  frames: usize,
  frameSamples: usize,
  extremes: usize,
  offset: f32,
  scale: f32,
  bins: i32,
  counts: usize,
): void {
  memory.fill(counts, 0, bins * 4);
  const offsets = f32x4.splat(offset);
  const scales = f32x4.splat(scale);
  const zero = f32x4.splat(0);
  for (let frame: usize = 0; frame < frames; frame++) {
    if ((load<f32>(extremes + frame * 4) + offset) * scale < 0) continue;
    let at = samples + frame * frameSamples * 4;
    for (const end = at + frameSamples * 4; at < end; at += 16) {
      let lanes = i32x4.bitmask(f32x4.ge(mul(add(v128.load(at), offsets), scales), zero));
      for (; lanes; lanes &= lanes - 1) {
        const counter = counts + min(bins - 1, <i32>((load<f32>(at + ctz(lanes) * 4) + offset) * scale)) * 4;
        store<u32>(counter, load<u32>(counter) + 1);
      }
    }
  }
}

export function countAtLeast(values: usize, count: usize, least: f32): u32 {
  const end = values + count * 4;
  const limit = f32x4.splat(least);
  let total: u32 = 0;
  for (; values + 16 <= end; values += 16) total += popcnt(i32x4.bitmask(f32x4.ge(v128.load(values), limit)));
  for (; values < end; values += 4) total += <u32>(load<f32>(values) >= least);
  return total;
}

/**
 * For each of `width` columns, a multiple of 16, the value that `rank` of the rows lie below. It is found by halving
 * [low, low + range) `halvings` times, which needs no sorting and so suits the lanes.
 */
export function columnQuantiles(
  values: usize,
  rows: usize,
  width: usize,
  rank: i32,
  low: f32,
  range: f32,
  halvings: i32,
  target: usize,
): void {
  const wanted = i32x4.splat(rank);
  for (const targetEnd = target + width * 4; target < targetEnd; target += 64, values += 64) {
    let a = f32x4.splat(low + range / 2);
    let b = a;
    let c = a;
    let d = a;
    let step = range / 4;
    for (let halving = 0; halving < halvings; halving++, step /= 2) {
      // A comparison gives -1, so each count falls below zero once more than `rank` rows are under its guess.
      let countA = wanted;
      let countB = wanted;
      let countC = wanted;
      let countD = wanted;
      for (let row = values, end = values + rows * width * 4; row < end; row += width * 4) {
        countA = i32x4.add(countA, f32x4.lt(v128.load(row), a));
        countB = i32x4.add(countB, f32x4.lt(v128.load(row, 16), b));
        countC = i32x4.add(countC, f32x4.lt(v128.load(row, 32), c));
        countD = i32x4.add(countD, f32x4.lt(v128.load(row, 48), d));
      }
      a = add(a, inline.always(withSignOf(countA, step)));
      b = add(b, inline.always(withSignOf(countB, step)));
      c = add(c, inline.always(withSignOf(countC, step)));
      d = add(d, inline.always(withSignOf(countD, step)));
    }
    v128.store(target, a);
    v128.store(target, b, 16);
    v128.store(target, c, 32);
    v128.store(target, d, 48);
  }
}

function withSignOf(integers: v128, size: f32): v128 {
  return v128.or(f32x4.splat(size), v128.and(integers, i32x4.splat(0x80000000)));
}

/** Four samples that lie `stride` bytes apart. */
function loadSpaced(at: usize, stride: usize): v128 {
  if (stride === 4) return v128.load(at);
  if (stride === 8) return v128.shuffle<f32>(v128.load(at), v128.load(at, 16), 0, 2, 4, 6);
  return f32x4(load<f32>(at), load<f32>(at + stride), load<f32>(at + 2 * stride), load<f32>(at + 3 * stride));
}

function addTo(total: usize, lanes: v128): void {
  store<f64>(total, load<f64>(total) + inline.always(sumLanes(lanes)));
}

/**
 * Adds to four float64 `totals` of one channel: its samples, their squares, the squares of their differences from the
 * `first` channel's, and how many are at `fullScale` or beyond.
 */
export function tallyChannel(
  channel: usize,
  first: usize,
  stride: usize,
  count: i32,
  fullScale: f32,
  totals: usize,
): void {
  const limit = f32x4.splat(fullScale);
  const one = f32x4.splat(1);
  while (count > 0) {
    let sum = f32x4.splat(0);
    let squares = sum;
    let differences = sum;
    let overs = sum;
    // Short runs keep the float32 sums exact enough.
    for (let fours = 0; fours < 64 && count > 0; fours++, count -= 4, channel += 4 * stride, first += 4 * stride) {
      let own = inline.always(loadSpaced(channel, stride));
      let difference = sub(own, inline.always(loadSpaced(first, stride)));
      if (count < 4) {
        const isInside = i32x4.lt_s(i32x4(0, 1, 2, 3), i32x4.splat(count));
        own = v128.and(own, isInside);
        difference = v128.and(difference, isInside);
      }
      sum = add(sum, own);
      squares = add(squares, mul(own, own));
      differences = add(differences, mul(difference, difference));
      overs = add(overs, v128.and(one, f32x4.ge(f32x4.abs(own), limit)));
    }
    addTo(totals, sum);
    addTo(totals + 8, squares);
    addTo(totals + 16, differences);
    addTo(totals + 24, overs);
  }
}
