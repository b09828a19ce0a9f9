import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { JobBoard } from '../../../src/jobs/job-board.ts';
import { downloadModel, offerModel } from '../../../src/models/download.ts';
import { findModel } from '../../../src/models/model.ts';
import { loadModel } from '../../../src/models/session.ts';
import { filesIn } from '../../support/export.js';
import { scratch, writeFile } from '../../support/fixtures.js';
import { COMMIT, startMockHub } from '../../support/mock-hub.js';

const kind = {
  title: 'a listener',
  hubName: 'maker/listener',
  files: { weights: ['best.onnx', 'onnx/model.onnx'], words: ['vocab.json'] },
};
const files = { 'onnx/model.onnx': randomBytes(300_000), 'vocab.json': Buffer.from('{}'), 'big.onnx': randomBytes(9) };

async function setUp() {
  const hub = await startMockHub(kind.hubName, files);
  const cache = scratch();
  vi.stubEnv('HF_ENDPOINT', `${hub.url}/`).stubEnv('HF_HUB_CACHE', cache).stubEnv('HF_HUB_OFFLINE', '');
  onTestFinished(() => {
    hub.close();
    vi.unstubAllEnvs();
  });
  const jobs = new JobBoard();
  const download = async () => downloadModel(jobs, kind, await offerModel(kind, kind.hubName));
  return { hub, cache, jobs, download };
}

test('the size is known before anything is fetched, and the files land in the standard cache', async () => {
  const { hub, cache, download } = await setUp();
  expect(findModel(kind, kind.hubName)).toBeNull();
  expect(hub.requests).toEqual([]);
  expect((await offerModel(kind, kind.hubName)).bytes).toBe(300_002);
  expect(hub.requests.join()).not.toContain('resolve');

  await download();
  hub.close();
  const found = findModel(kind, kind.hubName);
  expect(found.weights).toBe(join(cache, 'models--maker--listener/snapshots', COMMIT, 'onnx/model.onnx'));
  expect(readFileSync(found.weights).equals(files['onnx/model.onnx'])).toBe(true);
  expect(readFileSync(found.words, 'utf8')).toBe('{}');
  expect(hub.requests.join()).not.toContain('big.onnx');
});

test.each([
  [
    'breaks off',
    /choose that folder/,
    (response, bytes) => response.write(bytes.subarray(9), () => response.destroy()),
  ],
  ['is damaged', /wrong checksum/, (response, bytes) => response.end(Buffer.alloc(bytes.length))],
  ['is cancelled', /aborted/, (response, bytes, jobs) => response.write(bytes.subarray(9), () => jobs.cancelAll())],
])('a download that %s leaves nothing, and can be made again', async (_, message, send) => {
  const { hub, cache, jobs, download } = await setUp();
  const { send: sendWhole } = hub;
  hub.send = (response, bytes) => send(response, bytes, jobs);
  await expect(download()).rejects.toThrow(message);
  expect(filesIn(cache)).toEqual([]);
  hub.send = sendWhole;
  await download();
  expect(findModel(kind, kind.hubName)).not.toBeNull();
});

test('without the hub, the message says how to use a folder', async () => {
  const { hub } = await setUp();
  const advice = 'put best.onnx or onnx/model.onnx, and vocab.json in a folder';
  await expect(offerModel(kind, 'maker/other')).rejects.toThrow('has no such public model');
  hub.requests.length = 0;
  vi.stubEnv('HF_HUB_OFFLINE', '1');
  await expect(offerModel(kind, kind.hubName)).rejects.toThrow(advice);
  expect(hub.requests).toEqual([]);
  vi.stubEnv('HF_HUB_OFFLINE', '0');
  hub.close();
  await expect(offerModel(kind, kind.hubName)).rejects.toThrow(advice);
});

test('a folder serves as a model only if it has every file, and a file that is no model is refused', async () => {
  const folder = scratch();
  const weights = writeFile(join(folder, 'best.onnx'), 'not a model');
  expect(() => findModel(kind, folder)).toThrow('does not hold a listener');
  const words = writeFile(join(folder, 'vocab.json'), '{}');
  expect(findModel(kind, folder)).toEqual({ weights, words });
  await expect(loadModel(weights)).rejects.toThrow('is not an ONNX model');
});

test('a path that is not there, or that runs through a file, is said to be no folder', () => {
  for (const path of ['./nope', join(writeFile(join(scratch(), 'file'), ''), 'x')])
    expect(() => findModel(kind, path)).toThrow('no such folder');
});
