import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { unzipSync } from 'fflate';
import { expect, test, vi } from 'vitest';
import { fastestDevice, timeWorkers } from '../../src/devices/fastest.ts';
import { withGpuWorkers } from '../../src/devices/gpu-workers.ts';
import { queueOn } from '../../src/devices/open.ts';
import { workloadOf } from '../../src/export/device.ts';
import { GpuQueue } from '../../src/features/gpu-queue.ts';
import { buildFeaturePlan } from '../../src/features/plan.ts';
import { featurePresets } from '../../src/features/presets.ts';
import { computeFeatures } from '../../src/features/simd.ts';
import { parseRecipe } from '../../src/recipes/parse.ts';
import { contents, exportTo } from '../support/export.js';
import { cliIn, demoPath, openDataset, scratch, writeFile } from '../support/fixtures.js';
import { speechSet } from '../support/speech.js';
import {
  describeDevice,
  expectClose,
  expectSameExport,
  featuresOnDevice,
  floatsOf,
  shortOrCut,
  speechAt,
} from './on-device.js';

describeDevice('cuda', (gpu, bytes) => {
  const backend = gpu.tf.backend();
  const execute = backend.executeSingleOutput.bind(backend);
  const spy = vi.spyOn(backend, 'executeSingleOutput').mockImplementation((name, attributes, inputs) => {
    // In the words of the binding and of TensorFlow's allocator.
    if (inputs[0].size * 4 > bytes)
      throw new Error(`Invalid TF_Status: 8\nMessage: OOM when allocating tensor with shape[${inputs[0].shape}]`);
    return execute(name, attributes, inputs);
  });
  return () => spy.mockRestore();
});

const recipe = { extends: 'kaldi-fbank' };

// What follows is the same code for both devices, and this one starts sooner.

test('blocks of the size that a real GPU gets give the same features', async () => {
  const { gpu } = await queueOn('cuda');
  const queue = new GpuQueue({ ...gpu, adapter: { ...gpu.adapter, software: false } });
  const plan = buildFeaturePlan(featurePresets['kaldi-fbank'], 16_000);
  expect(queue.blockFrames(plan)).toBe(8192);
  const speech = speechAt(16_000);
  const long = Float32Array.from({ length: 100 * 16_000 }, (_, at) => speech[at % speech.length]);
  const results = await featuresOnDevice(queue, plan, [speech, long]);
  [speech, long].forEach((samples, at) => expectClose(results[at], computeFeatures(plan, samples).values));
  await queue.release();
});

test('audio that is stored beside its features is its own', () =>
  expectSameExport('cuda', { extends: 'kaldi-fbank', augment: ['volume[dbfs=-25]'] }, 'both'));

test("npz batches from the command line equal the CPU's, with the same bytes from one worker and from two", async () => {
  const { adapter } = (await queueOn('cuda')).gpu;
  const folder = scratch();
  const earmark = cliIn(join(folder, 'home'));
  const source = speechSet(join(folder, 'in'), 6, shortOrCut);
  const run = (name, ...args) => {
    const common = ['--format', 'npz', '--recipe', 'coqui-stt', '--set', 'batching.batchSize=2', '--evaluation'];
    return earmark('export', source, ...common, '-o', join(folder, name), ...args);
  };
  run('cpu', '--device', 'cpu');
  const { stdout } = run('one', '--device', 'cuda', '--workers', '1');
  expect(stdout).toContain(adapter.name);
  expect(stdout.includes('software')).toBe(adapter.software);
  run('two', '--device', 'cuda', '--workers', '2');
  expect(contents(join(folder, 'two'))).toEqual(contents(join(folder, 'one')));

  const batches = readdirSync(join(folder, 'cpu'), { recursive: true }).filter((name) => name.endsWith('.npz'));
  expect(batches).toHaveLength(3);
  for (const name of batches) {
    const [actual, expected] = ['one', 'cpu'].map((side) => unzipSync(readFileSync(join(folder, side, name))));
    for (const [key, npy] of Object.entries(expected)) {
      if (Buffer.from(npy).includes("'<f4'")) expectClose(floatsOf(actual[key]), floatsOf(npy));
      else expect(actual[key]).toEqual(npy);
    }
  }
});

test('the command line computes one file', () => {
  const folder = scratch();
  const run = (device) => {
    const output = join(folder, `${device}.npy`);
    const args = ['--recipe', 'tacotron', '--second', '--device', device, '-o', output, '--json'];
    const [result] = cliIn(folder)('features', join(demoPath, 'allison/activated.flac'), ...args).json();
    return { device: result.device, values: floatsOf(readFileSync(output)) };
  };
  const [actual, expected] = [run('cuda'), run('auto')];
  expect([actual.device, expected.device]).toEqual(['cuda', 'cpu']);
  expectClose(actual.values, expected.values);
});

