// Prints each figure beside its peer's, from this one run. Arguments choose among the groups below.
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { join } from 'node:path';
import { installAndBuild } from './lib/setup.js';

const RAM_DISK = '/dev/shm';
/** The units in which less is better. A ratio above 1 is always in Earmark's favour. */
const COSTS = ['ms', 's', 'MB'];
const python = process.env.EARMARK_PYTHON;

const groups = {
  async kernels(workDir) {
    const speechDir = join(workDir, 'speech');
    (await import('../test/bench/export.js')).makeCorpus(python, speechDir, {
      hours: 0.05,
      rate: 16_000,
      extension: 'wav',
    });
    return (await import('../test/bench/kernels.js')).benchKernels({ python, speechDir });
  },
  export: async (workDir) => (await import('../test/bench/export.js')).benchExport({ python, workDir }),
  commands: async (workDir) => (await import('../test/bench/commands.js')).benchCommands({ python, workDir }),
  steps: async (workDir) => (await import('../test/bench/steps.js')).benchSteps({ python, workDir }),
  million: async (workDir) => (await import('../test/bench/million.js')).benchMillion({ python, workDir }),
  batching: async () => (await import('../test/bench/batching.js')).benchBatching({ python }),
  audit: async (workDir) => (await import('../test/bench/audit.js')).benchAudit({ python, workDir }),
  split: async (workDir) => (await import('../test/bench/split.js')).benchSplit({ python, workDir }),
  augment: async (workDir) => (await import('../test/bench/augment.js')).benchAugment({ python, workDir }),
  check: async (workDir) => (await import('../test/bench/check.js')).benchCheck({ python, workDir }),
};

function refuse(message) {
  console.error(message);
  process.exit(2);
}

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(groups);
if (!chosen.every((name) => Object.hasOwn(groups, name))) refuse(`Choose from ${Object.keys(groups).join(', ')}.`);
if (!python) refuse('The peers are Python programs. Run: EARMARK_PYTHON=$(bash scripts/python-env.sh) npm run bench');
if (!existsSync(RAM_DISK)) refuse(`The benchmark needs Linux, with 3 GB free in ${RAM_DISK}.`);
installAndBuild();

const figure = (value) => Number(value.toPrecision(3)).toLocaleString('en-US');
const printRow = (...cells) => console.log(`| ${cells.join(' | ')} |`);
console.log(`${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.versions.node}\n`);
printRow('Task', 'Unit', 'Earmark', 'Peer', 'Its figure', 'Ratio');
printRow('---', '---', '---:', '---', '---:', '---:');
for (const name of chosen) {
  const workDir = mkdtempSync(join(RAM_DISK, 'earmark-bench-'));
  try {
    for (const { name: task, unit, earmark, peerName, peer } of await groups[name](workDir)) {
      const ratio = COSTS.includes(unit) ? peer / earmark : earmark / peer;
      printRow(task, unit, figure(earmark), ...(peer ? [peerName, figure(peer), `${figure(ratio)}x`] : ['', '', '']));
    }
  } finally {
    rmSync(workDir, { recursive: true });
  }
}
