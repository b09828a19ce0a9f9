// The real page in Chromium, on `earmark serve`. Each time runs from the input to the frame that shows its result.
/* global document, KeyboardEvent, requestAnimationFrame, window */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from '@playwright/test';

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
        if (performance.now() - startedMs > 15_000) throw new Error(`The page never showed ${isDone}`);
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

/** As a plain child it is scheduled together with the engine, as in the desktop app. Playwright would detach it. */
async function startChromium(profile) {
  const flags = [
    '--headless',
    '--no-sandbox',
    '--disable-gpu',
    '--no-first-run',
    '--no-startup-window',
    '--mute-audio',
  ];
  const quiet = ['--disable-background-networking', '--disable-component-update', '--disable-extensions'];
  const options = [...flags, ...quiet, '--remote-debugging-port=0', `--user-data-dir=${profile}`];
  const child = spawn(process.env.EARMARK_CHROMIUM ?? 'chromium', options, { stdio: ['ignore', 'ignore', 'pipe'] });
  const address = await new Promise((found, failed) => {
    createInterface({ input: child.stderr }).on(
      'line',
      (line) => line.includes('ws://') && found(/ws:\S+/.exec(line)[0]),
    );
    child.once('exit', () => failed(new Error('Chromium did not start.')));
  });
  return { child, browser: await chromium.connectOverCDP(address) };
}

/** Starts the engine and a browser that shows its first screen. */
export async function startWindow(home) {
  const env = { ...process.env, EARMARK_HOME: home };
  const server = spawn(process.execPath, [cli, 'serve', '--port', '0'], { env, stdio: ['ignore', 'pipe', 'ignore'] });
  const [url] = await once(createInterface({ input: server.stdout }), 'line');
  const { child, browser } = await startChromium(`${home}-browser`);
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
  await page.addInitScript(installClock);
  await page.goto(url);
  let dataset;

  async function call(method, request = {}) {
    const data = { dataset, ...request };
    const response = await page.request.post(new URL(`/api/${method}`, url).href, {
      data,
      timeout: 0,
      headers: { Origin: new URL(url).origin },
    });
    if (!response.ok()) throw new Error(`${method}: ${await response.text()}`);
    return response.json();
  }

  const app = {
    page,
    call,
    /** The most that the engine, its workers and the browser have held at once when `noteMemory` was called. */
    peak: { all: 0, engine: 0 },
    noteMemory() {
      app.peak.all = Math.max(app.peak.all, megabytesBelow(process.pid));
      app.peak.engine = Math.max(app.peak.engine, megabytesUnder(server.pid));
    },
    /** Runs `work`, and looks at the memory every two seconds meanwhile. */
    async watchingMemory(work) {
      const timer = setInterval(app.noteMemory, 2000);
      return work().finally(() => clearInterval(timer));
    },
    async until(holds) {
      for (let status; !holds((status = await call('status'))); await sleep(250)) dataset = status.dataset?.key;
    },
    /** Milliseconds until rows are drawn, under a heading that starts with `heading`. */
    async open(manifest, heading = '') {
      await page.getByRole('button', { name: /^Open file/ }).click();
      await page.getByRole('textbox', { name: 'Path' }).fill(manifest);
      await sleep(500);
      await page.evaluate((heading) => {
        const { time, areRowsShown } = window.bench;
        const isOpen = () => areRowsShown() && window.bench.heading().startsWith(heading);
        document.addEventListener('keydown', () => (window.opening = time(() => {}, isOpen)), {
          once: true,
          capture: true,
        });
      }, heading);
      await page.keyboard.press('Enter');
      const ms = await page.evaluate(() => window.opening);
      dataset = (await call('status')).dataset.key;
      return ms;
    },
    async close() {
      await browser.close();
      await Promise.all([child, server].map((each) => each.kill() && once(each, 'exit')));
    },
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

export async function timeOverview(page) {
  const goTo = (name) => page.getByRole('navigation').getByText(name, { exact: true });
  const ms = await goTo('Overview').evaluate((link) =>
    window.bench.time(
      () => link.click(),
      () => document.querySelector('.page[aria-busy=false] .stats'),
    ),
  );
  await goTo('Clips').click();
  return ms;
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
