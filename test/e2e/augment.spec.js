import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { test } from './app.js';

/** Keeps what the page last sent to the speakers, and where in it playing began. */
function listen(page) {
  return page.evaluate(() => {
    const { start } = AudioBufferSourceNode.prototype;
    AudioBufferSourceNode.prototype.start = function (when, offset) {
      window.played = { buffer: this.buffer, offset };
      start.call(this, when, offset);
    };
  });
}

const played = (page) =>
  page.evaluate(() => ({
    samples: [...window.played.buffer.getChannelData(0)],
    share: window.played.offset / window.played.buffer.duration,
  }));

async function openView(app) {
  await app.open();
  await app.goTo('Augment');
  await listen(app.page);
  return {
    text: app.role('textbox', 'Chain as text'),
    warnings: app.role('status', 'Warnings'),
    shows: (chain) => expect(app.page.locator('.comparison')).toHaveAttribute('data-chain', chain),
  };
}

test('a chain is built by mouse and keyboard, heard, and exported as it was heard', async ({ app }) => {
  const { page } = app;
  const { text, warnings, shows } = await openView(app);
  await app.button('Add').click();
  await page.getByRole('menuitem', { name: /^Noise/ }).click();
  await shows('noise');
  const [before, quiet] = [await app.picture('Spectrogram before'), await app.picture('Spectrogram after')];
  expect(quiet.colours).toBeGreaterThan(100);
  expect(quiet.checksum).not.toBe(before.checksum);

  const snr = app.role('slider', 'SNR');
  const track = await snr.boundingBox();
  await page.mouse.move(track.x + track.width / 2, track.y + track.height / 2);
  await page.mouse.down();
  await page.mouse.move(track.x - 20, track.y, { steps: 5 });
  await page.mouse.up();
  await app.press('ArrowRight');
  await expect(text).toHaveValue('noise[snr=-9.5~5]');
  await shows('noise[snr=-9.5~5]');
  expect((await app.picture('Spectrogram after')).checksum).not.toBe(quiet.checksum);
  expect(await app.picture('Spectrogram before')).toEqual(before);
  await expect(warnings).toContainText('It would clip');

  // A card that is not drawn again must still edit the chain as it now stands.
  await text.fill('gain\nreverb\nnoise');
  await app.role('textbox', 'Delay as text').fill('40');
  await app.role('listitem', 'Noise').getByRole('button', { name: 'Move up' }).click();
  await app.role('listitem', 'Gain').getByRole('button', { name: 'Remove' }).click();
  await expect(text).toHaveValue('noise\nreverb[delay=40]');

  await text.fill('speed[factor=1.2]\nnoise[level=3]');
  await expect(page.getByRole('alert')).toHaveText(
    'Line 2, character 7: There is no key "level". The keys of noise are p, source, snr.',
  );
  await text.fill('speed[factor=1.2]\nnoise[snr=40:10~2]');
  await expect(app.role('slider', 'SNR at the end of training')).toHaveValue('10');
  const draws = app.role('group', 'Draws').getByRole('button');
  const drawnSnrs = async () => (await draws.allTextContents()).map((card) => Number(/snr (\S+) dB/.exec(card)?.[1]));
  await expect.poll(async () => (await drawnSnrs()).every((value) => Math.abs(value - 40) <= 2)).toBe(true);
  await app.role('slider', 'Training clock').focus();
  await app.press('End');
  await expect.poll(async () => (await drawnSnrs()).every((value) => Math.abs(value - 10) <= 2)).toBe(true);
  expect(new Set(await drawnSnrs()).size).toBeGreaterThan(3);

  await app.press('d');
  await expect(draws.nth(1)).toHaveAttribute('aria-pressed', 'true');
  await expect(app.button('After, copy 2')).toBeVisible();
  await app.role('img', 'Spectrogram after').click();
  await app.press('l');
  await app.press('Space');
  const after = await played(page);
  expect(after.share).toBeGreaterThan(0.4);
  await app.press('Space');
  const pausedShare = parseFloat(await app.role('timer', 'Playhead').textContent()) / (after.samples.length / 16000);
  await app.press('b');
  await app.press('Space');
  const original = await played(page);
  expect(original.samples.length / after.samples.length).toBeCloseTo(1.2, 3);
  expect(original.share).toBeCloseTo(pausedShare, 2);
  await app.press('b');
  expect((await played(page)).samples.length).toBe(after.samples.length);

  await app.goTo('Export');
  await app.role('combobox', 'Format').selectOption('nemo');
  await app.role('radio', 'WAV').click();
  await app.role('textbox', 'Augmented copies').fill('2');
  await expect(page.getByText('Copies are made of train, and not of')).toBeVisible();
  const folder = join(app.folder, 'augmented');
  await app.exportTo(folder);
  await expect(app.role('region', 'Augmented copies')).toContainText(/\d+ written/);
  const rows = readFileSync(join(folder, 'train.jsonl'), 'utf8').split('\n');
  const file = readFileSync(join(folder, JSON.parse(rows[2]).audio_filepath));
  const stored = after.samples.map((_, n) => file.readInt16LE(44 + 2 * n) / 32768);
  expect(file.length).toBe(44 + 2 * after.samples.length);
  expect(stored.every((value, n) => Math.abs(value - after.samples[n]) <= 1 / 32768)).toBe(true);
});

test(
  'codec sounds like its input, and a changed spectrogram is heard by resynthesis',
  { tag: '@packaged' },
  async ({ app }) => {
    const { page } = app;
    const { text, warnings, shows } = await openView(app);
    await text.fill('codec[bitrate=32000]');
    await shows('codec[bitrate=32000]');
    await app.button('Play').click();
    const coded = (await played(page)).samples;
    await app.role('radio', 'Before').click();
    const original = (await played(page)).samples;
    const energy = (samples) => samples.reduce((sum, value) => sum + value * value, 0);
    const decibels = 10 * Math.log10(energy(original) / energy(coded.map((value, n) => value - original[n])));
    expect(decibels).toBeGreaterThan(12);
    expect(decibels).toBeLessThan(60);

    await text.fill('tempo[factor=8]');
    await expect(app.role('region', 'After')).toContainText('Heard by resynthesis');
    await expect(warnings).toContainText(/It has 44 frames; CTC needs \d+/);
    await app.role('radio', 'After').click();
    await app.button('Loop').click();
    if (await app.button('Play').isVisible()) await app.button('Play').click();
    await expect.poll(async () => Math.round(original.length / (await played(page)).samples.length)).toBe(8);
  },
);
