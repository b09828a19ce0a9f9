import fc from 'fast-check';
import { expect, test } from 'vitest';
import { indices, sortByKey, sortByKeyThenText } from '../../../src/batching/sort.ts';

const check = (...args) => fc.assert(fc.property(...args), { seed: 1, numRuns: 500 });

test('sorts by key, stably, in either direction', () => {
  const key = fc.oneof(fc.nat(3), fc.nat(5000), fc.nat(2 ** 31 - 1));
  check(fc.array(key, { maxLength: 100, size: 'max' }), fc.boolean(), (keys, descending) => {
    const order = indices(keys.length).reverse();
    const expected = [...order].sort((a, b) => (keys[a] - keys[b]) * (descending ? -1 : 1));
    expect([...sortByKey(order, Int32Array.from(keys), descending)]).toEqual(expected);
  });
});

test('breaks ties by text in code point order, which is the order of its UTF-8 bytes', () => {
  const text = fc.string({
    unit: fc.constantFrom('a', 'b', '/', '\0', 'é', '가', '각', 'ｚ', '𠮷', '/data/wavs/'),
    maxLength: 4,
  });
  check(fc.array(fc.tuple(fc.nat(1), text), { maxLength: 100, size: 'max' }), (rows) => {
    const keys = Int32Array.from(rows, ([key]) => key);
    const texts = rows.map(([, text]) => text);
    const expected = [...rows.keys()].sort(
      (a, b) => keys[a] - keys[b] || Buffer.from(texts[a]).compare(Buffer.from(texts[b])),
    );
    expect([...sortByKeyThenText(indices(rows.length), keys, texts)]).toEqual(expected);
  });
});
