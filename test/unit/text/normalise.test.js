import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { describeCharacter } from '../../../src/text/characters.ts';
import { createNormaliser, explainText } from '../../../src/text/normalise.ts';
import { textPresets } from '../../../src/text/presets.ts';
import { textSettingsProblems, textSettingsSchema } from '../../../src/text/settings.ts';
import { anyText, references, seeded } from './support.js';

test.each(['tacotron', 'tensorflow-asr'])('%s normalises as Python does', (preset) => {
  expect(references.texts.map(createNormaliser(textPresets[preset]))).toEqual(references.normalised[preset]);
});

describe('explainText', () => {
  const marked = (text, preset) =>
    explainText(text, textPresets[preset])
      .pieces.map((piece) => (piece.lost ? `[${piece.text}]` : piece.text))
      .join('');

  test.each([
    ['tacotron', 'Café[,] No. [5!]'],
    ['tacotron', 'Cafe\u0301\tStra[ß]e s[ø]n well[-]known [😀😀] İt'],
    ['tacotron', '[한국] [1984]'],
    ['tacotron-ko', '사과 3개, TV 60.3%'],
    ['tacotron-ko', '어제[(13일)] 20살 [time] 좋아[~] [_] [ㅋㅋ]'],
    ['tacotron-ko', '“3개 [ok]. 1,000원[…]” 한자[(漢字)]'],
    ['tensorflow-asr', '  ΟΔΟΣ, 5! '],
  ])('%s marks %s', (preset, expected) => {
    expect(marked(expected.replace(/[[\]]/g, ''), preset)).toBe(expected);
  });

  test.each(Object.keys(textPresets))(
    'under %s, the pieces are the transcript and the result is the same',
    (preset) => {
      const normalise = createNormaliser(textPresets[preset]);
      const property = fc.property(anyText, (text) => {
        const { pieces, normalised } = explainText(text, textPresets[preset]);
        expect(pieces.map((piece) => piece.text).join('')).toBe(text);
        expect(normalised).toBe(normalise(text));
      });
      fc.assert(property, seeded);
    },
  );

  test('replacing what is lost with a space changes nothing that the model gets', () => {
    const normalise = createNormaliser(textPresets.tacotron);
    const property = fc.property(anyText, (text) => {
      const { pieces, normalised } = explainText(text, textPresets.tacotron);
      expect(normalise(pieces.map((piece) => (piece.lost ? ' ' : piece.text)).join(''))).toBe(normalised);
      expect(pieces.filter((piece) => !piece.lost && /[\d,#😀개]/u.test(piece.text))).toEqual([]);
    });
    fc.assert(property, seeded);
  });
});

describe('settings', () => {
  const problemsOf = (normalise, tokenizer) =>
    textSettingsProblems(textSettingsSchema.parse({ normalise, tokenizer: { type: 'characters', ...tokenizer } }));

  test.each(Object.entries(textPresets))('%s is complete and sound', (_, preset) => {
    expect(textSettingsSchema.parse(preset)).toEqual(preset);
    expect(textSettingsProblems(preset)).toEqual([]);
  });

  test.each([
    [[], { alphabet: 'ab😀a' }, 'tokenizer.alphabet', '"a" is in the alphabet twice'],
    [['unknown-to-space'], {}, 'normalise', '"alphabet" is given'],
    [['unknown-to-space'], { alphabet: 'ab' }, 'normalise', 'has a space'],
    [['unknown-to-space', 'korean-readings'], { alphabet: ' ' }, 'normalise', '"korean-readings" must come before'],
    [['jamo', 'nfc'], {}, 'normalise', '"nfc" must come before "jamo"'],
  ])('%j with %j is a problem', (normalise, tokenizer, key, message) => {
    expect(problemsOf(normalise, tokenizer)).toEqual([{ key, message: expect.stringContaining(message) }]);
  });

  test('bytes take no alphabet', () => {
    expect(() => problemsOf([], { type: 'bytes', file: 'alphabet.txt' })).toThrow(/file/);
  });
});

test.each([
  ['a', 'a', 'U+0061', null],
  ['😀', '😀', 'U+1F600', null],
  [' ', '␣', 'U+0020', 'space'],
  ['\xa0', '⍽', 'U+00A0', 'no-break space'],
  ['\n', '␊', 'U+000A', 'line feed'],
  ['\u200b', '⬚', 'U+200B', 'zero-width space'],
  ['\ufeff', '⬚', 'U+FEFF', 'byte-order mark'],
  ['\u202e', '⬚', 'U+202E', 'text direction control'],
  ['\u0308', '◌\u0308', 'U+0308', 'combining mark'],
])('%j is shown as %s', (character, display, codePoint, name) => {
  expect(describeCharacter(character)).toEqual({ display, codePoint, name });
});
