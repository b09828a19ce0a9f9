import { spawn, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { onTestFinished } from 'vitest';
import { createApp } from '../../src/api/app.ts';
import { Engine } from '../../src/api/engine.ts';
import { createClient } from '../../src/api/wire.ts';
import { Runtime } from '../../src/jobs/runtime.ts';
import { Dataset } from '../../src/project/dataset.ts';

export const cliPath = resolve(import.meta.dirname, '../../dist/cli.cjs');
export const demoPath = resolve(import.meta.dirname, '../../assets/demo');

/** A folder that is removed when the test ends. */
export function scratch() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'earmark-test-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function writeFile(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

/** A 16-bit mono WAV. By default it is a ramp, so that a sample's value tells where it came from. */
export function wav(sampleCount, { rate = 16000, sample = (n) => (n % 30000) + 1 } = {}) {
  const file = Buffer.alloc(44 + sampleCount * 2);
  file.write('RIFF....WAVEfmt ');
  file.writeUInt32LE(36 + sampleCount * 2, 4);
  [16, 0x10001, rate, rate * 2, 0x100002].forEach((value, index) => file.writeUInt32LE(value, 16 + index * 4));
  file.write('data', 36);
  file.writeUInt32LE(sampleCount * 2, 40);
  for (let n = 0; n < sampleCount; n++) file.writeInt16LE(sample(n), 44 + n * 2);
  return file;
}

/** Writes a NeMo manifest and its audio. A row is `{name, seconds, ...fields}`, or a string to put in as it is. */
export function manifest(folder, rows, file = 'manifest.jsonl') {
  const lines = rows.map((row) => {
    if (typeof row === 'string') return row;
    const { name, seconds, ...fields } = row;
    if (seconds !== undefined) writeFile(join(folder, name), wav(Math.round(seconds * 16000)));
    return JSON.stringify({ audio_filepath: name, ...fields });
  });
  return writeFile(join(folder, file), `${lines.join('\n')}\n`);
}

export function numberedRows(count, fields = () => ({})) {
  return Array.from({ length: count }, (_, n) => ({
    name: `${n}.wav`,
    seconds: 0.5 + (n % 7) * 0.1,
    text: `clip ${n}`,
    ...fields(n),
  }));
}

/** A manifest of many clips that costs little to make and to measure: they are all segments of one short file. */
export function segmentSet(folder, count, fields = () => ({})) {
  writeFile(join(folder, 'all.wav'), wav((count + 1001) * 16));
  const rowOf = (n) => ({ name: 'all.wav', offset: (n + 1) / 1000, duration: 1, text: `clip ${n}`, ...fields(n) });
  return manifest(
    folder,
    Array.from({ length: count }, (_, n) => rowOf(n)),
  );
}

export function runtimeIn(home, workers = 2) {
  const runtime = new Runtime({ home, workers });
  onTestFinished(() => runtime.close());
  return runtime;
}

export async function openDataset(home, ...paths) {
  const dataset = await Dataset.open(runtimeIn(home), paths);
  onTestFinished(() => dataset.close());
  await dataset.read;
  return dataset;
}

/** The API as the page sees it, with a dataset open. `call` fills in the dataset's key. */
export async function openApi(home, ...paths) {
  const engine = new Engine(runtimeIn(home));
  onTestFinished(() => engine.shutDown());
  const app = createApp(engine);
  const client = createClient((url, init) => app.request(url, init));
  const { key } = await client('open', { paths });
  await engine.workspace.dataset.measure();
  return { engine, app, call: (method, request = {}) => client(method, { dataset: key, ...request }) };
}

export function cliIn(home, variables = {}) {
  const env = { ...process.env, EARMARK_HOME: home, ...variables };
  const run = (...args) => {
    const { status, stdout, stderr } = spawnSync(process.execPath, [cliPath, ...args], {
      env,
      encoding: 'utf8',
      maxBuffer: 1e9,
    });
    return {
      status,
      stdout,
      stderr,
      json: () =>
        stdout
          .split('\n')
          .filter(Boolean)
          .map((line) => JSON.parse(line)),
    };
  };
  run.start = (...args) => {
    const child = spawn(process.execPath, [cliPath, ...args], { env });
    onTestFinished(() => child.kill('SIGKILL'));
    return child;
  };
  return run;
}
