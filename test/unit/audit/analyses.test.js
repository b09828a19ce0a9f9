import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { Analyses } from '../../../src/audit/analyses.ts';
import { AnalysisCache } from '../../../src/audit/analysis-cache.ts';
import { Pool } from '../../../src/jobs/pool.ts';
import { WorkerCrash } from '../../../src/jobs/worker-process.ts';
import { parseRecipe } from '../../../src/recipes/parse.ts';
import { featuresOf, loadTrimmed } from '../../../src/recipes/prepare.ts';
import { exportTo } from '../../support/export.js';
import { manifest, openDataset, scratch, wav, writeFile } from '../../support/fixtures.js';
import { dataChunk, formatChunk, riff, span } from '../audio/helpers.js';

const pool = new Pool(2);
afterAll(() => pool.close());
const espnet = parseRecipe({ extends: 'espnet' });
const job = { id: 1, signal: new AbortController().signal, progress() {} };
const codeOf = (result) => (result.problem ?? result).code;

const hum = (pitch) => wav(4000, { sample: (at) => Math.round(9000 * Math.sin(at * pitch)) });
function spansIn(folder, count) {
  return Array.from({ length: count }, (_, n) => span(writeFile(join(folder, `${n}.wav`), hum(0.1 + n / 100))));
}

async function freshly(cache, spans, recipe = espnet) {
  const analyses = new Analyses(cache);
  return { results: await analyses.of(spans, recipe, pool, job), decoded: analyses.decoded };
}

test('each span is decoded once, and again only when it or its file has changed', async () => {
  const [folder, cache] = [scratch(), scratch()];
  const spans = spansIn(folder, 40);
  spans.push({ ...spans[0] }, span(writeFile(join(folder, 'bad.wav'), hum(1).subarray(0, 999))));
  const analyses = new Analyses(cache);
  const first = await analyses.of(spans, espnet, pool, job);
  expect([analyses.decoded, first.at(-1).code]).toEqual([41, 'truncated']);
  (await analyses.of(spans, espnet, pool, job)).forEach((result, index) => expect(result).toBe(first[index]));
  expect(await freshly(cache, spans, parseRecipe({ extends: 'whisper' }))).toEqual({ results: first, decoded: 0 });

  const louder = await freshly(cache, [{ ...spans[3], gainDb: 6 }]);
  expect(louder.results[0].measures.lufs).toBeCloseTo(first[3].measures.lufs + 6, 3);
  writeFile(spans[5].path, wav(4000, { sample: () => 3 }));
  rmSync(spans[6].path);
  const { results, decoded } = await freshly(cache, spans);
  expect([decoded, codeOf(results[5]), codeOf(results[6])]).toEqual([2, 'silent', 'missing']);
});

test("the trimmed length and the saturated share are the export's own", async () => {
  const recipe = parseRecipe({ extends: 'tacotron', features: { gain: 30 } });
  const burst = wav(32_000, { sample: (at) => (at > 9000 && at < 20_000 ? Math.round(30_000 * Math.sin(at / 5)) : 0) });
  const [whole, cache] = [span(writeFile(join(scratch(), 'a.wav'), burst)), scratch()];
  const { samples } = await loadTrimmed(recipe, whole);
  const { data } = featuresOf({ ...recipe, reduction: null }, samples).features;
  const saturatedShare = data.filter((value) => value === 1).length / data.length;
  expect(saturatedShare).toBeGreaterThan(0.01);
  expect((await freshly(cache, [whole])).results).toMatchObject([{ trimmedSamples: null, saturatedShare: null }]);
  expect((await freshly(cache, [whole], recipe)).results).toMatchObject([
    { trimmedSamples: samples.length, saturatedShare },
  ]);
});

test('the audit and every way of exporting name the same silent and non-finite clips', async () => {
  const folder = scratch();
  const floats = Float32Array.from({ length: 160_000 }, (_, at) => (at === 120_000 ? NaN : Math.sin(at) / 4));
  const files = {
    'zeros.wav': wav(8000, { sample: () => 0 }),
    'dither.wav': wav(8000, { sample: (at) => (at % 3) - 1 }),
    'constant.wav': wav(8000, { rate: 8000, sample: () => 900 }),
    'nan.wav': riff(formatChunk({ tag: 3, bits: 32 }), dataChunk(floats)),
    'blip.wav': wav(8000, { sample: (at) => (at === 77 ? 900 : 0) }),
  };
  const spans = Object.entries(files).map(([name, bytes]) => span(writeFile(join(folder, name), bytes)));
  const { results } = await freshly(scratch(), [...spans, { ...spans[3], startSeconds: 7 }]);
  expect(results.map(codeOf)).toEqual(['silent', 'silent', 'silent', 'non-finite', undefined, 'non-finite']);
  expect(results[3].message).toContain('NaN at 7.500 s');
  expect(results[5].span.startSeconds).toBe(0.5);

  const dataset = await openDataset(
    scratch(),
    manifest(
      folder,
      Object.keys(files).map((name) => ({ name, text: 'a' })),
    ),
  );
  for (const options of [{ format: 'nemo', audio: 'wav' }, { recipe: { extends: 'kaldi-fbank' } }]) {
    const { leftOut } = await exportTo(dataset, scratch(), options);
    expect(leftOut.map(({ message }) => message)).toEqual(
      results.slice(0, 4).map((each) => (each.problem ?? each).message),
    );
  }
});

