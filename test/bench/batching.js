// Samplers and the bucket planner against ESPnet and Lhotse, on the same made-up lengths, by CPU time. Each side runs
// once in a fresh process. Earmark's time includes the padding statistics, which the peers do not compute.
import { execFileSync } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'esbuild';

const corpus = { distribution: 'log-normal', count: 1_000_000 };

const espnet = (sampler, batchBins = 1) => ({
  name: `Epoch of 1M clips, ${sampler} sampler`,
  peerName: 'ESPnet',
  settings: {
    sampler,
    batchBins,
    batchSize: 32,
    minBatchSize: 1,
    foldFrames: 800,
    foldTokens: 150,
    sortInBatch: 'descending',
    sortBatches: 'descending',
    dropLast: false,
  },
});
const buckets = { sampler: 'buckets', bucketCount: 30, maxSeconds: 300 };

const tasks = [
  espnet('sorted'),
  espnet('folded'),
  espnet('length', 30_000),
  espnet('numel', 2_000_000),
  { name: 'Epoch of 1M clips, 30 buckets', peerName: 'Lhotse', settings: buckets },
  {
    name: 'Edges for each of 1 to 30 buckets, 1M clips',
    peerName: 'Lhotse, equal-duration edges only',
    settings: buckets,
    planner: true,
  },
];

const ask = (program, script, request) =>
  JSON.parse(execFileSync(program, [script], { input: JSON.stringify(request), maxBuffer: 2 ** 28 }));

export async function benchBatching({ python }) {
  const workDir = await mkdtemp(join(tmpdir(), 'earmark-bench-'));
  try {
    const driver = join(workDir, 'driver.cjs');
    const entryPoints = [join(import.meta.dirname, '../interop/batching-driver.js')];
    await build({ entryPoints, outfile: driver, bundle: true, platform: 'node', target: 'node18' });
    const lengths = ask(process.execPath, driver, { command: 'corpus', ...corpus });
    return tasks.map(({ name, peerName, settings, planner = false }) => ({
      name,
      unit: 'clips/s',
      earmark: corpus.count / ask(process.execPath, driver, { command: 'time', ...corpus, settings, planner }),
      peerName,
      peer: corpus.count / ask(python, join(import.meta.dirname, 'batching.py'), { lengths, settings, planner }),
    }));
  } finally {
    await rm(workDir, { recursive: true });
  }
}
