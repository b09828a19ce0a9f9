// The inner loops of src/augment.
import { add, ln, mul, sub } from './lanes';

export { convolve, convolverBytes, writePointOffsets } from './augment-convolve';
export { addProjectedFrames, stepEstimate } from './augment-phase';
export { logsOfPowers } from './spectra';

/** target += gain * source. */
export function mixInto(target: usize, source: usize, count: usize, gain: f32): void {
  const gains = f32x4.splat(gain);
  const end = target + count * 4;
  for (; target + 16 <= end; target += 16, source += 16) {
    v128.store(target, add(v128.load(target), mul(v128.load(source), gains)));
  }
  for (; target < end; target += 4, source += 4) store<f32>(target, load<f32>(target) + load<f32>(source) * gain);
}

/** Makes echo[n] = input[n] + gain * echo[n - delay], and adds it to `target`. `delay` is 4 or more. */
export function addComb(target: usize, input: usize, echo: usize, count: usize, delay: usize, gain: f32): void {
  const gains = f32x4.splat(gain);
  const head = min(count, delay) * 4;
  memory.copy(echo, input, head);
  for (let at = head; at < count * 4; at += 16) {
    v128.store(echo + at, add(v128.load(input + at), mul(v128.load(echo + at - delay * 4), gains)));
  }
  mixInto(target, echo, count, 1);
}

function rotateLeft(words: v128, bits: i32): v128 {
  return v128.or(i32x4.shl(words, bits), i32x4.shr_u(words, 32 - bits));
}

/** Steps four xoshiro128+ generators, whose four words each are at `state`, and gives the top 24 bits as (0, 1]. */
function uniform(state: usize): v128 {
  const a = v128.load(state);
  const b = v128.load(state, 16);
  const c = v128.xor(v128.load(state, 32), a);
  const last = v128.load(state, 48);
  const d = v128.xor(last, b);
  v128.store(state, v128.xor(a, d));
  v128.store(state, v128.xor(b, c), 16);
  v128.store(state, v128.xor(c, i32x4.shl(b, 9)), 32);
  v128.store(state, rotateLeft(d, 11), 48);
  const top = i32x4.add(i32x4.shr_u(i32x4.add(a, last), 8), i32x4.splat(1));
  return mul(f32x4.convert_i32x4_s(top), f32x4.splat(1.0 / 16777216));
}

/** Standard normal numbers, by Box and Muller. `state` is 64 random bytes. It may write seven values past the end. */
export function fillNormal(target: usize, count: usize, state: usize): void {
  const one = f32x4.splat(1);
  for (const end = target + count * 4; target < end; target += 32) {
    const radius = f32x4.sqrt(mul(inline.always(ln(inline.always(uniform(state)))), f32x4.splat(-2)));
    // A quarter of the angle lies within an eighth of a turn, where short series suffice. It is then doubled twice.
    const x = mul(sub(inline.always(uniform(state)), f32x4.splat(0.5)), f32x4.splat(<f32>(Math.PI / 2)));
    const x2 = mul(x, x);
    let sin = sub(one, mul(x2, f32x4.splat(1.0 / 42)));
    sin = sub(one, mul(mul(x2, f32x4.splat(1.0 / 20)), sin));
    sin = mul(x, sub(one, mul(mul(x2, f32x4.splat(1.0 / 6)), sin)));
    const halfSin = mul(add(sin, sin), f32x4.sqrt(sub(one, mul(sin, sin))));
    const halfCos = sub(one, mul(add(sin, sin), sin));
    v128.store(target, mul(radius, mul(add(halfSin, halfSin), halfCos)));
    v128.store(target, mul(radius, sub(one, mul(add(halfSin, halfSin), halfSin))), 16);
  }
}
