// Parses FLAC frames (RFC 9639) from a window of a file, which lies backwards in memory: see flac-bits.ts.
// The bytes are not trusted. Reading stops at most a few hundred bytes past the window, and writing stays within a lane.
import { crc16, crc8, rateOfCode, reverseBytes } from './flac-bits';

export const MAX_ORDER: u32 = 32;
/** Every predictor is scaled to this shift, the largest that FLAC allows, so that lanes can share it. */
export const COMMON_SHIFT: u32 = 15;
/** A load gives at least this many bits, wherever in a byte it starts. */
const PEEK_BITS: u32 = 57;

/** The weights of the fixed predictors, four for each order from 0 to 4. */
const FIXED_WEIGHTS = memory.data<i8>([0, 0, 0, 0, 1, 0, 0, 0, 2, -1, 0, 0, 3, -3, 1, 0, 4, -6, 4, -1]);
const SAMPLE_BITS = memory.data<u8>([0, 8, 12, 1, 16, 20, 24, 32]);
const WARM_UP = memory.data(MAX_ORDER * 4, 4);

export let channels: u32 = 0;
export let sampleBits: u32 = 0;
export let maxBlockSamples: u32 = 0;
let rateHz: u32 = 0;

let windowTop: usize = 0;
let windowBits: u32 = 0;
/** In bits, from the start of the window. */
let position: u32 = 0;

// What the last header and subframe said.
export let frameStart: f64 = 0;
export let frameSamples: u32 = 0;
export let channelLayout: u32 = 0;
export let order: u32 = 0;
export let wastedBits: u32 = 0;

/** Takes `count` bytes of a stream, and reverses them in place. */
export function setFlacWindow(
  bytes: usize,
  count: u32,
  streamRateHz: u32,
  streamChannels: u32,
  streamSampleBits: u32,
  streamMaxBlockSamples: u32,
): void {
  reverseBytes(bytes, bytes + count);
  windowTop = bytes + count;
  windowBits = count * 8;
  position = 0;
  rateHz = streamRateHz;
  channels = streamChannels;
  sampleBits = streamSampleBits;
  maxBlockSamples = streamMaxBlockSamples;
}

export function bytesRead(): u32 {
  return position >> 3;
}

function peek(): u64 {
  return load<u64>(windowTop - 8 - (position >> 3)) << (position & 7);
}

function take(bits: u32): u32 {
  const value = <u32>((peek() >> 1) >> (63 - bits));
  position += bits;
  return value;
}

function takeSigned(bits: u32): i32 {
  return bits ? (<i32>(take(bits) << (32 - bits))) >> (32 - bits) : 0;
}

function takeUnary(): u32 {
  const start = position;
  while (position < windowBits && peek() >> 32 === 0) position += 32;
  position += <u32>clz(peek()) + 1;
  return position - start - 1;
}

/** False unless a header that suits the stream starts here. */
export function readFrameHeader(): bool {
  const start = windowTop - bytesRead();
  if (position >= windowBits || take(15) !== 0x7ffc) return false;
  const countsSamples = take(1);
  const sizeCode = take(4);
  const rateCode = take(4);
  channelLayout = take(4);
  const bits = <u32>load<u8>(SAMPLE_BITS + take(3));
  if (take(1) || sizeCode === 0 || rateCode === 15 || channelLayout > 10) return false;
  if ((channelLayout < 8 ? channelLayout + 1 : 2) !== channels || (bits && bits !== sampleBits)) return false;

  // A number in the manner of UTF-8.
  const ones = <u32>clz(~peek());
  if (ones === 1 || ones > 7) return false;
  let number = <u64>(take(8) & (127 >> ones));
  for (let byte: u32 = 1; byte < ones; byte++) number = (number << 6) | (take(8) & 63);
  frameStart = <f64>(countsSamples ? number : number * maxBlockSamples);

  if (sizeCode === 1) frameSamples = 192;
  else if (sizeCode < 6) frameSamples = 144 << sizeCode;
  else frameSamples = sizeCode < 8 ? take(8 * (sizeCode - 5)) + 1 : 1 << sizeCode;
  let frameRateHz: u32;
  if (rateCode < 12) frameRateHz = rateCode ? rateOfCode(rateCode) : rateHz;
  else frameRateHz = rateCode === 12 ? take(8) * 1000 : take(16) * (rateCode === 13 ? 1 : 10);
  position += 8;
  if (position > windowBits || frameRateHz !== rateHz || frameSamples > maxBlockSamples) return false;
  return crc8(start, windowTop - bytesRead()) === 0;
}

/** Ends a frame that began at byte `start` of the window. False if it is incomplete or does not match its checksum. */
export function readFrameFooter(start: u32): bool {
  position = ((position + 7) & ~7) + 16;
  return position <= windowBits && crc16(windowTop - start, windowTop - bytesRead()) === 0;
}

function isHeaderAt(byte: u32): bool {
  position = byte * 8;
  return load<u8>(windowTop - 1 - byte) === 0xff && readFrameHeader();
}

/** Where the window's first frame header is, or -1. `flacFrameStart` then gives that frame's first sample. */
export function findFlacFrame(): i32 {
  for (let byte: u32 = 0; byte < windowBits >> 3; byte++) if (isHeaderAt(byte)) return byte;
  return -1;
}

