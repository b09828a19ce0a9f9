import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mapWords } from '../../../src/formats/word-times/words.ts';
import { ctmLine, textGridOf } from '../../../src/formats/word-times/write.ts';

const word = (text, startSeconds, endSeconds) => ({ text, startSeconds, endSeconds });

test('a crop keeps the words that are mostly inside it', () => {
  const words = [word('a', 0, 1), word('b', 1, 2), word('c', 2, 3), word('d', 3, 4)];
  expect(mapWords(words, { scale: 0.5, offsetSeconds: 0.6 }, 1)).toEqual([word('b', 0, 0.4), word('c', 0.4, 0.9)]);
});

test('mapped words are in order, never empty, and inside the audio', () => {
  const number = (min, max) => fc.double({ min, max, noNaN: true });
  const cases = [fc.array(number(0, 10)), number(0.5, 2), number(-2, 5), number(0.01, 10)];
  const property = fc.property(...cases, (times, scale, offsetSeconds, seconds) => {
    const words = times.sort((a, b) => a - b).map((time, at) => word('w', times[at - 1] ?? 0, time));
    let reached = 0;
    for (const { startSeconds, endSeconds } of mapWords(words, { scale, offsetSeconds }, seconds)) {
      expect(reached <= startSeconds && startSeconds < endSeconds && endSeconds <= seconds).toBe(true);
      reached = endSeconds;
    }
  });
  fc.assert(property, { seed: 7 });
});

test("a word cannot break a CTM's fields or a TextGrid's quotes", () => {
  expect(ctmLine('a', word('10\u00a0000', 0.1, 0.3))).toBe('a 1 0.100 0.200 10_000');
  const texts = textGridOf([word('5"', 0.1, 0.3)], 1).match(/text = .*/g);
  expect(texts).toEqual(['text = ""', 'text = "5"""', 'text = ""']);
});
