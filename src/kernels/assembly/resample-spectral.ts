// Resampling by overlap-save: a block is transformed, its low bins are weighted, and a transform of another length takes
// them back. The weights are real, so real and imaginary parts never mix, and four complex lanes carry eight blocks.
import { Fft, pointAddress, transform } from './fft';
import { imaginary, POINT_BYTES, real } from './fft-passes';
import { mul, storeTransposed } from './lanes';

/** For each point of `backward`: the address of the bin that it takes, its gain, and where its output ends up. */
const ENTRY_BYTES: usize = 12;

/** Fills `table`, of 12 bytes for each point of `backward`. `gains` is by bin, below half of the shorter transform. */
export function prepareSpectralTable(forward: Fft, backward: Fft, gains: usize, table: usize): void {
  const bins = min(forward.points, backward.points) / 2;
  for (let point: usize = 0; point < backward.points; point++, table += ENTRY_BYTES) {
    // A forward transform of the mirrored spectrum is the inverse transform.
    const bin = min(point, backward.points - point);
    const source = bin === point ? (forward.points - bin) % forward.points : bin;
    store<usize>(table, bin < bins ? pointAddress(forward, source) : forward.frames);
    store<f32>(table, bin < bins ? load<f32>(gains + bin * 4) : 0, 4);
    store<usize>(table, pointAddress(backward, point), 8);
  }
}

/** Deals `count` samples from each of eight blocks, `stride` bytes apart, into points. */
function deal(input: usize, stride: usize, count: usize, points: usize): void {
  for (const end = input + count * 4; input < end; input += 16, points += 4 * POINT_BYTES) {
    inline.always(dealFour(input, stride, points));
    inline.always(dealFour(input + 4 * stride, stride, points + 16));
  }
}

function dealFour(input: usize, stride: usize, points: usize): void {
  const third = input + 2 * stride;
  inline.always(
    storeTransposed(
      points,
      POINT_BYTES,
      v128.load(input),
      v128.load(input + stride),
      v128.load(third),
      v128.load(third + stride),
    ),
  );
}

/**
 * Turns eight hops of input into eight of output. `input` starts `lead` samples (a multiple of 4) before the first hop,
 * and runs to the end of the last block. Up to three values after the output are overwritten.
 */
export function resampleSpectral(
  forward: Fft,
  backward: Fft,
  table: usize,
  input: usize,
  lead: usize,
  hopIn: usize,
  hopOut: usize,
  output: usize,
): void {
  // A transform is circular, so with the lead at the end, the hop starts at point 0 on both sides.
  const rest = forward.points - lead;
  deal(input, hopIn * 4, lead, forward.frames + rest * POINT_BYTES);
  deal(input + lead * 4, hopIn * 4, rest, forward.frames);
  transform(forward);

  const end = backward.frames + backward.points * POINT_BYTES;
  for (let point = backward.frames, entry = table; point < end; point += POINT_BYTES, entry += ENTRY_BYTES) {
    const bin = load<usize>(entry);
    const gain = v128.load32_splat(entry, 4);
    v128.store(point, mul(real(bin), gain));
    v128.store(point, mul(imaginary(bin), gain), 16);
  }
  transform(backward);

  // Backwards, so that where a hop overruns into the next, that one is written later.
  const stride = hopOut * 4;
  for (let first = (hopOut + 3) & ~3; first > 0;) {
    first -= 4;
    const entry = table + first * ENTRY_BYTES;
    const a = load<usize>(entry, 8);
    const b = load<usize>(entry, 8 + ENTRY_BYTES);
    const c = load<usize>(entry, 8 + 2 * ENTRY_BYTES);
    const d = load<usize>(entry, 8 + 3 * ENTRY_BYTES);
    const target = output + first * 4;
    inline.always(storeTransposed(target, stride, real(a), real(b), real(c), real(d)));
    inline.always(storeTransposed(target + 4 * stride, stride, imaginary(a), imaginary(b), imaginary(c), imaginary(d)));
  }
}
