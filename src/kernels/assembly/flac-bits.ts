// What the FLAC encoder and decoder share (RFC 9639). FLAC is big-endian and WebAssembly cannot swap the bytes of a word,
// so both work on a stream that lies backwards in memory, where one plain load gives the next 64 bits in order.
// A place in such a stream is the address just above its next byte.

const CRC_TABLES = memory.data(8 * 256 * 2, 16);

/** By the code in a frame header. 0 defers to the stream's header, and codes from 12 put the rate after the header. */
const RATES = memory.data<i32>([0, 88200, 176400, 192000, 8000, 16000, 22050, 24000, 32000, 44100, 48000, 96000]);

export function rateOfCode(code: u32): u32 {
  return load<u32>(RATES + code * 4);
}

function reversed(bytes: v128): v128 {
  return v128.shuffle<u8>(bytes, bytes, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
}

export function reverseBytes(low: usize, high: usize): void {
  for (; low + 32 <= high; low += 16, high -= 16) {
    const first = v128.load(low);
    v128.store(low, reversed(v128.load(high - 16)));
    v128.store(high - 16, reversed(first));
  }
  for (; low + 1 < high; low++, high--) {
    const first = load<u8>(low);
    store<u8>(low, load<u8>(high - 1));
    store<u8>(high - 1, first);
  }
}

export function crc8(from: usize, to: usize): u32 {
  let crc: u32 = 0;
  while (from > to) {
    crc ^= load<u8>(--from);
    for (let bit = 0; bit < 8; bit++) crc = (crc << 1) ^ ((crc >> 7) * 0x107);
  }
  return crc;
}

/** The CRC-16 of the lowest byte of `bytes`, followed by `zeros` zero bytes. */
function crcOfByte(bytes: u64, zeros: usize): u32 {
  return load<u16>(CRC_TABLES + zeros * 512 + ((<usize>bytes) & 255) * 2);
}

function fillCrcTables(): void {
  for (let byte: u32 = 0; byte < 256; byte++) {
    let crc = byte << 8;
    for (let zeros: usize = 0; zeros < 8; zeros++) {
      for (let bit = 0; bit < 8; bit++) crc = (crc << 1) ^ ((crc >> 15) * 0x18005);
      store<u16>(CRC_TABLES + zeros * 512 + byte * 2, crc);
    }
  }
}

/** Zero over a whole frame, whose last two bytes are this checksum of the rest. */
export function crc16(from: usize, to: usize): u32 {
  if (crcOfByte(1, 0) === 0) fillCrcTables();
  let crc: u32 = 0;
  for (; from >= to + 8; from -= 8) {
    const word = load<u64>(from - 8);
    const low = crcOfByte(word, 0) ^ crcOfByte(word >> 8, 1) ^ crcOfByte(word >> 16, 2);
    const middle = crcOfByte(word >> 24, 3) ^ crcOfByte(word >> 32, 4) ^ crcOfByte(word >> 40, 5);
    crc ^= <u32>(word >> 48);
    crc = low ^ middle ^ (crcOfByte(crc, 6) ^ crcOfByte(crc >> 8, 7));
  }
  while (from > to) crc = ((crc << 8) & 0xffff) ^ crcOfByte((crc >> 8) ^ load<u8>(--from), 0);
  return crc;
}
