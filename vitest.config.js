import { defineConfig } from 'vitest/config';

const suite = (name, include) => ({ test: { name, include, testTimeout: 90_000, hookTimeout: 60_000 } });

export default defineConfig({
  test: {
    maxWorkers: '100%',
    projects: [
      suite('unit', ['test/unit/**/*.test.js']),
      suite('trust', ['test/trust/**/*.test.js']),
      suite('slurm', ['test/slurm/*.test.js']),
    ],
  },
});
