// Runs every suite that this machine allows, and names the rest. Arguments choose suites; --no-skip makes a skip fail.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { electronProgram, findProgram, hasDisplay, installAndBuild, root, run } from './lib/setup.js';
import { hasTensorflowBinding } from './packaging/native-packages.js';

const { values: flags, positionals: chosen } = parseArgs({
  options: { 'no-skip': { type: 'boolean' } },
  allowPositionals: true,
});
const { env } = process;
/** The Node of the newest Electron. */
const node24 = process.versions.node.startsWith('24.') ? process.execPath : env.EARMARK_NODE24;

/** Tests start Node thousands of times and use no network, and each start would spend 50 ms reading these. */
const offline = () => ({ ...env, NODE_EXTRA_CA_CERTS: undefined });

const vitestArgs = (report, project) => [
  'node_modules/vitest/vitest.mjs',
  'run',
  `--project=${project}`,
  '--reporter=dot',
  '--reporter=junit',
  `--outputFile=${report}`,
];
const vitest = (node, report, project = 'unit') => run(node, vitestArgs(report, project), { env: offline() });

/** Its output waits in a file until the suite's turn comes. */
function inBackground(program, args, report, env = offline()) {
  const log = openSync(`${report}.log`, 'w');
  return once(spawn(program, args, { cwd: root, env, stdio: ['ignore', log, log] }), 'exit').then(
    ([status]) => status === 0,
  );
}

function playwright(project, report, extraEnv, wrapper = []) {
  const command = [
    ...wrapper,
    process.execPath,
    'node_modules/@playwright/test/cli.js',
    'test',
    `--project=${project}`,
    '--reporter=list,junit',
  ];
  return run(command[0], command.slice(1), {
    env: { ...offline(), ...extraEnv, PLAYWRIGHT_JUNIT_OUTPUT_FILE: report },
  });
}

/** Each returns whether it passed, or as a string what would let it run. */
const suites = {
  unit: (report) => vitest(process.execPath, report),

  node24: (report) =>
    node24 ? vitest(node24, report, 'node24') : 'EARMARK_NODE24=$(npx -y node@24 -p process.execPath) npm test',

  trust: (report) => vitest(node24 ?? process.execPath, report, 'trust'),

  gpu(report) {
    if (!existsSync(join(root, 'node_modules/@tensorflow/tfjs-node-gpu/lib')))
      return 'npm run setup:cuda -- --tensorflow-only (on Linux or Windows; it needs no GPU)';
    const swiftShader = '/usr/lib/chromium/vk_swiftshader_icd.json';
    if (process.platform === 'linux' && !['/dev/nvidiactl', '/dev/dri/renderD128'].some((path) => existsSync(path))) {
      if (!env.VK_ICD_FILENAMES && !existsSync(swiftShader)) return 'apt-get install chromium libvulkan1';
      env.VK_ICD_FILENAMES ??= swiftShader;
    }
    // The binding needs a patch on Node 24. The packaged app's test covers an older Node.
    return vitest(node24 ?? process.execPath, report, 'gpu');
  },

  slurm: (report) =>
    ['munged', 'slurmctld', 'slurmd', 'sbatch'].every((name) => findProgram(name) ?? existsSync(`/usr/sbin/${name}`))
      ? vitest(process.execPath, report, 'slurm')
      : 'apt-get install slurmctld slurmd slurm-client munge',

  browser(report) {
    const installed = [
      '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
      'C:/Program Files/Google/Chrome/Application/chrome.exe',
    ];
    const browser =
      env.EARMARK_CHROMIUM ??
      findProgram('chromium', 'chromium-browser', 'google-chrome') ??
      installed.find((path) => existsSync(path));
    return browser
      ? playwright('chromium', report, { EARMARK_CHROMIUM: browser })
      : 'apt-get install chromium (or set EARMARK_CHROMIUM to a browser)';
  },

  async electron(report) {
    const isLinux = process.platform === 'linux';
    if (!hasDisplay() && !findProgram('xvfb-run')) return 'apt-get install xvfb xauth';
    if (isLinux && !(findProgram('strace') && findProgram('dpkg-deb'))) return 'apt-get install strace dpkg';
    const display = hasDisplay() ? [] : ['xvfb-run', '-a', '-s', '-screen 0 1600x1000x24'];
    if (env.EARMARK_PACKAGED_APP) return playwright('electron', report, {}, display);
    if (!electronProgram()) return 'npx install-electron (or set ELECTRON_OVERRIDE_DIST_PATH to an unpacked Electron)';

    const out = mkdtempSync(join(tmpdir(), 'earmark-package-'));
    try {
      env.ELECTRON_BUILDER_COMPRESSION_LEVEL = '0';
      const { buildInstallers } = await import('./packaging/installers.js');
      const built = await buildInstallers({ targets: [isLinux ? 'deb' : 'dir'], out, cuda: hasTensorflowBinding() });
      const app = built.installers[0] ?? join(built.unpacked, process.platform === 'darwin' ? 'Earmark.app' : '');
      return playwright('electron', report, { EARMARK_PACKAGED_APP: app }, display);
    } catch (error) {
      console.error(error);
      return false;
    } finally {
      rmSync(out, { recursive: true });
    }
  },

  package(report) {
    if (process.platform === 'win32' || !findProgram('git')) return 'run npm test on Linux or macOS, with git';
    return inBackground(process.execPath, vitestArgs(report, 'package'), report, {
      ...env,
      EARMARK_TEST_GIT: chosen.includes('package') ? '1' : '',
    });
  },

  python(report) {
    if (!env.EARMARK_PYTHON) return 'EARMARK_PYTHON=$(bash scripts/python-env.sh) npm test (needs micromamba)';
    const args = ['-m', 'pytest', '-q', '-p', 'no:cacheprovider', `--junitxml=${report}`, 'test/interop'];
    return inBackground(env.EARMARK_PYTHON, args, report);
  },
};

