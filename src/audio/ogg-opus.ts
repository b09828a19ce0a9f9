// Opus packets in Ogg pages (RFC 7845 and RFC 3533).
import type { AudioFile } from './audio-file.ts';
import { PAGE_HEADER_BYTES } from './ogg-ending.ts';

/** Positions and the pre-skip count at this rate, whatever was encoded. */
export const OPUS_CLOCK_HZ = 48_000;
/** The rates that libopus takes and gives. */
export const opusRatesHz: readonly number[] = [8000, 12_000, 16_000, 24_000, 48_000];

const HEAD_BYTES = 19;
const SERIAL = 0x6b72616d;
const MAX_SEGMENTS = 255;
const FIRST_PAGE = 2;
export const LAST_PAGE = 4;
/** The vendor's name, and no comments. */
const TAGS = Buffer.from('OpusTags\x07\0\0\0Earmark\0\0\0\0', 'latin1');

export interface OpusHead {
  channels: number;
  /** What a decoder drops from the start. */
  preSkipTicks: number;
  /** 0 where it is not stated. */
  inputRateHz: number;
}

export interface OpusStream extends OpusHead {
  packets: Uint8Array[];
  /** The length of each packet. */
  packetTicks: number;
  /** The length of the audio, without the pre-skip. It ends in the last packet. */
  lengthTicks: number;
}

const crcTable = Int32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte << 24;
  for (let bit = 0; bit < 8; bit++) crc = (crc << 1) ^ (crc < 0 ? 0x04c11db7 : 0);
  return crc;
});

/** A packet is cut into segments of 255 bytes, and one shorter. */
const segmentCount = (packet: Uint8Array) => Math.floor(packet.length / 255) + 1;

function pageOf(packets: Uint8Array[], sequence: number, flags: number, endTick: number): Buffer {
  const sizes = packets.flatMap((packet) => [
    ...Array<number>(segmentCount(packet) - 1).fill(255),
    packet.length % 255,
  ]);
  const page = Buffer.concat([Buffer.alloc(PAGE_HEADER_BYTES), Buffer.from(sizes), ...packets]);
  page.write('OggS', 'latin1');
  page[5] = flags;
  page.writeBigUInt64LE(BigInt(endTick), 6);
  page.writeUInt32LE(SERIAL, 14);
  page.writeUInt32LE(sequence, 18);
  page[26] = sizes.length;
  let crc = 0;
  for (let at = 0; at < page.length; at++) crc = (crc << 8) ^ crcTable[(crc >>> 24) ^ page[at]!]!;
  page.writeInt32LE(crc, 22);
  return page;
}

/** A whole file, with a page for each second. A packet must fit in one page, as any under 65,025 bytes does. */
export function oggOpusFile({
  channels,
  preSkipTicks,
  inputRateHz,
  packets,
  packetTicks,
  lengthTicks,
}: OpusStream): Buffer {
  const head = Buffer.alloc(HEAD_BYTES);
  head.write('OpusHead\x01', 'latin1');
  head[9] = channels;
  head.writeUInt16LE(preSkipTicks, 10);
  head.writeUInt32LE(inputRateHz, 12);
  const pages = [pageOf([head], 0, FIRST_PAGE, 0), pageOf([TAGS], 1, 0, 0)];

  let first = 0;
  let segments = 0;
  packets.forEach((packet, index) => {
    if (segments + segmentCount(packet) > MAX_SEGMENTS || (index - first) * packetTicks >= OPUS_CLOCK_HZ) {
      pages.push(pageOf(packets.slice(first, index), pages.length, 0, index * packetTicks));
      first = index;
      segments = 0;
    }
    segments += segmentCount(packet);
  });
  pages.push(pageOf(packets.slice(first), pages.length, LAST_PAGE, preSkipTicks + lengthTicks));
  return Buffer.concat(pages);
}

export function parseOpusHead(head: Buffer): OpusHead | null {
  if (head.length < HEAD_BYTES || head.toString('latin1', 0, 8) !== 'OpusHead') return null;
  return { channels: head[9]!, preSkipTicks: head.readUInt16LE(10), inputRateHz: head.readUInt32LE(12) };
}

/** Null unless the file is Ogg Opus. */
export function readOpusHead(file: AudioFile): OpusHead | null {
  if (file.bytes(0, 4).toString('latin1') !== 'OggS') return null;
  // The first page has one segment.
  return parseOpusHead(file.bytes(PAGE_HEADER_BYTES + 1, HEAD_BYTES));
}
