import fc from 'fast-check';
import { expect, test } from 'vitest';
import { AudioFile } from '../../../src/audio/audio-file.ts';
import { decodeMono, measureAudio } from '../../../src/audio/decode.ts';
import { AudioError } from '../../../src/audio/errors.ts';
import { readMp3Layout } from '../../../src/audio/mp3-layout.ts';
import { mp3Source } from '../../../src/audio/mp3-source.ts';
import { fixture, fixtureBytes, forFfmpeg, largestDifference, span, temporaryFiles } from './helpers.js';

const { write } = temporaryFiles();
const names = ['long.mp3', 'long-untagged.mp3', 'bursts-48000.mp3', 'bursts-22050.mp3'];

/** By the kernels alone, where `decodeMono` would hide their failure by turning to FFmpeg. */
function sourceOf(path) {
  const file = new AudioFile(path, null);
  const layout = readMp3Layout(file);
  file.close();
  return layout && mp3Source(layout);
}

test.each(names)('%s has the length and samples that FFmpeg gives it', async (name) => {
  const other = write('other.mp3', forFfmpeg(fixtureBytes(name)));
  expect(sourceOf(other)).toBeNull();
  const info = await measureAudio(other);
  expect(sourceOf(fixture(name)).measure()).toEqual(info);
  for (const channel of info.channels === 1 ? [null] : [null, 0, 1]) {
    const expected = (await decodeMono({ ...span(other), channel })).samples.slice();
    const { samples } = sourceOf(fixture(name)).decode({ ...span(''), channel });
    expect(largestDifference(samples, expected)).toBeLessThan(1e-5);
  }
});

test.each(names)('any segment of %s equals that part of the whole, watched or not', (name) => {
  const source = sourceOf(fixture(name));
  const { sampleRateHz, sampleCount, channels } = source.measure();
  const whole = source.decode(span('')).samples.slice();
  const property = fc.property(
    fc.noBias(fc.nat(sampleCount - 1)),
    fc.nat(25_000),
    fc.boolean(),
    (start, more, isWatched) => {
      const expected = whole.subarray(start, start + 1 + more);
      let seen = 0;
      const part = span('', start / sampleRateHz, expected.length / sampleRateHz);
      const { samples } = source.decode(part, isWatched ? (_, __, count) => (seen += count) : undefined);
      expect(largestDifference(samples, expected)).toBe(0);
      expect(seen).toBe(isWatched && channels === 2 ? expected.length : 0);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test('changed bytes give finite samples or an AudioError, and do not spoil the next file', async () => {
  const before = (await decodeMono(span(fixture(names[2])))).samples.slice();
  const changes = fc.array(fc.tuple(fc.noBias(fc.nat()), fc.noBias(fc.nat(255))), {
    minLength: 1,
    maxLength: 40,
    size: 'max',
  });
  const property = fc.asyncProperty(fc.constantFrom(...names.slice(2)), changes, async (name, edits) => {
    const bytes = fixtureBytes(name);
    for (const [at, value] of edits) bytes[at % bytes.length] = value;
    const result = await decodeMono(span(write('changed.mp3', bytes))).catch((error) => error);
    if (result instanceof Error) expect(result).toBeInstanceOf(AudioError);
    else expect(result.samples.every(Number.isFinite)).toBe(true);
  });
  await fc.assert(property, { seed: 2, numRuns: 300 });
  expect(largestDifference((await decodeMono(span(fixture(names[2])))).samples, before)).toBe(0);
});
