import { execFile } from 'node:child_process';
import { existsSync, readdirSync, renameSync, rmSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { divide, formatRanges } from '../../../src/cluster/divide.ts';
import { parseSbatchOptions } from '../../../src/cluster/sbatch-options.ts';
import { exportFormats, formatFacts } from '../../../src/export/options.ts';
import { WorkerCrash } from '../../../src/jobs/worker-process.ts';
import { contents, exportTo, inParts } from '../../support/export.js';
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

const smallSet = (source = scratch()) => openDataset(scratch(), manifest(source, numberedRows(6)));

test('every shard has one part, parts are runs, and none is idle while there are shards enough', () => {
  const shards = fc.array(fc.record({ seconds: fc.nat(1000) }), { minLength: 1, maxLength: 40, size: 'max' });
  const property = fc.property(shards, fc.integer({ min: 1, max: 50 }), (shards, count) => {
    const parts = divide(shards, count);
    expect(parts).toEqual([...parts].sort((a, b) => a - b));
    expect([...new Set(parts)]).toEqual(Array.from({ length: Math.min(count, shards.length) }, (_, n) => n + 1));
  });
  fc.assert(property, { seed: 1 });
  expect(
    divide(
      [6, 1, 1, 1, 1, 1, 1].map((seconds) => ({ seconds })),
      2,
    ),
  ).toEqual([1, 2, 2, 2, 2, 2, 2]);
  expect(formatRanges([1, 2, 2, 3, 7, 9, 10])).toBe('1-3,7,9-10');
});

test("sbatch's options are divided into words, and nothing is expanded", () => {
  expect(parseSbatchOptions([`-c 4 --comment="$(a) it's"`, '--array=%5'])).toEqual({
    options: ['-c', '4', "--comment=$(a) it's"],
    throttle: '%5',
  });
  for (const text of ['--array=1-9', '--wrap=true', '--comment="open'])
    expect(() => parseSbatchOptions([text])).toThrow();
});

test('parts give the bytes of a local export in every format, whatever is edited meanwhile', async () => {
  const source = scratch();
  writeFile(join(source, 'noise/hum.wav'), wav(4000, { sample: (at) => (at % 50) * 40 }));
  const rows = numberedRows(8, (n) => ({ split: n < 6 ? 'train' : 'dev', speaker: `s${n % 2}` }));
  const dataset = await openDataset(
    scratch(),
    manifest(source, [...rows, 'not JSON', { name: 'gone.wav', text: 'x' }]),
  );
  const augment = [`overlay[source=${join(source, 'noise')},snr=10]`];
  for (const format of exportFormats.filter((each) => each !== 'source')) {
    const folder = join(scratch(), 'out');
    const { layout, stores } = formatFacts[format];
    const options = {
      format,
      recipe: { extends: 'kaldi-fbank', augment },
      store: stores.includes('both') ? 'both' : null,
      order: layout === 'batches' ? 'source' : 'shuffled',
      clipsPerShard: layout === 'shards' ? 3 : null,
    };
    expect((await exportTo(dataset, folder, options)).clips).toEqual({ total: 16, written: 14, leftOut: 2 });
    const local = contents(folder);
    rmSync(folder, { recursive: true });

    const parts = inParts(dataset, folder);
    await parts.plan(options);
    await dataset.editor.edit('0.wav', { text: 'zzz' });
    for (const number of [3, 1, 2]) await parts.write(number, 3);
    await parts.finish();
    expect(contents(folder), format).toEqual(local);
    await dataset.editor.edit('0.wav', { text: 'clip 0' });
  }
});

test('finishing names the parts to run again, and they redo only what is missing or damaged', async () => {
  const [source, folder] = [scratch(), scratch()];
  const dataset = await smallSet(source);
  const parts = inParts(dataset, folder);
  const { head } = await parts.plan({ clipsPerShard: 1 });
  await parts.write(1, 2);
  await expect(parts.finish()).rejects.toThrow(/shards are not written. Run part 2 of 2/);

  renameSync(source, `${source}~`);
  await expect(parts.write(2, 2)).rejects.toThrow(/cannot see the dataset's audio/);
  renameSync(`${source}~`, source);
  await parts.write(2, 2);
  const attempts = join(folder, '.earmark-parts/shards', head.shards[0].fingerprint);
  truncateSync(join(attempts, readdirSync(attempts)[0], '0'), 100);
  await expect(parts.finish()).rejects.toThrow(/1 of 6 shards is damaged.*Run part 1 of 2/);
  expect(readdirSync(folder)).toEqual(['.earmark-parts']);
  const { shards, reusedShards } = await parts.write(1, 2);
  expect(shards - reusedShards).toBe(1);
  await parts.finish();
  await expect(parts.finish()).rejects.toThrow(/holds a finished export/);

  // A later plan keeps the finished shards, and a local export takes up what parts wrote.
  await dataset.editor.edit('5.wav', { text: 'clip 5 5' });
  expect((await parts.plan({ clipsPerShard: 1 })).isWritten).toEqual([true, true, true, true, true, false]);
  expect((await parts.write(1, 1)).reusedShards).toBe(5);
  expect((await exportTo(dataset, folder, { clipsPerShard: 1 })).reusedShards).toBe(6);
  expect(existsSync(join(folder, '.earmark-parts'))).toBe(false);
});

test('a clip that ends its worker every time is listed, and the export can be finished', async () => {
  const [dataset, folder] = [await smallSet(), join(scratch(), 'out')];
  const pool = dataset.runtime.background;
  const run = pool.runAndKeepWorker.bind(pool);
  const crashing = vi
    .spyOn(pool, 'runAndKeepWorker')
    .mockImplementation((name, input, ...rest) =>
      name === 'encodeParcel' && input.orders.some(({ clips }) => clips[0].id === '2.wav')
        ? Promise.reject(new WorkerCrash(true, 'SIGSEGV'))
        : run(name, input, ...rest),
    );
  onTestFinished(() => crashing.mockRestore());
  const parts = inParts(dataset, folder);
  await parts.plan({ format: 'webdataset', clipsPerShard: 3 });
  await parts.write(1, 1);
  const { report } = await parts.finish();
  expect(report.clips).toEqual({ total: 6, written: 5, leftOut: 1 });
  expect(report.leftOut).toMatchObject([{ id: '2.wav', code: 'crashed' }]);
});

test.each(['audio', 'features'])('audio that is cut short after planning is left out of %s', async (store) => {
  const [source, folder] = [scratch(), scratch()];
  const parts = inParts(await smallSet(source), folder);
  await parts.plan({ recipe: { extends: 'kaldi-fbank' }, store });
  writeFile(join(source, '5.wav'), wav(4000));
  await parts.write(1, 1);
  expect((await parts.finish()).report.leftOut).toMatchObject([{ id: '5.wav', code: 'duration-mismatch' }]);
});

test('parts that start together agree on one plan, and refuse other settings', async () => {
  const [home, path, folder] = [scratch(), manifest(scratch(), numberedRows(6)), join(scratch(), 'out')];
  const args = ['export', path, '--format', 'tfrecord', '--shard-clips', '2', '-o', folder];
  const env = { ...process.env, EARMARK_HOME: home, SLURM_CPUS_PER_TASK: '1' };
  const outputs = await Promise.all(
    ['1/2', '2/2'].map((part) => promisify(execFile)(process.execPath, [cliPath, ...args, '--part', part], { env })),
  );
  for (const { stdout } of outputs) expect(stdout).toContain('with 1 worker.');
  const earmark = cliIn(home);
  expect(earmark(...args, '--audio', 'flac', '--part', '1/2').stderr).toContain('other arguments');
  expect(earmark('export', '-o', folder, '--finish', '--json').json()[0].clips.written).toBe(6);
});
