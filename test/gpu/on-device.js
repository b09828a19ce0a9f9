// What every GPU device must do. Each has a file of its own, because a process holds one copy of TensorFlow.js.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { queueOn } from '../../src/devices/open.ts';
import { GpuQueue } from '../../src/features/gpu-queue.ts';
import { buildFeaturePlan } from '../../src/features/plan.ts';
import { featurePresets } from '../../src/features/presets.ts';
import { computeFeatures, finishFeatures } from '../../src/features/simd.ts';
import { differenceOf } from '../../src/features/tolerance.ts';
import { Dataset } from '../../src/project/dataset.ts';
import { parseRecipe } from '../../src/recipes/parse.ts';
import { featuresOf, queueFeatures } from '../../src/recipes/prepare.ts';
import { presets } from '../../src/recipes/presets.ts';
import { exportTo } from '../support/export.js';
import { runtimeIn, scratch } from '../support/fixtures.js';
import { speechSet } from '../support/speech.js';
import { fixtureSamples } from '../unit/audio/helpers.js';
import { rateOf, referenceCases } from '../unit/features/cases.js';

export const speechAt = (rate) => fixtureSamples(rate === 16_000 ? 'speech.wav' : 'speech-22050.wav').slice();
export const floatsOf = (npy) => new Float32Array(new Uint8Array(npy.subarray(10 + npy[8] + 256 * npy[9])).buffer);

export function expectClose(actual, expected) {
  expect(actual.length).toBe(expected.length);
  const { mean, outliers } = differenceOf(actual, expected);
  expect(mean).toBeLessThan(1e-4);
  expect(outliers).toBeLessThanOrEqual(0.001);
}

/** Each clip's features, all queued before any is waited for. */
export async function featuresOnDevice(queue, plan, clips, edit) {
  const queued = [];
  for (const samples of clips) queued.push(await queue.add(plan, samples, edit !== undefined));
  await queue.waitFor(queued);
  return queued.map((spectra) => finishFeatures(plan, spectra, edit).values.slice());
}

