import type { AudioFile } from './audio-file.ts';
import { AudioError } from './errors.ts';

// A page (RFC 3533) is a fixed header, which ends with a count of segments; a byte for the size of each; and the segments.
const HEADER_BYTES = 27;
const SERIAL_OFFSET = 14;
const MAX_PAGE_BYTES = HEADER_BYTES + 255 + 255 * 255;

/**
 * Whether the last page belongs to the stream that the file starts with.
 * Throws if that page is incomplete, which is the only sign of a cut: Ogg states no length.
 */
export function inspectOggEnding(file: AudioFile): 'single' | 'chained' {
  const tail = file.bytes(Math.max(0, file.sizeBytes - MAX_PAGE_BYTES), MAX_PAGE_BYTES);
  const page = tail.lastIndexOf('OggS\0', undefined, 'latin1');
  if (page < 0) return 'single';
  const segments = tail[page + HEADER_BYTES - 1] ?? 0;
  const body = page + HEADER_BYTES + segments;
  const end = tail.subarray(body - segments, body).reduce((sum, bytes) => sum + bytes, body);
  if (end > tail.length) {
    throw new AudioError(
      'truncated',
      `The file is cut short: its last Ogg page lacks ${end - tail.length} bytes or more.`,
    );
  }
  const serial = tail.subarray(page + SERIAL_OFFSET, page + SERIAL_OFFSET + 4);
  return serial.equals(file.bytes(SERIAL_OFFSET, 4)) ? 'single' : 'chained';
}
