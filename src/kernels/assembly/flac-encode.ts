// Writes mono 16-bit FLAC within the streamable subset (RFC 9639). The stream is built backwards: see flac-bits.ts.
import { crc16, crc8, rateOfCode, reverseBytes } from './flac-bits';
import { BLOCK_SAMPLES, fitPredictor, order, shift, WEIGHT_BITS, weightAt, writeResiduals } from './flac-predict';
import { add, sumLanes } from './lanes';
import { floatToInt16 } from './pcm';

const MAX_PARTITION_ORDER: u32 = 5;
const MAX_RICE_BITS: u32 = 14;
/** What one store can add to the 7 bits that may be waiting. */
const MAX_PUT_BITS: u32 = 56;
const HEADER_BYTES: usize = 42;

const SAMPLES = memory.data(16 + BLOCK_SAMPLES * 2 + 32, 16) + 16;
const RESIDUALS = memory.data(BLOCK_SAMPLES * 4 + 32, 16);
/** Float32, as a binary heap: node 1 is the whole block, and the halves of node n are 2n and 2n + 1. */
const PARTITION_SUMS = memory.data(8 << MAX_PARTITION_ORDER, 16);
/** A byte for each of those nodes. */
const RICE_BITS = memory.data(2 << MAX_PARTITION_ORDER);

let place: usize = 0;
/** Its lowest `waitingBits` bits do not yet make a byte. */
let waiting: u64 = 0;
let waitingBits: u32 = 0;

/** `value` must fit in `bits`. The 8 bytes below `place` are overwritten. */
function put(value: u64, bits: u32): void {
  waiting = (waiting << bits) | value;
  waitingBits += bits;
  store<u64>(place - 8, waiting << (64 - waitingBits));
  place -= waitingBits >> 3;
  waitingBits &= 7;
}

function putSamples(count: u32, bits: u32): void {
  for (let index: u32 = 0; index < count; index++) put(load<u16>(SAMPLES + index * 2) & (((<u32>1) << bits) - 1), bits);
}

function putRiceSlowly(from: usize, to: usize, riceBits: u32): void {
  for (; from < to; from += 4) {
    const value = load<u32>(from);
    let zeros = value >> riceBits;
    for (; zeros > 32; zeros -= 32) put(0, 32);
    put((value & ((1 << riceBits) - 1)) | (1 << riceBits), zeros + riceBits + 1);
  }
}

/** Four codes to a store, with the writer's state in registers. Stops at the first four that are too long, and returns where. */
function putRiceQuickly(from: usize, to: usize, riceBits: u32): usize {
  const stopBit = i32x4.splat(1 << riceBits);
  const lowBits = i32x4.splat((1 << riceBits) - 1);
  const fixedLength = i32x4.splat(riceBits + 1);
  let at = place;
  let word = waiting;
  let wordBits = waitingBits;
  for (; from + 16 <= to; from += 16) {
    const values = v128.load(from);
    const lengths = i32x4.add(i32x4.shr_u(values, riceBits), fixedLength);
    const second = <u32>i32x4.extract_lane(lengths, 1);
    const fourth = <u32>i32x4.extract_lane(lengths, 3);
    const lastTwo = <u32>i32x4.extract_lane(lengths, 2) + fourth;
    const length = <u32>i32x4.extract_lane(lengths, 0) + second + lastTwo;
    if (length > MAX_PUT_BITS) break;
    const codes = v128.or(v128.and(values, lowBits), stopBit);
    const early = <u64>i64x2.extract_lane(codes, 0);
    const late = <u64>i64x2.extract_lane(codes, 1);
    const firstPair = ((<u64>(<u32>early)) << second) | (early >> 32);
    const lastPair = ((<u64>(<u32>late)) << fourth) | (late >> 32);
    word = (word << length) | ((firstPair << lastTwo) | lastPair);
    wordBits += length;
    store<u64>(at - 8, word << (64 - wordBits));
    at -= wordBits >> 3;
    wordBits &= 7;
  }
  place = at;
  waiting = word;
  waitingBits = wordBits;
  return from;
}

