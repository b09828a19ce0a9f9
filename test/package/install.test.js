// Earmark as npm installs it outside the checkout. Only the registry is reached: see `offline`.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';

vi.setConfig({ testTimeout: 600_000 });

const root = resolve(import.meta.dirname, '../..');
const scratch = mkdtempSync(join(tmpdir(), 'earmark-npm-'));
const deadEnd = createServer((socket) => socket.destroy());
let env;

/** Three dependencies download more when they are installed. Here two of those downloads fail, as they do offline. */
const offline = (url) => ({ TFJS_NODE_BASE_URI: `${url}/`, GLOBAL_AGENT_HTTPS_PROXY: url, SKIP_FFMPEG: 'true' });

beforeAll(async () => {
  await once(deadEnd.listen(0, '127.0.0.1'), 'listening');
  // `npm test` leaves settings that describe the checkout, and a user's shell has none of them.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^npm_(command|package_|lifecycle_|config_(local_)?prefix|config_global)/.test(name),
  );
  env = {
    ...Object.fromEntries(inherited),
    ...offline(`http://127.0.0.1:${deadEnd.address().port}`),
    npm_config_prefer_offline: 'true',
    EARMARK_HOME: join(scratch, 'home'),
  };
});

afterAll(async () => {
  deadEnd.close();
  await rm(scratch, { recursive: true, force: true });
});

function run(program, args, { cwd = scratch, extraEnv, status = 0 } = {}) {
  return new Promise((resolve, reject) => {
    execFile(program, args, { cwd, env: { ...env, ...extraEnv } }, (error, stdout, stderr) =>
      (error?.code ?? 0) === status ? resolve({ stdout, stderr }) : reject(new Error(`${program} ${args}: ${stderr}`)),
    );
  });
}

/** The working tree as a repository of one commit, so that what is not committed yet is tested too. */
async function repositoryOfWorkingTree() {
  const cwd = join(scratch, 'repository');
  const { stdout } = await run('git', ['ls-files', '-coz', '--exclude-standard', ':!test', ':!docs'], { cwd: root });
  for (const file of stdout.split('\0'))
    if (file && existsSync(join(root, file))) cpSync(join(root, file), join(cwd, file));
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid', '-c', 'commit.gpgsign=false'];
  for (const args of [['init'], ['add', '.'], [...identity, 'commit', '-m', 'Test']]) await run('git', args, { cwd });
  return `git+${pathToFileURL(cwd)}`;
}

async function expectToExportTheDemo(earmark, installed, output) {
  const args = ['--format', 'webdataset', '--recipe', 'kaldi-fbank', '--store', 'both', '--json', '-o', output];
  // The demo has planted faults, for which the command exits 1.
  const { stdout } = await run(earmark, ['export', join(installed, 'assets/demo'), ...args], { status: 1 });
  expect(JSON.parse(stdout).clips.written).toBeGreaterThan(100);
  await run(earmark, ['verify', output]);
}

async function expectToServe(earmark, installed) {
  const server = spawn(earmark, ['serve', join(installed, 'assets/demo')], { cwd: scratch, env });
  try {
    const [url] = await once(createInterface({ input: server.stdout }), 'line');
    const headers = { Authorization: `Bearer ${new URL(url).searchParams.get('token')}` };
    const html = await (await fetch(url)).text();
    const files = [...html.matchAll(/(?:src|href)="\.\/([^"]+)"/g)].map(([, file]) => file);
    expect(files).toContain('page.js');
    for (const file of files) {
      const served = await (await fetch(new URL(`/${file}`, url), { headers })).text();
      expect(served === readFileSync(join(installed, 'dist/page', file), 'utf8'), file).toBe(true);
    }
    const status = await fetch(new URL('/api/status', url), { method: 'POST', headers, body: '{}' });
    expect((await status.json()).dataset.name).toBe('demo');
  } finally {
    server.kill();
    await once(server, 'exit');
  }
}

test.concurrent('from the tarball, globally, although the install scripts fail', async () => {
  // Without its scripts, `npm pack` leaves alone the build that other suites are running.
  await run('npm', ['pack', '--ignore-scripts', '--pack-destination', scratch], { cwd: root });
  const prefix = join(scratch, 'global');
  const tarball = readdirSync(scratch).find((name) => name.endsWith('.tgz'));
  await run('npm', ['install', '--global', '--prefix', prefix, `./${tarball}`]);

  const [earmark, installed] = [join(prefix, 'bin/earmark'), join(prefix, 'lib/node_modules/earmark')];
  await expectToExportTheDemo(earmark, installed, join(scratch, 'from-tarball'));
  await expectToServe(earmark, installed);
  expect(readdirSync(join(installed, 'dist'))).toContain('THIRD-PARTY-NOTICES.txt');
  expect(readdirSync(join(installed, 'dist'), { recursive: true }).filter((file) => file.endsWith('.map'))).toEqual([]);
  const { stdout } = await run(earmark, ['doctor']);
  expect(stdout).toMatch(/ok +FFmpeg/);
  // An npm that runs no install script by default has kept the package.
  if (!existsSync(join(installed, 'node_modules/onnxruntime-node')))
    expect(stdout).toContain('ONNXRUNTIME_NODE_INSTALL=skip');
});

// This route installs every tool and builds, which takes a minute more. It is tested when the suite is asked for by name.
const gitRoutes = process.env.EARMARK_TEST_GIT ? ['a git URL'] : [];

test.concurrent.each(gitRoutes)('from %s, into a project, with models', async () => {
  const cwd = join(scratch, 'project');
  mkdirSync(cwd);
  writeFileSync(join(cwd, 'package.json'), '{}');
  await run('npm', ['install', await repositoryOfWorkingTree()], {
    cwd,
    extraEnv: { ONNXRUNTIME_NODE_INSTALL: 'skip' },
  });

  const [earmark, installed] = [join(cwd, 'node_modules/.bin/earmark'), join(cwd, 'node_modules/earmark')];
  await expectToExportTheDemo(earmark, installed, join(scratch, 'from-git'));
  await expectToServe(earmark, installed);
  expect((await run(earmark, ['doctor'])).stdout).toMatch(/ONNX Runtime \d/);
});
