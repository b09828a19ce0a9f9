// The passes of fft.ts: butterflies of decimation in frequency, for four transforms at once.
import { add, mul, sub } from './lanes';

/** A complex point: four real parts, then four imaginary parts. */
export const POINT_BYTES: usize = 32;

export function real(point: usize): v128 {
  return v128.load(point);
}

export function imaginary(point: usize): v128 {
  return v128.load(point, 16);
}

function put(point: usize, re: v128, im: v128): void {
  v128.store(point, re);
  v128.store(point, im, 16);
}

/** Stores re + i im, times the (cos, sin) pair at `twiddle`. */
function putRotated(point: usize, re: v128, im: v128, twiddle: usize): void {
  const cos = v128.load32_splat(twiddle);
  const sin = v128.load32_splat(twiddle, 4);
  put(point, sub(mul(re, cos), mul(im, sin)), add(mul(re, sin), mul(im, cos)));
}

// Each pass splits every block between `start` and `end` into `radix` legs of `leg` bytes.

export function radix2(start: usize, end: usize, leg: usize, twiddles: usize): void {
  for (let block = start; block < end; block += 2 * leg) {
    for (let a = block, twiddle = twiddles; a < block + leg; a += POINT_BYTES, twiddle += 8) {
      const b = a + leg;
      const re = sub(real(a), real(b));
      const im = sub(imaginary(a), imaginary(b));
      put(a, add(real(a), real(b)), add(imaginary(a), imaginary(b)));
      putRotated(b, re, im, twiddle);
    }
  }
}

export function radix3(start: usize, end: usize, leg: usize, twiddles: usize): void {
  const half = f32x4.splat(0.5);
  const sin120 = f32x4.splat(0.8660254037844386);
  for (let block = start; block < end; block += 3 * leg) {
    for (let a = block, twiddle = twiddles; a < block + leg; a += POINT_BYTES, twiddle += 16) {
      const b = a + leg;
      const c = b + leg;
      const sumRe = add(real(b), real(c));
      const sumIm = add(imaginary(b), imaginary(c));
      const oddRe = mul(sub(real(b), real(c)), sin120);
      const oddIm = mul(sub(imaginary(b), imaginary(c)), sin120);
      const evenRe = sub(real(a), mul(sumRe, half));
      const evenIm = sub(imaginary(a), mul(sumIm, half));
      put(a, add(real(a), sumRe), add(imaginary(a), sumIm));
      putRotated(b, add(evenRe, oddIm), sub(evenIm, oddRe), twiddle);
      putRotated(c, sub(evenRe, oddIm), add(evenIm, oddRe), twiddle + 8);
    }
  }
}

/** `rotate` is false where every twiddle would be 1. */
function butterfly4(a: usize, leg: usize, twiddle: usize, rotate: bool): void {
  const b = a + leg;
  const c = b + leg;
  const d = c + leg;
  const acSumRe = add(real(a), real(c));
  const acDiffRe = sub(real(a), real(c));
  const acSumIm = add(imaginary(a), imaginary(c));
  const acDiffIm = sub(imaginary(a), imaginary(c));
  const bdSumRe = add(real(b), real(d));
  const bdDiffRe = sub(real(b), real(d));
  const bdSumIm = add(imaginary(b), imaginary(d));
  const bdDiffIm = sub(imaginary(b), imaginary(d));
  put(a, add(acSumRe, bdSumRe), add(acSumIm, bdSumIm));
  if (rotate) {
    putRotated(c, sub(acSumRe, bdSumRe), sub(acSumIm, bdSumIm), twiddle + 8);
    putRotated(b, add(acDiffRe, bdDiffIm), sub(acDiffIm, bdDiffRe), twiddle);
    putRotated(d, sub(acDiffRe, bdDiffIm), add(acDiffIm, bdDiffRe), twiddle + 16);
  } else {
    put(c, sub(acSumRe, bdSumRe), sub(acSumIm, bdSumIm));
    put(b, add(acDiffRe, bdDiffIm), sub(acDiffIm, bdDiffRe));
    put(d, sub(acDiffRe, bdDiffIm), add(acDiffIm, bdDiffRe));
  }
}

export function radix4(start: usize, end: usize, leg: usize, twiddles: usize): void {
  for (let block = start; block < end; block += 4 * leg) {
    inline.always(butterfly4(block, leg, 0, false));
    for (let a = block + POINT_BYTES, twiddle = twiddles + 24; a < block + leg; a += POINT_BYTES, twiddle += 24) {
      inline.always(butterfly4(a, leg, twiddle, true));
    }
  }
}

/** The last pass, whose legs are single points. */
export function lastRadix4(start: usize, end: usize): void {
  for (let a = start; a < end; a += 4 * POINT_BYTES) inline.always(butterfly4(a, POINT_BYTES, 0, false));
}

