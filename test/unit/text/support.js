import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll } from 'vitest';
import { textSettingsSchema } from '../../../src/text/settings.ts';
import { loadTokenizer } from '../../../src/text/tokenizer.ts';

export const fixture = (name) => join(import.meta.dirname, '../../fixtures/text', name);

/** Made by test/interop/text_references.py. */
export const references = JSON.parse(readFileSync(fixture('references.json'), 'utf8'));

const scratch = mkdtempSync(join(tmpdir(), 'earmark-text-'));
afterAll(() => rmSync(scratch, { recursive: true }));

export function fileWith(content, name = 'alphabet.txt') {
  const path = join(mkdtempSync(join(scratch, 'case-')), name);
  writeFileSync(path, content);
  return path;
}

export function tokenizerOf(tokenizer, transcripts = [], normalise = []) {
  const settings = textSettingsSchema.parse({ normalise, tokenizer: { type: 'characters', ...tokenizer } });
  return loadTokenizer(settings, async () => transcripts);
}

export const seeded = { seed: 1, numRuns: 300 };

/** Any code points, weighted towards those that mean something to a file format or a normaliser. */
export const anyText = fc.string({
  unit: fc.oneof(
    fc.constantFrom(...'#\\ \t\n\r\0\x1c\x85\xa0\u2028\ufeff\ufffd\u0301<>_~aZΣİé7,.-%"개각😀', '\ud800'),
    fc.string({ unit: 'binary', minLength: 1, maxLength: 1 }),
  ),
  maxLength: 30,
});
