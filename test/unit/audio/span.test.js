import { expect, test } from 'vitest';
import { resampledCount, spanSamples } from '../../../src/audio/span.ts';

const oneSecond = { sampleRateHz: 16_000, sampleCount: 16_000 };

test.each([
  [0, null, 0, 16_000],
  [0.25, null, 4000, 12_000],
  [0.10003, 0.20004, 1600, 3201],
  [0.5, 0.5004, 8000, 8000],
  [0.5, 0.6, 8000, 8000],
])('from %f s for %s s is samples %i + %i', (startSeconds, durationSeconds, startSample, sampleCount) => {
  expect(spanSamples({ startSeconds, durationSeconds }, oneSecond)).toEqual({ startSample, sampleCount });
});

test.each([
  [0, 1.26, 'ends at 1.260 s, but the audio lasts 1.000 s'],
  [0.5, 0.6001, 'ends at 1.100 s'],
  [6, 0.5, 'starts at 6.000 s'],
  [1, null, 'starts at 1.000 s'],
  [-0.5, 1, 'starts at -0.500 s'],
  [NaN, 1, 'starts at NaN'],
  [0.5, 0, 'less than one sample'],
])('from %f s for %s s is out of range', (startSeconds, durationSeconds, words) => {
  const fault = { code: 'segment-out-of-range', message: expect.stringContaining(words) };
  expect(() => spanSamples({ startSeconds, durationSeconds }, oneSecond)).toThrow(expect.objectContaining(fault));
});

test('a resampled length is rounded up, and exact when it is whole', () => {
  expect([0, 1, 441, 442, 44_100 * 3600].map((count) => resampledCount(count, 44_100, 16_000))).toEqual([
    0,
    1,
    160,
    161,
    16_000 * 3600,
  ]);
});
