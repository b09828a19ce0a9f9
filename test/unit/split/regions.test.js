import { expect, test } from 'vitest';
import { clockTicks, formatClock, parseClock } from '../../../renderer/clips/timeline/time-range.ts';
import { freePart, lengthBins, movedWithin, roomAround } from '../../../renderer/split/regions.ts';

const span = (start, end) => ({ start, end });

test('a region stops at its neighbours, and a new one takes only free time', () => {
  const [region, others] = [span(4, 6), [span(0, 3), span(5, 5.5), span(8, 9)]];
  const room = roomAround(others, region, 20);
  expect(movedWithin(region, { start: 1 }, room)).toEqual(span(3, 6));
  expect(movedWithin(region, { end: 2 }, room)).toEqual(span(4, 4.01));
  expect(movedWithin(region, span(7, 9), room)).toEqual(span(6, 8));
  expect(freePart(others, span(2, 8.5))).toEqual(span(3, 5));
  expect(freePart(others, span(1, 2))).toBeNull();
});

test('every length falls in a bin', () => {
  const { width, bins } = lengthBins([span(0, 0.2), span(1, 21), span(5, 5.9)], 20);
  expect([width, bins.length, bins[0].length, bins[19].length]).toEqual([1, 20, 2, 1]);
});

test('long times read as a clock, at any zoom', () => {
  expect([formatClock(3599.996, 2), formatClock(65.25, 0)]).toEqual(['1:00:00.00', '1:05']);
  expect(['1:02:05.5', '90', '1:', 'x'].map(parseClock)).toEqual([3725.5, 90, undefined, undefined]);
  expect(clockTicks(span(0, 36_000), 9).times).toEqual([0, 1, 2, 3, 4, 5].map((n) => n * 7200));
  const { times, decimals } = clockTicks(span(35_000.0001, 35_000.0016), 9);
  expect(times.map((time) => formatClock(time, decimals)).slice(0, 2)).toEqual(['9:43:20.0002', '9:43:20.0004']);
});
