// The FLAC encoder's linear prediction: fitting a predictor to a block of 16-bit samples, and what it leaves over.
import { add, mul, sumLanes } from './lanes';

export const BLOCK_SAMPLES: u32 = 2048;
export const MAX_ORDER: u32 = 8;
/** With 16-bit samples and eight weights, sums stay within 32 bits, which is every decoder's fast path. */
export const WEIGHT_BITS: u32 = 12;

/** Float32 sums are moved to float64 this often. Longer ones lose the quiet bands of low-passed audio. */
const RUN_BYTES: usize = 1024;

const TAPER = memory.data(BLOCK_SAMPLES * 4 + 16, 16);
const TAPERED = memory.data(BLOCK_SAMPLES * 4 + 64, 16);
/** Float64, by lag. */
const CORRELATION = memory.data((MAX_ORDER + 1) * 8, 16);
/** Float64: a row of weights for each order, from 0. */
const FITS = memory.data((MAX_ORDER + 1) * MAX_ORDER * 8, 16);
/** Int16, for the oldest sample first. Those beyond the order are zero. */
const WEIGHTS = memory.data(MAX_ORDER * 2, 16);

let taperSamples: u32 = 0;

export let order: u32 = 0;
export let shift: u32 = 0;

/** The weight of the sample `lag` before the predicted one. */
export function weightAt(lag: u32): i32 {
  return load<i16>(WEIGHTS + (MAX_ORDER - lag) * 2);
}

/** Flat over the middle half, with a smooth step over each outer quarter: nearly a Tukey window, without cosines. */
function fillTaper(count: u32): void {
  taperSamples = count;
  const step = f32x4.splat(4 / <f32>count);
  let index = f32x4(0.5, 1.5, 2.5, 3.5);
  for (let at: usize = 0; at < count * 4; at += 16, index = add(index, f32x4.splat(4))) {
    const fromEdge = f32x4.pmin(index, f32x4.sub(f32x4.splat(<f32>count), index));
    const x = f32x4.pmin(mul(fromEdge, step), f32x4.splat(1));
    v128.store(TAPER + at, mul(mul(x, x), f32x4.sub(f32x4.splat(3), add(x, x))));
  }
}

function accumulate(lag: usize, sums: v128): void {
  store<f64>(CORRELATION + lag * 8, load<f64>(CORRELATION + lag * 8) + sumLanes(sums));
}

function correlate(samples: usize, count: u32): void {
  if (count !== taperSamples) fillTaper(count);
  for (let at: usize = 0; at < count * 4; at += 16, samples += 8) {
    v128.store(TAPERED + at, mul(f32x4.convert_i32x4_s(v128.load16x4_s(samples)), v128.load(TAPER + at)));
  }
  const end = TAPERED + count * 4;
  memory.fill(end, 0, 64);
  memory.fill(CORRELATION, 0, (MAX_ORDER + 1) * 8);
  for (let at = TAPERED; at < end;) {
    let s0 = f32x4.splat(0);
    let s1 = s0;
    let s2 = s0;
    let s3 = s0;
    let s4 = s0;
    let s5 = s0;
    let s6 = s0;
    let s7 = s0;
    let s8 = s0;
    for (const runEnd = min(end, at + RUN_BYTES); at < runEnd; at += 16) {
      const x = v128.load(at);
      s0 = add(s0, mul(x, x));
      s1 = add(s1, mul(x, v128.load(at, 4)));
      s2 = add(s2, mul(x, v128.load(at, 8)));
      s3 = add(s3, mul(x, v128.load(at, 12)));
      s4 = add(s4, mul(x, v128.load(at, 16)));
      s5 = add(s5, mul(x, v128.load(at, 20)));
      s6 = add(s6, mul(x, v128.load(at, 24)));
      s7 = add(s7, mul(x, v128.load(at, 28)));
      s8 = add(s8, mul(x, v128.load(at, 32)));
    }
    inline.always(accumulate(0, s0));
    inline.always(accumulate(1, s1));
    inline.always(accumulate(2, s2));
    inline.always(accumulate(3, s3));
    inline.always(accumulate(4, s4));
    inline.always(accumulate(5, s5));
    inline.always(accumulate(6, s6));
    inline.always(accumulate(7, s7));
    inline.always(accumulate(8, s8));
  }
}

function fitAddress(fitOrder: u32, lag: u32): usize {
  return FITS + (fitOrder * MAX_ORDER + lag - 1) * 8;
}

