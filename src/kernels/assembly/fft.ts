// The power spectrum of four real frames at once, one in each lane, so no butterfly needs a shuffle.
// A real frame of N samples is transformed as N/2 complex points (even samples real, odd imaginary), in place, by
// decimation in frequency. The output stays in digit-reversed order; the step that separates it reads through a table.
import { add, mul, sub } from './lanes';

/** A complex point: four real parts, then four imaginary parts. */
const POINT_BYTES: usize = 32;

@unmanaged
export class Fft {
  /** N/2. A multiple of 4 with no prime factor above 5. */
  points: usize;
  /** N vectors: the frames on the way in. Overwritten by the transform. */
  frames: usize;
  /** N/2 + 1 vectors, then three of zeros so that bins can be read in fours. */
  spectrum: usize;
  /** (cos, sin) pairs, in the order that the passes use them. */
  twiddles: usize;
  /** For k = 1 .. N/4: the addresses of points k and N/2 - k, then cos and sin of -2 pi k / N. */
  separation: usize;
}

/** Odd factors and a lone 2 go first, so that the last pass, which needs no twiddles, is always radix 4. */
function radixFor(span: usize): usize {
  if (span % 5 === 0) return 5;
  if (span % 3 === 0) return 3;
  return ctz(span) % 2 === 1 ? 2 : 4;
}

function storeRotation(target: usize, turns: f64): void {
  store<f32>(target, <f32>Math.cos(2 * Math.PI * turns));
  store<f32>(target, <f32>-Math.sin(2 * Math.PI * turns), 4);
}

function pointAddress(fft: Fft, frequency: usize): usize {
  let address = fft.frames;
  for (let span = fft.points; span > 1;) {
    const radix = radixFor(span);
    span /= radix;
    address += (frequency % radix) * span * POINT_BYTES;
    frequency /= radix;
  }
  return address;
}

export function createFft(size: usize): Fft {
  const fft = new Fft();
  const points = size / 2;
  fft.points = points;
  fft.frames = heap.alloc(points * POINT_BYTES);
  fft.spectrum = heap.alloc((points + 4) * 16);
  memory.fill(fft.spectrum, 0, (points + 4) * 16);

  fft.twiddles = heap.alloc(points * 8);
  let twiddle = fft.twiddles;
  for (let span = points; span > 4; span /= radixFor(span)) {
    const radix = radixFor(span);
    for (let index: usize = 0; index < span / radix; index++) {
      for (let leg: usize = 1; leg < radix; leg++, twiddle += 8) storeRotation(twiddle, <f64>(index * leg) / <f64>span);
    }
  }

  fft.separation = heap.alloc(points * 8);
  for (let k: usize = 1, entry = fft.separation; k <= points / 2; k++, entry += 16) {
    store<usize>(entry, pointAddress(fft, k));
    store<usize>(entry, pointAddress(fft, points - k), 4);
    storeRotation(entry + 8, <f64>k / <f64>size);
  }
  return fft;
}

function real(point: usize): v128 {
  return v128.load(point);
}

function imaginary(point: usize): v128 {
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

function radix2(start: usize, end: usize, leg: usize, twiddles: usize): void {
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

function radix3(start: usize, end: usize, leg: usize, twiddles: usize): void {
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

function radix4(start: usize, end: usize, leg: usize, twiddles: usize): void {
  for (let block = start; block < end; block += 4 * leg) {
    inline.always(butterfly4(block, leg, 0, false));
    for (let a = block + POINT_BYTES, twiddle = twiddles + 24; a < block + leg; a += POINT_BYTES, twiddle += 24) {
      inline.always(butterfly4(a, leg, twiddle, true));
    }
  }
}

function radix5(start: usize, end: usize, leg: usize, twiddles: usize): void {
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

/** Separates the transforms of the even and odd samples, joins them, and squares. Bins k and N/2 - k share the work. */
function separate(fft: Fft): void {
  let low = fft.spectrum;
  let high = low + fft.points * 16;
  const dc = add(real(fft.frames), imaginary(fft.frames));
  const nyquist = sub(real(fft.frames), imaginary(fft.frames));
  v128.store(low, mul(add(dc, dc), add(dc, dc)));
  v128.store(high, mul(add(nyquist, nyquist), add(nyquist, nyquist)));

  for (let entry = fft.separation; low < high; entry += 16) {
    low += 16;
    high -= 16;
    const a = load<usize>(entry);
    const b = load<usize>(entry, 4);
    const cos = v128.load32_splat(entry, 8);
    const sin = v128.load32_splat(entry, 12);
    const evenRe = add(real(a), real(b));
    const evenIm = sub(imaginary(a), imaginary(b));
    const oddRe = add(imaginary(a), imaginary(b));
    const oddIm = sub(real(b), real(a));
    const turnedRe = sub(mul(oddRe, cos), mul(oddIm, sin));
    const turnedIm = add(mul(oddRe, sin), mul(oddIm, cos));
    const lowRe = add(evenRe, turnedRe);
    const lowIm = add(evenIm, turnedIm);
    const highRe = sub(evenRe, turnedRe);
    const highIm = sub(evenIm, turnedIm);
    v128.store(low, add(mul(lowRe, lowRe), mul(lowIm, lowIm)));
    v128.store(high, add(mul(highRe, highRe), mul(highIm, highIm)));
  }
}

/** Fills `fft.spectrum` with |2 X[k]|^2 of `fft.frames`. Callers cancel the 2 by halving their window, which is free. */
export function powerSpectrum(fft: Fft): void {
  const start = fft.frames;
  const end = start + fft.points * POINT_BYTES;
  let twiddles = fft.twiddles;
  for (let span = fft.points; span > 4;) {
    const radix = radixFor(span);
    span /= radix;
    const leg = span * POINT_BYTES;
    if (radix === 4) radix4(start, end, leg, twiddles);
    else if (radix === 5) radix5(start, end, leg, twiddles);
    else if (radix === 3) radix3(start, end, leg, twiddles);
    else radix2(start, end, leg, twiddles);
    twiddles += span * (radix - 1) * 8;
  }
  for (let a = start; a < end; a += 4 * POINT_BYTES) inline.always(butterfly4(a, POINT_BYTES, 0, false));
  separate(fft);
}
