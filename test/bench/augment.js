// An export with augmented copies against audiomentations, and how soon the real page follows a slider.
/* global document, MutationObserver, requestAnimationFrame, HTMLInputElement */
import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { build } from 'esbuild';
import { hosts } from '../e2e/hosts.js';
import { makeCorpus, timeEarmark } from './export.js';

const peerScript = join(import.meta.dirname, 'augment_peer.py');
const HOURS = 3;
const COPIES = 3;
const CHAIN_CLIPS = 200;
const ROUNDS = 3;
const MOVES = 40;
const REDRAW_BUDGET_MS = 100;

const CHAIN = ['speed[factor=1~0.1]', 'rir[source=sounds/rooms]', 'noise[source=sounds/noise,snr=15~5]'];
const previews = {
  'speed, room and noise': ['speed', 'rir', 'noise[snr=15]'],
  'those, pitch, warp and masks': ['speed', 'rir', 'noise[snr=15]', 'pitch', 'warp', 'frequency_mask', 'time_mask'],
};

/** Node 20 cannot import TypeScript. The bundle goes beside the others, where it finds the kernels and the worker. */
async function loadEngine() {
  const root = resolve(import.meta.dirname, '../..');
  const modules = ['audio/decode', 'augment/draw', 'augment/sound-lists', 'augment/waveform', 'jobs/runtime'];
  const outfile = join(root, 'dist/bench-augment.cjs');
  await build({
    stdin: { contents: modules.map((name) => `export * from './src/${name}.ts';`).join('\n'), resolveDir: root },
    bundle: true,
    platform: 'node',
    external: ['node-av', '@duckdb/node-bindings', '@node-rs/crc32'],
    define: { 'import.meta.dirname': '__dirname' },
    outfile,
  });
  try {
    return createRequire(import.meta.url)(outfile);
  } finally {
    rmSync(outfile);
  }
}

/** On one core, in processor time, with the clips in memory. Both sides read their noise from its files. */
export async function benchChain(python, workDir) {
  const { augmentWaveform, decodeMono, drawChain, listSounds, Runtime, soundsOf } = await loadEngine();
  const runtime = new Runtime({ home: join(workDir, 'home'), workers: 1 });
  const list = (path, areResponses) => listSounds(runtime, join(workDir, path), areResponses);
  const { sounds } = await soundsOf(CHAIN, list).finally(() => runtime.close());
  const paths = Array.from({ length: CHAIN_CLIPS }, (_, n) => join(workDir, 'source', `${n}.wav`));
  const clips = [];
  for (const path of paths)
    clips.push((await decodeMono({ path, startSeconds: 0, durationSeconds: null })).samples.slice());
  let seconds = Infinity;
  for (let copy = 1; copy <= ROUNDS; copy++) {
    const start = process.cpuUsage();
    for (const [n, samples] of clips.entries()) {
      const key = { seed: 0, epoch: 0, id: paths[n], copy, clock: 0 };
      await augmentWaveform(samples, 16_000, drawChain(CHAIN, key), key, sounds);
    }
    const { user, system } = process.cpuUsage(start);
    seconds = Math.min(seconds, (user + system) / 1e6);
  }
  const audioSeconds = clips.reduce((sum, { length }) => sum + length, 0) / 16_000;
  return {
    name: 'Speed, room and noise',
    unit: 'x real time per core',
    earmark: audioSeconds / seconds,
    peerName: 'audiomentations',
    peer: audioSeconds / Number(execFileSync(python, [peerScript, 'chain', join(workDir, 'sounds'), ...paths])),
  };
}

