// What `npm start`, `npm test` and `npm run bench` share. It runs before anything is installed, so it imports only Node.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';

export const root = resolve(import.meta.dirname, '../..');

/** Runs a program in the repository with its output shown, and says whether it succeeded. */
export function run(program, args, options = {}) {
  return spawnSync(program, args, { cwd: root, stdio: 'inherit', ...options }).status === 0;
}

export function findProgram(...names) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find((path) => existsSync(path));
}

export function hasDisplay() {
  return process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);
}

/** Installs if the lock file has changed since the last time, then builds. */
export function installAndBuild() {
  const stampFile = join(root, 'node_modules/.earmark-installed');
  const stamp = createHash('sha256')
    .update(readFileSync(join(root, 'package-lock.json')))
    .digest('hex');
  if (!existsSync(stampFile) || readFileSync(stampFile, 'utf8') !== stamp) {
    console.error('Installing packages…');
    // Every native package ships prebuilt, so no install script has to run. On Windows npm is a batch file.
    const args = ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
    if (!run('npm', args, { shell: process.platform === 'win32', stdio: ['ignore', 2, 2] })) process.exit(2);
    writeFileSync(stampFile, stamp);
  }
  console.error('Building…');
  if (!run(process.execPath, ['scripts/build.js'])) process.exit(2);
}

/** The path of Electron's program, which its package downloads on first use. Null if that fails. */
export function electronProgram() {
  const script = "console.log(require('electron'))";
  const { status, stdout } = spawnSync(process.execPath, ['-e', script], {
    cwd: root,
    encoding: 'utf8',
    timeout: 600_000,
  });
  const path = stdout.trim().split('\n').at(-1);
  return status === 0 && existsSync(path) ? path : null;
}
