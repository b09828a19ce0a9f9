import { defineConfig } from '@playwright/test';

// Both projects run the same tests, on a build that is already there: dist/ for Chromium, a packaged app for Electron.
export default defineConfig({
  testDir: 'test/e2e',
  workers: 1,
  timeout: 240_000,
  expect: { timeout: 30_000 },
  forbidOnly: true,
  reporter: 'list',
  projects: [{ name: 'chromium', testIgnore: 'desktop.spec.js' }, { name: 'electron' }],
});
