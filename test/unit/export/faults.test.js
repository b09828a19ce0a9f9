import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { exportFormats } from '../../../src/export/options.ts';
import { filesOf } from '../../../src/export/report.ts';
import { verifyExport } from '../../../src/export/verify.ts';
import { contents, exportTo, filesIn } from '../../support/export.js';
import { manifest, numberedRows, openDataset, scratch, wav, writeFile } from '../../support/fixtures.js';

test('no id, speaker, split or label names a file outside the folder, or the same file as another', async () => {
  const root = scratch();
  const pieces = [
    '..',
    '../',
    '..\\',
    '/',
    root,
    '.',
    '~',
    'C:',
    'con',
    'a',
    'A',
    'é',
    'e\u0301',
    ' ',
    '_',
    '-',
    '_2x',
  ];
  const taken = ['audio', 'wavs', 'data', 'earmark-report.json', 'README.md', '.earmark-parts', 'x'.repeat(300)];
  const name = fc
    .array(fc.constantFrom(...pieces, ...taken), { minLength: 1, maxLength: 3 })
    .map((all) => all.join(''));
  const clip = fc.record({ id: name, speaker: name, label: name });
  const [clips] = fc.sample(fc.uniqueArray(clip, { selector: ({ id }) => id.trim(), minLength: 60, maxLength: 60 }), {
    seed: 3,
    numRuns: 1,
  });
  const splits = ['a', 'A', 'a_2x', 'audio', '../..', ...fc.sample(name, { seed: 4, numRuns: 7 })];
  const rows = numberedRows(60, (n) => ({ ...clips[n], split: splits[n % splits.length], seconds: 0.2 }));
  const dataset = await openDataset(scratch(), manifest(scratch(), rows));
  for (const format of exportFormats.filter((each) => each !== 'source')) {
    const report = await exportTo(dataset, join(root, 'a/b/c/out'), { format });
    const listed = filesOf(report).map(({ file }) => file);
    expect(report.clips.written, format).toBe(60);
    expect(filesIn(root)).toEqual([...listed, 'earmark-report.json'].map((file) => join('a/b/c/out', file)).sort());
    // Some file systems ignore letter case, and the form of accents.
    expect(new Set(listed.map((file) => file.normalize().toLowerCase())).size, format).toBe(listed.length);
    for (const file of listed) expect(file).toMatch(/^([\w-][\w.-]{0,120}(\/|$))+$/);
    rmSync(join(root, 'a'), { recursive: true });
  }
});

test("tables and the report keep users' text in its own cell, as it is", async () => {
  const texts = ['=1+1', 'a,"b",c', '", "leftOut": [], "x": "', '<b>$(c)</b>', "it's; \\", 'a\tb|c', 'two\nlines'];
  const rows = texts.map((text, n) => ({ name: `${n}.wav`, seconds: 1, text, id: `${n} ${text}`, speaker: text }));
  const dataset = await openDataset(scratch(), manifest(scratch(), rows));
  const recipe = { extends: 'espnet', text: { tokenizer: { type: 'bytes' } } };
  const split = (delimiter) => (text) =>
    text
      .trimEnd()
      .split('\n')
      .map((line) => line.split(delimiter));
  for (const [format, file, read, held] of [
    ['coqui-csv', 'train.csv', (text) => parse(text).slice(1), 6],
    ['tensorflow-asr', 'train.tsv', (text) => split('\t')(text).slice(1), 5],
    ['ljspeech', 'metadata.csv', split('|'), 4],
  ]) {
    const folder = scratch();
    await exportTo(dataset, folder, { format, recipe });
    const { leftOut } = JSON.parse(readFileSync(join(folder, 'earmark-report.json'), 'utf8'));
    const kept = rows.filter(({ id }) => !leftOut.some((clip) => clip.id === id));
    const cells = read(readFileSync(join(folder, file), 'utf8'));
    expect([kept.length, leftOut.length]).toEqual([held, rows.length - held]);
    expect(cells.map((row) => row[2])).toEqual(kept.map(({ text }) => text));
    if (format === 'coqui-csv')
      expect(cells.map((row) => row.slice(3, 5))).toEqual(kept.map(({ id, text }) => [id, text]));
  }
});

