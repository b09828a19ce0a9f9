import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { findRecipe, listRecipes, saveRecipe, shareRecipe } from '../../../src/recipes/library.ts';
import { checkRecipe, parseRecipe } from '../../../src/recipes/parse.ts';
import { featuresOf } from '../../../src/recipes/prepare.ts';
import { presets } from '../../../src/recipes/presets.ts';
import { recipeSchema } from '../../../src/recipes/schema.ts';
import { inputLength, lengthProblem } from '../../../src/recipes/shapes.ts';
import { scratch, writeFile } from '../../support/fixtures.js';

const preset = (name, changes) => parseRecipe({ extends: name, ...changes });
const tokens = (tokenCount, ctcFrames = tokenCount) => ({ tokenCount, ctcFrames, labelCount: 0 });

test.each(Object.keys(presets))('%s reads back from its own JSON', (name) => {
  expect(parseRecipe(JSON.parse(JSON.stringify(preset(name))))).toEqual(preset(name));
});

test.each([
  [{ batching: { batchsize: 8 } }, 'batching.batchsize', /no such setting/],
  [{ audio: { sampleRateHz: '16k' } }, 'audio.sampleRateHz', /expected number.*"16k"/],
  [{ batching: { sampler: 'best' } }, 'batching.sampler', /"folded".*"best"/],
  [{ extends: 'coqui' }, 'extends', /coqui-stt/],
  [{ extends: 'kaldi-fbank', features: { mel: { highHz: 12000 } } }, 'features', /highHz 12000/],
  [{ extends: 'espnet', audio: { cropSamples: 16000 } }, 'audio.cropSamples', /no longer match/],
  [{ extends: 'espnet', collate: { arrays: { x: 'features' } } }, 'collate.arrays.x', /makes no features/],
  [{ extends: 'espnet', shards: { fileName: '../{split}-{index}' } }, 'shards.fileName', /letters/],
])('%j is refused, naming the key', (json, key, message) => {
  expect(checkRecipe(json).problems).toEqual([{ key, message: expect.stringMatching(message) }]);
});

test("changing the type of features keeps the preset's framing", () => {
  const { features } = preset('tensorflow-asr', { features: { type: 'spectrogram', bins: 80 } });
  expect(features).toMatchObject({ type: 'spectrogram', preemphasis: 0.97, hopMs: 10 });
});

test('saved and shared recipes come back whole, with their files', async () => {
  const [home, folder] = [scratch(), scratch()];
  const file = writeFile(
    join(folder, 'mine.json'),
    '\uFEFF{"extends": "coqui-stt", "text": {"tokenizer": {"file": "letters.txt"}}}',
  );
  const recipe = await findRecipe(home, file);
  expect(recipe).toMatchObject({ name: 'mine', text: { tokenizer: { file: join(folder, 'letters.txt') } } });

  await saveRecipe(home, recipe, 'kept');
  expect(await findRecipe(home, 'kept')).toEqual({ ...recipe, name: 'kept' });
  expect((await listRecipes(home)).at(-1)).toMatchObject({ name: 'kept', preset: false });
  await expect(saveRecipe(home, recipe, '../outside')).rejects.toThrow(/name/);

  const shared = await shareRecipe(recipe, join(folder, 'shared.json'));
  expect(JSON.parse(readFileSync(shared, 'utf8')).text.tokenizer.file).toBe('letters.txt');
  expect(await findRecipe(home, shared)).toEqual(recipe);
  await expect(shareRecipe(recipe, file)).rejects.toThrow(/already exists/);
});

test.each([
  ['tensorflow-asr', 527_999, tokens(529), undefined],
  ['tensorflow-asr', 528_000, tokens(1), 'too-long'],
  ['tensorflow-asr', 16_000, tokens(530), 'too-many-tokens'],
  ['coqui-stt', 511, tokens(1), 'too-short'],
  ['coqui-stt', 512 + 12 * 320, tokens(10, 13), undefined],
  ['coqui-stt', 511 + 12 * 320, tokens(10, 13), 'too-few-frames'],
  ['whisper', 480_000, tokens(1), undefined],
  ['whisper', 480_001, tokens(1), 'too-long'],
  ['hubert', 399, tokens(0), 'too-short'],
  ['hubert', 48_000, { ...tokens(149), labelCount: 149 }, undefined],
  ['hubert', 48_000, { ...tokens(298), labelCount: 298 }, 'labels-do-not-fit'],
  ['esc', 0, tokens(0), 'too-short'],
])('%s, %i samples, %j: %s', (name, samples, demands, code) => {
  expect(lengthProblem(preset(name), samples, demands)?.code).toBe(code);
});

test('reduction pads with zeros, then reshapes or decimates', () => {
  const samples = Float32Array.from({ length: 22_050 }, (_, n) => (((31 * n * n + 17 * n) % 2003) - 1001) / 2048);
  const own = ({ data, shape }) => ({ data: data.slice(), shape });
  const plain = own(featuresOf(preset('tacotron', { reduction: null }), samples).features);
  const { features, secondFeatures } = featuresOf(preset('tacotron'), samples);
  expect([plain.shape, features.shape, secondFeatures.shape]).toEqual([
    [81, 80],
    [17, 400],
    [85, 1025],
  ]);
  expect(inputLength(preset('tacotron'), samples.length)).toBe(85);
  expect([...features.data]).toEqual([...plain.data, ...new Array(4 * 80).fill(0)]);
  expect(features.data[10 * 80 + 40]).toBeCloseTo(0.6559, 4);
  expect(secondFeatures.data[10 * 1025 + 1024]).toBeCloseTo(0.8896, 4);

  const decimated = featuresOf(preset('tacotron', { reduction: { factor: 4, mode: 'decimate' } }), samples).features;
  expect(decimated.shape).toEqual([21, 80]);
  expect(decimated.data.slice(3 * 80, 4 * 80)).toEqual(plain.data.slice(12 * 80, 13 * 80));
});

test('the manual names every setting', () => {
  const docs = ['recipes', 'audio', 'text', 'batching']
    .map((page) => readFileSync(new URL(`../../../docs/${page}.md`, import.meta.url), 'utf8'))
    .join('\n');
  const keys = new Set();
  JSON.stringify(z.toJSONSchema(recipeSchema), (key, value) => {
    if (key === 'properties') for (const name of Object.keys(value)) keys.add(name);
    return value;
  });
  expect(keys.size).toBeGreaterThan(80);
  expect([...keys].filter((key) => !new RegExp(`[\`.]${key}[\`.]`).test(docs))).toEqual([]);
});
