import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readdirSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from '@node-rs/crc32';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checksumOf, joinChecksums } from '../../../src/export/checksum.ts';
import { verifyExport } from '../../../src/export/verify.ts';
import { contents, exportTo, filesIn } from '../../support/export.js';
import {
  cliIn,
  cliPath,
  manifest,
  numberedRows,
  openDataset,
  scratch,
  wav,
  writeFile,
} from '../../support/fixtures.js';

const identities = (folder) =>
  Object.fromEntries(
    filesIn(folder).map((name) => [
      name,
      `${statSync(join(folder, name)).ino} ${statSync(join(folder, name)).mtimeMs}`,
    ]),
  );
const differing = (before, after) =>
  Object.keys({ ...before, ...after }).filter((name) => before[name] !== after[name]);

test('checksums of pieces join into the checksum of the whole', () => {
  const property = fc.property(
    fc.array(fc.uint8Array({ maxLength: 3000, size: 'max' }), { minLength: 1 }),
    (pieces) => {
      const whole = Buffer.concat(pieces);
      expect(pieces.map(checksumOf).reduce(joinChecksums)).toEqual({ bytes: whole.length, crc32: crc32(whole) });
    },
  );
  fc.assert(property, { seed: 4, numRuns: 50 });
});

test.each([
  ['webdataset', { clipsPerShard: 4 }, ['train-00001.tar']],
  ['tfrecord', { shardMegabytes: 0.1 }, ['train-00001.tfrecord']],
  ['nemo', {}, ['train.jsonl']],
])('after one transcript is fixed, %s rewrites only what changed', async (format, options, changed) => {
  const [dataset, folder] = [await openDataset(scratch(), manifest(scratch(), numberedRows(12))), scratch()];
  const recipe = { extends: 'espnet', shards: { summary: 'none' } };
  await exportTo(dataset, folder, { format, recipe, ...options });
  const before = identities(folder);
  await dataset.editor.edit('5.wav', { text: 'clip 5 '.repeat(30) });
  const report = await exportTo(dataset, folder, { format, recipe, ...options });
  expect(differing(before, identities(folder))).toEqual(['earmark-report.json', ...changed]);
  expect(report.reusedShards).toBe(Math.max(0, report.shards.length - 1));

  const updated = contents(folder);
  rmSync(folder, { recursive: true });
  await exportTo(dataset, folder, { format, recipe, ...options });
  expect(contents(folder)).toEqual(updated);
});

test('a shard is written again when its audio has changed or it has been deleted', async () => {
  const [source, folder] = [scratch(), scratch()];
  const dataset = await openDataset(scratch(), manifest(source, numberedRows(6)));
  await exportTo(dataset, folder, { clipsPerShard: 2 });
  const before = contents(folder);
  writeFile(join(source, '0.wav'), wav(8000, { sample: (at) => at % 7 }));
  rmSync(join(folder, 'train-00002.tfrecord'));
  expect((await exportTo(dataset, folder, { clipsPerShard: 2 })).reusedShards).toBe(1);
  expect(differing(before, contents(folder))).toEqual(['earmark-report.json', 'train-00000.tfrecord']);
});

test('an export that is killed leaves no shard under its name, and the next finishes it', async () => {
  const [earmark, path, folder, whole] = [
    cliIn(scratch()),
    manifest(
      scratch(),
      numberedRows(120, (n) => ({ seconds: n < 30 ? 0.2 : 10 })),
    ),
    scratch(),
    scratch(),
  ];
  const args = ['export', path, '--format', 'webdataset', '--audio', 'opus', '--shard-clips', '10', '--json', '-o'];
  const child = earmark.start(...args, folder);
  await expect
    .poll(() => readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('receipt')).length, {
      interval: 5,
      timeout: 50_000,
    })
    .toBeGreaterThan(1);
  child.kill('SIGKILL');
  await once(child, 'exit');
  expect(filesIn(folder).filter((name) => /\.(tar|json)$/.test(name))).toEqual([]);

  expect(earmark(...args, folder).json()[0].reusedShards).toBeGreaterThan(0);
  earmark(...args, whole);
  expect(contents(folder)).toEqual(contents(whole));
});

