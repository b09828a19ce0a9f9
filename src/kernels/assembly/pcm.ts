// Between stored samples and float32, where full scale is 1.
import { add, mul } from './lanes';

/** In the order of `pcmEncodings` in src/audio/pcm.ts. */
enum Encoding {
  U8,
  S16,
  S16BigEndian,
  S24,
  S32,
  F32,
  F64,
  ALaw,
  MuLaw,
}

/** ITU-T G.711, on the 16-bit scale. */
function expandALaw(byte: i32): i32 {
  const code = byte ^ 0x55;
  const segment = (code >> 4) & 7;
  const step = ((code & 15) << 4) + 8;
  const magnitude = segment === 0 ? step : (step + 0x100) << (segment - 1);
  return code & 0x80 ? magnitude : -magnitude;
}

function expandMuLaw(byte: i32): i32 {
  const code = ~byte;
  const magnitude = ((((code & 15) << 3) + 0x84) << ((code >> 4) & 7)) - 0x84;
  return code & 0x80 ? -magnitude : magnitude;
}

function storeScaled(target: usize, integers: v128, scale: v128): void {
  v128.store(target, mul(f32x4.convert_i32x4_s(integers), scale));
}

/** Converts `count` samples at `source` (bytes). Works on whole fours, so both sides need 16 spare bytes. */
export function pcmToFloat(encoding: Encoding, source: usize, count: usize, target: usize): void {
  const end = target + count * 4;
  const per16Bits = f32x4.splat(1.0 / 32768);
  const per32Bits = f32x4.splat(1.0 / 2147483648);
  switch (encoding) {
    case Encoding.U8:
      for (; target < end; target += 4, source++) store<f32>(target, <f32>(<i32>load<u8>(source) - 128) / 128);
      break;
    case Encoding.S16:
      for (; target < end; target += 16, source += 8) storeScaled(target, v128.load16x4_s(source), per16Bits);
      break;
    // A swizzle index of -1 gives a zero byte, so these two move each sample to the top of a 32-bit lane.
    case Encoding.S16BigEndian: {
      const order = i8x16(-1, -1, 1, 0, -1, -1, 3, 2, -1, -1, 5, 4, -1, -1, 7, 6);
      for (; target < end; target += 16, source += 8) {
        storeScaled(target, v128.swizzle(v128.load(source), order), per32Bits);
      }
      break;
    }
    case Encoding.S24: {
      const order = i8x16(-1, 0, 1, 2, -1, 3, 4, 5, -1, 6, 7, 8, -1, 9, 10, 11);
      for (; target < end; target += 16, source += 12) {
        storeScaled(target, v128.swizzle(v128.load(source), order), per32Bits);
      }
      break;
    }
    case Encoding.S32:
      for (; target < end; target += 16, source += 16) storeScaled(target, v128.load(source), per32Bits);
      break;
    case Encoding.F32:
      // In shared memory, `memory.copy` goes a word at a time.
      for (; target < end; target += 16, source += 16) v128.store(target, v128.load(source));
      break;
    case Encoding.F64:
      for (; target < end; target += 4, source += 8) store<f32>(target, <f32>load<f64>(source));
      break;
    case Encoding.ALaw:
      for (; target < end; target += 4, source++) store<f32>(target, <f32>expandALaw(load<u8>(source)) / 32768);
      break;
    case Encoding.MuLaw:
      for (; target < end; target += 4, source++) store<f32>(target, <f32>expandMuLaw(load<u8>(source)) / 32768);
      break;
  }
}

/** Averages channels of `count` samples each, stored one after another if `planar` and interleaved otherwise. */
export function mixChannels(source: usize, count: usize, channels: usize, planar: bool, target: usize): void {
  const end = target + count * 4;
  const sampleStride = planar ? 4 : channels * 4;
  const channelStride = planar ? count * 4 : 4;
  if (channels === 2) {
    const half = f32x4.splat(0.5);
    for (; target + 16 <= end; target += 16, source += 4 * sampleStride) {
      const a = v128.load(source);
      const b = v128.load(source + (planar ? channelStride : 16));
      const sum = planar ? add(a, b) : add(v128.shuffle<f32>(a, b, 0, 2, 4, 6), v128.shuffle<f32>(a, b, 1, 3, 5, 7));
      v128.store(target, mul(sum, half));
    }
  }
  for (; target < end; target += 4, source += sampleStride) {
    let sum: f32 = 0;
    for (let channel: usize = 0; channel < channels; channel++) sum += load<f32>(source + channel * channelStride);
    store<f32>(target, sum / <f32>channels);
  }
}

/** Copies `count` samples that lie `stride` samples apart. */
export function pickChannel(source: usize, count: usize, stride: usize, target: usize): void {
  for (const end = target + count * 4; target < end; target += 4, source += stride * 4)
    store<f32>(target, load<f32>(source));
}

function toIntegers(samples: v128): v128 {
  return i32x4.trunc_sat_f32x4_s(f32x4.nearest(mul(samples, f32x4.splat(32768))));
}

/** Rounds to the nearest 16-bit value (ties to even) and clamps; NaN gives 0. Works on whole eights. */
export function floatToInt16(source: usize, count: usize, target: usize): void {
  for (const end = source + count * 4; source < end; source += 32, target += 16) {
    v128.store(target, i16x8.narrow_i32x4_s(toIntegers(v128.load(source)), toIntegers(v128.load(source, 16))));
  }
}
