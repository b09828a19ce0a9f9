// Reading and measuring runs of samples.
import { add, mul, sub, sumLanes } from './lanes';

/** Mirrors an index into [0, length) without repeating the edge, as often as it takes. */
function reflect(index: i32, length: i32): i32 {
  if (length === 1) return 0;
  const period = 2 * (length - 1);
  const folded = abs(index) % period;
  return folded < length ? folded : period - folded;
}

/**
 * Writes samples [start, start + count) of a derived signal to `target`: the `sampleCount` samples, times `gain`, then
 * pre-emphasised, then extended with zeros. If `mirrorLength` is not 0, the signal is mirrored at 0 and at that length.
 */
export function readPadded(
  samples: usize,
  sampleCount: i32,
  mirrorLength: i32,
  gain: f32,
  preemphasis: f32,
  start: i32,
  count: i32,
  target: usize,
): void {
  const gains = f32x4.splat(gain);
  const coefficients = f32x4.splat(preemphasis);
  const end = start + count;
  const vectorEnd = min(end, sampleCount) - 3;
  for (let index = start; index < end; index++, target += 4) {
    if (index > 0) {
      for (; index < vectorEnd; index += 4, target += 16) {
        const source = samples + <usize>index * 4;
        v128.store(target, sub(mul(v128.load(source), gains), mul(mul(v128.load(source - 4), gains), coefficients)));
      }
      if (index === end) return;
    }
    if (index >= sampleCount && mirrorLength === 0) {
      memory.fill(target, 0, <usize>(end - index) * 4);
      return;
    }
    const mirrored = mirrorLength ? reflect(index, mirrorLength) : index;
    let value: f32 = 0;
    if (mirrored >= 0 && mirrored < sampleCount) {
      const source = samples + <usize>mirrored * 4;
      value = load<f32>(source) * gain;
      if (mirrored > 0) value -= load<f32>(source - 4) * gain * preemphasis;
    }
    store<f32>(target, value);
  }
}

/** The largest of `count` values, each first multiplied by `sign`. */
function extreme(values: usize, count: usize, sign: f32): f32 {
  const end = values + count * 4;
  const signs = f32x4.splat(sign);
  let a = f32x4.splat(-Infinity);
  let b = a;
  for (; values + 32 <= end; values += 32) {
    a = f32x4.pmax(a, mul(v128.load(values), signs));
    b = f32x4.pmax(b, mul(v128.load(values, 16), signs));
  }
  for (; values < end; values += 4) a = f32x4.pmax(a, mul(v128.load32_splat(values), signs));
  a = f32x4.pmax(a, b);
  a = f32x4.pmax(a, v128.shuffle<f32>(a, a, 2, 3, 0, 1));
  return max(f32x4.extract_lane(a, 0), f32x4.extract_lane(a, 1));
}

export function maximum(values: usize, count: usize): f32 {
  return extreme(values, count, 1);
}

export function minimum(values: usize, count: usize): f32 {
  return -extreme(values, count, -1);
}

/** Sums in float32, so it suits a frame and not a whole recording. */
export function sumSquares(values: usize, count: usize): f32 {
  const end = values + count * 4;
  let a = f32x4.splat(0);
  let b = a;
  for (; values + 32 <= end; values += 32) {
    a = add(a, mul(v128.load(values), v128.load(values)));
    b = add(b, mul(v128.load(values, 16), v128.load(values, 16)));
  }
  let sum = sumLanes(add(a, b));
  for (; values < end; values += 4) sum += load<f32>(values) * load<f32>(values);
  return sum;
}

export function allFinite(values: usize, count: usize): bool {
  const end = values + count * 4;
  // x - x is all zero bits unless x is infinite or NaN.
  let bits = i32x4.splat(0);
  for (; values + 16 <= end; values += 16) bits = v128.or(bits, sub(v128.load(values), v128.load(values)));
  for (; values < end; values += 4) bits = v128.or(bits, sub(v128.load32_splat(values), v128.load32_splat(values)));
  return !v128.any_true(bits);
}
