// A million clips with a file behind each, in the real page. EARMARK_BENCH_CLIPS sets another number, and
// EARMARK_BENCH_APP names the folder of a packaged Linux app to use in place of Chromium.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { makeMillionCorpus } from './million-corpus.js';
import { appendSingleEdits, timeBulkEdits, timeSingleEdits } from './million-edits.js';
import { dragToEnd, startWindow, timeFilter, timeNextClips, timeOverview, timeSort } from './million-window.js';

const cli = resolve(import.meta.dirname, '../../dist/cli.cjs');
const MILLION = 1e6;
const SINGLE_EDITS = 100_000;
/** Between two presses of Down: quick for someone who glances at each clip. */
const GLANCE_MS = 250;

const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];
const row = (name, unit, earmark, limit) => ({ name, unit, earmark, peerName: 'Limit', peer: limit });
const isReady = ({ dataset, jobs }) => dataset?.phase === 'ready' && jobs.length === 0;
const memoryRow = (when, { peakMegabytes }) => row(`Memory ${when}`, 'MB', peakMegabytes, 1500);

function cacheHolds(home, name) {
  const cache = join(home, 'projects', readdirSync(join(home, 'projects'))[0], 'cache');
  return existsSync(cache) && readdirSync(cache).some((folder) => existsSync(join(cache, folder, name)));
}

async function inWindow({ home, manifest }, use) {
  const app = await startWindow(home, manifest);
  return use(app).finally(app.close);
}

export function firstOpen({ home, manifest, lhotseSeconds }) {
  return inWindow({ home, manifest }, async (app) => {
    const firstRows = (await app.open()) / 1000;
    const startedMs = performance.now();
    const seconds = () => firstRows + (performance.now() - startedMs) / 1000;
    const lhotse = { unit: 's', peerName: 'Lhotse load_manifest', peer: lhotseSeconds };
    const rows = [
      row('First rows drawn', 's', firstRows, 3),
      { name: 'First rows drawn', earmark: firstRows, ...lhotse },
    ];
    await app.watchingMemory(async () => {
      await app.until(({ dataset }) => dataset.phase !== 'reading');
      rows.push({ name: 'Last row read', earmark: seconds(), ...lhotse });
      await app.until(isReady);
      rows.push(row('Every file measured', 's', seconds()));
      while (!cacheHolds(home, 'about')) await sleep(200);
      await app.call('overview', { filter: [] });
    });
    return [...rows, memoryRow('on first opening', app)];
  });
}

const reopen = async (app, { clips }) => (await app.open(clips.toLocaleString('en-US'))) / 1000;

const untilChecked = (app) => app.until(({ jobs }) => jobs.length > 0).then(() => app.until(isReady));

/** The median and the worst of some steps, each taken after a pause. */
async function timeSteps(name, steps, time) {
  const times = [];
  for (const step of steps) times.push(await sleep(1000).then(() => time(step)));
  return [
    row(`${name}, median`, 'ms', quantile(times, 0.5), 200),
    row(`${name}, worst`, 'ms', Math.max(...times), 200),
  ];
}

async function nextClipRow(name, { page }) {
  return row(`${name}, 95th percentile`, 'ms', quantile(await timeNextClips(page, 100, GLANCE_MS), 0.95), 50);
}

export function browse(setting) {
  return inWindow(setting, async (app) => {
    const { page } = app;
    const rows = [row('Reopen: every row, measured', 's', await reopen(app, setting), 1)];
    const startedMs = performance.now();
    await app.watchingMemory(() => untilChecked(app));
    rows.push(row('Every file checked for changes, in the background', 's', (performance.now() - startedMs) / 1000));

    rows.push(
      ...(await timeSteps('Search', ['conference', 'the', 'refusé', 's00100'], (text) => timeFilter(page, text))),
    );
    const overviews = [];
    const filters = ['duration>5', 'split=dev', 'char=é', 'speaker in (s00007, s00011)', ''];
    rows.push(
      ...(await timeSteps('Filter', filters, async (text) => {
        const ms = await timeFilter(page, text);
        overviews.push(await sleep(300).then(() => timeOverview(page)));
        return ms;
      })),
      row('Overview, median', 'ms', quantile(overviews, 0.5), 200),
      row('Overview, worst', 'ms', Math.max(...overviews), 200),
    );
    rows.push(
      ...(await timeSteps('Sort', ['Seconds', 'Seconds', 'Transcript', 'Transcript'], (title) =>
        timeSort(page, title),
      )),
    );
    await sleep(1000);
    rows.push(await nextClipRow('Next clip drawn', app));
    const { blankFrames, ms } = await dragToEnd(page, 120);
    rows.push(row('Dragging a sorted list to its end: blank frames of 120', 'frames', blankFrames));
    rows.push(row('Dragging a sorted list to its end: last row drawn after', 'ms', ms));
    app.noteMemory();
    rows.push(
      ...(await timeSteps('One exact word', ['word=conference', 'word=the', 'word=a'], (text) =>
        timeFilter(page, text),
      )),
    );
    return [...rows, memoryRow('while browsing', app)];
  });
}

