import { defineConfig } from 'vitest/config';

const suite = (name, include, more) => ({ test: { name, include, testTimeout: 90_000, hookTimeout: 60_000, ...more } });

export default defineConfig({
  test: {
    maxWorkers: '100%',
    projects: [
      suite('unit', ['test/unit/**/*.test.js']),
      suite('trust', ['test/trust/**/*.test.js']),
      suite('gpu', ['test/gpu/*.test.js'], { env: { EARMARK_SOFTWARE_GPU: '1' }, unstubEnvs: true }),
      suite('package', ['test/package/*.test.js']),
      suite('slurm', ['test/slurm/*.test.js']),
    ],
  },
});