/** The two sides take turns, and each keeps its best. Earmark's time includes starting, and measuring every file. */
async function benchCopies(python, workDir, manifest, audioSeconds) {
  const [sounds, out, home] = ['sounds', 'out', 'home'].map((name) => join(workDir, name));
  const clear = () => [out, home].forEach((path) => rmSync(path, { recursive: true, force: true }));
  const args = ['export', manifest, '--format', 'webdataset', '--copies', COPIES, '--augment', ...CHAIN, '-o', out];
  let [seconds, peerSeconds, bytes] = [Infinity, Infinity, 0];
  for (let round = 0; round < ROUNDS; round++) {
    const result = await timeEarmark(args, workDir, home);
    [seconds, bytes] = [Math.min(seconds, result.seconds), Math.max(bytes, result.bytes)];
    clear();
    peerSeconds = Math.min(peerSeconds, Number(execFileSync(python, [peerScript, sounds, COPIES, manifest, out])));
    clear();
  }
  return {
    name: `${COPIES} copies of ${HOURS} h with speed, room and noise`,
    unit: `x real time, in ${Math.round(bytes / 1e6)} MB`,
    earmark: (audioSeconds * COPIES) / seconds,
    peerName: 'audiomentations',
    peer: (audioSeconds * COPIES) / peerSeconds,
  };
}

/** Runs in the page. Each time is from the slider's event until the frame with the new pictures has been drawn. */
async function timeMoves(moves) {
  const slider = document.querySelector('input[aria-label=SNR]');
  const times = [];
  for (let move = 0; move < moves; move++) {
    const drawn = new Promise((resolve) => {
      const observer = new MutationObserver(() => {
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(resolve));
      });
      observer.observe(document.querySelector('.comparison'), { attributeFilter: ['data-chain'] });
    });
    const start = performance.now();
    Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, 'value').set.call(slider, 16 + move / 2);
    slider.dispatchEvent(new Event('input', { bubbles: true }));
    await drawn;
    times.push(performance.now() - start);
  }
  return times.sort((a, b) => a - b);
}

export async function benchPreviews(workDir, manifest) {
  const rows = readFileSync(manifest, 'utf8').trim().split('\n').map(JSON.parse);
  const long = rows.find(({ text }) => text.length > 14 * 10.5);
  const oneClip = join(manifest, '../ten-seconds.jsonl');
  writeFileSync(oneClip, JSON.stringify({ ...long, offset: 0.1, duration: 10 }));
  const host = await hosts.chromium({ ...process.env, EARMARK_HOME: join(workDir, 'home') }, () => {});
  try {
    const { page } = host;
    await host.choosePath(page.getByRole('button', { name: /^Open file/ }), oneClip);
    await page.getByRole('button', { name: 'Augment' }).click();
    const results = [];
    for (const [name, chain] of Object.entries(previews)) {
      await page.getByRole('textbox', { name: 'Chain as text' }).fill(chain.join('\n'));
      await page.locator(`.comparison[data-chain="${chain.join(' ')}"]`).waitFor();
      await page.getByRole('region', { name: 'Before' }).getByText('10.0 s').waitFor();
      await page.waitForTimeout(2000);
      const times = await page.evaluate(timeMoves, MOVES);
      const [median, slowest] = [times[MOVES / 2], times.at(-1)];
      results.push({
        name: `A slider's preview of 10 s with ${name}`,
        unit: `redraws a second (median ${Math.round(median)} ms, slowest ${Math.round(slowest)} ms)`,
        earmark: 1000 / median,
        peerName: `a budget of ${REDRAW_BUDGET_MS} ms`,
        peer: 1000 / REDRAW_BUDGET_MS,
      });
    }
    return results;
  } finally {
    await host.close();
  }
}

export async function benchAugment({ python, workDir }) {
  const source = join(workDir, 'source');
  const audioSeconds = makeCorpus(python, source, { hours: HOURS, rate: 16_000, extension: 'wav' });
  const manifest = join(source, 'manifest.jsonl');
  execFileSync(python, [peerScript, 'sounds', join(workDir, 'sounds')]);
  return [
    await benchChain(python, workDir),
    await benchCopies(python, workDir, manifest, audioSeconds),
    ...(await benchPreviews(workDir, manifest)),
  ];
}
