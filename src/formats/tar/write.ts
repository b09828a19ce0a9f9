import { totalBytes, type ByteSink, type Piece } from '../../export/byte-sink.ts';

export const BLOCK_BYTES = 512;
export const TAR_FOOTER = new Uint8Array(2 * BLOCK_BYTES);

const octal = (value: number, digits: number) => `${value.toString(8).padStart(digits, '0')}\0`;

/** A USTAR member, whose name is up to 100 ASCII characters, with owner and time zero so that the same input gives the same bytes. */
export function writeMember(sink: ByteSink, name: string, pieces: Piece[]): void {
  const size = totalBytes(pieces);
  const start = sink.claim(BLOCK_BYTES);
  const header = sink.buffer.subarray(start, start + BLOCK_BYTES).fill(0);
  header.write(name, 0, 'latin1');
  // Mode, owner, group, size, time, a blank checksum, and the type of a plain file.
  header.write(
    `${octal(0o644, 7)}${octal(0, 7)}${octal(0, 7)}${octal(size, 11)}${octal(0, 11)}        0`,
    100,
    'latin1',
  );
  header.write('ustar\x0000', 257, 'latin1');
  let checksum = 0;
  for (let at = 0; at < BLOCK_BYTES; at++) checksum += header[at]!;
  header.write(octal(checksum, 6), 148, 'latin1');

  for (const piece of pieces) sink.append(piece);
  const padding = sink.claim(-size & (BLOCK_BYTES - 1));
  sink.buffer.fill(0, padding, sink.length);
}
