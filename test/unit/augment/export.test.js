import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadClip } from '../../../src/audio/decode.ts';
import { exportFormats } from '../../../src/export/options.ts';
import { verifyExport } from '../../../src/export/verify.ts';
import { loadStoredFeatures } from '../../../src/formats/stored-features.ts';
import { detectSources } from '../../../src/formats/detect.ts';
import { readSource } from '../../../src/formats/read.ts';
import { contents, exportTo } from '../../support/export.js';
import {
  cliIn,
  manifest,
  numberedRows,
  openApi,
  openDataset,
  runtimeIn,
  scratch,
  wav,
  writeFile,
} from '../../support/fixtures.js';
import { Dataset } from '../../../src/project/dataset.ts';

const SPLITS = ['train', 'train-other', 'dev', 'test', 'holdout', undefined];
const CHAIN = ['speed', 'rir[p=0.7]', 'noise[snr=30:10~5]'];
const hum = (step) => wav(9000, { rate: 22_050, sample: (n) => Math.round(9000 * Math.sin(n * step)) });

function setUp(fields = (n) => ({ split: SPLITS[n] }), count = SPLITS.length) {
  const folder = scratch();
  return { folder, source: manifest(join(folder, 'data'), numberedRows(count, fields)), home: join(folder, 'home') };
}

async function clipsIn(folder) {
  const clips = [];
  for (const source of await detectSources(folder))
    for await (const batch of readSource(source)) clips.push(...batch.clips);
  return clips;
}

const samplesOf = async ({ audio }) =>
  (await loadClip({ path: audio, startSeconds: 0, durationSeconds: null }, 16_000)).samples.slice();
const bits = (floats) => Buffer.from(floats.slice().buffer).toString('base64');

test('every format holds copies of the training splits only, under ids of their own', async () => {
  const { folder, source, home } = setUp();
  const dataset = await openDataset(home, source);
  const recipe = { extends: 'espnet', augment: CHAIN };
  for (const format of exportFormats.filter((each) => each !== 'source')) {
    const out = join(folder, format);
    const report = await exportTo(dataset, out, { format, recipe, copies: 2 });
    expect(report.clips, format).toEqual({ total: 10, written: 10, leftOut: 0 });
    expect(report.augmentation).toMatchObject({ copies: 2, written: 4 });
    const ids = (await clipsIn(out)).map(({ id }) => id);
    expect(new Set(ids).size, format).toBe(10);
    if (report.renamed.length === 0)
      expect(ids.filter((id) => id.includes('aug')).sort(), format).toEqual([
        '0.wav_aug1',
        '0.wav_aug2',
        '1.wav_aug1',
        '1.wav_aug2',
      ]);
    if (['npz', 'kaldi'].includes(format)) expect((await verifyExport(dataset.runtime, out)).problems).toEqual([]);
  }
});

test('the preview is what the export writes, bit for bit, as samples and as features', async () => {
  const { folder, source, home } = setUp(() => ({}), 3);
  writeFile(join(folder, 'noise', 'hum.wav'), hum(0.1));
  const { engine, call } = await openApi(home, source);
  const onWaveform = [...CHAIN, `overlay[source=${join(folder, 'noise')},snr=20]`, 'codec[p=0.5]', 'gain[db=6~6]'];
  const cases = [
    { extends: 'espnet', augment: onWaveform },
    { extends: 'espnet', text: null, audio: { cropSamples: 6000 }, augment: ['stretch', 'gain'] },
    { extends: 'kaldi-fbank', augment: [...onWaveform, 'pitch', 'tempo[factor=1~0.3]', 'warp', 'time_mask', 'add'] },
  ];
  for (const [at, settings] of cases.entries()) {
    const recipe = { ...settings, seed: 7 };
    const { augment } = await call('setRecipe', { recipe });
    const [out, pass] = [join(folder, `out${at}`), { epoch: 3, clock: 0.4 }];
    await exportTo(engine.workspace.dataset, out, { format: 'npz', recipe, copies: 2, ...pass });
    const copies = (await clipsIn(out)).filter(({ id }) => id.includes('_aug'));
    expect(copies).toHaveLength(6);
    for (const clip of copies) {
      const [id, copy] = clip.id.split('_aug');
      const { data, sampleCount, features } = await call('previewCopy', {
        id,
        augment,
        seed: 7,
        copy: Number(copy),
        ...pass,
      });
      const floats = new Float32Array(data.buffer);
      if (clip.audio) expect(bits(await samplesOf(clip))).toBe(bits(floats.subarray(0, sampleCount)));
      else {
        const { values } = await loadStoredFeatures(clip.features);
        expect(bits(values)).toBe(bits(floats.subarray(-features.columns * features.rows)));
      }
    }
  }
});

