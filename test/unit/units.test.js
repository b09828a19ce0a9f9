import { expect, test } from 'vitest';
import { formatDuration } from '../../src/units.ts';

test.each([
  [2.5, '2.50 s'],
  [61, '1 min 01 s'],
  [3600 * 1.5, '1.50 h'],
  [3600 * 999.4, '999.4 h'],
  [3600 * 1616.9, '1,617 h'],
])('%d seconds read as %s', (seconds, text) => expect(formatDuration(seconds)).toBe(text));