export function whileExporting(setting) {
  return inWindow(setting, async (app) => {
    await reopen(app, setting);
    await untilChecked(app);
    const folder = `${setting.home}-export`;
    const request = {
      filter: [],
      format: 'webdataset',
      store: 'audio',
      audio: 'opus',
      clipsPerShard: null,
      shardMegabytes: 200,
    };
    const startedMs = performance.now();
    const { jobId } = await app.call('startExport', { ...request, folder });
    const isWriting = ({ jobs }) => jobs.some(({ id, done }) => id === jobId && done > 0);
    await app.watchingMemory(() => app.until(isWriting));
    const planned = row('An export of every clip starts to write', 's', (performance.now() - startedMs) / 1000);
    const next = await nextClipRow('Next clip drawn while an export runs', app);
    app.noteMemory();
    if (!isWriting(await app.call('status'))) throw new Error('The export ended before the clips had been timed.');
    await app.call('cancelJob', { id: jobId });
    await app.until(isReady);
    rmSync(folder, { recursive: true, force: true });
    return [planned, next, memoryRow('while every clip is exported', app)];
  });
}

export function listing({ home, manifest }) {
  const env = { ...process.env, EARMARK_HOME: home };
  return [['--summary'], []].map((options) => {
    const startedMs = performance.now();
    const { status } = spawnSync(process.execPath, [cli, 'ls', manifest, ...options], { env, stdio: 'ignore' });
    if (status !== 0) throw new Error(`ls ended with ${status}.`);
    return row(`${['ls', ...options].join(' ')}, with every file checked`, 's', (performance.now() - startedMs) / 1000);
  });
}

export async function editing(setting) {
  const { clips } = setting;
  const rows = [];
  const chosen = [];
  let journal;
  await inWindow(setting, async (app) => {
    await reopen(app, setting);
    await untilChecked(app);
    journal = join((await app.call('status')).dataset.projectFolder, 'edits.jsonl');
    for (let run = 0; run < SINGLE_EDITS / 1000; run++) {
      const offset = Math.floor((run * 1000 * clips) / SINGLE_EDITS);
      const page = await app.call('clips', { filter: [], sort: null, offset, limit: 1000 });
      chosen.push(...page.clips.map(({ id, text }) => ({ key: id, text })));
    }
    const ids = chosen.filter((_, index) => index % 20_000 === 0).map(({ key }) => key);
    for (const [name, seconds] of await timeSingleEdits(app.call, ids)) rows.push(row(name, 'ms', seconds * 1000));
    for (const [name, seconds] of await timeBulkEdits(app.call)) rows.push(row(name, 's', seconds, 3));
    // Each look at the memory takes a core for about 0.1 s, so the edits are made once more for that.
    await app.watchingMemory(() => timeBulkEdits(app.call));
    rows.push(memoryRow('during bulk edits', app));
  });
  writeFileSync(journal, '');
  rmSync(join(dirname(journal), 'cache', 'edits'), { recursive: true, force: true });
  appendSingleEdits(journal, chosen);
  const name = `Reopen with ${SINGLE_EDITS.toLocaleString('en-US')} single edits`;
  await inWindow(setting, async (app) => {
    rows.push(row(`${name} that are new to it`, 's', await reopen(app, setting)));
    await untilChecked(app);
  });
  return [...rows, row(name, 's', await inWindow(setting, (app) => reopen(app, setting)), 1)];
}

function timeLhotse(python, manifest, cuts) {
  const output = execFileSync(python, [join(import.meta.dirname, 'million_peer.py'), manifest, cuts]);
  rmSync(cuts);
  return JSON.parse(output).seconds;
}

/** Above a million, where Lhotse would not fit in memory, only opening, browsing and exporting are timed. */
export async function benchMillion({ python, workDir }) {
  const clips = Number(process.env.EARMARK_BENCH_CLIPS ?? MILLION);
  const manifest = makeMillionCorpus(join(workDir, 'corpus'), clips);
  const lhotseSeconds = clips <= MILLION ? timeLhotse(python, manifest, join(workDir, 'cuts.jsonl')) : undefined;
  const setting = { home: join(workDir, 'home'), manifest, clips, lhotseSeconds };
  const rows = [];
  for (const part of [firstOpen, browse, whileExporting, ...(clips <= MILLION ? [listing, editing] : [])])
    rows.push(...(await part(setting)));
  return rows;
}
