import { defineConfig } from 'vitest/config';

const suite = (name, include, more) => ({ test: { name, include, testTimeout: 90_000, hookTimeout: 60_000, ...more } });

export default defineConfig({
  test: {
    maxWorkers: '100%',
    projects: [
      suite('unit', ['test/unit/**/*.test.js']),
      // What reaches native addons, processes or the network stack, which is where versions of Node differ.
      suite('node24', [
        'test/unit/{api,audio,devices,features,jobs,models}/*.test.js',
        'test/unit/*/{export,split,journal}.test.js',
      ]),
      suite('trust', ['test/trust/**/*.test.js']),
      suite('gpu', ['test/gpu/*.test.js'], { env: { EARMARK_SOFTWARE_GPU: '1' }, unstubEnvs: true }),
      suite('package', ['test/package/*.test.js']),
      suite('slurm', ['test/slurm/*.test.js']),
    ],
  },
});
