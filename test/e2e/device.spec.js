import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { test } from './app.js';
import { root } from './hosts.js';

const reportIn = (folder) => JSON.parse(readFileSync(join(folder, 'earmark-report.json'), 'utf8'));

// With no card in sight, the binding computes on TensorFlow's CPU device, as it does on a machine that has none.
test.beforeAll(() => void Object.assign(process.env, { EARMARK_SOFTWARE_GPU: '1', CUDA_VISIBLE_DEVICES: '-1' }));
test.afterAll(() => ['EARMARK_SOFTWARE_GPU', 'CUDA_VISIBLE_DEVICES'].forEach((name) => delete process.env[name]));

test('features are computed on the device that is chosen, and a missing one says how to get it', async ({ app }) => {
  test.skip(!existsSync(join(root, 'node_modules/@tensorflow/tfjs-node-gpu/lib')), 'npm run setup:cuda');
  const settings = app.role('complementary', 'Export settings');
  const device = app.role('combobox', 'Compute features on');
  await app.open();
  await app.goTo('Export');
  await expect(settings).toBeVisible();
  await expect(device).toHaveCount(0);
  await app.pickRecipe('kaldi-fbank');
  await app.goTo('Export');

  await device.selectOption('webgpu');
  await expect(settings).toContainText('does not run in the desktop app');
  await device.selectOption('cuda');
  await expect(settings).toContainText("TensorFlow's CPU device, which is software");
  await expect(app.role('figure', 'command')).toContainText('--device cuda');
  const [onDevice, onCpu] = ['cuda', 'cpu'].map((name) => join(app.folder, name));
  await app.exportTo(onDevice);
  await expect(app.role('region', 'Export report')).toContainText('Features were computed with CUDA');
  expect(reportIn(onDevice)).toMatchObject({ device: 'cuda', adapter: { software: true } });

  app.json('export', app.manifest, '--format', 'webdataset', '--device', 'cpu', '-o', onCpu);
  expect(reportIn(onDevice).clips).toEqual(reportIn(onCpu).clips);
  const [actual, expected] = [onDevice, onCpu].map((folder) => {
    const tar = readFileSync(join(folder, reportIn(folder).shards[0].file));
    const npy = tar.indexOf('\x93NUMPY', 0, 'latin1');
    const first = npy + 10 + tar.readUInt16LE(npy + 8);
    return Array.from({ length: 4000 }, (_, at) => tar.readFloatLE(first + 4 * at));
  });
  const error = actual.reduce((sum, value, at) => sum + Math.abs(value - expected[at]), 0) / actual.length;
  expect(error).toBeGreaterThan(0);
  expect(error).toBeLessThan(1e-4);
});
