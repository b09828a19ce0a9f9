// The inner loops of src/audit/duplicates/fingerprint.ts, which explains them.
import { Fft, powerSpectrum } from './fft';
import { add, mul, storeTransposed, sub, sumLanes } from './lanes';
import { maximum, minimum } from './signal';

const STEP_SAMPLES: usize = 16;
const RIVAL_STEPS: usize = 10;
/** The steps on the loud side of a landmark in which a tone has settled. */
const STEADY_FROM: usize = 6;
const STEADY_TO: usize = 16;
const FIRST_BIN: usize = 44;
const BINS: usize = 160;

/** Four samples through a filter of gain sin^4(pi f / 2 kHz), squared. It passes what a telephone line leaves alone. */
function bandEnergy(at: usize): v128 {
  const outer = add(v128.load(at - 16), v128.load(at, 16));
  const inner = add(v128.load(at - 8), v128.load(at, 8));
  const band = add(sub(outer, mul(inner, f32x4.splat(4))), mul(v128.load(at), f32x4.splat(6)));
  return mul(band, band);
}

/**
 * Writes the amplitude of `signal` at each step to `envelope`, smoothed by the 11 `weights`. `steps` is a multiple of
 * 4, and the first and last 8 are silent. `energies` is room for as many.
 */
export function traceEnvelope(signal: usize, steps: usize, weights: usize, energies: usize, envelope: usize): void {
  memory.fill(energies, 0, steps * 4);
  memory.fill(envelope, 0, steps * 4);
  // Each step sums under a triangle two steps wide. A plain sum would alias a pitch near the steps' own 250 Hz.
  const rampA = f32x4(0 / 16.0, 1 / 16.0, 2 / 16.0, 3 / 16.0);
  const rampB = add(rampA, f32x4.splat(0.25));
  const rampC = add(rampA, f32x4.splat(0.5));
  const rampD = add(rampA, f32x4.splat(0.75));
  let carried = f32x4.splat(0);
  for (let step: usize = 1; step < steps - 1; step++) {
    const at = signal + step * STEP_SAMPLES * 4;
    const a = inline.always(bandEnergy(at));
    const b = inline.always(bandEnergy(at + 16));
    const c = inline.always(bandEnergy(at + 32));
    const d = inline.always(bandEnergy(at + 48));
    const rising = add(add(mul(a, rampA), mul(b, rampB)), add(mul(c, rampC), mul(d, rampD)));
    store<f32>(energies + step * 4, sumLanes(add(carried, sub(add(add(a, b), add(c, d)), rising))));
    carried = rising;
  }
  for (let step: usize = 8; step < steps - 8; step += 4) {
    let sum = f32x4.splat(0);
    for (let tap: usize = 0; tap < 11; tap++) {
      sum = add(sum, mul(v128.load(energies + (step + tap - 5) * 4), v128.load32_splat(weights + tap * 4)));
    }
    v128.store(envelope + step * 4, f32x4.sqrt(sum));
  }
}

function isSteady(envelope: usize, share: f32): bool {
  const steps = STEADY_TO - STEADY_FROM + 1;
  return minimum(envelope, steps) > (1 - share) * maximum(envelope, steps);
}

/**
 * Finds where `envelope` rises or falls faster than anywhere within `RIVAL_STEPS`, by more than `minShare` of its own
 * height and `floorShare` of the greatest, unless it leads to or from a level that holds within `steadyShare`.
 * Writes (position in samples, level, negated for a fall) as float64 pairs to
 * `target`, and returns their number. `slopes` is room for `steps` values. The first and last 20 steps are silent.
 */
export function findLandmarks(
  envelope: usize,
  steps: usize,
  minShare: f32,
  floorShare: f32,
  steadyShare: f32,
  slopes: usize,
  target: usize,
): usize {
  for (let at: usize = 16; at < (steps - 4) * 4; at += 16) {
    v128.store(slopes + at, sub(v128.load(envelope + at, 8), v128.load(envelope + at - 8)));
  }
  const floor = f32x4.splat(floorShare * maximum(envelope, steps));
  let count: usize = 0;
  for (let first: usize = 16; first < steps - 16; first += 4) {
    const here = v128.load(slopes + first * 4);
    // Flipping by the sign of the slope makes a fall look like a rise.
    const sign = v128.and(here, f32x4.splat(-0.0));
    const steepness = v128.xor(here, sign);
    const least = f32x4.pmax(floor, mul(v128.load(envelope + first * 4), f32x4.splat(minShare)));
    let before = least;
    let after = least;
    for (let reach: usize = 1; reach <= RIVAL_STEPS; reach++) {
      before = f32x4.pmax(before, v128.xor(v128.load(slopes + (first - reach) * 4), sign));
      after = f32x4.pmax(after, v128.xor(v128.load(slopes + (first + reach) * 4), sign));
    }
    let lanes = i32x4.bitmask(v128.and(f32x4.gt(steepness, before), f32x4.ge(steepness, after)));
    for (; lanes !== 0; lanes &= lanes - 1) {
      const step = first + ctz(lanes);
      const earlier = <f64>load<f32>(slopes + step * 4 - 4);
      const peak = <f64>load<f32>(slopes + step * 4);
      if (isSteady(envelope + (peak > 0 ? step + STEADY_FROM : step - STEADY_TO) * 4, steadyShare)) continue;
      const later = <f64>load<f32>(slopes + step * 4, 4);
      const vertex = (0.5 * (earlier - later)) / (earlier - 2 * peak + later);
      store<f64>(target + count * 16, (<f64>step + vertex) * <f64>STEP_SAMPLES);
      store<f64>(target + count * 16, copysign(<f64>load<f32>(envelope + step * 4), peak), 8);
      count++;
    }
  }
  return count;
}

