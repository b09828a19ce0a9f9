import { expect, test } from 'vitest';
import { seededRandom } from '../../../src/random.ts';

/** Against 100 equal bins. The 0.1th and 99.9th percentiles for 99 degrees of freedom are 61.1 and 148.2. */
function chiSquared(binOf) {
  const counts = new Array(100).fill(0);
  for (let draw = 0; draw < 50_000; draw++) counts[binOf(draw)]++;
  return counts.reduce((sum, count) => sum + (count - 500) ** 2 / 500, 0);
}

const digit = (random) => Math.floor(random() * 10);
const stream = seededRandom(0);

test('the same key gives the same numbers, and parts do not run together', () => {
  const first = (...key) => seededRandom(...key)();
  expect(first(1, 'a')).toBe(first(1, 'a'));
  expect(new Set([first(1, 23), first(12, 3), first(23, 1), first('1,23'), first(1, 23, '')]).size).toBe(5);
});

test.each([
  ['along a stream', () => 10 * digit(stream) + digit(stream)],
  ['in the first draw for consecutive ids', (id) => Math.floor(seededRandom(0, 0, `clip-${id}`)() * 100)],
  ['between epochs of a clip', (id) => 10 * digit(seededRandom(0, 0, id)) + digit(seededRandom(0, 1, id))],
])('numbers are even and unrelated %s', (_, binOf) => {
  const statistic = chiSquared(binOf);
  expect(statistic).toBeGreaterThan(61.1);
  expect(statistic).toBeLessThan(148.2);
});
