// Steps on a row-major [rows, width] matrix of features.
import { add, mul, sub } from './lanes';

/** Keeps constant features, such as digital silence, from dividing by zero. TensorFlowASR uses the same value. */
const VARIANCE_EPSILON: f64 = 1e-9;

/** In place: v = min(high, max(low, (v + offset) * scale)). May change three values past the end. */
export function clampScale(values: usize, count: usize, offset: f32, scale: f32, low: f32, high: f32): void {
  const offsets = f32x4.splat(offset);
  const scales = f32x4.splat(scale);
  const lows = f32x4.splat(low);
  const highs = f32x4.splat(high);
  for (const end = values + count * 4; values < end; values += 16) {
    v128.store(values, f32x4.pmin(highs, f32x4.pmax(lows, mul(add(v128.load(values), offsets), scales))));
  }
}

/** In place: narrows each row to its first `kept` values. */
export function keepColumns(values: usize, rows: usize, width: usize, kept: usize): void {
  for (let row: usize = 1; row < rows; row++) memory.copy(values + row * kept * 4, values + row * width * 4, kept * 4);
}

/** Copies a row into the `copies` rows that follow it. May change three values past the end. */
export function repeatRow(row: usize, copies: usize, width: usize): void {
  const rowBytes = width * 4;
  for (let target = row + rowBytes; copies > 0; copies--, target += rowBytes) {
    for (let offset: usize = 0; offset < rowBytes; offset += 16) v128.store(target + offset, v128.load(row + offset));
  }
}

/**
 * In place: replaces each row by its product with a [width, outWidth] matrix, where outWidth <= width.
 * The matrix's rows, and `rowBuffer`, are padded to a multiple of 16 values.
 */
export function multiplyRows(
  values: usize,
  rows: usize,
  width: usize,
  matrix: usize,
  outWidth: usize,
  rowBuffer: usize,
): void {
  const stride = ((outWidth + 15) & ~15) * 4;
  for (let row: usize = 0; row < rows; row++) {
    const start = values + row * width * 4;
    const end = start + width * 4;
    for (let column: usize = 0; column < stride; column += 64) {
      let a = f32x4.splat(0);
      let b = a;
      let c = a;
      let d = a;
      for (let source = start, weights = matrix + column; source < end; source += 4, weights += stride) {
        const value = v128.load32_splat(source);
        a = add(a, mul(value, v128.load(weights)));
        b = add(b, mul(value, v128.load(weights, 16)));
        c = add(c, mul(value, v128.load(weights, 32)));
        d = add(d, mul(value, v128.load(weights, 48)));
      }
      v128.store(rowBuffer + column, a);
      v128.store(rowBuffer + column, b, 16);
      v128.store(rowBuffer + column, c, 32);
      v128.store(rowBuffer + column, d, 48);
    }
    memory.copy(values + row * outWidth * 4, rowBuffer, outWidth * 4);
  }
}

// Moments are summed in float64 about the first value: exact for constant input, and stable over an hour of frames.

function inverseDeviation(sum: f64, squares: f64, count: f64): f32 {
  return <f32>(1 / Math.sqrt(max(0, squares / count - (sum / count) * (sum / count)) + VARIANCE_EPSILON));
}

/** In place: zero mean and unit variance over all `count` values. */
export function standardize(values: usize, count: usize): void {
  const end = values + count * 4;
  const origin = <f64>load<f32>(values);
  const origins = f64x2.splat(origin);
  let sums = f64x2.splat(0);
  let squareSums = sums;
  let at = values;
  for (; at + 16 <= end; at += 16) {
    const a = f64x2.sub(f64x2.promote_low_f32x4(v128.load64_zero(at)), origins);
    const b = f64x2.sub(f64x2.promote_low_f32x4(v128.load64_zero(at, 8)), origins);
    sums = f64x2.add(sums, f64x2.add(a, b));
    squareSums = f64x2.add(squareSums, f64x2.add(f64x2.mul(a, a), f64x2.mul(b, b)));
  }
  let sum = f64x2.extract_lane(sums, 0) + f64x2.extract_lane(sums, 1);
  let squares = f64x2.extract_lane(squareSums, 0) + f64x2.extract_lane(squareSums, 1);
  for (; at < end; at += 4) {
    const value = <f64>load<f32>(at) - origin;
    sum += value;
    squares += value * value;
  }

  const mean = <f32>(origin + sum / <f64>count);
  const scale = inverseDeviation(sum, squares, <f64>count);
  const means = f32x4.splat(mean);
  const scales = f32x4.splat(scale);
  for (at = values; at + 16 <= end; at += 16) v128.store(at, mul(sub(v128.load(at), means), scales));
  for (; at < end; at += 4) store<f32>(at, (load<f32>(at) - mean) * scale);
}

export function standardizeRows(values: usize, rows: usize, width: usize): void {
  for (let row: usize = 0; row < rows; row++) standardize(values + row * width * 4, width);
}

export function standardizeColumns(values: usize, rows: usize, width: usize): void {
  const stride = width * 4;
  const end = values + rows * stride;
  for (let top = values; top < values + stride; top += 4) {
    const origin = <f64>load<f32>(top);
    let sum: f64 = 0;
    let squares: f64 = 0;
    for (let at = top; at < end; at += stride) {
      const value = <f64>load<f32>(at) - origin;
      sum += value;
      squares += value * value;
    }
    const mean = <f32>(origin + sum / <f64>rows);
    const scale = inverseDeviation(sum, squares, <f64>rows);
    for (let at = top; at < end; at += stride) store<f32>(at, (load<f32>(at) - mean) * scale);
  }
}