/** `limitMemory(gpu, bytes)` makes larger allocations fail as the device's own do, and returns what undoes that. */
export function describeDevice(device, limitMemory) {
  let queue;
  beforeAll(async () => void (queue = await queueOn(device)));

  async function expectNoTensors(used = queue) {
    await used.release();
    expect(used.gpu.tf.memory().numTensors).toBe(0);
    expect(used.gpu.tf.backend().numDataIds()).toBe(0);
  }

  const recipes = Object.keys(presets)
    .map((name) => [name, parseRecipe({ extends: name })])
    .filter(([, each]) => each.features);
  test.each(recipes)('the recipe %s gives the features of the SIMD path', async (_, recipe) => {
    const speech = speechAt(recipe.audio.sampleRateHz);
    const spectra = await queueFeatures(queue, recipe, speech);
    await queue.waitFor(spectra);
    for (const key of ['features', 'secondFeatures'].filter((each) => recipe[each])) {
      const { shape, data } = featuresOf(recipe, spectra)[key];
      const actual = data.slice();
      const expected = featuresOf(recipe, speech)[key];
      expect(shape).toEqual(expected.shape);
      expectClose(actual, expected.data);
    }
    await expectNoTensors();
  });

  const logMel = featurePresets['log-mel'];
  const otherSettings = [
    ...Object.entries(referenceCases).filter(([name]) => !(name in featurePresets)),
    ['a hop longer than the window', { ...logMel, hopMs: 40 }],
    ['an odd window and hop', { ...logMel, windowMs: 24.95, hopMs: 7.1, framing: 'fft' }],
  ];
  test.each(otherSettings)('so does %s', async (name, settings) => {
    const plan = buildFeaturePlan(settings, rateOf(name));
    const speech = speechAt(rateOf(name));
    const [actual] = await featuresOnDevice(queue, plan, [speech]);
    expectClose(actual, computeFeatures(plan, speech).values);
    await expectNoTensors();
  });

  test('a clip has the same bytes alone and among others, wherever the blocks end', async () => {
    const plan = buildFeaturePlan(featurePresets['kaldi-fbank'], 16_000);
    const speech = speechAt(16_000);
    const clips = [9000, 0, 399, 400, 559, 560, 12_345, 10_000].map((length, at) => speech.subarray(at, at + length));
    clips.push(new Float32Array(2000), speech);
    const together = await featuresOnDevice(queue, plan, clips);
    for (const [at, samples] of clips.entries()) {
      expectClose(together[at], computeFeatures(plan, samples).values);
      if (at >= 6) expect((await featuresOnDevice(queue, plan, [samples]))[0]).toEqual(together[at]);
    }
    await expectNoTensors();
  });

  test.each(['log-mel', 'whisper'])('%s takes an edit of the spectrogram that changes its length', async (name) => {
    const plan = buildFeaturePlan(featurePresets[name], 16_000);
    const edit = ({ frames, width, values }) => ({ frames: frames - 9, width, values: values.slice(9 * width) });
    const speech = speechAt(16_000);
    const [actual] = await featuresOnDevice(queue, plan, [speech], edit);
    expectClose(actual, computeFeatures(plan, speech, edit).values);
    expect(differenceOf(actual, computeFeatures(plan, speech).values).isTolerable).toBe(false);
    await expectNoTensors();
  });

  describe('short of memory', () => {
    // Its tables are small, so that it is the blocks that do not fit.
    const settings = { ...logMel, windowMs: 2, hopMs: 1, mel: { ...logMel.mel, bands: 8 } };
    const plan = buildFeaturePlan(settings, 16_000);

    test('the blocks shrink, and nothing is lost', async () => {
      const own = new GpuQueue(queue.gpu);
      const frames = own.blockFrames(plan);
      onTestFinished(limitMemory(queue.gpu, (frames / 2) * plan.fftSize * 4));
      const speech = speechAt(16_000);
      const clips = [speech, speech.subarray(100), speech.subarray(5000)];
      const results = await featuresOnDevice(own, plan, clips);
      expect(own.blockFrames(plan)).toBe(frames / 2);
      clips.forEach((samples, at) => expectClose(results[at], computeFeatures(plan, samples).values));
      await expectNoTensors(own);
    });

    test('with room for nothing, the error says what to do', async () => {
      const own = Object.assign(new GpuQueue(queue.gpu), { blockValues: 32 * plan.fftSize });
      onTestFinished(limitMemory(queue.gpu, 1000));
      await expect(featuresOnDevice(own, plan, [speechAt(16_000)])).rejects.toThrow(/no room.*choose the device cpu/);
      expect(queue.gpu.tf.memory().numTensors).toBeLessThan(10);
      await own.release();
      await queue.gpu.recover();
    });
  });

  test("an export with augmented spectrograms equals the CPU's, and reuses none of its shards", () => {
    const augment = ['tempo[factor=1.2]', 'time_mask[domain=features,size=50]'];
    return expectSameExport(device, { extends: 'kaldi-fbank', augment }, 'features');
  });
}

export async function expectSameExport(device, recipe, store) {
  const folder = scratch();
  const dataset = await Dataset.open(runtimeIn(join(folder, 'home'), 1), [
    speechSet(join(folder, 'in'), 4, shortOrCut),
  ]);
  onTestFinished(() => dataset.close());
  await dataset.read;
  const out = join(folder, 'out');
  const run = (device) => exportTo(dataset, out, { recipe, format: 'webdataset', store, device });
  const onCpu = await run('cpu');
  const expected = membersOfTar(join(out, onCpu.shards[0].file));
  const report = await run(device);
  const { adapter } = (await queueOn(device)).gpu;
  expect(report).toMatchObject({ device, adapter, clips: onCpu.clips, reusedShards: 0 });
  expect(report.clips.written).toBe(6);
  const actual = membersOfTar(join(out, report.shards[0].file));
  expect([...actual.keys()]).toEqual([...expected.keys()]);
  for (const [name, bytes] of actual) {
    if (name.endsWith('.npy')) expectClose(floatsOf(bytes), floatsOf(expected.get(name)));
    else expect(bytes.equals(expected.get(name)), name).toBe(true);
  }
  // Were they the same to the bit, the CPU would have computed both.
  expect(report.shards[0].crc32).not.toBe(onCpu.shards[0].crc32);
}

/** Clips of different lengths, of which the second is too short to be written. */
export const shortOrCut = (n, samples) => ({
  samples: samples.subarray(0, n === 1 ? 100 : 14_000 + 1000 * n),
  text: 'a b',
});

function membersOfTar(path) {
  const tar = readFileSync(path);
  const members = new Map();
  for (let at = 0; tar[at];) {
    const size = parseInt(tar.toString('latin1', at + 124, at + 136), 8);
    members.set(tar.toString('latin1', at, tar.indexOf(0, at)), tar.subarray(at + 512, at + 512 + size));
    at += 512 + Math.ceil(size / 512) * 512;
  }
  return members;
}
