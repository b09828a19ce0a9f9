// The inner loops of src/audio/resample.ts, which designs the filters and lays out their tables.
import { add, mul, sumLanes } from './lanes';

/**
 * Resamples by a ratio whose filter phases repeat every `periodIn` inputs and `periodOut` outputs (a multiple of 8).
 * Eight neighbouring outputs fill two vectors, and four periods share each load of their weights, as in a matrix product.
 * For each eight outputs, `table` holds the index of their first input (u32, then 12 unused bytes) and [taps, 8] weights.
 * `periods` is a multiple of 4.
 */
export function resamplePeriods(
  input: usize,
  periods: usize,
  periodIn: usize,
  periodOut: usize,
  table: usize,
  taps: usize,
  output: usize,
): void {
  const inStride = periodIn * 4;
  const outStride = periodOut * 4;
  for (let column: usize = 0; column < outStride; column += 32, table += 16 + taps * 32) {
    const weightsEnd = table + 16 + taps * 32;
    for (let period: usize = 0; period < periods; period += 4) {
      let a = input + period * inStride + load<u32>(table) * 4;
      let b = a + inStride;
      let c = b + inStride;
      let d = c + inStride;
      let aLow = f32x4.splat(0);
      let aHigh = aLow;
      let bLow = aLow;
      let bHigh = aLow;
      let cLow = aLow;
      let cHigh = aLow;
      let dLow = aLow;
      let dHigh = aLow;
      for (let weights = table + 16; weights < weightsEnd; weights += 32, a += 4, b += 4, c += 4, d += 4) {
        const low = v128.load(weights);
        const high = v128.load(weights, 16);
        let sample = v128.load32_splat(a);
        aLow = add(aLow, mul(sample, low));
        aHigh = add(aHigh, mul(sample, high));
        sample = v128.load32_splat(b);
        bLow = add(bLow, mul(sample, low));
        bHigh = add(bHigh, mul(sample, high));
        sample = v128.load32_splat(c);
        cLow = add(cLow, mul(sample, low));
        cHigh = add(cHigh, mul(sample, high));
        sample = v128.load32_splat(d);
        dLow = add(dLow, mul(sample, low));
        dHigh = add(dHigh, mul(sample, high));
      }
      const target = output + period * outStride + column;
      storeEight(target, aLow, aHigh);
      storeEight(target + outStride, bLow, bHigh);
      storeEight(target + 2 * outStride, cLow, cHigh);
      storeEight(target + 3 * outStride, dLow, dHigh);
    }
  }
}

function storeEight(target: usize, low: v128, high: v128): void {
  v128.store(target, low);
  v128.store(target, high, 16);
}

/**
 * Resamples by any ratio, blending the two nearest of the [phases + 1, taps] filters in `table` (taps is a multiple of 4).
 * Output n starts at input (remainder + n * fromHz) / toHz, which is tracked in integers and so never drifts.
 */
export function resampleInterpolated(
  input: usize,
  remainder: u32,
  fromHz: u32,
  toHz: u32,
  table: usize,
  phases: u32,
  taps: usize,
  count: usize,
  output: usize,
): void {
  const rowBytes = taps * 4;
  for (const end = output + count * 4; output < end; output += 4) {
    const phase = (<f64>remainder * <f64>phases) / <f64>toHz;
    const row = table + <usize>phase * rowBytes;
    let before = f32x4.splat(0);
    let after = before;
    for (let offset: usize = 0; offset < rowBytes; offset += 16) {
      const samples = v128.load(input + offset);
      before = add(before, mul(samples, v128.load(row + offset)));
      after = add(after, mul(samples, v128.load(row + rowBytes + offset)));
    }
    const blend = <f32>(phase - Math.floor(phase));
    store<f32>(output, sumLanes(before) * (1 - blend) + sumLanes(after) * blend);
    remainder += fromHz;
    input += (remainder / toHz) * 4;
    remainder %= toHz;
  }
}
