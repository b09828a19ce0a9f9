import { spawnSync } from 'node:child_process';
import { chmodSync, cpSync, mkdtempSync, readdirSync, realpathSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, test as base } from '@playwright/test';
import { accountFor, cli, hosts, networkUseIn, root, runPackaged } from './hosts.js';

/** The running window, with a home and a copy of the demo of its own. */
class App {
  errors = [];

  constructor(hostName, folderPrefix) {
    this.isPackaged = hostName === 'electron';
    this.launch = hosts[hostName];
    this.folder = realpathSync.native(mkdtempSync(join(tmpdir(), folderPrefix)));
    this.account = accountFor(hostName, this.folder);
    this.manifest = join(this.folder, 'speech', 'manifest.jsonl');
    cpSync(join(root, 'assets/demo'), join(this.folder, 'speech'), { recursive: true });
  }

  /** The desktop app is given `paths` as its arguments. */
  async start(paths) {
    const watch = (page) => {
      page.setDefaultTimeout(30_000);
      page.on('pageerror', (error) => this.errors.push(error.stack));
      page.on('console', (message) => {
        // A failed request and a CSP violation are logged as errors too.
        if (message.type() === 'error') this.errors.push(message.text());
      });
    };
    this.host = await this.launch(this.account.env, watch, paths);
    this.page = this.host.page;
  }

  async stop() {
    const { host } = this;
    this.host = null;
    await host?.close();
  }

  setDatasetWritable(isWritable) {
    const dataset = dirname(this.manifest);
    for (const path of ['', ...readdirSync(dataset, { recursive: true })].map((name) => join(dataset, name)))
      chmodSync(path, (statSync(path).isDirectory() ? 0o555 : 0o444) | (isWritable ? 0o200 : 0));
  }

  /** Complete only once the app has stopped. A test that asks for a model names its own hub. */
  unaskedNetworkUse() {
    const { HF_ENDPOINT } = this.account.env;
    return networkUseIn(this.folder).filter((place) => `http://${place}` !== HF_ENDPOINT);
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
    const options = { env: this.account.env, cwd: this.folder, encoding: 'utf8' };
    return this.isPackaged
      ? runPackaged('command', args, options)
      : spawnSync(process.execPath, [cli, ...args], options);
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
  /** The dataset is read-only, and it and the user's home have spaces and accents in their paths. */
  awkward: [false, { option: true }],
  /** Variables for the app, on top of the test's own. */
  environment: [{}, { option: true }],
  async app({ awkward, environment }, use, info) {
    const app = new App(info.project.name, awkward ? 'earmark données à écouter ' : 'earmark-e2e-');
    Object.assign(app.account.env, environment);
    try {
      if (awkward) app.setDatasetWritable(false);
      await app.start();
      await use(app);
      if (info.status !== info.expectedStatus && app.host)
        await app.page.screenshot({ path: info.outputPath('window.png') });
      expect(app.errors).toEqual([]);
      await app.stop();
      expect(app.unaskedNetworkUse()).toEqual([]);
    } finally {
      await app.stop();
      if (awkward) app.setDatasetWritable(true);
      rmSync(app.folder, { recursive: true, force: true, maxRetries: 5 });
    }
  },
});