function withoutGpu() {
  vi.stubEnv('CUDA_VISIBLE_DEVICES', '-1');
  const folder = scratch();
  return { folder, home: join(folder, 'home'), source: speechSet(join(folder, 'in'), 2) };
}

test("a user who asks for CUDA never gets TensorFlow's CPU device", () => {
  const { folder, home, source } = withoutGpu();
  vi.stubEnv('EARMARK_SOFTWARE_GPU', undefined);
  const args = ['--format', 'tfrecord', '--recipe', 'kaldi-fbank', '--device', 'cuda', '-o', join(folder, 'out')];
  const { status, stderr } = cliIn(home)('export', source, ...args);
  expect(status).toBe(2);
  expect(stderr).toMatch(/CUDA cannot be used\. .*(nvidia-smi|setup:cuda)/);
  expect(readdirSync(folder)).not.toContain('out');
});

test('auto times a device, never takes software, and goes by what it remembers', async () => {
  const { home, source } = withoutGpu();
  const dataset = await openDataset(home, source);
  await dataset.measure();
  const workload = await workloadOf(dataset, { recipe: parseRecipe(recipe), filter: [] });
  expect(workload).toMatchObject({ seconds: 5, source: 'wav/pcm_s16le 16000' });
  const speed = await withGpuWorkers('cuda', { workers: 1 }, ({ pool }) => timeWorkers(pool, 'cuda', workload));
  expect(speed).toBeGreaterThan(0);

  const choose = (seconds) =>
    fastestDevice(dataset.runtime, ['cuda'], { ...workload, seconds }, new AbortController().signal);
  expect(await choose(1e9)).toBe('cpu');
  const file = join(home, 'devices', readdirSync(join(home, 'devices'))[0]);
  expect(JSON.parse(readFileSync(file, 'utf8')).problem).toMatch(/is software/);
  writeFileSync(file, JSON.stringify({ timesRealTime: 1e9, startSeconds: 5 }));
  expect([await choose(1e9), await choose(1)]).toEqual(['cuda', 'cpu']);
});

test('shards are kept for the same card, and written again for another', async () => {
  const { folder, home, source } = withoutGpu();
  const dataset = await openDataset(home, source);
  const run = () => exportTo(dataset, join(folder, 'out'), { recipe, device: 'cuda', clipsPerShard: 1 });
  const { adapter } = await run();
  const cache = dataset.projects[0].cacheFolder;
  const receipts = join(
    cache,
    readdirSync(cache).find((name) => name.startsWith('export-')),
  );
  writeFileSync(receipts, readFileSync(receipts, 'utf8').replace(adapter.name, 'Another card'));
  expect(await run()).toMatchObject({ reusedShards: 1, adapter });
});

test('an export in parts equals a local one, and only the parts open the device', () => {
  const { folder, home, source } = withoutGpu();
  const earmark = cliIn(home);
  const args = ['--format', 'tfrecord', '--recipe', 'kaldi-fbank', '--device', 'cuda', '--workers', '1'];
  const [local, parts] = [join(folder, 'local'), join(folder, 'parts')];
  const run = (hasDevice, ...words) => {
    vi.stubEnv('EARMARK_SOFTWARE_GPU', hasDevice ? '1' : undefined);
    return earmark('export', ...words).status;
  };
  expect([
    run(true, source, ...args, '-o', local),
    run(false, source, ...args, '-o', parts, '--plan'),
    run(true, '-o', parts, '--part', '1/1', '--workers', '1'),
    run(false, '-o', parts, '--finish'),
  ]).toEqual([0, 0, 0, 0]);
  expect(contents(parts)).toEqual(contents(local));
});

test('a driver that keeps crashing fails the export, and no clip is blamed', async () => {
  const { folder, home, source } = withoutGpu();
  // Only Kaldi's features subtract, so the device passes its own check first.
  const crash = `const { Module } = require('node:module'), load = Module._load;
    Module._load = function (name, ...rest) {
      const loaded = load.call(this, name, ...rest);
      return name.endsWith('tfjs-node-gpu') ? { ...loaded, sub: () => process.kill(process.pid, 'SIGKILL') } : loaded;
    };`;
  vi.stubEnv('NODE_OPTIONS', `--require ${writeFile(join(folder, 'crash.cjs'), crash)}`);
  const args = ['--format', 'tfrecord', '--recipe', 'kaldi-fbank', '--where', 'id=0.wav', '--workers', '1'];
  const { status, stderr } = cliIn(home)('export', source, ...args, '--device', 'cuda', '-o', join(folder, 'out'));
  expect(stderr).toContain('keeps ending its worker process');
  expect(status).toBe(2);
});