test.skipIf(process.platform === 'win32')(
  'an export that runs out of room says so, and the next keeps what was finished',
  () => {
    const rows = numberedRows(9, (n) => ({ seconds: n === 8 ? 60 : 1 }));
    const [home, path, folder] = [scratch(), manifest(scratch(), rows), scratch()];
    const args = [
      'export',
      path,
      '--format',
      'tfrecord',
      '--shard-clips',
      '3',
      '--workers',
      '1',
      '--json',
      '-o',
      folder,
    ];
    // A limit on the size of a file stands in for a full disk, which only root could make.
    const limited = spawnSync(
      'sh',
      ['-c', 'trap "" XFSZ; ulimit -f 1000; exec "$@"', 'sh', process.execPath, cliPath, ...args],
      { env: { ...process.env, EARMARK_HOME: home }, encoding: 'utf8' },
    );
    expect([limited.status, limited.stderr]).toEqual([2, expect.stringContaining('no more room')]);
    expect(readdirSync(folder)).toEqual([expect.stringMatching(/^\.earmark-partial-/)]);
    expect(cliIn(home)(...args).json()[0]).toMatchObject({ reusedShards: 2, clips: { written: 9 } });
    expect(readdirSync(folder).filter((name) => name.startsWith('.'))).toEqual([]);
  },
);

test('verify names each file that is damaged, cut, missing or extra', async () => {
  const [dataset, folder] = [await openDataset(scratch(), manifest(scratch(), numberedRows(8))), scratch()];
  await exportTo(dataset, folder, { format: 'webdataset', clipsPerShard: 2 });
  const shard = (n) => join(folder, `train-0000${n}.tar`);
  expect(await verifyExport(dataset.runtime, folder)).toMatchObject({ ok: true, clips: 8 });

  cpSync(shard(0), shard(9));
  expect((await verifyExport(dataset.runtime, folder)).problems).toMatchObject([
    { file: shard(9) },
    { message: expect.stringMatching(/10 clips.*8 clips/) },
  ]);
  writeFileSync(shard(0), readFileSync(shard(0)).fill(1, 5000, 5001));
  truncateSync(shard(1), 1024);
  rmSync(shard(2));
  expect((await verifyExport(dataset.runtime, folder)).problems).toMatchObject([
    { file: shard(0), message: expect.stringContaining('checksum') },
    { file: shard(1), message: expect.stringContaining('1,024 bytes') },
    { file: shard(2), message: expect.stringContaining('missing') },
  ]);
});

test('shuffling mixes clips, and bucketing keeps like durations together', async () => {
  const dataset = await openDataset(scratch(), manifest(scratch(), numberedRows(28)));
  const shardsOf = async (order) => {
    const folder = scratch();
    await exportTo(dataset, folder, { format: 'webdataset', order, clipsPerShard: 4 });
    return (await (await openDataset(scratch(), folder)).catalogue.select(['id'])).map(({ id }) => parseInt(id));
  };
  const [shuffled, bucketed] = [await shardsOf('shuffled'), await shardsOf('bucketed')];
  expect(shuffled.toSorted((a, b) => a - b)).toEqual([...Array(28).keys()]);
  expect(shuffled.filter((n, at) => n === at).length).toBeLessThan(6);
  expect(bucketed.map((n) => n % 7)).toEqual(bucketed.map((_, at) => Math.floor(at / 4)));
});

test('an export is never written over the dataset that it is read from', async () => {
  const folder = scratch();
  await exportTo(await openDataset(scratch(), manifest(scratch(), numberedRows(2))), folder, { format: 'nemo' });
  await expect(exportTo(await openDataset(scratch(), folder), folder, { format: 'webdataset' })).rejects.toThrow(
    /this dataset is read from/,
  );
});
