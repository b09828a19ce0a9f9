// One round of Griffin and Lim's search for a waveform that has given magnitudes.
import { dealBlocks } from './augment-convolve';
import { Fft, transform } from './fft';
import { imaginary, POINT_BYTES, real } from './fft-passes';
import { add, mul, storeTransposed, sub } from './lanes';

/**
 * Gives each frame of `signal` the power in its row of `powers`, keeps its phases, and adds it to `target`, windowed
 * again and times `fft.points`. `frames` is a multiple of 4. `window` is padded to `fft.points`, and `spare` holds as
 * many points.
 */
export function addProjectedFrames(
  fft: Fft,
  offsets: usize,
  spare: usize,
  window: usize,
  signal: usize,
  frames: usize,
  hopSamples: usize,
  powers: usize,
  target: usize,
): void {
  const points = fft.points;
  const hop = hopSamples * 4;
  const row = (points / 2 + 1) * 4;
  const start = fft.frames;
  for (let frame: usize = 0; frame < frames; frame += 4, signal += 4 * hop, target += 4 * hop, powers += 4 * row) {
    fft.frames = spare;
    dealBlocks(signal, hop, points, spare);
    for (let n: usize = 0, point = spare; n < points; n++, point += POINT_BYTES) {
      v128.store(point, mul(real(point), v128.load32_splat(window + n * 4)));
      v128.store(point, f32x4.splat(0), 16);
    }
    transform(fft);
    fft.frames = start;

    // The forward transform of the conjugate is the inverse transform, since the result is real.
    for (let bin: usize = 0; bin <= points / 2; bin++) {
      const point = spare + load<u32>(offsets + bin * 4);
      const wanted = powers + bin * 4;
      const power = f32x4(
        load<f32>(wanted),
        load<f32>(wanted + row),
        load<f32>(wanted + 2 * row),
        load<f32>(wanted + 3 * row),
      );
      const has = add(add(mul(real(point), real(point)), mul(imaginary(point), imaginary(point))), f32x4.splat(1e-24));
      const gain = f32x4.div(f32x4.sqrt(power), f32x4.sqrt(has));
      const re = mul(real(point), gain);
      const im = mul(imaginary(point), gain);
      const mirror = start + (bin === 0 ? 0 : points - bin) * POINT_BYTES;
      v128.store(mirror, re);
      v128.store(mirror, im, 16);
      v128.store(start + bin * POINT_BYTES, re);
      v128.store(start + bin * POINT_BYTES, f32x4.neg(im), 16);
    }
    transform(fft);

    for (let at: usize = 0; at < points * 4; at += 16) {
      const a = real(start + load<u32>(offsets + at));
      const b = real(start + load<u32>(offsets + at, 4));
      const c = real(start + load<u32>(offsets + at, 8));
      const d = real(start + load<u32>(offsets + at, 12));
      inline.always(storeTransposed(spare + at, points * 4, a, b, c, d));
    }
    for (let lane: usize = 0; lane < 4; lane++) {
      for (let at: usize = 0, to = target + lane * hop; at < points * 4; at += 16, to += 16) {
        v128.store(to, add(v128.load(to), mul(v128.load(spare + lane * points * 4 + at), v128.load(window + at))));
      }
    }
  }
}

/** Weighs the frames' `sum` into `latest`, clears it, and sets `estimate` that much further on, times `momentum`. */
export function stepEstimate(
  sum: usize,
  weights: usize,
  latest: usize,
  estimate: usize,
  count: usize,
  momentum: f32,
): void {
  for (let at: usize = 0; at < count * 4; at += 16) {
    const next = mul(v128.load(sum + at), v128.load(weights + at));
    v128.store(estimate + at, add(next, mul(sub(next, v128.load(latest + at)), f32x4.splat(momentum))));
    v128.store(latest + at, next);
    v128.store(sum + at, f32x4.splat(0));
  }
}
