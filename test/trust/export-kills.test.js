import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { crc32 } from '@node-rs/crc32';
import { expect, test } from 'vitest';
import { seededRandom } from '../../src/random.ts';
import { contents, exportTo, filesIn } from '../support/export.js';
import { cliPath, manifest, numberedRows, openDataset, scratch } from '../support/fixtures.js';

const REPORT = 'earmark-report.json';
const preload = resolve(import.meta.dirname, '../support/interrupt.cjs');

/** Two exports of one dataset take turns in a folder, so that kills also fall while one replaces the other. */
async function setUp(format, flags) {
  const [home, folder] = [scratch(), join(scratch(), 'out')];
  const path = manifest(scratch(), numberedRows(12));
  const dataset = await openDataset(scratch(), path);
  const variants = [];
  for (const [epoch, clips] of [12, 9].entries()) {
    const where = `line<=${clips}`;
    const options = { format, where, epoch, order: 'shuffled', recipe: { extends: 'kaldi-fbank' } };
    await exportTo(dataset, folder, { ...options, store: 'both', shardMegabytes: 0.2 });
    const args = [path, '--format', format, '--where', where, '--epoch', String(epoch), ...flags];
    variants.push({ args, files: contents(folder) });
    rmSync(folder, { recursive: true });
  }

  /** Resolves once the workers have gone too. It gives null after a kill, and otherwise the changes made. */
  async function run(args, at = 0, killsWorkers = false) {
    const env = { ...process.env, EARMARK_HOME: home, INTERRUPT_IN: folder, INTERRUPT_AT: String(at) };
    const command = ['--require', preload, cliPath, 'export', ...args, '--workers', '1', '-o', folder];
    const child = spawn(process.execPath, command, {
      env: { ...env, INTERRUPT_GROUP: killsWorkers ? '1' : '' },
      stdio: ['ignore', 'ignore', 'pipe'],
      // A group of its own, which is all that the kill reaches.
      detached: true,
    });
    let said = '';
    child.stderr.on('data', (text) => (said += text));
    const [status, signal] = await once(child, 'close');
    // Finishing was killed as it cleared up, and has nothing left to do but that.
    if (said.includes('holds a finished export')) return undefined;
    expect(signal ?? status, said).toBeOneOf(['SIGKILL', 0]);
    return signal ? null : Number(/changes: (\d+)/.exec(said)[1]);
  }
  return { folder, variants, run };
}

/** Whatever has a final name is whole, a report vouches for exactly its own files, and so does a receipt. */
function expectNothingFalse(folder, variants) {
  if (!existsSync(folder)) return;
  const visible = Object.entries(contents(folder)).filter(([name]) => !name.startsWith('.'));
  for (const [name, bytes] of visible)
    expect(
      variants.some(({ files }) => files[name] === bytes),
      name,
    ).toBe(true);
  const report = visible.find(([name]) => name === REPORT)?.[1];
  if (report) expect(Object.fromEntries(visible)).toEqual(variants.find(({ files }) => files[REPORT] === report).files);
  for (const name of filesIn(folder).filter((each) => basename(each) === 'receipt')) {
    JSON.parse(readFileSync(join(folder, name), 'utf8')).files.forEach((summary, at) => {
      const staged = join(folder, dirname(name), String(at));
      if (existsSync(staged)) expect(crc32(readFileSync(staged)), staged).toBe(summary.crc32);
    });
  }
}

const FLAGS = '--recipe kaldi-fbank --store both --order shuffled --shard-mb 0.2'.split(' ');
const locally = (args) => [args];
const inParts = (args) => [[...args, '--plan'], ['--part', '1/2'], ['--part', '2/2'], ['--finish']];

async function survive(format, wanted, stepsOf) {
  const { folder, variants, run } = await setUp(format, FLAGS);
  const random = seededRandom(1, format);
  /** How many changes each step made when it was last left alone. */
  const lengths = [];
  let kills = 0;
  for (let round = 0; kills < wanted; round++) {
    const { args, files } = variants[round % 2];
    for (const [step, stepArgs] of stepsOf(args).entries()) {
      // Each run goes on from what the last kill left. After a few, one is left alone.
      for (let attempt = 1; ; attempt++) {
        const isSpared = kills === wanted || attempt > (stepsOf === locally ? 10 : 2);
        const at = isSpared ? 0 : 1 + Math.floor(random() * (lengths[step] ?? (stepsOf === locally ? 40 : 14)));
        const changes = await run(stepArgs, at, random() < 0.5);
        if (changes !== null) {
          lengths[step] = changes;
          break;
        }
        kills++;
        expectNothingFalse(folder, variants);
      }
    }
    expect(contents(folder)).toEqual(files);
  }
}

test('exporting survives 70 kills of its engine, locally and in parts', { timeout: 600_000 }, async () => {
  await Promise.all([
    survive('webdataset', 20, locally),
    survive('kaldi', 20, locally),
    survive('parquet', 15, inParts),
    survive('shar', 15, inParts),
  ]);
});

test.each(['tfrecord', 'nemo', 'npz'])('exporting %s survives 10 kills of a worker', async (format) => {
  const dataset = await openDataset(
    scratch(),
    manifest(
      scratch(),
      numberedRows(96, () => ({ seconds: 0.2 })),
    ),
  );
  const folder = scratch();
  const options = { format, recipe: { extends: 'kaldi-fbank', batching: { sampler: 'in-order', batchSize: 4 } } };
  let steps = 0;
  await exportTo(dataset, folder, { ...options, onJob: (job) => ({ ...job, progress: () => steps++ }) });
  const calm = contents(folder);
  const random = seededRandom(1, format);
  const { seats } = dataset.runtime.background;
  // Two in one export could by chance fall on one clip twice, which is then rightly reported as the cause.
  for (let kill = 0; kill < 10; kill++) {
    rmSync(folder, { recursive: true });
    let [left, wasKilled] = [Math.floor(random() * steps * 0.8), false];
    const progress = () => left-- === 0 && (wasKilled = seats[kill % 2].worker.child.kill('SIGKILL'));
    await exportTo(dataset, folder, { ...options, onJob: (job) => ({ ...job, progress }) });
    expect(wasKilled).toBe(true);
    expect(contents(folder)).toEqual(calm);
  }
});
