import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { answers } from './cases.js';

const references = JSON.parse(readFileSync(new URL('../../fixtures/batching/references.json', import.meta.url)));

test.each([
  ['samplers', "ESPnet's five samplers"],
  ['buckets', "Lhotse's DynamicBucketingSampler"],
  ['collate', "ESPnet's CommonCollateFn"],
  ['hubert', "ESPnet's HuBERTCollateFn"],
])('%s: the same batches as %s', (kind) => {
  expect(references[kind].length).toBeGreaterThan(0);
  for (const reference of references[kind]) {
    expect(answers[kind](reference.case), JSON.stringify(reference.case)).toEqual(reference.expected);
  }
});
