import { defineConfig } from '@playwright/test';

// Both projects run on a build that is already there: dist/ for Chromium, a packaged app for Electron. The packaged app
// has tests of its own, and repeats those tagged @packaged: one job for each thing that reaches audio, a model or the disk.
export default defineConfig({
  testDir: 'test/e2e',
  globalSetup: './test/e2e/packaged-app.js',
  workers: 1,
  timeout: 240_000,
  expect: { timeout: 30_000 },
  forbidOnly: true,
  reporter: 'list',
  projects: [
    { name: 'chromium', testIgnore: /(desktop|device|installed)\.spec\.js/ },
    { name: 'electron', grep: /@packaged|(desktop|device|installed)\.spec\.js/ },
  ],
});
