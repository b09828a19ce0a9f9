import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { test } from './app.js';

test('the page is sandboxed, isolated and under a content security policy', async ({ app }) => {
  await expect(app.button(/^Try the demo/)).toBeVisible();
  const host = await app.host.main.evaluate(({ app, BrowserWindow }) => {
    const { sandbox, contextIsolation, nodeIntegration } =
      BrowserWindow.getAllWindows()[0].webContents.getLastWebPreferences();
    const unsandboxed = app.commandLine.hasSwitch('no-sandbox');
    return { packaged: app.isPackaged, unsandboxed, sandbox, contextIsolation, nodeIntegration };
  });
  expect(host).toEqual({
    packaged: true,
    unsandboxed: false,
    sandbox: true,
    contextIsolation: true,
    nodeIntegration: false,
  });

  const page = await app.page.evaluate(async () => {
    const violation = new Promise((resolve) => addEventListener('securitypolicyviolation', resolve));
    document.head.append(Object.assign(document.createElement('script'), { textContent: 'window.inlineRan = true' }));
    return {
      refusedBy: (await violation).effectiveDirective,
      inlineRan: 'inlineRan' in window,
      node: ['require', 'process', 'Buffer'].filter((name) => name in window),
      bridge: Object.keys(window.earmarkDesktop).sort(),
      policy: (await fetch('/')).headers.get('Content-Security-Policy'),
    };
  });
  expect(page).toEqual({
    refusedBy: 'script-src-elem',
    inlineRan: false,
    node: [],
    bridge: ['choose', 'onMenu', 'onOpen', 'pathOf', 'reveal'],
    policy: expect.stringContaining("default-src 'self'"),
  });
  expect(app.errors.splice(0)).toEqual([expect.stringContaining('Content Security Policy')]);
});

test('the menu opens the bundled demo, and a dropped manifest replaces it', async ({ app }) => {
  await expect(app.button(/^Try the demo/)).toBeVisible();
  await app.host.chooseMenuItem('Open the Demo');
  await expect(app.button('Dataset: demo')).toBeVisible();

  const devtools = await app.page.context().newCDPSession(app.page);
  const data = { items: [], files: [app.manifest], dragOperationsMask: 1 };
  const drag = (type) => devtools.send('Input.dispatchDragEvent', { type, x: 400, y: 300, data });
  await drag('dragEnter');
  await expect(app.role('heading', 'Drop to open')).toBeVisible();
  await drag('dragOver');
  await drag('drop');
  await expect(app.button('Dataset: speech')).toBeVisible();

  await app.host.chooseMenuItem('Close Dataset');
  await expect(app.role('region', 'Recent datasets').getByRole('button')).toHaveText([/^speech/, /^demo/]);
});

function parseWav16(bytes) {
  const samples = new Int16Array(Uint8Array.from(bytes.subarray(bytes.indexOf('data') + 8)).buffer);
  return { sampleRateHz: bytes.readUInt32LE(24), samples };
}

/** A clip of the open dataset, as the app's own decoder gives it to the player. */
async function decodeInApp(app, id) {
  const bytes = await app.page.evaluate(async (id) => {
    const headers = { 'Content-Type': 'application/json' };
    const call = (method, request) =>
      fetch(`/api/${method}`, { method: 'POST', headers, body: JSON.stringify(request) });
    const { dataset } = await (await call('status', {})).json();
    return new Uint8Array(await (await call('clipAudio', { dataset: dataset.key, id })).arrayBuffer());
  }, id);
  return parseWav16(Buffer.from(bytes));
}

function correlation(a, b) {
  const dot = (x, y) => x.reduce((sum, value, at) => sum + value * y[at], 0);
  return dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b));
}

test('FLAC and Opus that the app encodes decode in it to the source’s samples', async ({ app }) => {
  // The demo is FLAC, which an export would copy without encoding it.
  const wavs = join(app.folder, 'wavs');
  app.json('export', app.manifest, '--format', 'nemo', '--audio', 'wav', '--where', 'id~allison/a', '-o', wavs);
  const clips = app.json('ls', wavs);
  expect(new Set(clips.map(({ encoding }) => encoding))).toEqual(new Set(['wav/pcm_s16le']));

  async function roundTrip(codec) {
    await app.host.choosePath(app.button(/^Open folder/), wavs);
    await app.goTo('Export');
    await app.role('radio', codec).click();
    await app.exportTo(join(app.folder, codec));
    await app.button('Open the export').click();
    await expect(app.role('region', 'Inspector')).toContainText(codec);
    await app.expectListed(clips.length);
    const pairs = [];
    for (const { id, audio } of clips) pairs.push([parseWav16(readFileSync(audio)), await decodeInApp(app, id)]);
    await app.button(/^Dataset:/).click();
    await app.role('menuitem', 'Close dataset').click();
    return pairs;
  }

  for (const [source, decoded] of await roundTrip('FLAC')) {
    expect(decoded.sampleRateHz).toBe(source.sampleRateHz);
    expect(Buffer.from(decoded.samples.buffer).equals(Buffer.from(source.samples.buffer))).toBe(true);
  }
  for (const [source, decoded] of await roundTrip('Opus')) {
    // Opus decodes at 48 kHz, with nothing above the source's band, so every nth sample needs no filter.
    const step = decoded.sampleRateHz / source.sampleRateHz;
    expect(decoded.samples).toHaveLength(source.samples.length * step);
    const thinned = decoded.samples.filter((_, at) => at % step === 0);
    expect(correlation(source.samples, thinned)).toBeGreaterThan(0.97);
  }
});
