import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: { include: ['test/unit/**/*.test.js'], maxWorkers: '100%', testTimeout: 90_000, hookTimeout: 60_000 },
});
