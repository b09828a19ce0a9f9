// Installs, builds and opens the desktop app. Where that cannot run, it serves the same window to a browser.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { electronProgram, hasDisplay, installAndBuild, root } from './lib/setup.js';

/** An app that fails sooner than this never opened, as when the system refuses Chromium's sandbox. */
const START_UP_MS = 10_000;

const args = process.argv.slice(2);
let stopping = false;

/** Resolves with whether the program succeeded. npm runs scripts in the package, but paths mean where it was typed. */
async function runUntilStopped(program, programArgs) {
  // Editors that are built on Electron set this in their terminals, and it turns Electron into plain Node.
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: undefined };
  const child = spawn(program, programArgs, { cwd: process.env.INIT_CWD, stdio: 'inherit', env });
  for (const signal of ['SIGINT', 'SIGTERM']) {
    process.on(signal, () => {
      stopping = true;
      child.kill(signal);
    });
  }
  const [code] = await once(child, 'exit');
  return code === 0 || stopping;
}

/** Returns why the desktop app could not run, or else ends this process with it. */
async function runDesktopApp() {
  if (!hasDisplay()) return 'There is no display';
  console.error('Looking for Electron, which is downloaded the first time…');
  const electron = electronProgram();
  if (!electron) return "Electron's binary is missing and could not be downloaded";
  const startedMs = Date.now();
  const succeeded = await runUntilStopped(electron, [root, ...args]);
  if (succeeded || Date.now() - startedMs > START_UP_MS) process.exit(succeeded ? 0 : 2);
  return 'Electron did not start (see above)';
}

installAndBuild();
console.error(`${await runDesktopApp()}, so Earmark serves the same window on loopback instead.`);
process.exit((await runUntilStopped(process.execPath, [join(root, 'dist/cli.cjs'), 'serve', ...args])) ? 0 : 2);
