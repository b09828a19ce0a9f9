import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { planEpoch } from '../../../src/batching/epoch.ts';
import { batchingPresets } from '../../../src/batching/presets.ts';
import { batchingProblems, batchingSchema, samplers } from '../../../src/batching/settings.ts';
import { batchesOf, corpusOf, settingsOf } from './clips.js';

const fields = Object.entries(z.toJSONSchema(batchingSchema).properties);

test('every setting has a default, a description and a row in the manual', () => {
  const manual = readFileSync(new URL('../../../docs/batching.md', import.meta.url), 'utf8');
  for (const [name, field] of fields) {
    expect(field, name).toMatchObject({ description: expect.any(String), default: settingsOf({})[name] });
    expect(manual).toContain(`| \`${name}\` | \`${JSON.stringify(field.default).replaceAll('"', '')}\` |`);
  }
});

test('a setting changes the batches of exactly the samplers that it is marked for', () => {
  const lengths = corpusOf('mixed', 301);
  const base = { batchBins: 20_000, maxSeconds: 60, bucketCount: 2, shuffleClips: true };
  const changes = {
    batchSize: 7,
    reverse: true,
    outlierSeconds: 3,
    outlierBatchSize: 3,
    maxSeconds: 90,
    bucketCount: 3,
    bucketEdgesSeconds: [2],
    bucketOvershoot: true,
    batchBins: 900_000,
    hardCap: true,
    foldFrames: 50,
    foldTokens: 5,
    minBatchSize: 30,
    sortInBatch: 'ascending',
    sortBatches: 'ascending',
    shuffleClips: false,
    clipBuffer: 3,
    repeat: true,
  };
  const plan = (settings) => batchesOf(planEpoch(lengths, settingsOf(settings), { seed: 0, epoch: 0 })).join(' ');
  const marked = fields.filter(([, field]) => field.samplers);
  expect(marked.map(([name]) => name)).toEqual(Object.keys(changes));
  for (const [name, field] of marked) {
    const affected = samplers.filter(
      (sampler) => plan({ ...base, sampler, [name]: changes[name] }) !== plan({ ...base, sampler }),
    );
    expect(affected, name).toEqual(field.samplers);
  }
});

test.each([{ batchsize: 8 }, { batchSize: 0 }, { batchSize: 1.5 }, { sampler: 'sorted ' }, { maxSeconds: -1 }])(
  'refuses %j',
  (settings) => {
    expect(batchingSchema.safeParse(settings).success).toBe(false);
  },
);

test.each([
  ['bucketEdgesSeconds', { bucketEdgesSeconds: [1, 4, 4] }],
  ['minBatchSize', { sampler: 'folded', batchSize: 2, minBatchSize: 4 }],
  ['padToFrames', { crop: 'shortest', padToFrames: 100 }],
])('names %s when it conflicts', (key, settings) => {
  expect(batchingProblems(settingsOf(settings))).toMatchObject([{ key }]);
});

test('no preset has a conflict', () => {
  expect(Object.values(batchingPresets).flatMap(batchingProblems)).toEqual([]);
});