function countsIn(report) {
  const xml = existsSync(report) ? readFileSync(report, 'utf8') : '';
  const cases = xml.split('<testcase ').slice(1);
  const failed = cases.filter((text) => /<(failure|error)\b/.test(text)).length;
  const skipped = cases.filter((text) => /<skipped\b/.test(text)).length;
  return { passed: cases.length - failed - skipped, failed, skipped };
}

const unknown = chosen.find((name) => !Object.hasOwn(suites, name));
if (unknown) {
  console.error(`There is no suite "${unknown}". Choose from ${Object.keys(suites).join(', ')}.`);
  process.exit(2);
}

installAndBuild();
const reports = join(root, 'node_modules/.cache/earmark-test-reports');
rmSync(reports, { recursive: true, force: true });
mkdirSync(reports, { recursive: true });

const total = { passed: 0, failed: 0, skipped: 0 };
const summary = [];
const names = Object.keys(suites).filter((name) => chosen.length === 0 || chosen.includes(name));
const reportOf = (name) => join(reports, `${name}.xml`);
const started = new Map();
const start = (name) => started.get(name) ?? started.set(name, suites[name](reportOf(name))).get(name);
// The window's tests leave a core idle, so a suite that runs in the background starts with each.
const companions = { browser: 'python', electron: 'package' };
for (const name of names) {
  console.log(`\n== ${name}`);
  if (names.includes(companions[name])) start(companions[name]);
  const report = reportOf(name);
  const startedMs = performance.now();
  const outcome = await start(name);
  if (existsSync(`${report}.log`)) console.log(readFileSync(`${report}.log`, 'utf8'));
  const counts = typeof outcome === 'string' ? { passed: 0, failed: 0, skipped: 1 } : countsIn(report);
  // A suite that died, or found no tests, has failed whatever it counted.
  if (typeof outcome === 'boolean' && (!outcome || counts.passed === 0)) counts.failed ||= 1;
  for (const key of Object.keys(total)) total[key] += counts[key];
  const result =
    typeof outcome === 'string'
      ? `SKIPPED. To run it: ${outcome}`
      : `${counts.passed} ok, ${counts.failed} not ok, ${counts.skipped} skipped, after ${Math.round((performance.now() - startedMs) / 1000)} s`;
  summary.push(`${name.padEnd(9)} ${result}`);
}
if (!env.EARMARK_CTC_MODEL && total.skipped > 0)
  summary.push(
    'Tests with a real speech model (a 378 MB download): EARMARK_CTC_MODEL=$(node test/models/ctc.js) npm test',
  );
if (env.EARMARK_PYTHON && !env.EARMARK_WHISPER_MODEL && total.skipped > 0)
  summary.push('Tests with Whisper: EARMARK_WHISPER_MODEL=$($EARMARK_PYTHON test/models/whisper.py) npm test');
console.log(`\n${summary.join('\n')}\n\n${total.passed} passed, ${total.failed} failed, ${total.skipped} skipped`);
process.exit(total.failed > 0 || (flags['no-skip'] && total.skipped > 0) ? 1 : 0);
