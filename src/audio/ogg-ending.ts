import type { AudioFile } from './audio-file.ts';
import { AudioError } from './errors.ts';

// A page (RFC 3533) is a fixed header, which ends with a count of segments; a byte for the size of each; and the segments.
const CAPTURE_PATTERN = 'OggS\0';
export const PAGE_HEADER_BYTES = 27;
const SERIAL_OFFSET = 14;
const MAX_PAGE_BYTES = PAGE_HEADER_BYTES + 255 + 255 * 255;

function cutInsidePage(missingBytes: number): AudioError {
  return new AudioError('truncated', `The file is cut short: its last Ogg page lacks ${missingBytes} bytes or more.`);
}

export interface OggPage {
  flags: number;
  /** The granule position: where the page ends, in its codec's units. */
  position: number;
  /** It belongs to another stream than the one that the file starts with. */
  isChained: boolean;
}

/**
 * Null if there is no page near the end.
 * Throws if the last page is incomplete, the one sure sign of a cut: Ogg states no length, and some recorders leave out
 * the end-of-stream flag.
 */
export function readLastOggPage(file: AudioFile): OggPage | null {
  const tail = file.bytes(Math.max(0, file.sizeBytes - MAX_PAGE_BYTES), MAX_PAGE_BYTES);
  const page = tail.lastIndexOf(CAPTURE_PATTERN, undefined, 'latin1');
  if (page < 0) return null;
  const segments = tail[page + PAGE_HEADER_BYTES - 1] ?? 0;
  const body = page + PAGE_HEADER_BYTES + segments;
  const end = tail.subarray(body - segments, body).reduce((sum, bytes) => sum + bytes, body);
  if (end > tail.length) throw cutInsidePage(end - tail.length);
  const rest = tail.toString('latin1', end, end + CAPTURE_PATTERN.length);
  if (rest && CAPTURE_PATTERN.startsWith(rest)) throw cutInsidePage(PAGE_HEADER_BYTES - rest.length);
  const serial = tail.subarray(page + SERIAL_OFFSET, page + SERIAL_OFFSET + 4);
  return {
    flags: tail[page + 5]!,
    position: Number(tail.readBigInt64LE(page + 6)),
    isChained: !serial.equals(file.bytes(SERIAL_OFFSET, 4)),
  };
}
