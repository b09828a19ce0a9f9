import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { expect, test as base } from '@playwright/test';
import { accountFor, cli, hosts, root } from './hosts.js';

/** The running window, with a home and a copy of the demo of its own. */
class App {
  errors = [];

  constructor(hostName) {
    this.launch = hosts[hostName];
    this.folder = realpathSync(mkdtempSync(join(tmpdir(), 'earmark-e2e-')));
    this.account = accountFor(hostName, this.folder);
    // The packaged app carries the command line too, and may be all that its user is allowed to read.
    this.cli =
      hostName === 'electron' ? resolve(process.env.EARMARK_PACKAGED_APP, '../resources/app/dist/cli.cjs') : cli;
    this.manifest = join(this.folder, 'speech', 'manifest.jsonl');
    cpSync(join(root, 'assets/demo'), join(this.folder, 'speech'), { recursive: true });
  }

  async start() {
    this.host = await this.launch(this.account.env, (page) => {
      page.setDefaultTimeout(30_000);
      page.on('pageerror', (error) => this.errors.push(error.stack));
      page.on('console', (message) => {
        // 400 is the engine refusing bad input, which the page shows. A CSP violation is logged as an error too.
        if (message.type() === 'error' && !message.text().includes('status of 400')) this.errors.push(message.text());
      });
    });
    this.page = this.host.page;
  }

  async killAndRestart() {
    expect(this.errors).toEqual([]);
    await this.host.kill();
    // The dying page may have complained that its engine was gone.
    this.errors = [];
    await this.start();
  }

  /** Runs the command line on the same home, and returns its lines of JSON. */
  json(...args) {
    const { status, stdout, stderr } = this.run(...args, '--json');
    expect(status, stderr).toBeLessThan(2);
    return (args[0] === 'ls' ? stdout.trim().split('\n') : [stdout]).map((line) => JSON.parse(line));
  }

  run(...args) {
    return spawnSync(process.execPath, [this.cli, ...args], { ...this.account, cwd: this.folder, encoding: 'utf8' });
  }

  role = (role, name) => this.page.getByRole(role, { name, exact: true });
  button = (name) => this.role('button', name);
  press = (key) => this.page.keyboard.press(key);
  goTo = (view) => this.role('navigation', 'Views').getByRole('button', { name: view }).click();
  /** The figure under a label in a row of totals. */
  stat = (label) => this.page.locator('.stat', { has: this.page.getByText(label, { exact: true }) }).locator('strong');

  get table() {
    return this.role('grid', 'Clips');
  }

  get rows() {
    return this.table.getByRole('rowgroup').getByRole('row');
  }

  get selectedRow() {
    return this.table.getByRole('row', { selected: true });
  }

  get transcript() {
    return this.role('textbox', 'Transcript');
  }

  get statusBar() {
    return this.page.getByRole('contentinfo');
  }

  expectListed = (count) => expect(this.table).toHaveAttribute('aria-rowcount', String(count + 1));

  async open(manifest = this.manifest) {
    await this.host.choosePath(this.button(/^Open file/), manifest);
    await expect(this.selectedRow).toBeVisible();
  }

  async search(text) {
    await this.role('textbox', 'Search and filter clips').fill(text);
    await this.press('Enter');
  }

  /** Selects the clip whose id holds `name`, leaving the table filtered to it. */
  async select(name) {
    await this.search(`id~${name}`);
    await expect(this.role('region', 'Inspector').getByRole('heading', { level: 2 }).first()).toContainText(name);
  }

  async pickRecipe(name) {
    await this.button(/^Recipe:/).click();
    await this.page.getByRole('menu').getByText(name, { exact: true }).click();
    await expect(this.button(`Recipe: ${name}`)).toBeVisible();
  }

  /** Runs the export that the form describes. */
  async exportTo(folder) {
    await this.role('textbox', 'Folder').fill(folder);
    await this.button(/^Export [\d,]+ clips?$/).click();
    await expect(this.role('region', 'Export report')).toContainText(folder);
  }

  /** What a lane's first canvas holds: how many colours, the share that is painted, and a checksum. */
  picture(name) {
    const lane = this.role('img', name);
    return (name === 'Waveform' ? lane.locator('canvas').first() : lane).evaluate((canvas) => {
      const copy = new OffscreenCanvas(canvas.width || 1, canvas.height || 1).getContext('2d');
      if (canvas.width && canvas.height) copy.drawImage(canvas, 0, 0);
      const pixels = new Uint32Array(copy.getImageData(0, 0, copy.canvas.width, copy.canvas.height).data.buffer);
      return {
        colours: new Set(pixels).size,
        painted: pixels.filter(Boolean).length / pixels.length,
        checksum: pixels.reduce((sum, pixel) => (Math.imul(sum, 31) + pixel) | 0, 0),
      };
    });
  }
}

export const test = base.extend({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's dependencies from this pattern
  async app({}, use, info) {
    const app = new App(info.project.name);
    try {
      await app.start();
      await use(app);
      if (info.status !== info.expectedStatus) await app.page.screenshot({ path: info.outputPath('window.png') });
      expect(app.errors).toEqual([]);
    } finally {
      await app.host?.close();
      rmSync(app.folder, { recursive: true, force: true, maxRetries: 5 });
    }
  },
});