/** The Levinson-Durbin recursion. Returns the order whose smaller error best repays the bits of its weights. */
function fitOrders(count: u32): u32 {
  // Halving the error saves half a bit on each sample, and a further order costs a weight and a plain sample.
  const costOfOrder = Math.pow(2, (2.0 * (WEIGHT_BITS + 16)) / count);
  let error = load<f64>(CORRELATION);
  let errorToBeat = error;
  let best: u32 = 0;
  for (let next: u32 = 1; next <= MAX_ORDER && next < count && error > 0; next++) {
    let reflection = load<f64>(CORRELATION + next * 8);
    for (let lag: u32 = 1; lag < next; lag++) {
      reflection -= load<f64>(fitAddress(next - 1, lag)) * load<f64>(CORRELATION + (next - lag) * 8);
    }
    reflection /= error;
    if (!(abs(reflection) < 1)) break;
    for (let lag: u32 = 1; lag < next; lag++) {
      const mirrored = load<f64>(fitAddress(next - 1, next - lag));
      store<f64>(fitAddress(next, lag), load<f64>(fitAddress(next - 1, lag)) - reflection * mirrored);
    }
    store<f64>(fitAddress(next, next), reflection);
    error *= 1 - reflection * reflection;
    errorToBeat /= costOfOrder;
    if (error < errorToBeat) {
      errorToBeat = error;
      best = next;
    }
  }
  return best;
}

/** Sets `order`, `shift` and the weights for `count` int16 samples. */
export function fitPredictor(samples: usize, count: u32): void {
  correlate(samples, count);
  order = fitOrders(count);
  const limit = <f64>((1 << (WEIGHT_BITS - 1)) - 1);
  let largest: f64 = 0;
  for (let lag: u32 = 1; lag <= order; lag++) largest = max(largest, abs(load<f64>(fitAddress(order, lag))));
  for (shift = 15; largest * <f64>((<u32>1) << shift) > limit - 1;) shift--;

  v128.store(WEIGHTS, i32x4.splat(0));
  // Each weight makes up for the rounding of the one before.
  let owed: f64 = 0;
  for (let lag: u32 = 1; lag <= order; lag++) {
    owed += load<f64>(fitAddress(order, lag)) * <f64>((<u32>1) << shift);
    const weight = nearest(owed);
    store<i16>(WEIGHTS + (MAX_ORDER - lag) * 2, <i32>weight);
    owed -= weight;
  }
}

/** For the samples at `oldest` + 8, 10, 12 and 14, each pair of weights meeting a pair of samples in one multiplication. */
function predictAlternate(oldest: usize, a: v128, b: v128, c: v128, d: v128): v128 {
  return i32x4.add(
    i32x4.add(i32x4.dot_i16x8_s(v128.load(oldest), a), i32x4.dot_i16x8_s(v128.load(oldest, 4), b)),
    i32x4.add(i32x4.dot_i16x8_s(v128.load(oldest, 8), c), i32x4.dot_i16x8_s(v128.load(oldest, 12), d)),
  );
}

/** 0, -1, 1, -2, ... become 0, 1, 2, 3, ... */
function fold(values: v128): v128 {
  return v128.xor(i32x4.shl(values, 1), i32x4.shr_s(values, 31));
}

/** Writes each sample's folded error as a u32, in whole eights. It reads 16 bytes before `samples`; the first `order` mean nothing. */
export function writeResiduals(samples: usize, count: u32, target: usize): void {
  const a = v128.load32_splat(WEIGHTS);
  const b = v128.load32_splat(WEIGHTS, 4);
  const c = v128.load32_splat(WEIGHTS, 8);
  const d = v128.load32_splat(WEIGHTS, 12);
  const bits = shift;
  for (let oldest = samples - 16, end = target + count * 4; target < end; oldest += 16, target += 32) {
    const even = i32x4.shr_s(inline.always(predictAlternate(oldest, a, b, c, d)), bits);
    const odd = i32x4.shr_s(inline.always(predictAlternate(oldest + 2, a, b, c, d)), bits);
    v128.store(target, fold(i32x4.sub(v128.load16x4_s(oldest, 16), v128.shuffle<i32>(even, odd, 0, 4, 1, 5))));
    v128.store(target, fold(i32x4.sub(v128.load16x4_s(oldest, 24), v128.shuffle<i32>(even, odd, 2, 6, 3, 7))), 16);
  }
}
