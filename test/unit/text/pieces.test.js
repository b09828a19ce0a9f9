import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { anyText, fileWith, fixture, references, seeded, tokenizerOf } from './support.js';

describe.each(['unigram.model', 'unigram-bytes.model', 'bpe-symbols.model', 'bpe-phrases.model', 'prose.subwords'])(
  '%s',
  (name) => {
    const { type, size, ids } = references.tokenizers.find(({ file }) => file === name);
    const idsOf = (tokenizer) => references.texts.map((text) => tokenizer.encode(text).ids);

    test("gives the real library's ids, and so does its saved copy", async () => {
      const tokenizer = await tokenizerOf({ type, file: fixture(name) });
      expect(tokenizer.size).toBe(size);
      expect(idsOf(tokenizer)).toEqual(ids);

      const [copy] = tokenizer.files();
      expect(idsOf(await tokenizerOf({ type, file: fileWith(copy.content, copy.name) }))).toEqual(ids);
    });

    test('shows the pieces that it encodes', async () => {
      const tokenizer = await tokenizerOf({ type, file: fixture(name) });
      const property = fc.property(anyText, (text) => {
        const { ids, unknown } = tokenizer.encode(text);
        const shown = tokenizer.pieces(text).map(({ id }) => id);
        expect(shown.includes(null)).toBe(unknown.length > 0);
        if (unknown.length === 0) expect(shown).toEqual(ids);
      });
      fc.assert(property, seeded);
    });
  },
);

describe('SentencePiece', () => {
  const load = (file) => tokenizerOf({ type: 'sentencepiece', file });

  test('reports the characters behind <unk>', async () => {
    const tokenizer = await load(fixture('unigram.model'));
    expect(tokenizer.encode('the ᚠᚢ').unknown).toEqual(['ᚠ', 'ᚢ']);
    expect(tokenizer.pieces('the ᚠᚢ').at(-1)).toEqual({ piece: 'ᚠᚢ', id: null });
  });

  test("a transcript that the model's own rules erase is empty", async () => {
    expect((await load(fixture('unigram.model'))).encode('\u200b\x01')).toEqual({ ids: [], unknown: [], empty: true });
  });

  test.each([
    ['unigram.model', 0],
    ['bpe-symbols.model', 3],
    ['bpe-phrases.model', null],
  ])('the blank of %s is %s', async (name, blankId) => {
    expect((await load(fixture(name))).blankId).toBe(blankId);
  });

  test('a .vocab file is refused', async () => {
    await expect(load(fileWith('<unk>\t0\n▁the\t-3.1\n', 'm.vocab'))).rejects.toThrow('not the .vocab');
  });

  test('a model cut short anywhere is refused', async () => {
    const model = readFileSync(fixture('unigram-bytes.model'));
    const property = fc.asyncProperty(fc.nat(model.length - 1), async (length) => {
      await expect(load(fileWith(model.subarray(0, length)))).rejects.toMatchObject({ code: 'bad-recipe' });
    });
    await fc.assert(property, seeded);
  });
});

describe('subwords', () => {
  const header = '### SubwordTextEncoder\n### Metadata: {}\n';
  const load = (content) => tokenizerOf({ type: 'subword', file: fileWith(content) });

  test('the blank comes first, then the pieces, then the bytes', async () => {
    const tokenizer = await load(`${header}'the_' \r\n'th'\n  \n`);
    expect(tokenizer).toMatchObject({ size: 259, blankId: 0 });
    expect(tokenizer.pieces('the the_')).toEqual([
      { piece: 'the▁', id: 1 },
      { piece: 'th', id: 2 },
      { piece: 'e', id: 3 + 0x65 },
      { piece: '_', id: 3 + 0x5f },
    ]);
  });

  test.each([
    ["'the_'\n", 'line 1: A .subwords file starts'],
    [`${header}'a'\nb\n`, 'line 4: b is not a piece'],
  ])('%j is refused', (content, message) => expect(load(content)).rejects.toThrow(message));
});
