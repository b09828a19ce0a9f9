// Decodes FLAC of one or two channels and up to 16 bits. A predictor needs its last output before it can give the next,
// so four subframes are restored at once, one in each lane. Sums may wrap: with a shift of 15, the lowest 17 bits of a
// sample are still right, and even the difference of two channels has no more.
import {
  bytesRead,
  channelLayout,
  channels,
  COMMON_SHIFT,
  frameSamples,
  frameStart,
  MAX_ORDER,
  maxBlockSamples,
  order,
  readFrameFooter,
  readFrameHeader,
  readSubframe,
  sampleBits,
  wastedBits,
} from './flac-read';
import { mul, storeTransposed } from './lanes';

enum Layout {
  LeftSide = 8,
  SideRight,
  MidSide,
}

/** What is needed to finish a subframe once its lane has been restored. */
@unmanaged
class Lane {
  start: f64;
  samples: u32;
  layout: u32;
  wastedBits: u32;
}

const LANES = memory.data(4 * 32, 16);
const WEIGHTS = memory.data(MAX_ORDER * 16, 16);
/** The silence that every predictor starts from. */
const HISTORY_BYTES: usize = MAX_ORDER * 16;

let bytesUsed: u32 = 0;

function laneAt(index: u32): Lane {
  return changetype<Lane>(LANES + index * 32);
}

function rowBytesFor(blockSamples: u32): usize {
  return ((blockSamples + 3) & ~3) * 4 + 64;
}

/** The workspace holds the history, the four lanes side by side, and then each lane as a row. */
export function flacWorkspaceBytes(blockSamples: u32): usize {
  return HISTORY_BYTES + 8 * rowBytesFor(blockSamples);
}

/** The terms of four lags, the first of which has its weights at `weights` and the last its samples at `oldest`. */
function weighFour(weights: usize, oldest: usize): v128 {
  return i32x4.add(
    i32x4.add(
      i32x4.mul(v128.load(weights), v128.load(oldest, 48)),
      i32x4.mul(v128.load(weights, 16), v128.load(oldest, 32)),
    ),
    i32x4.add(
      i32x4.mul(v128.load(weights, 32), v128.load(oldest, 16)),
      i32x4.mul(v128.load(weights, 48), v128.load(oldest)),
    ),
  );
}

/** Turns the folded residuals at `at` into samples, given the four before, newest first. */
function restoreOne(at: usize, lags: u32, a: v128, b: v128, c: v128, d: v128): v128 {
  const folded = v128.load(at);
  const residual = v128.xor(i32x4.shr_u(folded, 1), i32x4.shr_s(i32x4.shl(folded, 31), 31));
  let sum = i32x4.add(i32x4.shl(residual, COMMON_SHIFT), inline.always(weighFour(WEIGHTS + 64, at - 128)));
  for (let lag: u32 = 8; lag < lags; lag += 4) {
    sum = i32x4.add(sum, inline.always(weighFour(WEIGHTS + lag * 16, at - 64 - lag * 16)));
  }
  sum = i32x4.add(sum, i32x4.add(i32x4.mul(v128.load(WEIGHTS, 48), d), i32x4.mul(v128.load(WEIGHTS, 32), c)));
  sum = i32x4.add(sum, i32x4.mul(v128.load(WEIGHTS, 16), b));
  const samples = i32x4.shr_s(i32x4.add(sum, i32x4.mul(v128.load(WEIGHTS), a)), COMMON_SHIFT);
  v128.store(at, samples);
  return samples;
}

function restore(at: usize, count: u32, lags: u32, rows: usize, rowBytes: usize): void {
  let a = i32x4.splat(0);
  let b = a;
  let c = a;
  let d = a;
  for (const end = at + count * 16; at < end; at += 64, rows += 16) {
    a = inline.always(restoreOne(at, lags, d, c, b, a));
    b = inline.always(restoreOne(at + 16, lags, a, d, c, b));
    c = inline.always(restoreOne(at + 32, lags, b, a, d, c));
    d = inline.always(restoreOne(at + 48, lags, c, b, a, d));
    inline.always(storeTransposed(rows, rowBytes, a, b, c, d));
  }
}

/**
 * Writes the part of a frame that lies in [start, end) as float32, in whole fours. Unless `toLeft` is 0, a stereo frame's
 * channels are also written `toLeft` and `toRight` bytes further on.
 */
