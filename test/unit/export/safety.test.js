import { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { contents, exportTo } from '../../support/export.js';
import { manifest, numberedRows, openApi, openDataset, scratch, wav, writeFile } from '../../support/fixtures.js';

const smallSet = (count = 4, fields) => openDataset(scratch(), manifest(scratch(), numberedRows(count, fields)));

test('an export does not replace audio that its dataset reaches through a link', async () => {
  const [real, linked] = [scratch(), scratch()];
  await exportTo(await smallSet(), real, { format: 'nemo' });
  symlinkSync(join(real, 'audio'), join(linked, 'audio'), 'junction');
  const dataset = await openDataset(
    scratch(),
    writeFile(join(linked, 'm.json'), readFileSync(join(real, 'train.jsonl'))),
  );
  await expect(exportTo(dataset, real, { format: 'webdataset' })).rejects.toThrow(/read from/);
});

test('a file that the user changes during an export is kept', async () => {
  const [dataset, folder] = [await smallSet(), scratch()];
  await exportTo(dataset, folder, { format: 'nemo' });
  const onJob = (job) => ({ ...job, progress: () => appendFileSync(join(folder, 'train.jsonl'), 'mine\n') });
  await expect(exportTo(dataset, folder, { format: 'nemo', audio: 'flac', onJob })).rejects.toThrow(/train\.jsonl/);
  expect(readFileSync(join(folder, 'train.jsonl'), 'utf8')).toMatch(/mine\n$/);
});

test('exporting one split does not remove an export of another', async () => {
  const [dataset, folder] = [await smallSet(4, (n) => ({ split: ['train', 'test'][n % 2] })), scratch()];
  await exportTo(dataset, folder, { where: 'split=train' });
  await expect(exportTo(dataset, folder, { where: 'split=test' })).rejects.toThrow(/an export of train/);
});

test('of two exports into one folder, at most one writes', async () => {
  const [dataset, folder] = [await smallSet(), scratch()];
  const pool = dataset.runtime.background;
  const run = pool.runAndKeepWorker.bind(pool);
  // Neither may write before one has been refused, or the first could end before the second starts.
  const holding = vi.spyOn(pool, 'runAndKeepWorker').mockImplementation(async (name, ...rest) => {
    if (name === 'encodeParcel') await Promise.race(exports).catch(() => {});
    return run(name, ...rest);
  });
  const exports = ['nemo', 'webdataset'].map((format) => exportTo(dataset, folder, { format }));
  const outcomes = await Promise.allSettled(exports);
  holding.mockRestore();
  expect(outcomes.map(({ reason }) => reason?.message)).toContainEqual(expect.stringMatching(/Another export/));
});

test('staging that an earlier process of the same id left is cleared', async () => {
  const folder = scratch();
  mkdirSync(join(folder, `.earmark-partial-${process.pid}-old`));
  await exportTo(await smallSet(), folder);
  expect(existsSync(join(folder, `.earmark-partial-${process.pid}-old`))).toBe(false);
});

test('a shard is not kept when files of the same size and age have swapped names', async () => {
  const [source, folder] = [scratch(), scratch()];
  const path = manifest(source, numberedRows(2));
  const [a, b] = [0, 1].map((n) => writeFile(join(source, `${n}.wav`), wav(8000, { sample: (at) => (at % 100) + n })));
  for (const file of [a, b]) utimesSync(file, 1000, 1000);
  const dataset = await openDataset(scratch(), path);
  await exportTo(dataset, folder);
  const before = contents(folder);
  for (const [from, to] of [
    [a, `${a}~`],
    [b, a],
    [`${a}~`, b],
  ])
    renameSync(from, to);
  await exportTo(dataset, folder);
  expect(contents(folder)['train-00000.tfrecord']).not.toBe(before['train-00000.tfrecord']);
});

test('only training splits share batches', async () => {
  const splits = ['train-clean', 'training', 'testing', 'eval92', 'heldout', 'validated-only'];
  const dataset = await smallSet(12, (n) => ({ split: splits[n % 6] }));
  const report = await exportTo(dataset, scratch(), { format: 'npz' });
  expect(report.splits.map(({ name, clips }) => `${name} ${clips}`)).toEqual([
    'train 4',
    'heldout 2',
    'validated-only 2',
    'testing 2',
    'eval92 2',
  ]);
});

test.each([
  ['an4_train.json', 'an4_test.json'],
  ['train/manifest.json', 'test/manifest.json'],
])('%s and %s, named together, keep their splits', async (...names) => {
  const folder = scratch();
  const paths = names.map((name, n) =>
    writeFile(
      join(folder, name),
      JSON.stringify({ audio_filepath: writeFile(join(folder, `${n}.wav`), wav(800)), text: 'x' }),
    ),
  );
  const report = await exportTo(await openDataset(scratch(), ...paths), scratch());
  expect(report.splits.map(({ name }) => name)).toEqual(['train', 'test']);
});

test.each(['', 'wavs'])('an export inside a folder of audio in "%s" does not join it', async (subfolder) => {
  const folder = scratch();
  writeFile(join(folder, subfolder, 'a.wav'), wav(800));
  for (let round = 0; round < 2; round++) {
    const dataset = await openDataset(scratch(), folder);
    expect((await exportTo(dataset, join(folder, 'out'), { format: 'nemo' })).clips.total).toBe(1);
    expect(dataset.projects[0].source.format).toBe('folder');
  }
});

test('an export that is started during a reload runs to its end', async () => {
  const { call } = await openApi(scratch(), manifest(scratch(), numberedRows(2)));
  const request = {
    filter: [],
    format: 'tfrecord',
    store: null,
    folder: scratch(),
    clipsPerShard: null,
    shardMegabytes: 500,
  };
  await Promise.all([call('reload'), call('startExport', request)]);
  await expect.poll(async () => (await call('lastExport')).state, { timeout: 30_000 }).toBe('done');
});

test('audio that the export itself would ruin is left out', async () => {
  const folder = scratch();
  const tone = Array.from({ length: 800 }, (_, n) => Math.round(9000 * Math.sin(n)));
  /** Puts other samples, and their format, under a WAV header. */
  const retyped = (samples, tag, channels) => {
    const file = Buffer.concat([wav(samples.byteLength / 2).subarray(0, 44), Buffer.from(samples.buffer)]);
    const frameBytes = channels * samples.BYTES_PER_ELEMENT;
    for (const [at, value] of Object.entries({
      20: tag,
      22: channels,
      32: frameBytes,
      34: 8 * samples.BYTES_PER_ELEMENT,
    }))
      file.writeUInt16LE(value, +at);
    file.writeUInt32LE(16000 * frameBytes, 28);
    return file;
  };
  writeFile(join(folder, 'a.wav'), retyped(Float32Array.from(tone), 3, 1));
  writeFile(
    join(folder, 'b.wav'),
    retyped(
      Float32Array.from(tone, (x) => x / 8000),
      3,
      1,
    ),
  );
  writeFile(join(folder, 'c.wav'), retyped(Int16Array.from(tone.flatMap((x) => [x, -x])), 1, 2));
  writeFile(join(folder, 'd.wav'), retyped(Int16Array.from(tone.flatMap((x) => [x, 0])), 1, 2));
  const { leftOut } = await exportTo(await openDataset(scratch(), folder), scratch());
  expect(leftOut.map(({ id, code }) => `${id} ${code}`)).toEqual(['a.wav over-full-scale', 'c.wav channels-cancel']);
});