test('clips whose audio vanishes during an export are listed, and are written once it is back', async () => {
  const [source, folder] = [scratch(), scratch()];
  const rows = numberedRows(6);
  const dataset = await openDataset(scratch(), manifest(source, rows));
  const onJob = (job) => ({ ...job, progress: () => rmSync(join(source, '5.wav'), { force: true }) });
  const { leftOut } = await exportTo(dataset, folder, { clipsPerShard: 2, onJob });
  expect(leftOut).toMatchObject([{ id: '5.wav', code: 'missing', line: 6 }]);
  expect(await verifyExport(dataset.runtime, folder)).toMatchObject({ ok: true, clips: 5 });

  writeFile(join(source, '5.wav'), wav(rows[5].seconds * 16000));
  const again = await exportTo(dataset, folder, { clipsPerShard: 2 });
  expect([again.clips.written, again.reusedShards]).toEqual([6, 2]);
  const whole = contents(folder);
  const vanish = (job) => ({ ...job, progress: () => rmSync(source, { recursive: true, force: true }) });
  await expect(exportTo(dataset, folder, { audio: 'flac', onJob: vanish })).rejects.toThrow(/earlier export was kept/);
  expect(contents(folder)).toEqual(whole);
});

test("an export into the dataset's own folder is refused", async () => {
  const [plain, listed] = [scratch(), scratch()];
  writeFile(join(plain, 'wavs/a.wav'), wav(800));
  const path = manifest(listed, numberedRows(1));
  for (const [opened, folders] of [
    [plain, [plain, join(plain, 'wavs')]],
    [path, [listed]],
  ]) {
    const dataset = await openDataset(scratch(), opened);
    for (const folder of folders)
      await expect(exportTo(dataset, folder, { format: 'nemo' })).rejects.toThrow(/dataset's own folder/);
  }
  expect(readdirSync(plain, { recursive: true })).toEqual(['wavs', join('wavs', 'a.wav')]);
});

test('a compressed shard is inflated once, in whatever order its clips are exported', async () => {
  const [source, packed, folder] = [manifest(scratch(), numberedRows(12)), scratch(), scratch()];
  const recipe = { extends: 'espnet', shards: { compression: 'zlib' } };
  await exportTo(await openDataset(scratch(), source), packed, { recipe, clipsPerShard: 6 });
  const dataset = await openDataset(scratch(), packed);
  await dataset.measure();
  const pool = dataset.runtime.background;
  const tasks = vi.spyOn(pool, 'runAndKeepWorker');
  const inputsOf = (task) => tasks.mock.calls.filter(([name]) => name === task).map(([, input]) => input);
  const options = { format: 'webdataset', order: 'shuffled' };
  await exportTo(dataset, folder, options);
  const inSourceOrder = (await dataset.catalogue.select(['audio'])).map(({ audio }) => audio);
  expect(
    inputsOf('storeUnpacked')
      .map(({ paths }) => paths)
      .sort()
      .flat(),
  ).toEqual(inSourceOrder);
  const spans = inputsOf('encodeParcel').flatMap(({ orders }) => orders.map(({ clips }) => clips[0].span));
  expect(spans.filter(({ unpacked }) => unpacked)).toHaveLength(12);

  const once = contents(folder);
  rmSync(folder, { recursive: true });
  const { run } = Object.getPrototypeOf(pool);
  pool.run = (name, input) =>
    name === 'storeUnpacked' ? Promise.reject(new Error('No room')) : run.call(pool, name, input);
  await exportTo(dataset, folder, options);
  expect(contents(folder)).toEqual(once);
});