test('a cancelled run keeps what it has decoded', async () => {
  const [spans, cache, controller] = [spansIn(scratch(), 40), scratch(), new AbortController()];
  const analyses = new Analyses(cache);
  const cancelling = { ...job, signal: controller.signal, progress: (done) => done >= 10 && controller.abort() };
  await expect(analyses.of(spans, espnet, pool, cancelling)).rejects.toMatchObject({ name: 'AbortError' });
  expect(analyses.decoded).toBeLessThan(40);
  expect((await freshly(cache, spans)).decoded).toBe(40 - analyses.decoded);
});

test('a span that crashes its worker is one reason, and the next process tries it again', async () => {
  const [spans, cache] = [spansIn(scratch(), 20), scratch()];
  const run = (name, input) =>
    input.spans.includes(spans[7]) ? Promise.reject(new WorkerCrash(true, 'SIGSEGV')) : pool.run(name, input);
  const results = await new Analyses(cache).of(spans, espnet, { size: 2, run }, job);
  expect(results.map(codeOf)).toEqual(spans.map((_, index) => (index === 7 ? 'crashed' : undefined)));
  expect((await freshly(cache, spans)).decoded).toBe(1);
});

test('a damaged cache gives nothing wrong, and works again afterwards', async () => {
  const file = join(scratch(), 'cache', 'log');
  const keys = ['a', 'b', 'c'];
  const original = await AnalysisCache.open(file);
  for (const key of keys) original.add([[key, `value of ${key}`]]);
  const bytes = readFileSync(file);
  await fc.assert(
    fc.asyncProperty(fc.nat(bytes.length - 1), fc.nat(255), async (at, flip) => {
      writeFileSync(
        file,
        flip ? bytes.map((byte, index) => (index === at ? byte ^ flip : byte)) : bytes.subarray(0, at),
      );
      const damaged = await AnalysisCache.open(file);
      for (const key of keys) expect([undefined, `value of ${key}`]).toContain(damaged.get(key));
      expect(damaged.get('c')).toBeUndefined();
      damaged.add([['c', 'new']]);
      expect((await AnalysisCache.open(file)).get('c')).toBe('new');
    }),
    { seed: 1, numRuns: 60 },
  );
});

test('a cache that cannot be written still serves its process', async () => {
  const [spans, analyses] = [spansIn(scratch(), 2), new Analyses(writeFile(join(scratch(), 'a file'), ''))];
  for (let run = 0; run < 2; run++) await analyses.of(spans, espnet, pool, job);
  expect(analyses.decoded).toBe(2);
});

test('two users share a cache, which stays bounded and keeps the dataset through many edits', async () => {
  const folder = scratch();
  const file = join(folder, 'log');
  const keysOf = (name) => Array.from({ length: 100 }, (_, n) => `${name} ${n}`);
  const use = (cache, keys) => {
    cache.want(keys);
    cache.add(keys.filter((key) => !cache.get(key)).map((key) => [key, key]));
  };
  const [one, other] = [await AnalysisCache.open(file), await AnalysisCache.open(file)];
  use(one, keysOf('kept'));
  const sizeBytes = statSync(file).size;
  for (const key of keysOf('edit')) use(other, [key]);
  const both = await AnalysisCache.open(file);
  expect([...keysOf('kept'), ...keysOf('edit')].filter((key) => !both.get(key))).toEqual([]);

  for (let round = 0; round < 40; round++) {
    const cache = await AnalysisCache.open(file);
    use(cache, [...keysOf('kept').slice(0, 50), ...keysOf(round).slice(50)]);
    expect(cache.get('kept 0')).toBe('kept 0');
  }
  expect(statSync(file).size).toBeLessThan(9 * sizeBytes);
  expect(readdirSync(folder)).toEqual(['log']);
});