function sumResiduals(from: usize, to: usize): f32 {
  let sums = f32x4.splat(0);
  // A residual is under 2^28, so two can be added as integers.
  for (; from + 32 <= to; from += 32) {
    sums = add(sums, f32x4.convert_i32x4_s(i32x4.add(v128.load(from), v128.load(from, 16))));
  }
  let sum = sumLanes(sums);
  for (; from < to; from += 4) sum += <f32>load<i32>(from);
  return sum;
}

/** The order of the cheapest division of the residuals, each part with its own Rice code; -1 if plain samples are no larger. */
function choosePartitions(count: u32, sampleBits: u32): i32 {
  let finest = min(ctz(count), MAX_PARTITION_ORDER);
  while (count >> finest <= order) finest--;
  memory.fill(RESIDUALS, 0, order * 4);

  let best = -1;
  // An estimate falls short by half a bit a sample at most, so a frame never takes more than 17 bits a sample.
  let bestBits = <f32>(count * sampleBits) - <f32>(order * (sampleBits + WEIGHT_BITS) + 15);
  for (let level = <i32>finest; level >= 0; level--) {
    const parts: u32 = 1 << level;
    const size = count >> level;
    let bits: f32 = 0;
    for (let node = parts; node < 2 * parts; node++) {
      const from = RESIDUALS + (node - parts) * size * 4;
      const halves = PARTITION_SUMS + node * 8;
      const sum = level === finest ? sumResiduals(from, from + size * 4) : load<f32>(halves) + load<f32>(halves, 4);
      store<f32>(PARTITION_SUMS + node * 4, sum);
      const values = <f32>(node === parts ? size - order : size);
      const riceBits = min(31 - clz((<u32>(sum / values + 0.5)) | 1), MAX_RICE_BITS);
      store<u8>(RICE_BITS + node, riceBits);
      bits += 4 + values * (<f32>riceBits + 0.5) + (sum + values / 2) / <f32>((<u32>1) << riceBits);
    }
    if (bits < bestBits) {
      bestBits = bits;
      best = level;
    }
  }
  return best;
}

function isConstant(count: u32): bool {
  for (let index: u32 = 1; index < count; index++) {
    if (load<u16>(SAMPLES + index * 2) !== load<u16>(SAMPLES)) return false;
  }
  return true;
}

/** Shifts out the low bits that are zero in every sample, as in audio from a coarser codec, and returns how many. */
function dropUnusedBits(count: u32): u32 {
  const end = SAMPLES + count * 2;
  let used: u32 = 0;
  for (let at = SAMPLES; at < end && !(used & 1); at += 2) used |= load<u16>(at);
  const unused = ctz(used);
  if (unused) for (let at = SAMPLES; at < end; at += 16) v128.store(at, i16x8.shr_s(v128.load(at), unused));
  return unused;
}

function putSubframeHeader(kind: u32, unusedBits: u32): void {
  put((kind << 1) | min(unusedBits, 1), 8);
  if (unusedBits) put(1, unusedBits);
}

