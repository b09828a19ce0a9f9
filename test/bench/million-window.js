// The real page, in a packaged app or in Chromium on `earmark serve`. Each time runs from the input to the frame that
// shows its result.
/* global document, KeyboardEvent, requestAnimationFrame, window */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { launchWithPage } from './devtools-pipe.js';

const cli = resolve(import.meta.dirname, '../../dist/cli.cjs');

/** Runs in the page. */
function installClock() {
  const frame = () => new Promise(requestAnimationFrame);
  const rows = () => [...document.querySelectorAll('.clip-list .rows [role=row]')];
  window.bench = {
    frame,
    rows,
    heading: () => document.querySelector('.clip-list h1')?.textContent ?? '',
    areRowsShown: () =>
      rows().length > 0 && !document.querySelector('.clip-list :is(.skeleton, .rows [aria-busy=true])'),
    press: (key, target = document.activeElement) =>
      target.dispatchEvent(new KeyboardEvent('keydown', { key, bubbles: true })),
    /** Milliseconds from `act` until a frame in which `isDone` holds has been drawn. */
    async time(act, isDone) {
      const startedMs = performance.now();
      await act();
      do {
        await frame();
        if (performance.now() - startedMs > 60_000) throw new Error(`The page never showed ${isDone}`);
      } while (!isDone());
      await new Promise((drawn) => setTimeout(drawn));
      return performance.now() - startedMs;
    },
  };
}

/** The proportional set size, which counts shared pages once, of a process and all below it. */
function megabytesUnder(pid) {
  try {
    const own = Number(/^Pss: +(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))[1]) * 1.024e-3;
    return own + megabytesBelow(pid);
  } catch {
    return 0;
  }
}

function megabytesBelow(pid) {
  const threads = readdirSync(`/proc/${pid}/task`);
  const children = threads.flatMap(
    (thread) => readFileSync(`/proc/${pid}/task/${thread}/children`, 'utf8').match(/\d+/g) ?? [],
  );
  return children.reduce((sum, child) => sum + megabytesUnder(child), 0);
}

const FLAGS = ['--no-sandbox', '--disable-gpu', '--mute-audio'];

async function startInChromium(env) {
  const server = spawn(process.execPath, [cli, 'serve', '--port', '0'], { env, stdio: ['ignore', 'pipe', 'ignore'] });
  const [url] = await once(createInterface({ input: server.stdout }), 'line');
  const quiet = ['--disable-background-networking', '--disable-component-update', '--disable-extensions'];
  const options = [...FLAGS, ...quiet, '--headless', '--no-first-run', `--user-data-dir=${env.EARMARK_HOME}-browser`];
  const program = env.EARMARK_CHROMIUM ?? 'chromium';
  const { child, page } = await launchWithPage(program, [...options, url], env, new URL(url).origin);
  return { page, processes: [child, server] };
}

async function startOnDesktop(env) {
  const { child, page } = await launchWithPage(join(env.EARMARK_BENCH_APP, 'earmark-desktop'), FLAGS, env, 'app:');
  return { page, processes: [child] };
}

