// The two ways to run the window. Each gives the same few operations, so that one set of tests covers both.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, copyFileSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { _electron, chromium, expect } from '@playwright/test';
import { packaged } from './packaged-app.js';

export const root = resolve(import.meta.dirname, '../..');
export const cli = join(root, 'dist/cli.cjs');

const isLinux = process.platform === 'linux';
const isRoot = isLinux && process.getuid?.() === 0;
const NOBODY = 65534;

/** Gives the test's folder to the user that the host runs as. Returns spawn options for acting as that user. */
export function accountFor(host, folder) {
  const env = { ...process.env, EARMARK_HOME: join(folder, 'home') };
  // Editors that are built on Electron set this in their terminals.
  delete env.ELECTRON_RUN_AS_NODE;
  if (host !== 'electron' || !isRoot) return { env };
  chownSync(folder, NOBODY, NOBODY);
  if (env.XAUTHORITY) {
    env.XAUTHORITY = join(folder, '.Xauthority');
    copyFileSync(process.env.XAUTHORITY, env.XAUTHORITY);
    chownSync(env.XAUTHORITY, NOBODY, NOBODY);
  }
  const home = { HOME: folder, XDG_CACHE_HOME: join(folder, '.cache') };
  return { env: { ...env, ...home }, uid: NOBODY, gid: NOBODY };
}

function findChromium() {
  const folders = process.env.PATH.split(delimiter);
  const onPath = ['chromium', 'chromium-browser', 'google-chrome'].flatMap((name) => folders.map((f) => join(f, name)));
  const found = process.env.EARMARK_CHROMIUM || onPath.find((path) => existsSync(path));
  if (!found) throw new Error('No Chromium is on PATH. Install it, or name one in EARMARK_CHROMIUM.');
  return found;
}

async function stopWith(child, signal, pid = child.pid) {
  if (child.exitCode !== null || child.signalCode !== null) return;
  process.kill(pid, signal);
  await once(child, 'exit');
}

async function inChromium(env, watch) {
  const executablePath = findChromium();
  const server = spawn(process.execPath, [cli, 'serve', '--port', '0'], { env });
  let log = '';
  server.stderr.on('data', (chunk) => (log += chunk));
  const url = await new Promise((resolve, reject) => {
    createInterface({ input: server.stdout }).once('line', resolve);
    server.once('close', () => reject(new Error(`earmark serve stopped:\n${log}`)));
  });
  const browser = await chromium.launch({ executablePath, args: ['--disable-background-networking'] });
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
  watch(page);
  await page.goto(url);
  return {
    page,
    async choosePath(button, path) {
      await button.click();
      const field = page.getByRole('textbox', { name: 'Path' });
      // If the first folder came between selecting the text and typing over it, the two paths would be joined.
      await expect(field).not.toHaveValue('');
      await field.fill(path);
      await page.keyboard.press('Enter');
    },
    async kill() {
      await stopWith(server, 'SIGKILL');
      await browser.close();
    },
    async close() {
      await browser.close();
      await stopWith(server, 'SIGTERM');
    },
  };
}

/** How to start a part of the packaged app so that, on Linux, it is not root and its connections are recorded. */
function watched(part, env) {
  if (!isLinux) return { program: packaged(part), env };
  const record = join(dirname(env.EARMARK_HOME), 'connections.log');
  return {
    program: join(import.meta.dirname, 'watched.sh'),
    env: { ...env, EARMARK_PROGRAM: packaged(part), EARMARK_CONNECTIONS: record },
  };
}

/** Runs the packaged app's `command` or `executable` to its end. */
export function runPackaged(part, args, { env: baseEnv, cwd }) {
  const { program, env } = watched(part, baseEnv);
  const options = { env, cwd, encoding: 'utf8', timeout: 120_000 };
  if (!program.endsWith('.cmd')) return spawnSync(program, args, options);
  return spawnSync([program, ...args].map((word) => `"${word}"`).join(' '), { ...options, shell: true });
}

/** What the packaged app tried to reach: URLs from Chromium's own log, and on Linux any process's `address:port`. */
export function networkUseIn(folder) {
  const read = (pattern) =>
    readdirSync(folder).flatMap((name) => (pattern.test(name) ? readFileSync(join(folder, name), 'utf8') : []));
  // The log of an app that was killed is not whole JSON.
  const urls = read(/^chromium-.*\.netlog$/).flatMap((log) => [...log.matchAll(/"url":"((?:http|ws)s?:[^"]*)/g)]);
  const connections = read(/^connections\.log$/).flatMap((log) => [
    ...log.matchAll(/AF_INET.*?htons\((\d+)\).*?"(.*?)"/g),
  ]);
  return [...new Set([...urls.map(([, url]) => url), ...connections.map(([, port, address]) => `${address}:${port}`)])];
}

async function inElectron(baseEnv, watch, paths = []) {
  const { program, env } = watched('executable', baseEnv);
  const args = [`--log-net-log=${join(dirname(env.EARMARK_HOME), `chromium-${Date.now()}.netlog`)}`, ...paths];
  const electron = await _electron.launch({ executablePath: program, args, env, cwd: tmpdir(), chromiumSandbox: true });
  const page = await electron.firstWindow().catch(async (error) => {
    // An app that failed to start waits in an error box, and would outlive the test.
    await stopWith(electron.process(), 'SIGKILL');
    throw error;
  });
  watch(page);
  // Xvfb's screen is large, but a hosted Mac's or Windows machine's may be smaller than the window is designed for.
  if (!isLinux) await page.setViewportSize({ width: 1440, height: 860 });
  // Playwright's own handle on the module needs process.getBuiltinModule, which Electron 25 lacks.
  const main = await electron.evaluateHandle(() => process.mainModule.require('electron'));
  // On Windows, Playwright's own child is the shell that started the app.
  const pid = await main.evaluate(() => process.pid);
  return {
    page,
    main,
    chooseMenuItem: (label) =>
      main.evaluate(({ Menu }, label) => {
        const items = Menu.getApplicationMenu().items.flatMap(({ submenu }) => submenu.items);
        items.find((item) => item.label === label && item.visible).click();
      }, label),
    nextWindow: () => electron.waitForEvent('window'),
    async choosePath(button, path) {
      await main.evaluate(({ dialog }, path) => {
        dialog.showOpenDialog = async () => ({ canceled: false, filePaths: [path] });
        dialog.showSaveDialog = async () => ({ canceled: false, filePath: path });
      }, path);
      await button.click();
    },
    kill: () => stopWith(electron.process(), 'SIGKILL', pid),
    async close() {
      await main.evaluate(({ app, dialog }) => {
        // A test that failed during an export would otherwise wait on the question whether to quit.
        dialog.showMessageBoxSync = () => 1;
        setTimeout(() => app.quit());
      });
      await electron.close();
    },
  };
}

export const hosts = { chromium: inChromium, electron: inElectron };
