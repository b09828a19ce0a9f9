// CRC-32, as zlib and `cksum -a crc32b` compute it. Unlike a SHA, it can be joined from pieces that several workers wrote.
import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { crc32 } from '@node-rs/crc32';

const POLYNOMIAL = 0xedb88320;

export interface Checksum {
  bytes: number;
  crc32: number;
}

export function checksumOf(content: Uint8Array): Checksum {
  return { bytes: content.length, crc32: crc32(content) };
}

/** The product of two polynomials over GF(2), modulo the CRC's. The top bit is the constant term. */
function multiply(a: number, b: number): number {
  let product = 0;
  for (; a !== 0; a <<= 1, b = (b >>> 1) ^ (b & 1 ? POLYNOMIAL : 0)) if (a & 0x80000000) product ^= b;
  return product;
}

/** The checksum of `first`'s bytes followed by `second`'s: the first CRC is moved along by x to the power of the second's bits. */
export function joinChecksums(first: Checksum, second: Checksum): Checksum {
  let moved = first.crc32;
  for (
    let bytes = second.bytes, power = 0x00800000;
    bytes > 0;
    bytes = Math.floor(bytes / 2), power = multiply(power, power)
  ) {
    if (bytes % 2 === 1) moved = multiply(power, moved);
  }
  return { bytes: first.bytes + second.bytes, crc32: (moved ^ second.crc32) >>> 0 };
}

/** Runs in a worker. Null for a file that cannot be read. */
export function checksumFiles(paths: string[]): (Checksum | null)[] {
  const buffer = Buffer.allocUnsafe(1 << 19);
  return paths.map((path) => {
    let file: number | undefined;
    try {
      // A pipe or a device may never end.
      if (!statSync(path).isFile()) return null;
      file = openSync(path, 'r');
      const sum = { bytes: 0, crc32: 0 };
      for (let count; (count = readSync(file, buffer)) > 0; sum.bytes += count)
        sum.crc32 = crc32(buffer.subarray(0, count), sum.crc32);
      return sum;
    } catch {
      return null;
    } finally {
      if (file !== undefined) closeSync(file);
    }
  });
}
