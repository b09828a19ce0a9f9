// Convolution by partitioned overlap-save. The filter is cut into blocks, so the transforms stay in the cache however
// long it is. Four consecutive blocks of the signal fill the lanes, and make a group. The filter is real, so the first
// half of the signal rides in the real parts and the second half in the imaginary parts, and the two never mix.
import { Fft, pointAddress, transform } from './fft';
import { imaginary, POINT_BYTES, real } from './fft-passes';
import { add, mul, storeTransposed, sub } from './lanes';

/** Fills `table` with a u32 for each frequency: how far into its frames `transform` leaves it. */
export function writePointOffsets(fft: Fft, table: usize): void {
  for (let bin: usize = 0; bin < fft.points; bin++) store<u32>(table + bin * 4, pointAddress(fft, bin) - fft.frames);
}

/** Transforms the points at `frames` in place. */
function transformAt(fft: Fft, frames: usize): void {
  const own = fft.frames;
  fft.frames = frames;
  transform(fft);
  fft.frames = own;
}

/** Deals `count` values from each of four blocks, `stride` bytes apart, into one part of as many points. */
export function dealBlocks(input: usize, stride: usize, count: usize, parts: usize): void {
  for (const end = input + count * 4; input < end; input += 16, parts += 4 * POINT_BYTES) {
    const third = input + 2 * stride;
    const a = v128.load(input);
    const b = v128.load(input + stride);
    inline.always(storeTransposed(parts, POINT_BYTES, a, b, v128.load(third), v128.load(third + stride)));
  }
}

/** The filter's spectra, the signal's latest groups, and the order in which points are stored. */
export function convolverBytes(fft: Fft, filterGroups: usize): usize {
  return (2 * filterGroups + 1) * fft.points * POINT_BYTES + fft.points * 4;
}

/**
 * Multiplies four blocks of the filter with the signal's blocks that lie 0 to 3 before those of `now`, and sums them.
 * The product of point n goes to `targets[n]` with its parts exchanged, which makes the next transform an inverse one.
 */
function multiplyGroup(filter: usize, now: usize, before: usize, targets: usize, points: usize, adds: bool): void {
  for (const end = targets + points * 4; targets < end; targets += 4) {
    let xRe = real(now);
    let xIm = imaginary(now);
    let hRe = v128.load32_splat(filter);
    let hIm = v128.load32_splat(filter, 16);
    let re = sub(mul(xRe, hRe), mul(xIm, hIm));
    let im = add(mul(xRe, hIm), mul(xIm, hRe));

    // Lanes 2 and 3 of the group before, then lanes 0 and 1 of this one. The odd delays are one shuffle from there.
    const middleRe = v128.shuffle<f32>(real(before), xRe, 2, 3, 4, 5);
    const middleIm = v128.shuffle<f32>(imaginary(before), xIm, 2, 3, 4, 5);
    hRe = v128.load32_splat(filter, 8);
    hIm = v128.load32_splat(filter, 24);
    re = add(re, sub(mul(middleRe, hRe), mul(middleIm, hIm)));
    im = add(im, add(mul(middleRe, hIm), mul(middleIm, hRe)));

    xRe = v128.shuffle<f32>(middleRe, xRe, 1, 2, 5, 6);
    xIm = v128.shuffle<f32>(middleIm, xIm, 1, 2, 5, 6);
    hRe = v128.load32_splat(filter, 4);
    hIm = v128.load32_splat(filter, 20);
    re = add(re, sub(mul(xRe, hRe), mul(xIm, hIm)));
    im = add(im, add(mul(xRe, hIm), mul(xIm, hRe)));

    xRe = v128.shuffle<f32>(real(before), middleRe, 1, 2, 5, 6);
    xIm = v128.shuffle<f32>(imaginary(before), middleIm, 1, 2, 5, 6);
    hRe = v128.load32_splat(filter, 12);
    hIm = v128.load32_splat(filter, 28);
    re = add(re, sub(mul(xRe, hRe), mul(xIm, hIm)));
    im = add(im, add(mul(xRe, hIm), mul(xIm, hRe)));

    const target = load<usize>(targets);
    v128.store(target, adds ? add(real(target), im) : im);
    v128.store(target, adds ? add(imaginary(target), re) : re, 16);
    filter += POINT_BYTES;
    now += POINT_BYTES;
    before += POINT_BYTES;
  }
}

/** Writes the valid half of each of the eight blocks that the inverse transform has left in `fft.frames`. */
function collect(fft: Fft, offsets: usize, first: usize, second: usize): void {
  const blockBytes = fft.points * 2;
  for (let at: usize = 0; at < blockBytes; at += 16) {
    const entry = offsets + blockBytes + at;
    const a = fft.frames + load<u32>(entry);
    const b = fft.frames + load<u32>(entry, 4);
    const c = fft.frames + load<u32>(entry, 8);
    const d = fft.frames + load<u32>(entry, 12);
    inline.always(storeTransposed(first + at, blockBytes, imaginary(a), imaginary(b), imaginary(c), imaginary(d)));
    inline.always(storeTransposed(second + at, blockBytes, real(a), real(b), real(c), real(d)));
  }
}

/**
 * Writes 2 x `halfGroups` groups of output, times `fft.points`. A block is half of `fft.points`. `filter` is padded to
 * whole groups. `input` holds `filterGroups` groups and one block of what comes before the first output's sample.
 */
export function convolve(
  fft: Fft,
  offsets: usize,
  workspace: usize,
  filter: usize,
  filterGroups: usize,
  input: usize,
  halfGroups: usize,
  output: usize,
): void {
  const points = fft.points;
  const blockBytes = points * 2;
  const groupBytes = blockBytes * 4;
  const halfBytes = halfGroups * groupBytes;
  const spectrumBytes = points * POINT_BYTES;
  const slots = filterGroups + 1;
  const ring = workspace + filterGroups * spectrumBytes;
  const targets = ring + slots * spectrumBytes;
  for (let bin: usize = 0; bin < points; bin++) {
    store<usize>(targets + (load<u32>(offsets + bin * 4) / POINT_BYTES) * 4, fft.frames + bin * POINT_BYTES);
  }

  memory.fill(workspace, 0, filterGroups * spectrumBytes);
  for (let part: usize = 0; part < filterGroups; part++) {
    dealBlocks(filter + part * groupBytes, blockBytes, points / 2, workspace + part * spectrumBytes);
    transformAt(fft, workspace + part * spectrumBytes);
  }

  for (let group: usize = 0; group < filterGroups + halfGroups; group++, input += groupBytes) {
    const slot = ring + (group % slots) * spectrumBytes;
    dealBlocks(input, blockBytes, points, slot);
    dealBlocks(input + halfBytes, blockBytes, points, slot + 16);
    transformAt(fft, slot);
    if (group < filterGroups) continue;
    for (let part: usize = 0; part < filterGroups; part++) {
      const now = ring + ((group - part) % slots) * spectrumBytes;
      const before = ring + ((group - part - 1) % slots) * spectrumBytes;
      if (part === 0) inline.always(multiplyGroup(workspace, now, before, targets, points, false));
      else inline.always(multiplyGroup(workspace + part * spectrumBytes, now, before, targets, points, true));
    }
    transform(fft);
    collect(fft, offsets, output, output + halfBytes);
    output += groupBytes;
  }
}
