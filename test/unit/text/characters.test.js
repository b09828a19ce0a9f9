import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ctcFramesNeeded } from '../../../src/text/ctc.ts';
import { textPresets } from '../../../src/text/presets.ts';
import { loadTokenizer } from '../../../src/text/tokenizer.ts';
import { anyText, fileWith, seeded, tokenizerOf } from './support.js';

const preset = (name) => loadTokenizer(textPresets[name], () => expect.unreachable('It has its own alphabet.'));

describe('presets', () => {
  test.each([
    ['tensorflow-asr', 29, 0, ' Hi a ', [9, 10, 1, 2]],
    ['tacotron', 32, null, 'Café, No. 5!', [5, 3, 8, 7, 2, 16, 17, 30, 2, 1]],
    ['tacotron', 32, null, 'PE', [18, 7, 1]],
    ['tacotron-ko', 80, null, '안녕?', [13, 21, 45, 4, 27, 62, 78, 1]],
    ['tacotron-ko', 80, null, '3개', [11, 26, 2, 22, 1]],
    ['tacotron-ko', 80, null, '가~_가', [2, 21, 79, 2, 21, 1]],
  ])('%s, of %i classes and blank %s, encodes %j', async (name, size, blankId, text, ids) => {
    const tokenizer = await preset(name);
    expect(tokenizer).toMatchObject({ size, blankId });
    expect(tokenizer.encode(text)).toEqual({ ids, unknown: [], empty: false });
    expect(tokenizer.pieces(text).map(({ id }) => id)).toEqual(ids);
  });

  test('a transcript that normalising wipes out is empty, though it has ids', async () => {
    expect((await preset('tacotron')).encode('1984!')).toEqual({ ids: [2, 1], unknown: [], empty: true });
  });

  test('unknown characters are listed once each', async () => {
    const tokenizer = await preset('tensorflow-asr');
    expect(tokenizer.encode('a😀\ufeffb😀')).toEqual({ ids: [2, 3], unknown: ['😀', '\ufeff'], empty: false });
    expect(tokenizer.pieces('A😀')).toEqual([
      { piece: 'a', id: 2 },
      { piece: '😀', id: null },
    ]);
  });
});

test('an alphabet is built from the normalised transcripts, in code point order', async () => {
  const tokenizer = await tokenizerOf({ blank: 'last' }, ['B😀 a', '\uff5ab'], ['lower-case']);
  expect(tokenizer).toMatchObject({ size: 6, blankId: 5 });
  expect(tokenizer.encode(' ab\uff5a😀').ids).toEqual([0, 1, 2, 3, 4]);
});

describe('alphabet files', () => {
  const coqui = '# Labels\n \na\n\n\\#\nch\nB';

  test.each([
    ['LF', coqui],
    ['CRLF', `${coqui}\n`.replaceAll('\n', '\r\n')],
    ['CR', coqui.replaceAll('\n', '\r')],
    ['a byte-order mark', `\ufeff${coqui}`],
    ['UTF-16', Buffer.from(`\ufeff${coqui}`, 'utf16le')],
  ])("Coqui STT's, with %s", async (_, content) => {
    const tokenizer = await tokenizerOf({ file: fileWith(content), blank: 'last' });
    expect(tokenizer).toMatchObject({ size: 6, blankId: 5 });
    expect(tokenizer.encode('a #Bch')).toMatchObject({ ids: [1, 0, 2, 4], unknown: ['c', 'h'] });
  });

  test("TensorFlowASR's counts the first character of each line, in lower case and composed", async () => {
    const tokenizer = await tokenizerOf({ file: fileWith('# Labels\n \nAb\nE\u0301\n\\#\n', 'french.characters') });
    expect(tokenizer.encode(' aé\\#')).toMatchObject({ ids: [1, 2, 3, 4], unknown: ['#'] });
  });

  test("ESPnet's token list fixes every id", async () => {
    const file = fileWith('<blank>\n<unk>\n<space>\n#\nE\n[noise]\n<sos/eos>\n', 'list.txt');
    const tokenizer = await tokenizerOf({ file, blank: 'last' });
    expect(tokenizer).toMatchObject({ size: 7, blankId: 0 });
    expect(tokenizer.encode('E #x')).toMatchObject({ ids: [4, 2, 3, 1], unknown: ['x'] });
  });

  test.each([
    ['a\nb\na\n', {}, 'line 3: "a" is already on line 1'],
    ['a\nA\n', { fileFormat: 'tensorflow-asr' }, 'line 2: "a" is already on line 1'],
    ['a\nb \n', {}, 'line 2: "b " can never match'],
    ['a b c d e\n', {}, 'line 1: "a b c d e" can never match'],
    ['# Nothing\n', {}, 'no tokens'],
    ['<blank>\n\na\n', {}, 'line 2: An empty line'],
    ['<blank>\n▁the\n', {}, 'line 2: "▁the" is neither'],
    ['<blk> 0\na 1\n', {}, 'line 1: "<blk> 0" is neither'],
    ['<blank>\na\n', { end: true }, 'no <end> line'],
  ])('%j with %j is refused', async (content, settings, message) => {
    const file = fileWith(content);
    const error = await tokenizerOf({ file, ...settings }).catch((error) => error);
    expect(error).toMatchObject({ code: 'bad-recipe', message: expect.stringContaining(message) });
    expect(error.message).toContain(file);
  });

  test('a missing file is a fault of the recipe', async () => {
    await expect(tokenizerOf({ file: `${fileWith('')}.gone` })).rejects.toMatchObject({ code: 'bad-recipe' });
  });

  test('a file whose characters normalising would erase is refused', async () => {
    const loading = tokenizerOf({ alphabet: ' a', file: fileWith(' \na\nß\n') }, [], ['unknown-to-space']);
    await expect(loading).rejects.toThrow('would erase "ß"');
  });
});

