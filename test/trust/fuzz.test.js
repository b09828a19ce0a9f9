// EARMARK_FUZZ_CASES runs more cases for each parser, EARMARK_FUZZ_SEED runs others, and EARMARK_FUZZ_KEEP names a
// folder for the inputs that fail.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Harness } from './fuzz/harness.js';
import { parsers } from './fuzz/parsers.js';
import { writeSamples } from './fuzz/samples.js';

const { EARMARK_FUZZ_CASES = 45, EARMARK_FUZZ_SEED = 1, EARMARK_FUZZ_KEEP: keepIn } = process.env;
const [count, seed] = [Number(EARMARK_FUZZ_CASES), Number(EARMARK_FUZZ_SEED)];
const harness = new Harness(realpathSync(mkdtempSync(join(tmpdir(), 'earmark-fuzz-'))));

beforeAll(() => Promise.all([harness.build(), writeSamples(harness.samples)]), 180_000);
afterAll(() => {
  harness.close();
  rmSync(harness.folder, { recursive: true, force: true });
});

test.each(Object.keys(parsers))('%s: damaged input gives a result or a clear error', { timeout: 0 }, async (name) => {
  const { faults, refused } = await harness.run(name, { count, seed, keepIn });
  expect(faults.join('\n')).toBe('');
  // Otherwise the changes are not reaching the parser.
  expect(refused).toBeGreaterThan(0);
});

test.each([
  ['bare error', /threw TypeError/],
  ['passed-off error', /said: It cannot be read/],
  ['untouched allocation', /allocated 536870912 bytes/],
  ['full heap', /heap out of memory/],
  ['hang', /hung/, 300],
])('the harness finds a planted %s', async (name, fault, hangMs) => {
  expect((await harness.run(name, { count: 1, hangMs })).faults).toEqual([expect.stringMatching(fault)]);
});