function putSubframe(count: u32): void {
  if (isConstant(count)) {
    putSubframeHeader(0, 0);
    putSamples(1, 16);
    return;
  }
  const unusedBits = dropUnusedBits(count);
  const sampleBits = 16 - unusedBits;
  fitPredictor(SAMPLES, count);
  writeResiduals(SAMPLES, count, RESIDUALS);
  const level = choosePartitions(count, sampleBits);
  if (level < 0) {
    putSubframeHeader(1, unusedBits);
    putSamples(count, sampleBits);
    return;
  }

  // With no weights, it is the fixed predictor of order 0.
  putSubframeHeader(order ? 31 + order : 8, unusedBits);
  putSamples(order, sampleBits);
  if (order) put(((WEIGHT_BITS - 1) << 5) | shift, 9);
  for (let lag: u32 = 1; lag <= order; lag++) put(weightAt(lag) & ((1 << WEIGHT_BITS) - 1), WEIGHT_BITS);
  put(level, 6);
  let from = RESIDUALS + order * 4;
  for (let part: u32 = 0; part < <u32>(1 << level); part++) {
    const riceBits = <u32>load<u8>(RICE_BITS + (1 << level) + part);
    put(riceBits, 4);
    for (const to = RESIDUALS + (part + 1) * (count >> level) * 4; from < to;) {
      const stopped = putRiceQuickly(from, to, riceBits);
      from = min(to, stopped + 16);
      putRiceSlowly(stopped, from, riceBits);
    }
  }
}

/** As UTF-8 would store it. */
function putFrameNumber(frame: u32): void {
  if (frame < 128) {
    put(frame, 8);
    return;
  }
  let following = (30 - clz(frame)) / 5;
  put(((0xff80 >> following) & 255) | (frame >> (6 * following)), 8);
  while (following--) put(0x80 | ((frame >> (6 * following)) & 63), 8);
}

function codeOfRate(rateHz: u32): u32 {
  for (let code: u32 = 1; code < 12; code++) if (rateOfCode(code) === rateHz) return code;
  if (rateHz < 65536) return 13;
  return rateHz % 10 === 0 && rateHz < 655360 ? 14 : 0;
}

function putFrame(frame: u32, count: u32, rateHz: u32): void {
  const start = place;
  const rateCode = codeOfRate(rateHz);
  put(0xfff8, 16);
  put(count === BLOCK_SAMPLES ? ctz(BLOCK_SAMPLES) : 7, 4);
  put(rateCode, 4);
  put(0x08, 8); // one channel of 16 bits
  putFrameNumber(frame);
  if (count !== BLOCK_SAMPLES) put(count - 1, 16);
  if (rateCode > 12) put(rateCode === 13 ? rateHz : rateHz / 10, 16);
  put(crc8(start, place), 8);
  putSubframe(count);
  if (waitingBits) put(0, 8 - waitingBits);
  put(crc16(start, place), 16);
}

/** The room that `encodeFlac` needs. */
export function flacCapacity(count: u32): usize {
  return HEADER_BYTES + 8 + count * 2 + count / 8 + (count / BLOCK_SAMPLES + 1) * 32;
}

/** Rounds as `floatToInt16` does. The file ends at `end`, which has `flacCapacity` bytes below it. Returns its size. */
export function encodeFlac(samples: usize, count: u32, rateHz: u32, end: usize): usize {
  place = end - HEADER_BYTES;
  let smallestFrame: usize = 0xffffff;
  let largestFrame: usize = 0;
  for (let done: u32 = 0; done < count; done += BLOCK_SAMPLES) {
    const start = place;
    const blockCount = min(BLOCK_SAMPLES, count - done);
    floatToInt16(samples + done * 4, blockCount, SAMPLES);
    putFrame(done / BLOCK_SAMPLES, blockCount, rateHz);
    smallestFrame = min(smallestFrame, start - place);
    largestFrame = max(largestFrame, start - place);
  }

  const start = place;
  place = end;
  put(0x664c6143, 32); // "fLaC"
  put(0x80000022, 32); // the last block of metadata: STREAMINFO, of 34 bytes
  put(BLOCK_SAMPLES, 16);
  put(BLOCK_SAMPLES, 16);
  put(min(smallestFrame, largestFrame), 24);
  put(largestFrame, 24);
  put(rateHz, 20);
  put(15, 8); // one channel of 16 bits
  put(count, 36);
  // The optional MD5 of the samples is left unset, as it would take longer than all the rest.
  memory.fill(place - 16, 0, 16);
  reverseBytes(start, end);
  return end - start;
}
