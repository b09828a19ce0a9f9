import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { open } from './dataset.js';

const demo = fileURLToPath(new URL('../../../assets/demo', import.meta.url));

test('the demo opens with one broken line and one missing file', async () => {
  const { format, clips, problems } = await open(demo);
  expect(format).toBe('nemo');
  expect(clips.length).toBeGreaterThanOrEqual(100);
  expect(problems).toMatchObject([{ message: expect.stringContaining('not valid JSON') }]);
  expect(clips.filter(({ audio }) => !existsSync(audio))).toMatchObject([{ id: 'allison/conf-full.flac' }]);
});

test('the demo stays under 3.5 MB', () => {
  const files = readdirSync(demo, { recursive: true }).map((name) => statSync(join(demo, name)));
  expect(files.reduce((bytes, file) => bytes + (file.isFile() ? file.size : 0), 0)).toBeLessThan(3_500_000);
});

test("the demo's README gives the line of each planted fault", () => {
  const lines = readFileSync(join(demo, 'manifest.jsonl'), 'utf8').split('\n');
  const faults = [...readFileSync(join(demo, 'README.md'), 'utf8').matchAll(/^\| (\d+) \| `(.+?)`/gm)];
  expect(faults).toHaveLength(10);
  for (const [, line, file] of faults) expect(lines[line - 1]).toContain(`"allison/${file}"`);
});
