import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { inflateSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { ByteSink } from '../../../src/export/byte-sink.ts';
import { clipKeyer } from '../../../src/export/names.ts';
import { refuseTooManyFiles } from '../../../src/export/settings.ts';
import { writeRecord } from '../../../src/formats/tfrecord/write.ts';
import { Dataset } from '../../../src/project/dataset.ts';
import { contents, exportTo } from '../../support/export.js';
import {
  demoPath,
  manifest,
  numberedRows,
  openDataset,
  runtimeIn,
  scratch,
  writeFile,
} from '../../support/fixtures.js';

const smallSet = (count = 12, fields) => openDataset(scratch(), manifest(scratch(), numberedRows(count, fields)));

test('a record has the bytes that the TFRecord format gives', () => {
  const sink = new ByteSink();
  writeRecord(sink, [['sr', { kind: 'ints', content: Uint8Array.of(0x80, 0x7d) }]]);
  expect(sink.buffer.toString('hex', 0, sink.length)).toBe(
    '1000000000000000' + '95fbfe18' + '0a0e0a0c0a02737212061a040a02807d' + '7698dd04',
  );
});

test('keys are short, dot-free and distinct', async () => {
  const ids = [
    'a',
    'A',
    'x-sub1',
    'take.1.wav',
    'take_1.wav',
    'a/take 1.wav',
    '../../x',
    '한국어.wav',
    '日本語.wav',
    'x'.repeat(300),
  ];
  const keys = [...ids.keys()].map(await clipKeyer(ids));
  for (const key of keys) expect(key).toMatch(/^[A-Za-z0-9][\w-]{0,79}$/);
  expect(new Set(keys.map((key) => key.toLowerCase())).size).toBe(keys.length);
});

test('over three million clips are refused only where each would be a file', async () => {
  const { recipe } = await openDataset(scratch(), demoPath);
  const asking = (format, clips) => () => refuseTooManyFiles({ recipe, format, store: null }, clips);
  expect(asking('nemo', 3_000_001)).toThrow('3,000,001 audio files, and the limit is 3,000,000');
  expect(asking('nemo', 3_000_000)).not.toThrow();
  expect(asking('webdataset', 3_000_001)).not.toThrow();
});

test('the report accounts for every row of the demo', async () => {
  const dataset = await openDataset(scratch(), demoPath);
  const [{ id: excluded }] = await dataset.catalogue.select(['id']);
  await dataset.editor.edit(excluded, { excluded: true });
  const folder = join(scratch(), 'out');
  const report = await exportTo(dataset, folder, { recipe: { extends: 'coqui-stt' } });
  const lines = readFileSync(join(demoPath, 'manifest.jsonl'), 'utf8').trim().split('\n').length;
  expect(report.clips).toEqual({ total: lines, written: lines - 6, leftOut: 6 });
  expect(report.leftOut.map(({ code }) => code).sort()).toEqual([
    'bad-row',
    'excluded',
    'missing',
    'no-text',
    'too-few-frames',
    'truncated',
  ]);
  expect(report.shards.map(({ file }) => file).sort()).toEqual([
    'dev-00000.tfrecord',
    'test-00000.tfrecord',
    'train-00000.tfrecord',
  ]);
  expect(report.shards.reduce((sum, { clips }) => sum + clips, 0)).toBe(lines - 6);
  expect(JSON.parse(readFileSync(join(folder, 'earmark-report.json'), 'utf8'))).toEqual(report);
  expect(readdirSync(folder).sort()).toEqual(
    [...report.shards.map(({ file }) => file), ...report.files.map(({ file }) => file), 'earmark-report.json'].sort(),
  );
});

test.each([
  ['tfrecord', { extends: 'tensorflow-asr', text: { tokenizer: { type: 'bytes' } } }],
  ['webdataset', { extends: 'kaldi-fbank' }],
  ['npz', { extends: 'esc', batching: { batchSize: 4 }, audio: { cropSamples: 4000 } }],
])('%s bytes do not depend on the number of workers', async (format, recipe) => {
  const path = manifest(
    scratch(),
    numberedRows(40, (n) => ({ label: `class ${n % 3}` })),
  );
  const exports = [];
  for (const workers of [1, 3]) {
    const dataset = await Dataset.open(runtimeIn(scratch(), workers), [path]);
    const folder = scratch();
    expect((await exportTo(dataset, folder, { format, recipe })).clips.written).toBe(40);
    exports.push(contents(folder));
    await dataset.close();
  }
  expect(exports[1]).toEqual(exports[0]);
});

test('a compressed shard inflates to the plain one', async () => {
  const dataset = await smallSet();
  const [plain, zlib] = [scratch(), scratch()];
  await exportTo(dataset, plain);
  await exportTo(dataset, zlib, { recipe: { extends: 'espnet', shards: { compression: 'zlib' } } });
  const shard = (folder) => readFileSync(join(folder, 'train-00000.tfrecord'));
  expect(inflateSync(shard(zlib)).equals(shard(plain))).toBe(true);
});

test('shards are sized by clips, bytes or count', async () => {
  const dataset = await smallSet();
  const clipCounts = async (options) => (await exportTo(dataset, scratch(), options)).shards.map(({ clips }) => clips);
  expect(await clipCounts({ clipsPerShard: 5 })).toEqual([5, 5, 2]);
  expect(await clipCounts({ recipe: { extends: 'espnet', shards: { count: 5 } } })).toEqual([3, 3, 2, 2, 2]);
  const { shards } = await exportTo(dataset, scratch(), { format: 'webdataset', shardMegabytes: 0.1 });
  expect(shards.length).toBeGreaterThan(3);
  expect(Math.max(...shards.map(({ bytes }) => bytes))).toBeLessThanOrEqual(100_000);
});

test("a split's name cannot leave the folder or meet another's", async () => {
  const dataset = await smallSet(4, (n) => ({ split: ['../up', 'A', 'a', '/up'][n] }));
  const { shards } = await exportTo(dataset, scratch());
  expect(shards.map(({ file }) => file)).toEqual(
    ['_up', 'A', 'a_2x', '_up_2x'].map((name) => `${name}-00000.tfrecord`),
  );
});

test('exports of different selections share one alphabet', async () => {
  const dataset = await smallSet();
  const [first, second] = [scratch(), scratch()];
  await exportTo(dataset, first, { where: 'id=1.wav' });
  await exportTo(dataset, second, { where: 'id=2.wav' });
  expect(contents(first)['tokens.txt']).toBe(contents(second)['tokens.txt']);
});

test('a set with no transcripts at all is exported as plain audio', async () => {
  const dataset = await smallSet(3, () => ({ text: undefined }));
  expect((await exportTo(dataset, scratch())).clips).toEqual({ total: 3, written: 3, leftOut: 0 });
});

describe('the destination', () => {
  test.each(['train-00007.tfrecord', 'alphabet.txt', 'earmark-report.json'])(
    'is refused if it holds a %s from elsewhere',
    async (name) => {
      const folder = scratch();
      writeFile(join(folder, name), 'mine');
      const before = contents(folder);
      await expect(exportTo(await smallSet(), folder)).rejects.toThrow(`holds ${name}, which Earmark did not write`);
      expect(contents(folder)).toEqual(before);
    },
  );

  test('loses only the files of an earlier export', async () => {
    const [dataset, folder] = [await smallSet(), scratch()];
    writeFile(join(folder, 'notes.txt'), 'mine');
    await exportTo(dataset, folder, { clipsPerShard: 2 });
    await exportTo(dataset, folder, { format: 'webdataset' });
    expect(readdirSync(folder).filter((name) => /^(train|notes|\.)/.test(name))).toEqual([
      'notes.txt',
      'train-00000.tar',
    ]);
  });

  test('keeps a file of an earlier export that the user has changed', async () => {
    const [dataset, folder] = [await smallSet(), scratch()];
    await exportTo(dataset, folder);
    writeFile(join(folder, 'alphabet.txt'), readFileSync(join(folder, 'alphabet.txt'), 'utf8').replace('c', 'k'));
    await expect(exportTo(dataset, folder)).rejects.toThrow(/alphabet\.txt/);
  });

  test('keeps an earlier export when nothing could be written', async () => {
    const [dataset, folder] = [await smallSet(), scratch()];
    await exportTo(dataset, folder);
    const before = contents(folder);
    await expect(
      exportTo(dataset, folder, { recipe: { extends: 'espnet', limits: { minSeconds: 60 } } }),
    ).rejects.toThrow(/earlier export was kept/);
    expect(contents(folder)).toEqual(before);
  });

  test('recovers from an export that was killed while naming its files', async () => {
    const [dataset, folder] = [await smallSet(), scratch()];
    await exportTo(dataset, folder);
    const whole = contents(folder);
    const staging = join(folder, '.earmark-partial-99999999-0');
    mkdirSync(staging);
    renameSync(join(folder, 'earmark-report.json'), join(staging, 'new-report'));
    renameSync(join(folder, 'tokens.txt'), join(staging, 'file-1'));
    await exportTo(dataset, folder);
    expect(contents(folder)).toEqual(whole);
  });
});

test('a cancelled export leaves nothing behind', async () => {
  const dataset = await smallSet(200);
  const folder = join(scratch(), 'out');
  const onJob = (job) => ({ ...job, progress: (done) => done > 0 && dataset.runtime.jobs.cancel(job.id) });
  await expect(exportTo(dataset, folder, { onJob })).rejects.toMatchObject({ name: 'AbortError' });
  expect(existsSync(folder)).toBe(false);
});

test('workers killed during an export do not change its bytes', async () => {
  const dataset = await smallSet(200);
  const [calm, stormy] = [scratch(), scratch()];
  await exportTo(dataset, calm);
  let kills = 0;
  const killWorkers = () => dataset.runtime.background.seats.forEach(({ worker }) => worker.child.kill('SIGKILL'));
  const onJob = (job) => ({ ...job, progress: (done) => done > 0 && kills++ === 0 && killWorkers() });
  await exportTo(dataset, stormy, { onJob });
  expect(kills).toBeGreaterThan(0);
  expect(contents(stormy)).toEqual(contents(calm));
});