function emit(
  index: u32,
  row: usize,
  rowBytes: usize,
  start: f64,
  end: f64,
  channel: i32,
  target: usize,
  toLeft: usize,
  toRight: usize,
): void {
  const lane = laneAt(index);
  const from = max(start, lane.start);
  const to = min(end, lane.start + lane.samples);
  if (to <= from) return;
  row += <usize>(from - lane.start) * 4;
  target += <usize>(from - start) * 4;
  const targetEnd = target + <usize>(to - from) * 4;
  const step = <f32>1 / <f32>((<u32>1) << (sampleBits - 1));
  if (channels === 1) {
    const scale = f32x4.splat(step * <f32>((<u32>1) << lane.wastedBits));
    for (; target < targetEnd; target += 16, row += 16)
      v128.store(target, mul(f32x4.convert_i32x4_s(v128.load(row)), scale));
    return;
  }

  const layout = lane.layout;
  const firstWasted = lane.wastedBits;
  const secondWasted = laneAt(index + 1).wastedBits;
  for (const scale = f32x4.splat(step / 2); target < targetEnd; target += 16, row += 16) {
    let left = i32x4.shl(v128.load(row), firstWasted);
    let right = i32x4.shl(v128.load(row + rowBytes), secondWasted);
    if (layout === Layout.MidSide) left = i32x4.add(left, i32x4.sub(right, i32x4.shr_s(right, 1)));
    if (layout === Layout.SideRight) left = i32x4.add(left, right);
    else if (layout >= <u32>Layout.LeftSide) right = i32x4.sub(left, right);
    if (toLeft) {
      v128.store(target + toLeft, mul(f32x4.convert_i32x4_s(i32x4.add(left, left)), scale));
      v128.store(target + toRight, mul(f32x4.convert_i32x4_s(i32x4.add(right, right)), scale));
    }
    const twice = i32x4.add(channel === 1 ? right : left, channel === 0 ? left : right);
    v128.store(target, mul(f32x4.convert_i32x4_s(twice), scale));
  }
}

/** Reads the frame that starts with sample `next` into lanes from `first`. Returns its largest order, or -1. */
function readFrame(next: f64, first: u32, residuals: usize): i32 {
  if (!readFrameHeader() || frameStart !== next) return -1;
  let lags: u32 = 0;
  for (let channel: u32 = 0; channel < channels; channel++) {
    const index = first + channel;
    const isSide = channelLayout >= <u32>Layout.LeftSide && channel === <u32>(channelLayout !== Layout.SideRight);
    if (!readSubframe(sampleBits + <u32>isSide, residuals + index * 4, WEIGHTS + index * 4)) return -1;
    const lane = laneAt(index);
    lane.start = next;
    lane.samples = frameSamples;
    lane.layout = channelLayout;
    lane.wastedBits = wastedBits;
    lags = max(lags, order);
  }
  return readFrameFooter(bytesUsed) ? lags : -1;
}

/**
 * Decodes from the start of the window, where the frame with sample `next` must be, until `end` or the first frame that
 * is incomplete or damaged. Samples [start, end) go to `target`; a `channel` of -1 averages. Unless they are 0, `left` and
 * `right` get the two channels as well. Returns the next sample.
 */
export function decodeFlac(
  workspace: usize,
  next: f64,
  start: f64,
  end: f64,
  channel: i32,
  target: usize,
  left: usize,
  right: usize,
): f64 {
  const rowBytes = rowBytesFor(maxBlockSamples);
  const residuals = workspace + HISTORY_BYTES;
  const rows = residuals + 4 * rowBytes;
  memory.fill(workspace, 0, HISTORY_BYTES);
  bytesUsed = 0;
  for (let filled: u32 = 4; filled === 4;) {
    memory.fill(WEIGHTS, 0, MAX_ORDER * 16);
    let lags = 0;
    let longest: u32 = 0;
    for (filled = 0; filled < 4 && next < end; filled += channels) {
      const frameLags = readFrame(next, filled, residuals);
      if (frameLags < 0) break;
      lags = max(lags, frameLags);
      longest = max(longest, frameSamples);
      next += frameSamples;
      bytesUsed = bytesRead();
    }
    restore(residuals, longest, lags, rows, rowBytes);
    for (let index: u32 = 0; index < filled; index += channels) {
      emit(
        index,
        rows + index * rowBytes,
        rowBytes,
        start,
        end,
        channel,
        target,
        left ? left - target : 0,
        right - target,
      );
    }
  }
  return next;
}

/** The size of the frames that the last `decodeFlac` decoded. */
export function flacBytesUsed(): u32 {
  return bytesUsed;
}
