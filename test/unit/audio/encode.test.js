import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { loadClip, measureAudio } from '../../../src/audio/decode.ts';
import { embeddedPath } from '../../../src/audio/embedded.ts';
import { codecProblem, copyableFile, encodeAudio } from '../../../src/audio/encode.ts';
import { resample } from '../../../src/audio/resample.ts';
import {
  chunk,
  dataChunk,
  decode,
  decodeFlacItself,
  encoded,
  fixture,
  fixtureBytes,
  fixtureSamples,
  formatChunk,
  ID3_TAG,
  largestDifference,
  riff,
  sine,
  span,
  temporaryFiles,
} from './helpers.js';

const { write } = temporaryFiles();
const speech = fixtureSamples('speech.wav');

function noise(length, peak, seed) {
  return Float32Array.from({ length }, () => (peak * (seed = (Math.imul(seed, 1664525) + 1013904223) | 0)) / 2 ** 31);
}

describe('FLAC', () => {
  const length = fc.oneof(fc.integer({ min: 1, max: 40 }), fc.integer({ min: 1, max: 5000 }), fc.constant(2048));
  const run = fc.oneof(
    fc.tuple(length, fc.constantFrom(3e-5, 1e-3, 0.3, 1, 4), fc.integer()).map((args) => noise(...args)),
    fc.tuple(length, fc.constantFrom(0, -1, 1, 0.25)).map(([count, value]) => new Float32Array(count).fill(value)),
    fc.tuple(fc.integer({ min: 1, max: 8000 }), length).map(([hz, count]) => sine(hz, 16_000, count, 1)),
    fc
      .tuple(length, fc.constantFrom(1, 2, 128))
      .map(([count, steps]) => noise(count, 0.7, 1).map((value) => Math.floor(value * steps) / steps)),
    fc.tuple(fc.nat(8000), length).map(([start, count]) => speech.slice(start, start + count)),
  );

  test('holds what the WAV holds, by our decoder and by FFmpeg', async () => {
    const rate = fc.constantFrom(16_000, 44_100, 11_025, 1000, 100_000, 65_537);
    const property = fc.asyncProperty(fc.array(run, { minLength: 1, maxLength: 5 }), rate, async (runs, rateHz) => {
      const samples = Float32Array.from(runs.flatMap((values) => [...values]));
      const expected = await decode(write('a.wav', await encoded(samples, rateHz, 'wav')));
      const flac = await encoded(samples, rateHz, 'flac');
      expect(largestDifference(decodeFlacItself(write('a.flac', flac)), expected)).toBe(0);
      const tagged = write('tagged.flac', ID3_TAG, flac);
      expect(largestDifference(await decode(tagged), expected)).toBe(0);
      expect(await measureAudio(tagged)).toMatchObject({ sampleRateHz: rateHz, sampleCount: samples.length });
    });
    await fc.assert(property, { seed: 5, numRuns: 150 });
  });

  test('of speech is no larger than the fixture that FFmpeg wrote', async () => {
    const flac = await encoded(await decode(fixture('long.flac')), 16_000, 'flac');
    const reference = fixtureBytes('long.flac');
    expect(flac.length).toBeLessThan(1.03 * (reference.length - reference.indexOf(Buffer.of(0xff, 0xf8), 42)));
  });

  test('numbers its frames past 2,048, and any segment of it is exact', async () => {
    const samples = new Float32Array(2100 * 2048);
    for (let at = 0; at + speech.length < samples.length; at += 5 * speech.length) samples.set(speech, at);
    const flac = await encoded(samples, 16_000, 'flac');
    const path = write('long.flac', flac);
    expect(largestDifference(decodeFlacItself(path), samples)).toBe(0);
    expect((await measureAudio(write('tagged.flac', ID3_TAG, flac))).sampleCount).toBe(samples.length);
    for (const start of fc.sample(fc.noBias(fc.nat(samples.length - 5001)), { seed: 6, numRuns: 100 })) {
      const segment = decodeFlacItself(path, { startSeconds: start / 16_000, durationSeconds: 5001 / 16_000 });
      expect(largestDifference(segment, samples.subarray(start, start + 5001))).toBe(0);
    }
  });
});

