import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  offsetAt,
  offsetRevealing,
  ROW_HEIGHT,
  scrollHeightOf,
  scrollTopAt,
  visibleRows,
} from '../../../renderer/ui/scroll-geometry.ts';

const lists = fc.record({
  rows: fc.integer({ min: 1, max: 100_000_000 }),
  viewport: fc.integer({ min: 60, max: 2200 }),
});

test('a short list scrolls pixel for pixel', () => {
  const list = { rows: 1000, viewport: 560 };
  expect(scrollHeightOf(list)).toBe(1000 * ROW_HEIGHT);
  expect(offsetAt(1234, list)).toBe(1234);
  expect(scrollTopAt(1234, list)).toBe(1234);
  expect(visibleRows(ROW_HEIGHT * 2.5, list)).toEqual({ first: 2, end: 23 });
});

test('any list fits under the element cap, and its scroll bar reaches both ends', () => {
  fc.assert(
    fc.property(lists, (list) => {
      const height = scrollHeightOf(list);
      expect(height * 4).toBeLessThan(2 ** 25);
      expect(visibleRows(offsetAt(0, list), list).first).toBe(0);
      const shortOfTheEnd = Math.max(0, height - list.viewport - 0.5);
      expect(visibleRows(offsetAt(shortOfTheEnd, list), list).end).toBe(list.rows);
    }),
  );
});

test('revealing a row shows the whole of it', () => {
  const share = fc.double({ min: 0, max: 1, noNaN: true });
  fc.assert(
    fc.property(lists, share, share, (list, wanted, from) => {
      const row = Math.round(wanted * (list.rows - 1));
      const offset = offsetRevealing(row, offsetAt(from * scrollHeightOf(list), list), list);
      expect(row * ROW_HEIGHT).toBeGreaterThanOrEqual(offset);
      expect((row + 1) * ROW_HEIGHT).toBeLessThanOrEqual(offset + list.viewport);
    }),
  );
});

test('the next row scrolls in by one row, a visible one not at all, and a far one is centred', () => {
  const list = { rows: 5_000_000, viewport: 21 * ROW_HEIGHT };
  const offset = 3_000_000 * ROW_HEIGHT;
  expect(offsetRevealing(3_000_005, offset, list)).toBe(offset);
  expect(offsetRevealing(3_000_021, offset, list)).toBe(offset + ROW_HEIGHT);
  expect(offsetRevealing(100, offset, list)).toBe(90 * ROW_HEIGHT);
});
