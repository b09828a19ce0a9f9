// Runs every suite that this machine allows, and names the rest. Arguments choose suites; --no-skip makes a skip fail.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { electronProgram, findProgram, hasDisplay, installAndBuild, root, run } from './lib/setup.js';

const { values: flags, positionals: chosen } = parseArgs({
  options: { 'no-skip': { type: 'boolean' } },
  allowPositionals: true,
});
const { env } = process;

const vitest = (node, report, project = 'unit') =>
  run(node, [
    'node_modules/vitest/vitest.mjs',
    'run',
    `--project=${project}`,
    '--reporter=dot',
    '--reporter=junit',
    `--outputFile=${report}`,
  ]);

function playwright(project, report, extraEnv, wrapper = []) {
  const command = [
    ...wrapper,
    process.execPath,
    'node_modules/@playwright/test/cli.js',
    'test',
    `--project=${project}`,
    '--reporter=list,junit',
  ];
  return run(command[0], command.slice(1), { env: { ...env, ...extraEnv, PLAYWRIGHT_JUNIT_OUTPUT_FILE: report } });
}

/** Each returns whether it passed, or as a string what would let it run. Python's runs in the background. */
const suites = {
  unit: (report) => vitest(process.execPath, report),

  node24(report) {
    if (process.versions.node.startsWith('24.')) return vitest(process.execPath, report);
    return env.EARMARK_NODE24
      ? vitest(env.EARMARK_NODE24, report)
      : 'EARMARK_NODE24=$(npx -y node@24 -p process.execPath) npm test';
  },

  trust: (report) => vitest(process.execPath, report, 'trust'),

  gpu(report) {
    if (!existsSync(join(root, 'node_modules/@tensorflow/tfjs-node-gpu/lib')))
      return 'npm run setup:cuda -- --tensorflow-only (on Linux or Windows; it needs no GPU)';
    const swiftShader = '/usr/lib/chromium/vk_swiftshader_icd.json';
    if (process.platform === 'linux' && !['/dev/nvidiactl', '/dev/dri/renderD128'].some((path) => existsSync(path))) {
      if (!env.VK_ICD_FILENAMES && !existsSync(swiftShader)) return 'apt-get install chromium libvulkan1';
      env.VK_ICD_FILENAMES ??= swiftShader;
    }
    // The binding needs a patch on Node 24. The packaged app's test covers an older Node.
    return vitest(env.EARMARK_NODE24 ?? process.execPath, report, 'gpu');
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

  electron(report) {
    if (process.platform !== 'linux') return 'run npm test on Linux; packaging is not yet set up elsewhere';
    if (!hasDisplay() && !findProgram('xvfb-run')) return 'apt-get install xvfb xauth';
    const program = electronProgram();
    if (!program) return 'npx install-electron (or set ELECTRON_OVERRIDE_DIST_PATH to an unpacked Electron)';
    const version = readFileSync(join(dirname(program), 'version'), 'utf8')
      .trim()
      .replace(/^v/, '');
    // Outside the checkout, the app cannot lean on its node_modules, and a test that drops root can still read it.
    const output = mkdtempSync(join(tmpdir(), 'earmark-package-'));
    try {
      chmodSync(output, 0o755);
      const settings = { electronDist: dirname(program), electronVersion: version, 'directories.output': output };
      const options = Object.entries(settings).map(([key, value]) => `-c.${key}=${value}`);
      if (
        !run(process.execPath, [
          'node_modules/electron-builder/cli.js',
          '--linux',
          'dir',
          '--publish=never',
          ...options,
        ])
      )
        return false;
      run('chmod', ['-R', 'a+rX', output]);
      const app = join(output, process.arch === 'x64' ? 'linux-unpacked' : `linux-${process.arch}-unpacked`, 'earmark');
      const display = hasDisplay() ? [] : ['xvfb-run', '-a', '-s', '-screen 0 1600x1000x24'];
      return playwright('electron', report, { EARMARK_PACKAGED_APP: app }, display);
    } finally {
      rmSync(output, { recursive: true });
    }
  },

  python(report) {
    if (!env.EARMARK_PYTHON) return 'EARMARK_PYTHON=$(bash scripts/python-env.sh) npm test (needs micromamba)';
    const args = ['-m', 'pytest', '-q', '-p', 'no:cacheprovider', `--junitxml=${report}`, 'test/interop'];
    const log = openSync(`${report}.log`, 'w');
    return once(spawn(env.EARMARK_PYTHON, args, { cwd: root, stdio: ['ignore', log, log] }), 'exit').then(
      ([status]) => {
        console.log(readFileSync(`${report}.log`, 'utf8'));
        return status === 0;
      },
    );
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
let python;
for (const name of names) {
  // The window's tests leave a core idle, so Python's start with them.
  if (names.includes('python') && name !== 'unit' && name !== 'node24') python ??= suites.python(reportOf('python'));
  console.log(`\n== ${name}`);
  const report = reportOf(name);
  const outcome = name === 'python' ? await python : suites[name](report);
  const counts = typeof outcome === 'string' ? { passed: 0, failed: 0, skipped: 1 } : countsIn(report);
  // A suite that died, or found no tests, has failed whatever it counted.
  if (typeof outcome === 'boolean' && (!outcome || counts.passed === 0)) counts.failed ||= 1;
  for (const key of Object.keys(total)) total[key] += counts[key];
  const result =
    typeof outcome === 'string'
      ? `SKIPPED. To run it: ${outcome}`
      : `${counts.passed} ok, ${counts.failed} not ok, ${counts.skipped} skipped`;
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
