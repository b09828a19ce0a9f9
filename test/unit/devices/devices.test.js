import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { firstToFinish } from '../../../src/devices/fastest.ts';
import { onlyAdapter } from '../../../src/export/device.ts';
import { differenceOf } from '../../../src/features/tolerance.ts';
import { cliIn, manifest, numberedRows, scratch, writeFile } from '../../support/fixtures.js';
import { toySpeech, writeToyModel } from '../../support/toy-ctc.js';

test('a GPU is taken only where it clearly finishes first, with its start counted', () => {
  const cpu = { timesRealTime: 10_000, startSeconds: 0 };
  const gpu = (timesRealTime) => ({ timesRealTime, startSeconds: 5 });
  expect(firstToFinish({ cpu, cuda: gpu(30_000), webgpu: gpu(20_000) }, 1e6)).toBe('cuda');
  expect(firstToFinish({ cpu, cuda: gpu(0), webgpu: gpu(20_000) }, 1e6)).toBe('webgpu');
  expect(firstToFinish({ cpu, cuda: gpu(30_000) }, 5e4)).toBe('cpu');
  expect(firstToFinish({ cpu, cuda: gpu(11_000) }, 1e9)).toBe('cpu');
});

test('shards of two cards are refused', () => {
  const by = (name) => ({ adapter: { name, software: false } });
  expect(onlyAdapter([{}, {}])).toBeUndefined();
  expect(onlyAdapter([by('A100'), by('A100')]).name).toBe('A100');
  expect(() => onlyAdapter([by('A100'), by('L4')])).toThrow('different GPUs (A100; L4)');
});

test('features are not tolerable with a bias, a few far values, one NaN or another length', () => {
  const zeros = new Float32Array(2000);
  const isTolerable = (change) => differenceOf(zeros.map(change), zeros).isTolerable;
  expect(isTolerable((_, at) => (at < 2 ? 0.01 : 5e-5))).toBe(true);
  expect(isTolerable(() => 2e-4)).toBe(false);
  expect(isTolerable((_, at) => (at < 3 ? 0.01 : 0))).toBe(false);
  expect(isTolerable((_, at) => (at === 0 ? NaN : 0))).toBe(false);
  expect(differenceOf(zeros, zeros.subarray(1)).isTolerable).toBe(false);
});

test('a missing device stops even an export that has no use for it, and doctor gives the same reason', () => {
  vi.stubEnv('CUDA_VISIBLE_DEVICES', '-1');
  onTestFinished(() => vi.unstubAllEnvs());
  const folder = scratch();
  const earmark = cliIn(join(folder, 'home'));
  const args = ['--format', 'nemo', '--device', 'cuda', '-o', join(folder, 'out')];
  const { status, stderr } = earmark('export', manifest(join(folder, 'in'), numberedRows(1)), ...args);
  expect(status).toBe(2);
  expect(existsSync(join(folder, 'out'))).toBe(false);
  const { devices } = JSON.parse(earmark('doctor', '--json').stdout);
  expect(devices.map(({ name }) => name)).toEqual(['cpu', 'cuda', 'webgpu']);
  expect(devices[1].available).toBe(false);
  expect(stderr).toContain(`CUDA cannot be used. ${devices[1].detail}`);
});

test("the check's model runs on the device that is named, or not at all", () => {
  vi.stubEnv('CUDA_VISIBLE_DEVICES', '-1');
  onTestFinished(() => vi.unstubAllEnvs());
  const folder = scratch();
  writeFile(join(folder, '0.wav'), toySpeech('good morning'));
  const args = [manifest(folder, [{ name: '0.wav', text: 'Good morning.' }]), '--model', writeToyModel(scratch())];
  const check = (device) => cliIn(join(folder, 'home'))('check', ...args, '--device', device);
  expect(check('cuda')).toMatchObject({ status: 2, stderr: expect.stringMatching(/CUDA cannot be used.*CUDA 12/) });
  expect(check('cpu')).toMatchObject({ status: 0, stderr: expect.stringContaining('on the CPU') });
});
