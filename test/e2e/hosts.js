// The two ways to run the window. Each gives the same few operations, so that one set of tests covers both.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, copyFileSync, existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { _electron, chromium } from '@playwright/test';

export const root = resolve(import.meta.dirname, '../..');
export const cli = join(root, 'dist/cli.cjs');

const isRoot = process.getuid?.() === 0;
const NOBODY = 65534;

/** Gives the test's folder to the user that the host runs as. Returns spawn options for acting as that user. */
export function accountFor(host, folder) {
  const env = { ...process.env, EARMARK_HOME: join(folder, 'home') };
  if (host !== 'electron' || !isRoot) return { env };
  chownSync(folder, NOBODY, NOBODY);
  if (env.XAUTHORITY) {
    env.XAUTHORITY = join(folder, '.Xauthority');
    copyFileSync(process.env.XAUTHORITY, env.XAUTHORITY);
    chownSync(env.XAUTHORITY, NOBODY, NOBODY);
  }
  return { env: { ...env, HOME: folder }, uid: NOBODY, gid: NOBODY };
}

function findChromium() {
  const folders = process.env.PATH.split(delimiter);
  const onPath = ['chromium', 'chromium-browser', 'google-chrome'].flatMap((name) => folders.map((f) => join(f, name)));
  const found = process.env.EARMARK_CHROMIUM || onPath.find((path) => existsSync(path));
  if (!found) throw new Error('No Chromium is on PATH. Install it, or name one in EARMARK_CHROMIUM.');
  return found;
}

async function stopWith(child, signal) {
  if (child.exitCode !== null || child.signalCode !== null) return;
  child.kill(signal);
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
      await page.getByRole('textbox', { name: 'Path' }).fill(path);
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

async function inElectron(env, watch) {
  if (!env.EARMARK_PACKAGED_APP)
    throw new Error('Set EARMARK_PACKAGED_APP to the executable that electron-builder made.');
  env = { ...env, EARMARK_PACKAGED_APP: resolve(env.EARMARK_PACKAGED_APP) };
  const executablePath = isRoot ? join(import.meta.dirname, 'as-nobody.sh') : env.EARMARK_PACKAGED_APP;
  const electron = await _electron.launch({ executablePath, env, cwd: tmpdir(), chromiumSandbox: true });
  const page = await electron.firstWindow().catch(async (error) => {
    // An app that failed to start waits in an error box, and would outlive the test.
    await stopWith(electron.process(), 'SIGKILL');
    throw error;
  });
  watch(page);
  // Playwright's own handle on the module needs process.getBuiltinModule, which Electron 25 lacks.
  const main = await electron.evaluateHandle(() => process.mainModule.require('electron'));
  return {
    page,
    main,
    async choosePath(button, path) {
      await main.evaluate(({ dialog }, path) => {
        dialog.showOpenDialog = async () => ({ canceled: false, filePaths: [path] });
        dialog.showSaveDialog = async () => ({ canceled: false, filePath: path });
      }, path);
      await button.click();
    },
    kill: () => stopWith(electron.process(), 'SIGKILL'),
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