test('bytes do not depend on the workers, and only a change of chain, clock or noise writes a shard again', async () => {
  const { folder, source, home } = setUp(() => ({}), 8);
  const noise = writeFile(join(folder, 'hum.wav'), hum(0.1));
  const recipe = { extends: 'espnet', augment: [...CHAIN, `noise[source=${noise}]`] };
  const options = { format: 'webdataset', recipe, copies: 3, order: 'shuffled', clipsPerShard: 16 };
  const dataset = await openDataset(home, source);
  const alone = await Dataset.open(runtimeIn(home, 1), [source]);
  const [one, two] = [join(folder, 'one'), join(folder, 'two')];
  await exportTo(alone, one, options).finally(() => alone.close());
  await exportTo(dataset, two, options);
  expect(contents(two)).toEqual(contents(one));

  expect((await exportTo(dataset, two, options)).reusedShards).toBe(2);
  writeFile(noise, hum(0.2));
  expect((await exportTo(dataset, two, options)).reusedShards).toBe(0);
  expect(contents(two)['train-00000.tar']).not.toBe(contents(one)['train-00000.tar']);
  expect((await exportTo(dataset, two, { ...options, clock: 1 })).reusedShards).toBe(0);
});

test('the forecast, shape files and report agree on copies whose tempo changed, or that a limit leaves out', async () => {
  const { folder, source, home } = setUp(() => ({}), 7);
  const { engine, call } = await openApi(home, source);
  const augment = ['speed', 'tempo[factor=0.9~0.3]', 'gain[db=12]'];
  const recipe = { extends: 'kaldi-fbank', augment, limits: { maxFrames: 110 }, shards: { summary: 'espnet-shapes' } };
  await call('setRecipe', { recipe });
  const request = { format: 'npz', copies: 3, store: null, clipsPerShard: null, shardMegabytes: 500 };
  const out = join(folder, 'out');
  const forecast = await call('previewExport', { ...request, filter: [], folder: out });
  const report = await exportTo(engine.workspace.dataset, out, { ...request, recipe });
  expect(report.leftOut.length).toBeGreaterThan(0);
  for (const { id, copyOf, code } of report.leftOut) expect([id.split('_aug')[0], code]).toEqual([copyOf, 'too-long']);
  expect(report.clips.total).toBe(28);
  expect([forecast.clips, forecast.augmentation.planned]).toEqual([report.clips.written, report.augmentation.written]);
  expect(forecast.seconds).toBeCloseTo(report.seconds, 6);
  expect(forecast.command).toContain('--copies 3');
  expect(report.augmentation.notes[0]).toMatch(/no splits/);
  expect(report.augmentation.clipped).toBeGreaterThan(0);
  expect(report.augmentation.clippedCopies[0].message).toMatch(/turned down/);

  const shapes = [];
  for (const { id, features } of await clipsIn(out))
    shapes.push(`${id} ${(await loadStoredFeatures(features)).frames},80`);
  expect(readFileSync(join(out, 'speech_shape'), 'utf8').trim().split('\n').sort()).toEqual(shapes.sort());
});

