import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { loadClip } from '../../../src/audio/decode.ts';
import { exportFormats, formatFacts } from '../../../src/export/options.ts';
import { verifyExport } from '../../../src/export/verify.ts';
import { spanOf } from '../../../src/project/catalogue.ts';
import { Dataset } from '../../../src/project/dataset.ts';
import { contents, exportTo, filesIn } from '../../support/export.js';
import {
  demoPath,
  manifest,
  numberedRows,
  openDataset,
  runtimeIn,
  scratch,
  wav,
  writeFile,
} from '../../support/fixtures.js';

const pieces = [
  ...'"\'|,;\t\n\r\\/#%.<>&=- ',
  '\u2028',
  '\u0085',
  '\u00a0',
  '\uFEFF',
  '\0',
  'é',
  'e\u0301',
  '한',
  '🎧',
  'שלום',
  '..',
  'null',
  'NaN',
  '007',
  '1.50',
  '<s>',
  '#0',
  '-sub1',
  'train',
  'a',
  'A',
  'word',
  'x'.repeat(120),
];
const awkward = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 4 }).map((parts) => parts.join(''));
const formats = exportFormats.filter((format) => format !== 'source');

/** Each clip's length is its own, so it can be known again whatever its id has become. */
function awkwardSet(seed) {
  const folder = scratch();
  const ids = [...new Set(fc.sample(awkward, { seed, numRuns: 70 }))];
  const texts = [...pieces, ...fc.sample(awkward, { seed: seed + 1, numRuns: 70 })];
  const rows = ids.map((id, n) => {
    writeFile(join(folder, `${n}.wav`), wav(2000 + n));
    return {
      name: `${n}.wav`,
      text: texts[(n + seed * 50) % texts.length],
      speaker: n % 3 ? ids[n % 5] : undefined,
      split: ['train', 'dev'][n % 2],
      id,
    };
  });
  return manifest(folder, rows);
}

test.each(formats)('awkward ids and texts come back whole from %s, or the report names them', async (format) => {
  const runtime = runtimeIn(scratch());
  for (const seed of [0, 1]) {
    const dataset = await Dataset.open(runtime, [awkwardSet(seed)]);
    await dataset.read;
    const folder = scratch();
    const report = await exportTo(dataset, folder, {
      format,
      recipe: { extends: 'espnet', text: { tokenizer: { type: 'bytes' } } },
    });
    const sent = await dataset.catalogue.select(['id', 'text', 'duration', 'split']);
    const back = await Dataset.open(runtime, [folder]);
    await back.measure();
    expect(back.badRows).toEqual([]);

    const leftOut = new Set(report.leftOut.map(({ id }) => id));
    const renamed = new Map(report.renamed.map(({ id, as }) => [id, as]));
    const expected = sent
      .filter(({ id }) => !leftOut.has(id))
      .map(({ id, text, duration, split }) => ({ id: renamed.get(id) ?? id, text, duration, split }));
    const found = (await back.catalogue.select(['id', 'text', 'duration', 'split'])).map(
      ({ id, text, duration, split }) => ({ id, text, duration, split }),
    );
    expect(found.sort((a, b) => a.duration - b.duration)).toEqual(expected);
    expect(found.length).toBeGreaterThan(sent.length / 4);
    await Promise.all([dataset.close(), back.close()]);
  }
});

const withCodecs = formats.flatMap((format) => formatFacts[format].codecs.map((audio) => [format, audio]));

test.each(withCodecs)('%s with %s repeats to the byte, verifies, and gives the samples back', async (format, audio) => {
  const [source, folder] = [scratch(), join(scratch(), 'out')];
  const path = manifest(source, numberedRows(5));
  const options = { format, audio, clipsPerShard: formatFacts[format].layout === 'shards' ? 2 : null };
  const exports = [];
  let runtime;
  for (const workers of [2, 1]) {
    rmSync(folder, { recursive: true, force: true });
    const dataset = await Dataset.open((runtime = runtimeIn(scratch(), workers)), [path]);
    await exportTo(dataset, folder, options).finally(() => dataset.close());
    exports.push(contents(folder));
  }
  expect(exports[1]).toEqual(exports[0]);
  expect(await verifyExport(runtime, folder)).toMatchObject({ ok: true, clips: 5 });

  const back = await Dataset.open(runtime, [folder]);
  await back.read;
  const { rows } = await back.catalogue.list
    .page([{ field: 'text', op: '=', values: ['clip 3'] }], null, 0, 1)
    .finally(() => back.close());
  const samples = (await loadClip(spanOf(rows[0]), 16000)).samples.slice();
  expect(samples.length).toBe(12_800);
  if (audio !== 'opus') expect(samples).toEqual(Float32Array.from(samples, (_, n) => (n + 1) / 32768));
});

test('audio that needs no change is copied, and the rest is not', async () => {
  const folder = scratch();
  const dataset = await openDataset(scratch(), demoPath);
  const report = await exportTo(dataset, folder, { format: 'nemo' });
  const written = new Set(filesIn(folder).map((name) => readFileSync(join(folder, name), 'base64')));
  const clips = (await dataset.catalogue.select(['id', 'audio', 'encoding', 'sampleRate'])).filter(
    ({ id }) => !report.leftOut.some((clip) => clip.id === id),
  );
  const copied = clips.filter(({ audio }) => written.has(readFileSync(audio, 'base64')));
  expect(copied).toEqual(clips.filter(({ encoding, sampleRate }) => encoding === 'flac' && sampleRate === 16000));
  expect([report.audio, copied.length > 80, copied.length < clips.length]).toEqual(['flac', true, true]);
});

test('a corrected manifest keeps its other fields, and opens from its new folder', async () => {
  const [path, folder] = [
    manifest(
      scratch(),
      numberedRows(3, (n) => ({ pred_text: `heard ${n}` })),
    ),
    scratch(),
  ];
  const dataset = await openDataset(scratch(), path);
  await dataset.editor.edit('0.wav', { excluded: true });
  await dataset.editor.edit('1.wav', { text: 'fixed' });
  expect((await exportTo(dataset, folder, { format: 'source' })).clips).toEqual({ total: 3, written: 2, leftOut: 1 });
  const back = await openDataset(scratch(), folder);
  await back.measure();
  expect(await back.catalogue.select(['text', 'duration', 'extra'])).toMatchObject([
    { text: 'fixed', duration: 0.6, extra: '{"pred_text":"heard 1"}' },
    { text: 'clip 2', duration: 0.7 },
  ]);
  await expect(exportTo(dataset, join(path, '..'), { format: 'source' })).rejects.toThrow(
    /holds manifest\.jsonl, which Earmark did not write/,
  );
});
