import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { detectSources } from '../../../src/formats/detect.ts';
import { readSource } from '../../../src/formats/read.ts';

export const seeded = { seed: 20260102, numRuns: 200 };

/** Links and pipes need rights or tools that Windows does not give. */
export const onWindows = process.platform === 'win32';

/** Writes files into a folder that lasts as long as the test. Readers never open audio, so it can be empty. */
export function makeFolder(files = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'earmark-formats-')));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content);
  }
  return root;
}

export async function open(path, mapping) {
  const sources = mapping ? [{ format: 'table', path, mapping }] : await detectSources(path);
  const batches = [];
  for (const source of sources) for await (const batch of readSource(source)) batches.push(batch);
  const clips = batches.flatMap((batch) => batch.clips);
  return {
    sources,
    format: sources[0].format,
    batches,
    clips,
    problems: batches.flatMap((batch) => batch.problems),
    ids: clips.map(({ id }) => id),
    texts: clips.map(({ text }) => text),
  };
}

/** Opens one manifest, in a folder of its own with the other files given. */
export async function openManifest(name, content, others = {}) {
  const root = makeFolder({ [name]: content, ...others });
  return { root, ...(await open(join(root, name))) };
}

export function jsonLines(...rows) {
  return rows.map((row) => `${JSON.stringify(row)}\n`).join('');
}

export const encoders = {
  'UTF-8': (text) => Buffer.from(text),
  'UTF-8 with a mark': (text) => Buffer.from(`\ufeff${text}`),
  'UTF-16LE': (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  'UTF-16BE': (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
};

export const empty = (...names) => Object.fromEntries(names.map((name) => [name, '']));