/**
 * In each lane, the signs of 32 projections of the spectrum's slope. The slopes are flipped by the `BINS` `signs`,
 * folded into 32 `sums` and mixed by a Hadamard transform: a dense matrix of 1 and -1, at a sixteenth of its cost.
 */
function project(bins: usize, signs: usize, sums: usize): v128 {
  for (let first: usize = 0; first < 32; first++) {
    let sum = f32x4.splat(0);
    for (let bin = first; bin < BINS; bin += 32) {
      const slope = sub(v128.load(bins + bin * 16, 32), v128.load(bins + bin * 16));
      sum = add(sum, mul(slope, v128.load32_splat(signs + bin * 4)));
    }
    v128.store(sums + first * 16, sum);
  }
  for (let leg: usize = 16; leg < 32 * 16; leg *= 2) {
    for (let at: usize = 0; at < 32 * 16; at = (at + leg + 16) & ~leg) {
      const a = v128.load(sums + at);
      const b = v128.load(sums + at + leg);
      v128.store(sums + at, add(a, b));
      v128.store(sums + at + leg, sub(a, b));
    }
  }
  let word = i32x4.splat(0);
  for (let at = sums + 31 * 16; at >= sums; at -= 16) {
    // A true comparison is -1.
    word = i32x4.sub(i32x4.shl(word, 1), f32x4.gt(v128.load(at), f32x4.splat(0)));
  }
  return word;
}

function windowStart(signal: usize, landmarks: usize, index: usize, count: usize, halfWindow: usize): usize {
  return signal + (<usize>(load<f64>(landmarks + min(index, count - 1) * 16) + 0.5) - halfWindow) * 4;
}

/**
 * Describes the spectrum of `signal` around each of `landmarks`, in 16 bytes at `target`: a word of bits from its
 * magnitudes, one from their square roots, then those roots' mean over their maximum as a float32, which is small for a
 * tone. `signs` is [2, BINS]. Works on whole fours.
 */
export function describeLandmarks(
  fft: Fft,
  signal: usize,
  landmarks: usize,
  count: usize,
  window: usize,
  signs: usize,
  target: usize,
): void {
  const frames = fft.frames;
  const bins = fft.spectrum + (FIRST_BIN - 1) * 16;
  const binsEnd = bins + (BINS + 2) * 16;
  for (let first: usize = 0; first < count; first += 4) {
    const a = windowStart(signal, landmarks, first, count, fft.points);
    const b = windowStart(signal, landmarks, first + 1, count, fft.points);
    const c = windowStart(signal, landmarks, first + 2, count, fft.points);
    const d = windowStart(signal, landmarks, first + 3, count, fft.points);
    for (let at: usize = 0; at < fft.points * 8; at += 16) {
      const weights = v128.load(window + at);
      const rowA = mul(v128.load(a + at), weights);
      const rowB = mul(v128.load(b + at), weights);
      const rowC = mul(v128.load(c + at), weights);
      const rowD = mul(v128.load(d + at), weights);
      inline.always(storeTransposed(frames + at * 4, 16, rowA, rowB, rowC, rowD));
    }
    powerSpectrum(fft);

    for (let bin = bins; bin < binsEnd; bin += 16) v128.store(bin, f32x4.sqrt(v128.load(bin)));
    const coarse = project(bins, signs, frames);
    let sum = f32x4.splat(0);
    let greatest = sum;
    for (let bin = bins; bin < binsEnd; bin += 16) {
      const root = f32x4.sqrt(v128.load(bin));
      v128.store(bin, root);
      sum = add(sum, root);
      greatest = f32x4.pmax(greatest, root);
    }
    const fine = project(bins, signs + BINS * 4, frames);
    const breadth = f32x4.div(sum, mul(greatest, f32x4.splat(<f32>(BINS + 2))));
    storeTransposed(target + first * 16, 16, coarse, fine, breadth, breadth);
  }
}
