import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readCodes, spellCodes } from '../../../renderer/fixes/code-points.ts';
import { completed, fixKinds, withDefaults } from '../../../renderer/fixes/kinds.ts';
import { aroundMarks, markChanges, markEvery } from '../../../renderer/ui/marks.ts';
import { fixSchema } from '../../../src/fixes/schema.ts';

const drawn = (pieces) => pieces.map(({ text, isMarked }) => (isMarked ? `[${text}]` : text)).join('');
const joined = (pieces) => pieces.map(({ text }) => text).join('');
const anyText = fc.string({ unit: 'binary' });

test.each([
  ['the colour of it', 'the color of it', 'the [colour] of it', 'the [color] of it'],
  ['is \u200bnow', 'is now', 'is [\u200b]now', 'is now'],
  ['今天天气很好', '今天天氣很好', '今天天[气]很好', '今天天[氣]很好'],
  ['यह किताब है', 'यह कीताब है', 'यह [किताब] है', 'यह [कीताब] है'],
  ['un cafe\u0301', 'un café', 'un [cafe\u0301]', 'un [café]'],
])('marks what changes in %s', (before, after, ...marked) => {
  expect(Object.values(markChanges(before, after)).map(drawn)).toEqual(marked);
});

test('marking keeps both texts whole, and leaves unmarked only what they share', () => {
  fc.assert(
    fc.property(anyText, anyText, anyText, (shared, a, b) => {
      const { before, after } = markChanges(a + shared, shared + b);
      expect([joined(before), joined(after)]).toEqual([a + shared, shared + b]);
      const kept = (pieces) => joined(pieces.filter(({ isMarked }) => !isMarked));
      expect(kept(before)).toBe(kept(after));
    }),
    { seed: 1 },
  );
});

test('marks a word only where it stands alone, and takes no character for a pattern', () => {
  expect(drawn(markEvery('an ant, an', 'an', true))).toBe('[an] ant, [an]');
  expect(drawn(markEvery('天气很好', '天气', true))).toBe('[天气]很好');
  expect(drawn(markEvery('a.b (c', '(', false))).toBe('a.b [(]c');
});

test('a long text is shortened around its marks', () => {
  expect(drawn(aroundMarks(markEvery('0123456789x0123456789x01', 'x', false), 2))).toBe('…89[x]01…89[x]01');
});

test('any character survives being spelt for a text field', () => {
  expect(spellCodes('\u200b')).toBe('U+200B');
  fc.assert(
    fc.property(fc.string({ unit: 'binary', maxLength: 3 }), (text) => readCodes(spellCodes(text)) === text),
    { seed: 1, examples: [['\u{e0101}\u200d'], ['\n']] },
  );
});

test('the window offers every kind of fix, with defaults that the engine takes', () => {
  expect(Object.keys(fixKinds).sort()).toEqual(fixSchema.options.map(({ shape }) => shape.kind.value).sort());
  const ready = Object.keys(fixKinds).map((kind) => completed(withDefaults({ kind })));
  for (const fix of ready) if (typeof fix !== 'string') expect(fixSchema.parse(fix)).toEqual(fix);
});