export function radix5(start: usize, end: usize, leg: usize, twiddles: usize): void {
  const cos72 = f32x4.splat(0.30901699437494745);
  const cos144 = f32x4.splat(-0.8090169943749475);
  const sin72 = f32x4.splat(0.9510565162951535);
  const sin144 = f32x4.splat(0.5877852522924731);
  for (let block = start; block < end; block += 5 * leg) {
    for (let a = block, twiddle = twiddles; a < block + leg; a += POINT_BYTES, twiddle += 32) {
      const b = a + leg;
      const c = b + leg;
      const d = c + leg;
      const e = d + leg;
      const aRe = real(a);
      const aIm = imaginary(a);
      const beSumRe = add(real(b), real(e));
      const beDiffRe = sub(real(b), real(e));
      const beSumIm = add(imaginary(b), imaginary(e));
      const beDiffIm = sub(imaginary(b), imaginary(e));
      const cdSumRe = add(real(c), real(d));
      const cdDiffRe = sub(real(c), real(d));
      const cdSumIm = add(imaginary(c), imaginary(d));
      const cdDiffIm = sub(imaginary(c), imaginary(d));
      put(a, add(aRe, add(beSumRe, cdSumRe)), add(aIm, add(beSumIm, cdSumIm)));

      let evenRe = add(aRe, add(mul(beSumRe, cos72), mul(cdSumRe, cos144)));
      let evenIm = add(aIm, add(mul(beSumIm, cos72), mul(cdSumIm, cos144)));
      let oddRe = add(mul(beDiffRe, sin72), mul(cdDiffRe, sin144));
      let oddIm = add(mul(beDiffIm, sin72), mul(cdDiffIm, sin144));
      putRotated(b, add(evenRe, oddIm), sub(evenIm, oddRe), twiddle);
      putRotated(e, sub(evenRe, oddIm), add(evenIm, oddRe), twiddle + 24);

      evenRe = add(aRe, add(mul(beSumRe, cos144), mul(cdSumRe, cos72)));
      evenIm = add(aIm, add(mul(beSumIm, cos144), mul(cdSumIm, cos72)));
      oddRe = sub(mul(beDiffRe, sin144), mul(cdDiffRe, sin72));
      oddIm = sub(mul(beDiffIm, sin144), mul(cdDiffIm, sin72));
      putRotated(c, add(evenRe, oddIm), sub(evenIm, oddRe), twiddle + 8);
      putRotated(d, sub(evenRe, oddIm), add(evenIm, oddRe), twiddle + 16);
    }
  }
}

function weigh(a: v128, aWeight: f32, b: v128, bWeight: f32, c: v128, cWeight: f32): v128 {
  return add(add(mul(a, f32x4.splat(aWeight)), mul(b, f32x4.splat(bWeight))), mul(c, f32x4.splat(cWeight)));
}

export function radix7(start: usize, end: usize, leg: usize, twiddles: usize): void {
  // Of one, two and three sevenths of a turn.
  const cos1: f32 = 0.6234898018587336;
  const cos2: f32 = -0.2225209339563144;
  const cos3: f32 = -0.9009688679024191;
  const sin1: f32 = 0.7818314824680298;
  const sin2: f32 = 0.9749279121818236;
  const sin3: f32 = 0.4338837391175581;
  for (let block = start; block < end; block += 7 * leg) {
    for (let a = block, twiddle = twiddles; a < block + leg; a += POINT_BYTES, twiddle += 48) {
      const b = a + leg;
      const c = b + leg;
      const d = c + leg;
      const e = d + leg;
      const f = e + leg;
      const g = f + leg;
      const aRe = real(a);
      const sum1Re = add(real(b), real(g));
      const sum2Re = add(real(c), real(f));
      const sum3Re = add(real(d), real(e));
      const diff1Re = sub(real(b), real(g));
      const diff2Re = sub(real(c), real(f));
      const diff3Re = sub(real(d), real(e));
      const aIm = imaginary(a);
      const sum1Im = add(imaginary(b), imaginary(g));
      const sum2Im = add(imaginary(c), imaginary(f));
      const sum3Im = add(imaginary(d), imaginary(e));
      const diff1Im = sub(imaginary(b), imaginary(g));
      const diff2Im = sub(imaginary(c), imaginary(f));
      const diff3Im = sub(imaginary(d), imaginary(e));
      put(a, add(add(aRe, sum1Re), add(sum2Re, sum3Re)), add(add(aIm, sum1Im), add(sum2Im, sum3Im)));

      let evenRe = add(aRe, inline.always(weigh(sum1Re, cos1, sum2Re, cos2, sum3Re, cos3)));
      let evenIm = add(aIm, inline.always(weigh(sum1Im, cos1, sum2Im, cos2, sum3Im, cos3)));
      let oddRe = inline.always(weigh(diff1Re, sin1, diff2Re, sin2, diff3Re, sin3));
      let oddIm = inline.always(weigh(diff1Im, sin1, diff2Im, sin2, diff3Im, sin3));
      putRotated(b, add(evenRe, oddIm), sub(evenIm, oddRe), twiddle);
      putRotated(g, sub(evenRe, oddIm), add(evenIm, oddRe), twiddle + 40);

      evenRe = add(aRe, inline.always(weigh(sum1Re, cos2, sum2Re, cos3, sum3Re, cos1)));
      evenIm = add(aIm, inline.always(weigh(sum1Im, cos2, sum2Im, cos3, sum3Im, cos1)));
      oddRe = inline.always(weigh(diff1Re, sin2, diff2Re, -sin3, diff3Re, -sin1));
      oddIm = inline.always(weigh(diff1Im, sin2, diff2Im, -sin3, diff3Im, -sin1));
      putRotated(c, add(evenRe, oddIm), sub(evenIm, oddRe), twiddle + 8);
      putRotated(f, sub(evenRe, oddIm), add(evenIm, oddRe), twiddle + 32);

      evenRe = add(aRe, inline.always(weigh(sum1Re, cos3, sum2Re, cos1, sum3Re, cos2)));
      evenIm = add(aIm, inline.always(weigh(sum1Im, cos3, sum2Im, cos1, sum3Im, cos2)));
      oddRe = inline.always(weigh(diff1Re, sin3, diff2Re, -sin1, diff3Re, sin2));
      oddIm = inline.always(weigh(diff1Im, sin3, diff2Im, -sin1, diff3Im, sin2));
      putRotated(d, add(evenRe, oddIm), sub(evenIm, oddRe), twiddle + 16);
      putRotated(e, sub(evenRe, oddIm), add(evenIm, oddRe), twiddle + 24);
    }
  }
}