describe('Opus', () => {
  test.each([8000, 12_000, 16_000, 24_000, 48_000])('at %i Hz comes back in place, and alike', async (rateHz) => {
    const original = resample(speech, 16_000, rateHz);
    const path = write('a.opus', await encoded(original, rateHz, 'opus'));
    const { samples, source } = await loadClip(span(path), rateHz);
    expect(source).toEqual({ sampleRateHz: rateHz, channels: 1, isWhole: true });
    expect(samples).toHaveLength(original.length);
    const energy = (values) => values.reduce((sum, value) => sum + value * value, 0);
    expect(10 * Math.log10(energy(original) / energy(original.map((value, n) => value - samples[n])))).toBeGreaterThan(
      15,
    );
  });

  test('keeps its length around the ends of packets and pages', async () => {
    for (const length of [1, 215, 216, 217, 320, 321, 15_895, 15_896, 15_897, 16_000, 16_217, 40_001]) {
      const path = write('length.opus', await encoded(sine(300, 16_000, length), 16_000, 'opus'));
      expect((await measureAudio(path)).sampleCount, `${length}`).toBe(3 * length);
      expect((await loadClip(span(path), 16_000)).samples).toHaveLength(length);
    }
  });
});

test.each(['wav', 'flac', 'opus'])(
  '%s is repeatable, leaves a decoded clip intact, and can be copied',
  async (codec) => {
    const { samples } = await loadClip(span(fixture('speech.wav')), 16_000);
    const first = await encoded(samples, 16_000, codec);
    await encoded(noise(50_000, 1, 1), 48_000, codec);
    expect(first.equals(await encoded(speech, 16_000, codec))).toBe(true);

    const inShard = embeddedPath(write('shard', 'abc', first, 'def'), {
      offsetBytes: 3,
      sizeBytes: first.length,
      sampleRateHz: null,
    });
    for (const path of [write('copy', first), inShard]) {
      for (const wanted of ['wav', 'flac', 'opus']) {
        expect(copyableFile(path, wanted)?.equals(first)).toBe(wanted === codec ? true : undefined);
      }
    }
    expect(copyableFile(write('cut', first.subarray(0, -9)), codec)).toBeNull();
    expect(largestDifference(samples, speech)).toBe(0);
  },
);

test('files that some trainer would refuse are not copied', () => {
  const data = dataChunk(new Int16Array(100));
  expect(
    copyableFile(write('list.wav', riff(formatChunk(), chunk('LIST', Buffer.alloc(4)), data)), 'wav'),
  ).not.toBeNull();
  const unstated = fixtureBytes('long.flac').fill(0, 22, 26);
  for (const [path, codec] of [
    ...['s24.wav', 'f32.wav', 'rf64.wav', 'streamed-sox.wav', 'streamed-ffmpeg.wav', 'none.wav'].map((name) => [
      fixture(name),
      'wav',
    ]),
    [write('stereo.wav', riff(formatChunk({ channels: 2 }), data)), 'wav'],
    [fixture('left-only.flac'), 'flac'],
    [write('unstated.flac', unstated), 'flac'],
    [fixture('long.ogg'), 'opus'],
    [fixture('long.webm'), 'opus'],
  ]) {
    expect(copyableFile(path, codec), path).toBeNull();
  }
});

test('a rate that a codec cannot hold is named', async () => {
  expect(codecProblem('opus', 22_050)).toContain('22,050 Hz');
  expect(codecProblem('flac', 768_000)).toContain('768,000 Hz');
  expect([codecProblem('opus', 16_000), codecProblem('flac', 22_050), codecProblem('wav', 768_000)]).toEqual([
    null,
    null,
    null,
  ]);
  await expect(encodeAudio(speech, 22_050, 'opus')).rejects.toThrow('22,050 Hz');
});
