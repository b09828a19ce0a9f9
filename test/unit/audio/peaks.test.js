import fc from 'fast-check';
import { expect, test } from 'vitest';
import { waveformPeaks } from '../../../src/audio/peaks.ts';

test('each column holds the extremes of its own samples', () => {
  const value = fc.integer({ min: -2000, max: 2000 }).map((n) => n / 1024);
  fc.assert(
    fc.property(
      fc.integer({ min: 1, max: 40 }),
      fc.array(value, { minLength: 40, maxLength: 400 }),
      (perColumn, values) => {
        const columns = Math.floor(values.length / perColumn);
        const { min, max } = waveformPeaks(Float32Array.from(values.slice(0, columns * perColumn)), columns);
        const groups = Array.from({ length: columns }, (_, column) =>
          values.slice(column * perColumn, (column + 1) * perColumn),
        );
        expect([...min]).toEqual(groups.map((group) => Math.min(...group)));
        expect([...max]).toEqual(groups.map((group) => Math.max(...group)));
      },
    ),
    { seed: 5 },
  );
});

test('a click shows in exactly one column, wherever it is', () => {
  for (let position = 0; position < 100; position++) {
    const { max } = waveformPeaks(new Float32Array(100).fill(1, position, position + 1), 7);
    expect(max.filter((value) => value === 1)).toHaveLength(1);
  }
});

test('with more columns than samples, columns repeat; with no samples, they are flat', () => {
  expect([...waveformPeaks(Float32Array.of(1, -1), 4).max]).toEqual([1, 1, -1, -1]);
  expect(waveformPeaks(new Float32Array(0), 2)).toEqual({ min: new Float32Array(2), max: new Float32Array(2) });
});
