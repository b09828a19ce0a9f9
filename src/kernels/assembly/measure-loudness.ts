// The K-weighting of ITU-R BS.1770. A recursive filter needs its last output before it can give the next, so each
// quarter of the clip runs in a lane of its own, after a run-up in which the filter forgets how it started.
import { add, mul, storeTransposed, sub } from './lanes';

const RUN_UP_FRAMES = 4;

function frameAt(samples: usize, frame: i32, frames: i32, frameBytes: usize, silence: usize): usize {
  return frame >= 0 && frame < frames ? samples + frame * frameBytes : silence;
}

/**
 * The mean square of each frame after the filter: a second difference, `pole` twice, and then the biquad b0 to a2.
 * `work` has room for 5 frames, and `target` for 3 values more than `frames`.
 */
export function weightedPowers(
  samples: usize,
  frames: i32,
  frameSamples: usize,
  pole: f32,
  b0: f32,
  b1: f32,
  b2: f32,
  a1: f32,
  a2: f32,
  work: usize,
  target: usize,
): void {
  const frameBytes = frameSamples * 4;
  const silence = work + 4 * frameBytes;
  memory.fill(silence, 0, frameBytes);
  const quarter = (frames + 3) >> 2;
  const poles = f32x4.splat(pole);
  const forward0 = f32x4.splat(b0);
  const forward1 = f32x4.splat(b1);
  const forward2 = f32x4.splat(b2);
  const back1 = f32x4.splat(a1);
  const back2 = f32x4.splat(a2);
  // In digital silence the state would decay into subnormal numbers, on which processors crawl.
  const trickle = f32x4.splat((1 - pole) * (1 - pole) * 1e-15);
  let last = f32x4.splat(0);
  let lastStep = last;
  let once = last;
  let twice = last;
  let twiceBefore = last;
  let output = last;
  let outputBefore = last;

  for (let frame = -RUN_UP_FRAMES; frame < quarter; frame++) {
    const a = frameAt(samples, frame, frames, frameBytes, silence);
    const b = frameAt(samples, frame + quarter, frames, frameBytes, silence);
    const c = frameAt(samples, frame + 2 * quarter, frames, frameBytes, silence);
    const d = frameAt(samples, frame + 3 * quarter, frames, frameBytes, silence);
    for (let at: usize = 0; at < frameBytes; at += 16) {
      inline.always(
        storeTransposed(work + at * 4, 16, v128.load(a + at), v128.load(b + at), v128.load(c + at), v128.load(d + at)),
      );
    }
    let squares = f32x4.splat(0);
    for (let at = work; at < silence; at += 16) {
      const current = v128.load(at);
      const step = sub(current, last);
      once = add(add(sub(step, lastStep), trickle), mul(once, poles));
      last = current;
      lastStep = step;
      // The last output comes in last, so that each sample waits for only one product and one difference.
      const earlier = sub(add(mul(twice, forward1), mul(twiceBefore, forward2)), mul(outputBefore, back2));
      twiceBefore = twice;
      twice = add(once, mul(twice, poles));
      outputBefore = output;
      output = sub(add(mul(twice, forward0), earlier), mul(output, back1));
      squares = add(squares, mul(output, output));
    }
    if (frame < 0) continue;
    squares = mul(squares, f32x4.splat(1 / <f32>frameSamples));
    v128.store32_lane(target + frame * 4, squares, 0);
    v128.store32_lane(target + (frame + quarter) * 4, squares, 1);
    v128.store32_lane(target + (frame + 2 * quarter) * 4, squares, 2);
    v128.store32_lane(target + (frame + 3 * quarter) * 4, squares, 3);
  }
}