/** Starts Earmark on its first screen, where `manifest` is the one recent dataset. */
export async function startWindow(home, manifest) {
  mkdirSync(home, { recursive: true });
  const recent = { name: 'Benchmark', paths: [manifest], format: 'NeMo', openedAt: new Date().toISOString() };
  writeFileSync(join(home, 'recents.json'), JSON.stringify([recent]));
  const env = { ...process.env, EARMARK_HOME: home };
  const { page, processes } = await (env.EARMARK_BENCH_APP ? startOnDesktop(env) : startInChromium(env));
  await page.send('Emulation.setDeviceMetricsOverride', {
    width: 1280,
    height: 720,
    deviceScaleFactor: 1,
    mobile: false,
  });
  await page.send('Emulation.setFocusEmulationEnabled', { enabled: true });
  await sleep(2000);
  await page.evaluate(installClock);
  let dataset;

  const call = (method, request = {}) =>
    page.evaluate(
      async ({ method, request }) => {
        const headers = { 'Content-Type': 'application/json' };
        const response = await fetch(`/api/${method}`, { method: 'POST', headers, body: JSON.stringify(request) });
        if (response.headers.has('Earmark-Error')) throw new Error(`${method}: ${await response.text()}`);
        return response.json();
      },
      { method, request: { dataset, ...request } },
    );

  const app = {
    page,
    call,
    /** The most that all the processes have held at once when `noteMemory` was called. */
    peakMegabytes: 0,
    noteMemory() {
      const megabytes = processes.reduce((sum, { pid }) => sum + megabytesUnder(pid), 0);
      app.peakMegabytes = Math.max(app.peakMegabytes, megabytes);
    },
    /** Runs `work`, and looks at the memory every second meanwhile. */
    async watchingMemory(work) {
      const timer = setInterval(app.noteMemory, 1000);
      return work().finally(() => clearInterval(timer));
    },
    async until(holds) {
      while (!holds(await call('status'))) await sleep(250);
    },
    /** Milliseconds until rows are drawn, under a heading that starts with `heading`. */
    async open(heading = '') {
      const ms = await page.evaluate((heading) => {
        const { time, areRowsShown } = window.bench;
        return time(
          () => document.querySelector('.recents button').click(),
          () => areRowsShown() && window.bench.heading().startsWith(heading),
        );
      }, heading);
      dataset = (await call('status')).dataset.key;
      return ms;
    },
    close: () => Promise.all(processes.map((each) => each.kill() && once(each, 'exit'))),
  };
  return app;
}

export function timeSort(page, title) {
  return page.evaluate((title) => {
    const { time, rows, areRowsShown } = window.bench;
    const before = rows()[0].textContent;
    const heading = [...document.querySelectorAll('[role=columnheader] button')].find(
      (each) => each.textContent === title,
    );
    return time(
      () => heading.click(),
      () => areRowsShown() && rows()[0].textContent !== before,
    );
  }, title);
}

/** From Enter in the search box. The text must change the number of clips. */
export function timeFilter(page, text) {
  return page.evaluate(async (text) => {
    const { time, frame, heading, areRowsShown, press } = window.bench;
    const box = document.querySelector('#search');
    box.select();
    document.execCommand('insertText', false, text);
    await frame();
    const before = heading();
    return time(
      () => press('Enter', box),
      () => heading() !== before && areRowsShown(),
    );
  }, text);
}

export function timeOverview(page) {
  return page.evaluate(async () => {
    const { time, areRowsShown } = window.bench;
    const goTo = (name) => [...document.querySelectorAll('nav *')].find((each) => each.textContent === name).click();
    const ms = await time(
      () => goTo('Overview'),
      () => document.querySelector('.page[aria-busy=false] .stats'),
    );
    await time(() => goTo('Clips'), areRowsShown);
    return ms;
  });
}

/** Drags the scroll bar from top to bottom, a step in each frame. Counts the frames that had an empty row. */
export function dragToEnd(page, steps) {
  return page.evaluate(async (steps) => {
    const { time, frame, rows, areRowsShown } = window.bench;
    const scroller = document.querySelector('.clip-list .long-table');
    const lastRow = scroller.getAttribute('aria-rowcount');
    let blankFrames = 0;
    for (let step = 1; step <= steps; step++) {
      scroller.scrollTop = (scroller.scrollHeight * step) / steps;
      await frame();
      if (rows().length === 0 || scroller.querySelector('.skeleton')) blankFrames++;
    }
    const ms = await time(
      () => {},
      () => areRowsShown() && rows().at(-1).getAttribute('aria-rowindex') === lastRow,
    );
    return { blankFrames, ms };
  }, steps);
}

/** The milliseconds of each of `count` presses of Down, until the waveform, spectrogram and features are the new clip's. */
export function timeNextClips(page, count, pauseMs) {
  return page.evaluate(
    async ({ count, pauseMs }) => {
      const { time, press } = window.bench;
      const shown = () => document.querySelector('.inspector h2').textContent;
      const isDrawn = () =>
        document.querySelector('.lanes').dataset.clip === shown() && !document.querySelector('.lane[aria-busy=true]');
      const times = [];
      document.querySelector('.clip-list .long-table').focus();
      for (let step = 0; step < count; step++) {
        await new Promise((rested) => setTimeout(rested, pauseMs));
        const before = shown();
        times.push(
          await time(
            () => press('ArrowDown'),
            () => shown() !== before && isDrawn(),
          ),
        );
      }
      return times;
    },
    { count, pauseMs },
  );
}
