import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { resample } from '../../../src/audio/resample.ts';
import { resampledCount } from '../../../src/audio/span.ts';
import { largestDifference, sine } from './helpers.js';

const toDb = (ratio) => 20 * Math.log10(ratio);

/** Resamples a unit sine, and splits the middle of the result into the ideal sine, times a gain, and all the rest. */
function respond(hz, fromHz, toHz) {
  const lowerHz = Math.min(fromHz, toHz);
  const output = resample(sine(hz, fromHz, Math.ceil((600 * fromHz) / lowerHz), 1), fromHz, toHz);
  const margin = Math.ceil((60 * toHz) / lowerHz);
  const actual = output.subarray(margin, -margin);
  const ideal = sine(hz, toHz, output.length, 1).subarray(margin, -margin);
  const dot = (a, b) => a.reduce((sum, value, n) => sum + value * b[n], 0);
  const gain = hz < toHz / 2 ? dot(actual, ideal) / dot(ideal, ideal) : 0;
  const rest = actual.map((value, n) => value - gain * ideal[n]);
  return { gainDb: toDb(gain), restDb: toDb(Math.sqrt((2 * dot(rest, rest)) / rest.length)) };
}

const sweep = (fromHz, toHz, steps) =>
  Array.from({ length: steps + 1 }, (_, n) => fromHz + ((toHz - fromHz) * n) / steps);

describe.each([
  [48_000, 16_000],
  [44_100, 16_000],
  [22_050, 16_000],
  [8000, 16_000],
  [16_000, 22_050],
  [192_000, 8000],
  // Too many phases for a table, so they are interpolated.
  [44_101, 16_000],
  [15_999, 16_000],
  [96_001, 8000],
])('%i Hz to %i Hz', (fromHz, toHz) => {
  const nyquistHz = Math.min(fromHz, toHz) / 2;

  // A delay of even 0.001 samples would leave more than -90 dB outside the ideal sine.
  test('is flat within 0.1 dB to 90% of Nyquist, with no delay and no images', () => {
    for (const hz of sweep(0, 0.9 * nyquistHz, 45)) {
      const { gainDb, restDb } = respond(hz, fromHz, toHz);
      expect(Math.abs(gainDb), `${hz} Hz`).toBeLessThan(0.1);
      expect(restDb, `${hz} Hz`).toBeLessThan(-90);
    }
  });

  test('keeps aliases and images under -90 dB from Nyquist up', () => {
    const tones =
      fromHz > toHz
        ? [...sweep(1.001 * nyquistHz, 1.05 * nyquistHz, 49), ...sweep(1.05 * nyquistHz, 0.499 * fromHz, 40)]
        : sweep(0.95 * nyquistHz, 0.999 * nyquistHz, 49);
    for (const hz of tones) expect(respond(hz, fromHz, toHz).restDb, `${hz} Hz`).toBeLessThan(-90);
  });
});

test('any pair of rates keeps a tone in place across many blocks', () => {
  const rate = fc.oneof(
    fc.integer({ min: 1000, max: 100_000 }),
    fc.integer({ min: 10, max: 1000 }).map((n) => 100 * n),
  );
  fc.assert(
    fc.property(rate, rate, (fromHz, toHz) => {
      const hz = 0.3 * Math.min(fromHz, toHz);
      const output = resample(sine(hz, fromHz, 30_011), fromHz, toHz);
      expect(output).toHaveLength(resampledCount(30_011, fromHz, toHz));
      const margin = Math.ceil(55 * Math.max(1, toHz / fromHz));
      const ideal = sine(hz, toHz, output.length);
      expect(largestDifference(output.subarray(margin, -margin), ideal.subarray(margin, -margin))).toBeLessThan(1e-4);
    }),
    { seed: 4, numRuns: 25 },
  );
});

test.each([48_000, 44_101])('a clip at %i Hz is resampled as if silence surrounded it', (fromHz) => {
  for (const length of [0, 1, 2, 7, 500]) {
    const clip = sine(1000, fromHz, length, 1);
    const surrounded = new Float32Array(3 * fromHz);
    surrounded.set(clip, fromHz);
    const expected = resample(surrounded, fromHz, 16_000).subarray(
      16_000,
      16_000 + resampledCount(length, fromHz, 16_000),
    );
    expect(largestDifference(resample(clip, fromHz, 16_000), expected)).toBeLessThan(1e-6);
  }
});

test('equal rates give an exact copy, and impossible requests are refused', () => {
  const samples = sine(7999, 16_000, 200_000);
  expect(largestDifference(resample(samples, 16_000, 16_000), samples)).toBe(0);
  expect(() => resample(samples, 16_000.5, 8000)).toThrow(RangeError);
  expect(() => resample(samples, 1000, 768_000)).toThrow(expect.objectContaining({ code: 'too-long' }));
});
