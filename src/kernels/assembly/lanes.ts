// Short names for arithmetic on four float32 lanes. The compiler inlines all of them.

export function add(a: v128, b: v128): v128 {
  return f32x4.add(a, b);
}

export function sub(a: v128, b: v128): v128 {
  return f32x4.sub(a, b);
}

export function mul(a: v128, b: v128): v128 {
  return f32x4.mul(a, b);
}

export function sumLanes(a: v128): f32 {
  return f32x4.extract_lane(a, 0) + f32x4.extract_lane(a, 1) + f32x4.extract_lane(a, 2) + f32x4.extract_lane(a, 3);
}

/** Transposes the 4 x 4 block with rows a, b, c, d, and stores its rows `stride` bytes apart. */
export function storeTransposed(target: usize, stride: usize, a: v128, b: v128, c: v128, d: v128): void {
  const abLow = v128.shuffle<f32>(a, b, 0, 4, 1, 5);
  const abHigh = v128.shuffle<f32>(a, b, 2, 6, 3, 7);
  const cdLow = v128.shuffle<f32>(c, d, 0, 4, 1, 5);
  const cdHigh = v128.shuffle<f32>(c, d, 2, 6, 3, 7);
  v128.store(target, v128.shuffle<f64>(abLow, cdLow, 0, 2));
  v128.store(target + stride, v128.shuffle<f64>(abLow, cdLow, 1, 3));
  v128.store(target + 2 * stride, v128.shuffle<f64>(abHigh, cdHigh, 0, 2));
  v128.store(target + 3 * stride, v128.shuffle<f64>(abHigh, cdHigh, 1, 3));
}

/**
 * The natural logarithm of positive normal numbers, to float32 precision.
 * With x = m * 2^e and m in [sqrt(1/2), sqrt(2)), ln m = 2 atanh((m - 1) / (m + 1)), whose series needs four terms.
 */
export function ln(x: v128): v128 {
  const rootHalfBits = i32x4.splat(0x3f3504f3);
  const one = f32x4.splat(1);
  const exponent = i32x4.shr_s(i32x4.sub(x, rootHalfBits), 23);
  const mantissa = i32x4.sub(x, i32x4.shl(exponent, 23));
  const s = f32x4.div(sub(mantissa, one), add(mantissa, one));
  const s2 = mul(s, s);
  let series = add(mul(s2, f32x4.splat(2.0 / 7)), f32x4.splat(2.0 / 5));
  series = add(mul(s2, series), f32x4.splat(2.0 / 3));
  series = add(mul(s2, series), f32x4.splat(2));
  return add(mul(s, series), mul(f32x4.convert_i32x4_s(exponent), f32x4.splat(<f32>Math.LN2)));
}
