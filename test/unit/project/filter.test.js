import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { flags, formatFilter, numberFields, parseFilter, textFields } from '../../../src/project/filter.ts';

const one = (field, op, ...values) => ({ field, op, values });

describe('parseFilter', () => {
  test.each([
    ['', []],
    ['duration>10', [one('duration', '>', '10')]],
    ["duration >= 1.5 AND speaker = 'a b'", [one('duration', '>=', '1.5'), one('speaker', '=', 'a b')]],
    ['Rate<>16000', [one('sampleRate', '!=', '16000')]],
    ['split not in (dev, "te,st")', [one('split', '!=', 'dev', 'te,st')]],
    ['-is:excluded excluded=true', [one('is', '!=', 'excluded'), one('is', '=', 'excluded')]],
    ['salt and pepper', ['salt', 'and', 'pepper'].map((word) => one('search', '~', word))],
    [`"the kettle" 'tis`, [one('search', '~', 'the kettle'), one('search', '~', "'tis")]],
    ['speaker=""', [one('speaker', '=', '')]],
  ])('reads %s', (text, expected) => {
    expect(parseFilter(text)).toEqual(expected);
  });

  test.each([
    ['colour=red', /no field "colour"/],
    ['duration>1,5', /needs a number.*"1,5"/],
    ['duration>', /needs a number/],
    ['speaker>a', /not a number/],
    ['is:loud', /no "is:loud"/],
    ['speaker=a or speaker=b', /no "or"/],
    ['not is:excluded', /no "not"/],
  ])('refuses %s', (text, message) => {
    expect(() => parseFilter(text)).toThrow(message);
  });

  test('reads back whatever formatFilter writes', () => {
    const text = fc.oneof(
      fc.string({ unit: 'binary' }),
      fc.string({ unit: fc.constantFrom(...`"'\\(), =ina`) }),
      fc.constantFrom('and', 'in', 'not'),
    );
    const condition = fc.oneof(
      fc.record({
        field: fc.constantFrom(...textFields, 'char'),
        op: fc.constantFrom('=', '!='),
        values: fc.array(text, { maxLength: 3 }),
      }),
      fc.record({
        field: fc.constantFrom(...textFields, 'search'),
        op: fc.constantFrom('~', '!~'),
        values: fc.tuple(text),
      }),
      fc.record({
        field: fc.constantFrom(...numberFields),
        op: fc.constantFrom('<', '>=', '='),
        values: fc.tuple(fc.integer().map((n) => String(n / 8))),
      }),
      fc.record({
        field: fc.constant('is'),
        op: fc.constantFrom('=', '!='),
        values: fc.tuple(fc.constantFrom(...flags)),
      }),
    );
    const roundTrip = (conditions) =>
      expect(parseFilter(formatFilter(conditions))).toEqual(conditions.map((each) => ({ ...each })));
    fc.assert(
      fc.property(fc.array(condition, { maxLength: 4 }), (conditions) => void roundTrip(conditions)),
      { seed: 1, numRuns: 1000 },
    );
  });
});

test('a long list that is not closed yet is read at once', () => {
  expect(parseFilter(`id in (${"'a' ".repeat(200)}" )`).length).toBeGreaterThan(200);
});
