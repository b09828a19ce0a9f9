import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeMono } from '../../../src/audio/decode.ts';
import { AudioError } from '../../../src/audio/errors.ts';
import {
  decode,
  decodeFlacItself,
  fixture,
  fixtureBytes,
  ID3_TAG,
  largestDifference,
  span,
  temporaryFiles,
} from './helpers.js';

const { write } = temporaryFiles();

test.each(['left_side', 'right_side', 'mid_side', 'fixed', 'u8'])(
  '%s.flac decodes as FFmpeg decodes it',
  async (name) => {
    const tagged = write(`${name}.flac`, ID3_TAG, fixtureBytes(`${name}.flac`));
    for (const channel of name === 'u8' ? [null, 0] : [null, 0, 1]) {
      const expected = (await decodeMono({ ...span(tagged), channel })).samples.slice();
      expect(largestDifference(decodeFlacItself(fixture(`${name}.flac`), { channel }), expected)).toBe(0);
      const segment = decodeFlacItself(fixture(`${name}.flac`), { channel, startSeconds: 701 / 16_000 });
      expect(largestDifference(segment, expected.subarray(701))).toBe(0);
    }
  },
);

test('a changed byte in any frame is an AudioError, never other samples', async () => {
  const whole = await decode(fixture('mid_side.flac'));
  const size = fixtureBytes('mid_side.flac').length;
  const change = fc.tuple(fc.noBias(fc.integer({ min: 42, max: size - 1 })), fc.integer({ min: 1, max: 255 }));
  for (const [at, bits] of fc.sample(change, { seed: 7, numRuns: 300 })) {
    const bytes = fixtureBytes('mid_side.flac');
    bytes[at] ^= bits;
    const result = await decode(write('changed.flac', bytes)).catch((error) => error);
    if (result instanceof Error) expect(result).toBeInstanceOf(AudioError);
    else expect(largestDifference(result, whole), `byte ${at}`).toBe(0);
  }
});
