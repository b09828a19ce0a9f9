// A ZLIB file is one stream, but each record is deflated alone and ends on a byte boundary, so workers can compress
// in parallel and their pieces can be laid end to end. Only the checksum has to be joined (RFC 1950).
import { constants, deflateRawSync } from 'node:zlib';

const MODULUS = 65_521;
/** The most bytes that can be summed before the sums leave the range of a 31-bit integer. */
const RUN_BYTES = 3800;

/** The Adler-32 sums of some bytes, and how many there were. */
export type Adler = [low: number, high: number, bytes: number];

export const ZLIB_HEADER = Uint8Array.of(0x78, 0x01);

export function deflatePiece(bytes: Uint8Array): { deflated: Buffer; adler: Adler } {
  let [low, high] = [1, 0];
  for (let at = 0; at < bytes.length; low %= MODULUS, high %= MODULUS) {
    for (const end = Math.min(bytes.length, at + RUN_BYTES); at < end; at++) {
      low = (low + bytes[at]!) | 0;
      high = (high + low) | 0;
    }
  }
  // Audio has next to no repeats, so looking only for runs compresses as well as a full search, several times faster.
  const options = { strategy: constants.Z_RLE, finishFlush: constants.Z_SYNC_FLUSH, chunkSize: 1 << 18 };
  return { deflated: deflateRawSync(bytes, options), adler: [low, high, bytes.length] };
}

/** An empty final block, then the checksum of all the pieces. */
export function zlibFooter(pieces: Adler[]): Uint8Array {
  let [low, high] = [1, 0];
  for (const [pieceLow, pieceHigh, bytes] of pieces) {
    high = (high + pieceHigh + (bytes % MODULUS) * (low + MODULUS - 1)) % MODULUS;
    low = (low + pieceLow + MODULUS - 1) % MODULUS;
  }
  return Uint8Array.of(0x03, 0x00, high >> 8, high & 255, low >> 8, low & 255);
}
