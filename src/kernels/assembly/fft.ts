// The power spectrum of four real frames at once, one in each lane, so no butterfly needs a shuffle.
// A real frame of N samples is transformed as N/2 complex points (even samples real, odd imaginary), in place, by
// decimation in frequency. The output stays in digit-reversed order; the step that separates it reads through a table.
import { imaginary, lastRadix4, POINT_BYTES, radix2, radix3, radix4, radix5, radix7, real } from './fft-passes';
import { add, mul, sub } from './lanes';

@unmanaged
export class Fft {
  /** N/2. A multiple of 4 with no prime factor above 7. */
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
  if (span % 7 === 0) return 7;
  if (span % 5 === 0) return 5;
  if (span % 3 === 0) return 3;
  return ctz(span) % 2 === 1 ? 2 : 4;
}

function storeRotation(target: usize, turns: f64): void {
  store<f32>(target, <f32>Math.cos(2 * Math.PI * turns));
  store<f32>(target, <f32>-Math.sin(2 * Math.PI * turns), 4);
}

/** Where `transform` leaves a frequency. */
export function pointAddress(fft: Fft, frequency: usize): usize {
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

export function releaseFft(fft: Fft): void {
  heap.free(fft.frames);
  heap.free(fft.spectrum);
  heap.free(fft.twiddles);
  heap.free(fft.separation);
  heap.free(changetype<usize>(fft));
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

/** The complex transform of the points in `fft.frames`, in place. */
export function transform(fft: Fft): void {
  const start = fft.frames;
  const end = start + fft.points * POINT_BYTES;
  let twiddles = fft.twiddles;
  for (let span = fft.points; span > 4;) {
    const radix = radixFor(span);
    span /= radix;
    const leg = span * POINT_BYTES;
    if (radix === 4) radix4(start, end, leg, twiddles);
    else if (radix === 7) radix7(start, end, leg, twiddles);
    else if (radix === 5) radix5(start, end, leg, twiddles);
    else if (radix === 3) radix3(start, end, leg, twiddles);
    else radix2(start, end, leg, twiddles);
    twiddles += span * (radix - 1) * 8;
  }
  lastRadix4(start, end);
}

/** Fills `fft.spectrum` with |2 X[k]|^2 of `fft.frames`. Callers cancel the 2 by halving their window, which is free. */
export function powerSpectrum(fft: Fft): void {
  transform(fft);
  separate(fft);
}
