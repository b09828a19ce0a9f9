// A TFRecord is: u64 length, u32 checksum of the length, the payload, u32 checksum of the payload. All little-endian.
import { crc32c } from '@node-rs/crc32';

export const HEADER_BYTES = 12;
export const FOOTER_BYTES = 4;

/** CRC-32C, rotated and offset as TensorFlow stores it. */
export function maskedCrc(bytes: Uint8Array, crcSoFar = 0): number {
  const crc = crc32c(bytes, crcSoFar);
  return (((crc >>> 15) | (crc << 17)) + 0xa282ead8) >>> 0;
}

/** The field of a protobuf Feature that holds each kind of list. */
export const listFields = { bytes: 1, floats: 2, ints: 3 } as const;
