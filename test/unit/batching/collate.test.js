import { expect, test } from 'vitest';
import { collate } from '../../../src/batching/collate.ts';

const options = { intPadValue: -1, floatPadValue: 0, notSequence: [] };
const tensor = (Type, values, shape = [values.length]) => ({ data: Type.from(values), shape });
const ints = (...values) => tensor(Int32Array, values);

test('pads to a fixed length where one is given, and still reports the real lengths', () => {
  const items = [
    { text: ints(5, 6), other: ints(1) },
    { text: ints(8), other: ints(2) },
  ];
  expect(collate(items, { ...options, notSequence: ['other'], padTo: { text: 3 } })).toEqual({
    text: tensor(Int32Array, [5, 6, -1, 8, -1, -1], [2, 3]),
    text_lengths: tensor(BigInt64Array, [2n, 1n]),
    other: tensor(Int32Array, [1, 2], [2, 1]),
  });
});

test('pads unsigned integers with the integer pad value', () => {
  const items = [{ text: tensor(Uint8Array, [0, 1]) }, { text: tensor(Uint8Array, [2]) }];
  expect(collate(items, { ...options, intPadValue: 255 }).text.data).toEqual(Uint8Array.of(0, 1, 2, 255));
});

test('takes a scalar as an array of one, and a view as only its own values', () => {
  const view = { data: Float32Array.of(1, 2, 3).subarray(1, 2), shape: [] };
  expect(collate([{ gain: view }], options).gain).toEqual(tensor(Float32Array, [2], [1, 1]));
});

test.each([
  ['different names', [{ a: ints(1) }, { b: ints(1) }], /one has \[a\] and another \[b\]/],
  ['an extra name', [{ a: ints(1) }, { a: ints(1), b: ints(1) }], /another \[a, b\]/],
  ['a reserved name', [{ a_lengths: ints(1) }], /cannot be named "a_lengths"/],
  ['mixed types', [{ a: ints(1) }, { a: tensor(Float32Array, [0.5]) }], /int32 in one clip and float32 in another/],
  [
    'mono with stereo',
    [{ a: ints(1, 2) }, { a: tensor(Int32Array, [1, 2], [1, 2]) }],
    /\[length\] in one clip and \[length, 2\]/,
  ],
  ['a negative pad for uint8', [{ a: tensor(Uint8Array, [1]) }], /uint8.*cannot be padded with -1/],
  ['a pad outside int8', [{ a: tensor(Int8Array, [1]) }], /int8.*padded with -32768/, { intPadValue: -32_768 }],
  ['a fractional pad', [{ a: ints(1) }], /padded with 0.5/, { intPadValue: 0.5 }],
  ['a clip over the fixed length', [{ a: ints(1, 2, 3) }], /length of 2, but a clip's is 3/, { padTo: { a: 2 } }],
])('refuses %s', (_, items, message, changes = {}) => {
  expect(() => collate(items, { ...options, ...changes })).toThrow(
    expect.objectContaining({ code: 'bad-recipe', message: expect.stringMatching(message) }),
  );
});