test('what cannot be stored or has nothing to copy is refused, and a taken id is avoided', async () => {
  const { folder, source, home } = setUp(
    (n) => [{ split: 'train' }, { split: 'train', name: '0.wav_aug1' }, { split: 'dev' }, {}][n],
    4,
  );
  const dataset = await openDataset(home, source);
  const run = (augment, options, base = 'kaldi-fbank') =>
    exportTo(dataset, join(folder, 'out'), { recipe: { extends: base, augment }, copies: 1, ...options });
  await expect(run(['pitch'], { format: 'nemo' })).rejects.toThrow(
    /pitch works on the spectrogram.*Store only features/,
  );
  await expect(run(['add'], { store: 'both' })).rejects.toThrow(/add works on features/);
  await expect(run(['dropout'], { format: 'npz' }, 'espnet')).rejects.toThrow(/recipe that makes features/);
  await expect(run([], {})).rejects.toThrow(/no augmentations/);
  await expect(run(['gain'], { format: 'source' })).rejects.toThrow(/cannot hold augmented/);
  await expect(run(['gain'], { evaluation: true })).rejects.toThrow(/never augmented/);
  await expect(run(['gain'], { where: 'split=dev' })).rejects.toThrow(/No clip is in a training split/);
  await expect(run(['gain'], { where: 'id=3.wav' })).rejects.toThrow(/clips with no split/);
  await expect(run([`noise[source=${join(folder, 'nowhere')}]`], {})).rejects.toThrow(/Cannot open/);
  expect((await run(['pitch'], { copies: 0, store: 'audio' })).clips.written).toBe(4);
  await run(['gain'], { copies: null });
  const ids = (await clipsIn(join(folder, 'out'))).map(({ id }) => id);
  expect(ids.filter((id) => id.startsWith('0')).sort()).toEqual([
    '0.wav',
    '0.wav_aug1',
    '0.wav_aug1_aug1',
    '0.wav_aug1x',
  ]);
});

test('silent or damaged noise, and a draw that leaves silence, cost only those copies', async () => {
  const { folder, source, home } = setUp(() => ({}), 2);
  const dataset = await openDataset(home, source);
  writeFile(join(folder, 'mixed', 'hum.wav'), hum(0.1));
  writeFile(join(folder, 'mixed', 'broken.wav'), 'not audio');
  const silence = writeFile(join(folder, 'mixed', 'silence.wav'), wav(30_000, { sample: () => 0 }));
  const run = (path) =>
    exportTo(dataset, join(folder, 'out'), {
      recipe: { extends: 'espnet', augment: [`noise[source=${path}]`] },
      copies: 4,
    });
  const mixed = await run(join(folder, 'mixed'));
  expect(mixed.augmentation).toMatchObject({
    written: 8,
    notes: [expect.any(String), expect.stringContaining('broken.wav')],
  });
  const silent = await run(silence);
  expect(silent.clips).toEqual({ total: 10, written: 2, leftOut: 8 });
  const faint = await exportTo(dataset, join(folder, 'out'), {
    recipe: { extends: 'espnet', augment: ['gain[db=-90]'] },
  });
  expect(faint.leftOut.map(({ code }) => code)).toEqual(['silent', 'silent']);
  expect(silent.leftOut[0].message).toMatch(/only silence.*silence\.wav/);
});

test('the command writes the same file as the export, warns, and refuses a wrong spec or to replace its input', async () => {
  const { folder, source, home } = setUp(() => ({ text: 'a rather long sentence' }), 1);
  const cli = cliIn(home);
  const chain = ['--augment', 'speed', 'noise[snr=30:10]', '--seed', '5', '--epoch', '1', '--epochs', '4'];
  const [out, file, clip] = [join(folder, 'out'), join(folder, 'copy.wav'), join(folder, 'data', '0.wav')];
  expect(cli('export', source, '--format', 'nemo', '--copies', '2', ...chain, '-o', out).stdout).toContain(
    '2 are augmented copies',
  );
  const [{ draws }] = cli('augment', source, '--clip', '0.wav', '--copy', '2', ...chain, '-o', file, '--json').json();
  expect(draws[1].values.snr).toBe(25);
  expect(readFileSync(file).equals(readFileSync((await clipsIn(out))[2].audio))).toBe(true);

  const fast = cli('augment', source, '--clip', '0.wav', '--augment', 'speed[factor=3]', 'gain[db=30]', '-o', file);
  expect(fast.stderr).toMatch(/Warning: It would clip.*\nWarning: It has 17 frames; CTC needs 22/);
  for (const [args, message] of [
    [['gain', 'reverb[dly=3]', '-o', file], /Step 2: reverb\[dly=3\], at character 8.*p, delay, decay/],
    [['add', '-o', file], /cannot be heard/],
    [['gain', '-o', clip], /audio that this reads/],
  ]) {
    expect(cli('augment', clip, '--augment', ...args)).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(message),
    });
  }
});

