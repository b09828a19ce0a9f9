import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../../support/fixtures.js';

/** The real launcher, beside a bundle that prints `word` through a module that it imports. */
function install() {
  const folder = scratch();
  copyFileSync(resolve(import.meta.dirname, '../../../dist/cli.cjs'), join(folder, 'cli.cjs'));
  const home = join(folder, 'home');
  mkdirSync(home);
  const env = { ...process.env, HOME: home, XDG_CACHE_HOME: home, LOCALAPPDATA: home };
  return {
    home,
    build: (word) =>
      writeFileSync(
        join(folder, 'cli.bundle.cjs'),
        `importOutside('node:fs').then((fs) => fs.writeSync(1, '${word}'))`,
      ),
    run: () => spawnSync(process.execPath, [join(folder, 'cli.cjs'), 'ls'], { env, encoding: 'utf8' }).stdout,
    cacheFile: () =>
      join(
        home,
        readdirSync(home, { recursive: true }).find((name) => /cli-ls-/.test(name)),
      ),
  };
}

test('compiled code is used again, but never for another build of the same length', () => {
  const { build, run, cacheFile } = install();
  build('old');
  expect(run()).toBe('old');
  const { mtimeMs } = statSync(cacheFile());
  expect(run()).toBe('old');
  expect(statSync(cacheFile()).mtimeMs).toBe(mtimeMs);
  build('new');
  expect(run()).toBe('new');
});

test('damaged compiled code is replaced', () => {
  const { build, run, cacheFile } = install();
  build('whole');
  run();
  const damaged = readFileSync(cacheFile());
  damaged.write('wrong', damaged.indexOf('whole'));
  writeFileSync(cacheFile(), damaged);
  expect(run()).toBe('whole');
  expect(readFileSync(cacheFile()).includes('wrong')).toBe(false);
});

test('a command runs where nothing can be cached', () => {
  const { home, build, run } = install();
  for (const name of ['earmark', 'Library']) writeFileSync(join(home, name), '');
  build('runs');
  expect(run()).toBe('runs');
});