export function flacFrameStart(): f64 {
  return frameStart;
}

/** Whether the window ends with an intact frame, and that frame with sample `sampleCount` - 1. */
export function endsFlacStream(sampleCount: f64): bool {
  const size = windowBits >> 3;
  for (let byte = size; byte-- > 0;) {
    if (!isHeaderAt(byte) || frameStart + frameSamples !== sampleCount) continue;
    return crc16(windowTop - byte, windowTop - size) === 0;
  }
  return false;
}

/** 0, -1, 1, -2, ... become 0, 1, 2, 3, ... */
function fold(value: i32): u32 {
  return (value << 1) ^ (value >> 31);
}

/** Four codes from each load. Stops at the first four that are too long, and returns where. */
function takeRiceQuickly(target: usize, end: usize, riceBits: u32): usize {
  const top = windowTop - 8;
  const limit = windowBits;
  const fixedLength = <u64>riceBits + 1;
  // A code read as a number is its low bits plus its stop bit, so one is taken off the count of zeros.
  const codeShift = 64 - fixedLength;
  let at = position;
  for (; target + 48 < end && at < limit; target += 64) {
    let word = load<u64>(top - (at >> 3)) << (at & 7);
    const a = clz(word);
    word <<= a;
    store<u32>(target, <u32>(word >> codeShift) + ((<u32>a - 1) << riceBits));
    word <<= fixedLength;
    const b = clz(word);
    word <<= b;
    store<u32>(target, <u32>(word >> codeShift) + ((<u32>b - 1) << riceBits), 16);
    word <<= fixedLength;
    const c = clz(word);
    word <<= c;
    store<u32>(target, <u32>(word >> codeShift) + ((<u32>c - 1) << riceBits), 32);
    word <<= fixedLength;
    const d = clz(word);
    store<u32>(target, <u32>((word << d) >> codeShift) + ((<u32>d - 1) << riceBits), 48);
    const length = <u32>(4 * fixedLength + a + b + c + d);
    if (length > PEEK_BITS) break;
    at += length;
  }
  position = at;
  return target;
}

function takePlain(target: usize, end: usize, bits: u32): void {
  for (; target < end && position < windowBits; target += 16) store<u32>(target, fold(takeSigned(bits)));
}

function takeResiduals(lane: usize): bool {
  const method = take(2);
  const level = take(4);
  const size = frameSamples >> level;
  if (method > 1 || size << level !== frameSamples || size < order) return false;
  let target = lane + order * 16;
  for (let end = lane + size * 16; end <= lane + frameSamples * 16; target = end, end += size * 16) {
    if (position >= windowBits) return false;
    const riceBits = take(4 + method);
    if (riceBits === (16 << method) - 1) {
      takePlain(target, end, take(5));
      continue;
    }
    while ((target = takeRiceQuickly(target, end, riceBits)) < end) {
      if (position >= windowBits) return false;
      store<u32>(target, (takeUnary() << riceBits) | take(riceBits));
      target += 16;
    }
  }
  return true;
}

/**
 * Reads a subframe as folded residuals at `lane`, and weights by lag at `weights`, which must be zero; both are 32-bit
 * values 16 bytes apart. Every kind of subframe becomes one predictor that starts from silence. False if it is invalid.
 */
export function readSubframe(bits: u32, lane: usize, weights: usize): bool {
  if (position >= windowBits) return false;
  const kind = take(7);
  wastedBits = take(1) ? takeUnary() + 1 : 0;
  if (wastedBits >= bits) return false;
  bits -= wastedBits;
  const end = lane + frameSamples * 16;
  order = 0;
  if (kind === 0) {
    for (const value = fold(takeSigned(bits)); lane < end; lane += 16) store<u32>(lane, value);
    return true;
  }
  if (kind === 1) {
    takePlain(lane, end, bits);
    return true;
  }
  const isFixed = kind >= 8 && kind <= 12;
  if (!isFixed && kind >> 5 !== 1) return false;
  order = isFixed ? kind - 8 : kind - 31;
  if (order > frameSamples) return false;

  for (let index: u32 = 0; index < order; index++) store<i32>(WARM_UP + index * 4, takeSigned(bits));
  const weightBits: u32 = isFixed ? 0 : take(4) + 1;
  const shift: u32 = isFixed ? 0 : take(5);
  if (weightBits > 15 || shift > COMMON_SHIFT) return false;
  for (let lag: u32 = 0; lag < order; lag++) {
    const weight = isFixed ? <i32>load<i8>(FIXED_WEIGHTS + order * 4 + lag) : takeSigned(weightBits);
    store<i32>(weights + lag * 16, weight << (COMMON_SHIFT - shift));
  }
  // The first samples are stored plainly, so they are turned into the residuals that would give them.
  for (let index: u32 = 0; index < order; index++) {
    let sum = 0;
    for (let lag: u32 = 0; lag < index; lag++) {
      sum += load<i32>(weights + lag * 16) * load<i32>(WARM_UP + (index - 1 - lag) * 4);
    }
    store<u32>(lane + index * 16, fold(load<i32>(WARM_UP + index * 4) - (sum >> COMMON_SHIFT)));
  }
  return takeResiduals(lane);
}
