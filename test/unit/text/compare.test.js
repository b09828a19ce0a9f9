import fc from 'fast-check';
import { expect, test } from 'vitest';
import { align } from '../../../src/text/alignment.ts';
import { diffTexts, errorRate } from '../../../src/text/compare.ts';

function distance(a, b) {
  let row = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (const item of a) {
    const next = [row[0] + 1];
    b.forEach((other, at) => next.push(Math.min(row[at] + Number(item !== other), row[at + 1] + 1, next[at] + 1)));
    row = next;
  }
  return row.at(-1);
}

/** Checks that each item is paired once and in order. Returns the number of edits. */
function editsOf(a, b) {
  const pairings = align(a, b);
  expect(pairings.flatMap(({ expected }) => expected ?? []).join()).toBe([...a.keys()].join());
  expect(pairings.flatMap(({ heard }) => heard ?? []).join()).toBe([...b.keys()].join());
  return pairings.filter(({ isSame }) => !isSame).length;
}

test('an alignment has the fewest edits', () => {
  const items = fc.array(fc.nat(3), { maxLength: 14 });
  const property = fc.property(items, items, (a, b) => editsOf(a, b) === distance(a, b));
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test('very long texts are aligned within a band, whatever their shapes', () => {
  const long = Array.from({ length: 60_000 }, (_, index) => index);
  const heard = long.filter((item) => item % 100 > 0).map((item) => (item % 100 === 99 ? -1 : item));
  expect(editsOf(long, heard)).toBe(1200);
  const short = new Array(100).fill(-1);
  expect([editsOf(long, short), editsOf(short, long), editsOf(long, [])]).toEqual([60_000, 60_000, 60_000]);
});

test.each([
  ['Hello, World!', 'hello world', 'word', 0, 2],
  ['one two three', 'one too three four', 'word', 2, 3],
  ['안녕 하세요'.normalize('NFD'), '안녕 하세요', 'word', 0, 2],
  ['今天天气很好。', '今天 天汽 很好', 'character', 1, 6],
  ['กินข้าว', 'กินขาว', 'character', 1, 7],
  ['the word 猫 means cat', 'the word means cat', 'word', 1, 5],
  ['yes', '', 'word', 1, 1],
])('%s against %s', (text, heard, unit, errors, length) => {
  expect(errorRate(text, heard)).toEqual({ unit, errors, length, rate: errors / length });
});

test('a diff keeps each side as written, and never parts a letter from its marks', () => {
  const sides = (a, b) => diffTexts(a, b).map(({ text, heard, isSame }) => [text, heard, isSame]);
  expect(sides('Well, the Cat sat down.', 'well the hat sat down again')).toEqual([
    ['Well, the', 'well the', true],
    ['Cat', 'hat', false],
    ['sat down', 'sat down', true],
    ['', 'again', false],
  ]);
  expect(sides('กินข้าว', 'กินขาว')[1]).toEqual(['ข้', 'ข', false]);
});
