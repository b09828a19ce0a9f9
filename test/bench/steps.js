// Every step that a user waits for in the window, as the page asks `earmark serve` for it, on a minute and on ten hours.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { makeCorpus } from './export.js';

const cli = resolve(import.meta.dirname, '../../dist/cli.cjs');
const ROUNDS = 5;
const filter = [];
const page = { offset: 0, limit: 100 };
const epochPlan = { filter, batching: { sampler: 'random', batchSize: 32 }, epoch: 0, evaluation: false };
const fix = (round) => ({ filter, fix: { kind: 'case', to: round % 2 ? 'lower' : 'upper' } });

/** A title, a method, and its arguments. Every round asks for something new, so that no answer can be one that was kept. */
const steps = [
  ['Sort', 'clips', (round) => ({ filter, sort: { field: 'duration', descending: round % 2 > 0 }, ...page })],
  [
    'Search',
    'clips',
    (round) => ({ filter: [{ field: 'text', op: '~', values: ['the lazy dog'.slice(round)] }], sort: null, ...page }),
  ],
  ['Overview', 'overview', (round) => ({ filter: [{ field: 'duration', op: '>', values: [`${round}`] }] })],
  ["A clip's sound", 'clipAudio', (_, id) => ({ id })],
  ['Its waveform', 'clipPeaks', (_, id) => ({ id, columns: 2000 })],
  ['Its spectrogram', 'clipSpectrogram', (_, id) => ({ id, startSeconds: 0, endSeconds: 2, columns: 1000 })],
  ['Its features', 'clipFeatures', (_, id) => ({ id })],
  ['Its tokens', 'clipModelInput', (_, id) => ({ id })],
  ['Retype a clip', 'edit', (round, id) => ({ id, text: `typed ${round}` })],
  ['Undo', 'undo', () => ({})],
  ['Preview a fix of every clip', 'previewFix', fix],
  ['Apply it', 'applyFix', fix],
  ['History', 'history', () => page],
  [
    'Table of words',
    'textTable',
    (round) => ({ filter, unit: 'words', search: 'abcde'[round], order: 'rarest', ...page }),
  ],
  ['Audit', 'audit', () => ({ filter })],
  ['Retype a clip, with its findings', 'edit', (round, id) => ({ id, text: `again ${round}` }), 'clipFindings'],
  ['Padding', 'batches', (epoch) => ({ ...epochPlan, epoch })],
  ['Compare samplers', 'compareSamplers', (epoch) => ({ ...epochPlan, epoch })],
  ['Plan buckets', 'planBuckets', (round) => ({ ...epochPlan, maxBuckets: 26 + round })],
  ['A tile of the Split view', 'recordingTile', (_, id) => ({ id, level: 4, index: 0 })],
  ['An augmented copy', 'previewCopy', (seed, id) => ({ id, augment: ['speed', 'rir', 'noise'], seed, copy: 1 })],
  [
    'Preview an export',
    'previewExport',
    (epoch, _, folder) => ({
      filter,
      format: 'webdataset',
      store: null,
      folder,
      clipsPerShard: null,
      shardMegabytes: 200,
      epoch,
      evaluation: false,
    }),
  ],
];

/** Starts `earmark serve`. `call` posts to its API, and resolves once the whole answer is in. */
export async function startServer(home) {
  const env = { ...process.env, EARMARK_HOME: home };
  const server = spawn(process.execPath, [cli, 'serve', '--port', '0'], { env, stdio: ['ignore', 'pipe', 'ignore'] });
  const url = new URL((await once(createInterface({ input: server.stdout }), 'line'))[0]);
  return {
    async call(method, request = {}) {
      const response = await fetch(new URL(`/api/${method}${url.search}`, url), {
        method: 'POST',
        body: JSON.stringify(request),
        headers: { 'Content-Type': 'application/json' },
      });
      if (!response.ok) throw new Error(`${method}: ${await response.text()}`);
      return response.headers.get('Content-Type') === 'application/json' ? response.json() : response.arrayBuffer();
    },
    async stop() {
      server.kill();
      await once(server, 'exit');
    },
  };
}

/** The first time, which may load code and start a worker, and the median of the rounds after it. */
export async function benchSteps({ python, workDir }) {
  const rows = [];
  for (const [size, hours] of Object.entries({ '1 min': 1 / 60, '10 h': 10 })) {
    const source = join(workDir, 'source');
    makeCorpus(python, source, { hours, rate: 16_000, extension: 'wav' });
    const { call, stop } = await startServer(join(workDir, `home-${hours}`));
    try {
      const openedMs = performance.now();
      await call('open', { paths: [join(source, 'manifest.jsonl')] });
      let status;
      while ((status = (await call('status')).dataset).phase !== 'ready') await sleep(5);
      rows.push({ name: `Open and measure, ${size}`, unit: 'ms', earmark: performance.now() - openedMs });
      const dataset = status.key;
      await call('setRecipe', { dataset, recipe: 'kaldi-fbank' });
      for (const [title, method, requestFor, followUp] of steps) {
        const times = [];
        for (let round = 0; round < ROUNDS; round++) {
          const id = `${round}.wav`;
          const startedMs = performance.now();
          await call(method, { dataset, ...requestFor(round, id, join(workDir, 'out')) });
          if (followUp) await call(followUp, { dataset, id });
          times.push(performance.now() - startedMs);
        }
        const [first, ...later] = times;
        rows.push({
          name: `${title}, ${size} (${Math.round(first)} ms the first time)`,
          unit: 'ms',
          earmark: later.sort((a, b) => a - b)[later.length >> 1],
        });
      }
    } finally {
      await stop();
      rmSync(source, { recursive: true });
    }
  }
  return rows;
}