describe('saved files', () => {
  test('are in the formats of Coqui STT and ESPnet', async () => {
    const [alphabet, tokens] = (await tokenizerOf({ blank: 'last' }, ['a #\n'])).files();
    expect(alphabet.name).toBe('alphabet.txt');
    expect(alphabet.content).toMatch(/^#.*\n<U\+000A>\n \n\\#\na\n$/);
    expect(tokens).toEqual({ name: 'tokens.txt', content: '<U+000A>\n<space>\n#\na\n<blank>\n' });
  });

  async function expectSameIdsFromEachFile(settings, text) {
    const original = await loadTokenizer(settings, async () => [text]);
    for (const { name, content } of original.files()) {
      const again = await tokenizerOf({ ...settings.tokenizer, file: fileWith(content, name) }, [], settings.normalise);
      expect([again.size, again.blankId]).toEqual([original.size, original.blankId]);
      expect(again.encode(text)).toEqual(original.encode(text));
    }
  }

  test('give the same ids when named in the recipe, whatever the characters', async () => {
    const layouts = fc.record({
      blank: fc.constantFrom('first', 'last', 'none'),
      pad: fc.boolean(),
      end: fc.boolean(),
    });
    const property = fc.asyncProperty(layouts, anyText.filter(Boolean), (layout, text) =>
      expectSameIdsFromEachFile({ normalise: [], tokenizer: { type: 'characters', ...layout } }, text),
    );
    await fc.assert(property, seeded);
  });

  test.each(Object.keys(textPresets))('give the same ids under %s', (name) =>
    expectSameIdsFromEachFile(textPresets[name], 'Café, 사과 3개?'),
  );

  test('keep the place of a label that never matches', () =>
    expectSameIdsFromEachFile(
      { normalise: [], tokenizer: { ...textPresets.espnet.tokenizer, file: fileWith('a\nch\nb') } },
      'ab',
    ));
});

describe('bytes', () => {
  test('byte b is label b − 1', async () => {
    const tokenizer = await tokenizerOf({ type: 'bytes' });
    expect(tokenizer).toMatchObject({ size: 256, blankId: 255 });
    expect(tokenizer.encode('é \0')).toEqual({ ids: [194, 168, 31], unknown: ['\0'], empty: false });
    expect(tokenizer.pieces('é \0').map(({ id }) => id)).toEqual([194, 168, 31, null]);
    expect(tokenizer.files()[0].content.split('\n')[194]).toBe('<0xC3>');
  });
});

test('CTC needs a frame for each token and one between equal neighbours', async () => {
  const { ids } = (await preset('tensorflow-asr')).encode('bookkeeper');
  expect([ids, [], [4, 4, 4]].map(ctcFramesNeeded)).toEqual([13, 0, 5]);
});
