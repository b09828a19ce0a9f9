import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  cellAt,
  cepstralRange,
  coefficientTicks,
  energyRange,
  frequencyTicks,
  looksCepstral,
  rasterise,
} from '../../../renderer/clips/timeline/heatmap-geometry.ts';
import { extentOf, following, framing, panned, zoomed } from '../../../renderer/clips/timeline/time-range.ts';
import { ceilingFor, envelope } from '../../../renderer/clips/timeline/waveform-geometry.ts';

const gridOf = (columns, startSeconds = 0, endSeconds = columns.length) => ({
  values: Float32Array.from(columns.flat()),
  columns: columns.length,
  rows: columns[0].length,
  startSeconds,
  endSeconds,
});

describe('the time axis', () => {
  test('zooming keeps the anchor in place', () => {
    expect(zoomed({ start: 0, end: 8 }, 2, 2, 8)).toEqual({ start: 1, end: 5 });
    expect(zoomed({ start: 6, end: 8 }, 0.001, 7, 8)).toEqual({ start: 0, end: 8 });
  });

  test('no run of zooms and pans leaves the clip or collapses the view', () => {
    const number = (min, max) => fc.double({ min, max, noNaN: true });
    const moves = fc.array(fc.tuple(number(0.01, 100), number(0, 1), number(-50, 50)));
    fc.assert(
      fc.property(number(0.001, 7200), moves, (seconds, steps) => {
        let range = { start: 0, end: seconds };
        for (const [factor, anchor, pan] of steps) {
          range = panned(zoomed(range, factor, anchor * seconds, seconds), pan, seconds);
          expect(range.start).toBeGreaterThanOrEqual(0);
          expect(range.end).toBeLessThanOrEqual(seconds);
          expect(range.end - range.start).toBeGreaterThan(Math.min(seconds, 0.02) * 0.99);
        }
      }),
    );
  });

  test('framing and following show what was asked for', () => {
    expect(framing({ start: 10, end: 30 }, 60)).toEqual({ start: 9, end: 31 });
    const range = { start: 0, end: 20 };
    expect(following(range, 5, 60)).toBe(range);
    expect(following(range, 21, 60)).toEqual({ start: 20, end: 40 });
  });

  test('a span is clipped to the view', () => {
    expect(extentOf({ start: 0, end: 3 }, { start: 2, end: 6 })).toEqual({ left: '0%', width: '25%' });
    expect(extentOf({ start: 0, end: 1 }, { start: 2, end: 6 })).toBeNull();
  });
});

describe('a heatmap', () => {
  // The pixel for a value v is 100 + v.
  const palette = Uint32Array.from({ length: 11 }, (_, step) => 100 + step);
  const draw = (grid, start, end, width) => [...rasterise(grid, { start, end }, width, { low: 0, high: 10 }, palette)];

  test('is drawn at its own times, lowest row at the bottom', () => {
    const grid = gridOf(
      [
        [1, 2],
        [3, 4],
      ],
      1,
      3,
    );
    expect(draw(grid, 0, 4, 4)).toEqual([0, 102, 104, 0, 0, 101, 103, 0]);
    expect(cellAt(grid, 2.5, 0.9)).toEqual({ row: 1, value: 4 });
    expect(cellAt(grid, 0.9, 0.5)).toBeNull();
  });

  test('averages columns that share a pixel, and repeats one that spans several', () => {
    expect(draw(gridOf([[2], [4], [6], [10]]), 0, 4, 2)).toEqual([103, 108]);
    expect(draw(gridOf([[2], [4]]), 0, 2, 4)).toEqual([102, 102, 104, 104]);
  });

  test('gives values off the scale its end colours', () => {
    expect(draw(gridOf([[-5], [50], [NaN], [Infinity]]), 0, 4, 4)).toEqual([100, 110, 100, 110]);
  });

  test('takes its colours from the sound, not from digital silence or from c0', () => {
    const speech = Array.from({ length: 100 }, (_, step) => [step / 10]);
    const { low, high } = energyRange(gridOf([...speech, ...Array(300).fill([-23])]));
    expect(low).toBeGreaterThan(0);
    expect(low).toBeLessThan(1);
    expect(high).toBeCloseTo(9.9);
    expect(energyRange(gridOf([[-23], [-23]]))).toEqual({ low: -23, high: -22 });
    expect(
      cepstralRange(
        gridOf([
          [-300, 4, -1],
          [-250, -4, 2],
        ]),
      ),
    ).toEqual({ low: -4, high: 4 });
  });

  test('places frequency ticks by the centres of its rows', () => {
    expect(frequencyTicks([500, 1000, 3000, 5000], 0.2)).toEqual([
      { label: '4 kHz', at: 0.75 },
      { label: '2 kHz', at: 0.5 },
    ]);
    expect(coefficientTicks(26, 0.3).map(({ label }) => label)).toEqual(['c0', 'c10', 'c20']);
  });
});

describe('a waveform', () => {
  test('keeps a lone spike and an offset from zero', () => {
    const maxima = new Float32Array(1000).fill(0.25);
    maxima[777] = 1;
    const { tops, bottoms } = envelope(maxima, new Float32Array(1000).fill(0.125), 4);
    expect([...tops]).toEqual([0.25, 0.25, 0.25, 1]);
    expect([...bottoms]).toEqual([0.125, 0.125, 0.125, 0.125]);
  });

  test('has an axis that holds its peak, even past full scale', () => {
    expect([0, 0.07, 0.5, 1, 1.42].map(ceilingFor)).toEqual([0.001, 0.1, 0.5, 1, 1.5]);
  });
});

test('stored features are told to be cepstra or spectra by whether their rows move together', () => {
  const frames = (valueAt) =>
    Array.from({ length: 200 }, (_, time) => Array.from({ length: 20 }, (_, row) => valueAt(time, row)));
  expect(looksCepstral(gridOf(frames((time, row) => 5 * Math.sin(time / 9 + row / 6) - row)))).toBe(false);
  expect(looksCepstral(gridOf(frames((time, row) => Math.sin((time * (row + 1)) / 9) - row)))).toBe(true);
});