test('held-out audio is neither copied nor used as noise, whatever its split or manifest is called', () => {
  const { folder, source, home } = setUp((n) => ({ split: ['train_nodev', 'train_nodev', 'train_dev', 'test'][n] }), 4);
  const run = (path, ...specs) =>
    cliIn(home)('export', path, '--format', 'nemo', '--augment', ...specs, '-o', scratch(), '--json');
  const [{ augmentation }] = run(source, `overlay[source=${source}]`).json();
  expect(augmentation.written).toBe(2);
  expect(augmentation.notes.join(' ')).toContain('2 held-out sounds');
  expect(run(source, `noise[source=${join(folder, 'data/3.wav')}]`).stderr).toContain('would leak');
  expect(run(manifest(join(folder, 'other'), numberedRows(2), 'an4_test.json'), 'speed').status).toBe(2);
});

test('the Batches view and command count the copies that an npz export batches', async () => {
  const { folder, source, home } = setUp((n) => ({ split: n < 8 ? 'train' : 'dev' }), 10);
  const { engine, call } = await openApi(home, source);
  const recipe = { extends: 'espnet', augment: ['speed'], batching: { sampler: 'duration', batchSize: 5 } };
  await call('setRecipe', { recipe });
  const plan = { filter: [], batching: {}, copies: 2, epoch: 1 };
  const { totals, copies } = await call('batches', plan);
  expect([totals.clips, copies]).toEqual([26, 16]);
  expect((await call('batches', { ...plan, copies: null })).copies).toBe(8);
  expect((await call('batches', { ...plan, evaluation: true })).totals.clips).toBe(10);

  const shown = [];
  for (let index = 0; index < totals.steps; index++) shown.push(...(await call('batch', { ...plan, index })).items);
  expect(shown.find(({ id }) => id.includes('_aug2')).copyOf).toMatch(/^\d\.wav$/);
  const out = join(folder, 'out');
  await exportTo(engine.workspace.dataset, out, { format: 'npz', recipe, copies: 2, epoch: 1 });
  const written = await clipsIn(out);
  for (const split of ['train', 'dev']) {
    const own = written.filter((clip) => clip.split === split);
    const listed = split === 'train' ? shown.slice(0, 24) : shown.slice(24);
    expect(own.map(({ id }) => id)).toEqual(listed.map(({ id }) => id));
    for (const [at, clip] of own.entries()) expect(await samplesOf(clip)).toHaveLength(listed[at].frames);
  }

  const [printed] = cliIn(home)('batches', source, '--copies', '2', '--epoch', '1', '--json').json();
  expect(printed).toMatchObject({ copies: 16, padding: totals.padding });
});

test('one fold has no copies, whatever the recipe', async () => {
  const { folder, source, home } = setUp((n) => ({ split: `fold${n + 1}` }), 5);
  const recipe = { extends: 'espnet', augment: ['gain'] };
  await exportTo(await openDataset(home, source), join(folder, 'out'), { format: 'nemo', recipe });
  const copies = (await clipsIn(join(folder, 'out'))).filter(({ id }) => id.endsWith('_aug1'));
  expect(copies.map(({ split }) => split).sort()).toEqual(['fold1', 'fold2', 'fold3', 'fold4']);
});
