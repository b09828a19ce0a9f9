import { expect, test } from 'vitest';
import { displaySpectrogram, SPECTROGRAM_FLOOR_DB } from '../../../src/features/spectrogram.ts';
import { indexOfLargest, sine } from '../audio/helpers.js';

test.each([
  [8000, 3000],
  [16_000, 1000],
  [96_000, 30_000],
])('at %i Hz, a half-scale tone of %i Hz shows there at -6 dB', (sampleRateHz, hz) => {
  const samples = sine(hz, sampleRateHz, sampleRateHz).map((value) => value / 2);
  const { columns, bins, values } = displaySpectrogram(samples, sampleRateHz, {
    startSample: 0,
    endSample: samples.length,
    columns: 7,
  });
  expect(values).toHaveLength(7 * bins);
  for (let column = 0; column < columns; column++) {
    const spectrum = values.subarray(column * bins, (column + 1) * bins);
    expect((indexOfLargest(spectrum) / (bins - 1)) * (sampleRateHz / 2)).toBe(hz);
    expect(Math.max(...spectrum)).toBeCloseTo(-6.02, 2);
  }
});

test.each([
  [0, 160_000],
  [50_000, 52_000],
  [70_000, 70_200],
])(
  'a click at the centre of a column of [%i, %i) is loudest there, and even on both sides',
  (startSample, endSample) => {
    const samples = new Float32Array(160_000);
    samples[startSample + (6.5 * (endSample - startSample)) / 10] = 1;
    const { bins, values } = displaySpectrogram(samples, 16_000, { startSample, endSample, columns: 10 });
    const loudness = Array.from({ length: 10 }, (_, column) => values[column * bins + 20]);
    expect(indexOfLargest(loudness)).toBe(6);
    expect(loudness[5]).toBeCloseTo(loudness[7], 3);
  },
);

test('silence, and time outside the samples, lie on the floor', () => {
  const outside = displaySpectrogram(new Float32Array(10).fill(1), 16_000, {
    startSample: 2 ** 33,
    endSample: 2 ** 34,
    columns: 3,
  });
  const silent = displaySpectrogram(new Float32Array(0), 16_000, { startSample: 0, endSample: 0, columns: 1 });
  for (const value of [...outside.values, ...silent.values]) expect(value).toBeCloseTo(SPECTROGRAM_FLOOR_DB, 3);
});
