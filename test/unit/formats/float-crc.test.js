import { crc32c } from '@node-rs/crc32';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { crc32cOfFloats } from '../../../src/formats/tfrecord/float-crc.ts';

test('the folded CRC-32C is the plain one, at any length and from any start', () => {
  const length = fc.oneof(fc.nat(4000), fc.integer({ min: 32_000, max: 36_000 }), fc.nat(200_000));
  const property = fc.property(length, fc.nat(0xffffffff), fc.integer(), (count, start, seed) => {
    const words = Int32Array.from({ length: count }, (_, n) => Math.imul(n ^ seed, 0x9e3779b1));
    expect(crc32cOfFloats(new Float32Array(words.buffer), start)).toBe(crc32c(Buffer.from(words.buffer), start));
  });
  fc.assert(property, { seed: 5, numRuns: 200 });
});
