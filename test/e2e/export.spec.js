import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { test } from './app.js';

const reportIn = (folder) => JSON.parse(readFileSync(join(folder, 'earmark-report.json'), 'utf8'));

test('an export is previewed, verified, brought up to date, and opened in place', async ({ app }) => {
  const folder = join(app.folder, 'tars');
  const report = app.role('region', 'Export report');
  await app.open();
  await app.pickRecipe('kaldi-fbank');

  await test.step('choices that a format has no use for are neither shown nor sent', async () => {
    await app.goTo('Export');
    await app.role('radio', 'Both').click();
    await app.role('radio', 'WAV').click();
    await app.role('radio', 'Shuffled').click();
    await app.role('textbox', 'Most clips in a shard').fill('30');
    const command = app.role('figure', 'command');
    await expect(command).toContainText('--store both --audio wav --order shuffled --shard-clips 30');
    await app.role('combobox', 'Format').selectOption('source');
    await expect(command).toContainText('--format source -o');
    await expect(app.role('complementary', 'Export settings').getByRole('radio')).toHaveCount(0);
    await app.role('combobox', 'Format').selectOption('webdataset');
    await expect(command).toContainText('--format webdataset --store both');
  });

  await test.step('export and verify', async () => {
    const shards = await app.stat('Shards').innerText();
    await app.exportTo(folder);
    expect(reportIn(folder)).toMatchObject({ store: 'both', audio: 'wav', order: 'shuffled' });
    expect(reportIn(folder).shards).toHaveLength(Number(shards));
    await expect(app.role('figure', 'Python code')).toContainText('import webdataset');
    await app.button('Verify').click();
    await expect(report).toContainText(`${reportIn(folder).clips.written} clips read back`);
  });

  await test.step('a lost shard is noticed, and is the only one written again', async () => {
    const { shards } = reportIn(folder);
    rmSync(join(folder, shards[1].file));
    await app.button('Verify').click();
    await expect(report.getByRole('alert')).toContainText(shards[1].file);
    await app.button(/^Update with/).click();
    await expect(report).toContainText(`${shards.length - 1} of ${shards.length} shards had not changed`);
  });

  await test.step('its audio plays from inside the shard, beside the stored features', async () => {
    await app.button('Open the export').click();
    await app.expectListed(reportIn(folder).clips.written);
    await app.select('at-tone-time-exactly');
    await expect(app.role('region', 'Source')).toContainText(/inside \S+\.tar/);
    await expect.poll(async () => (await app.picture('Stored features')).colours).toBeGreaterThan(100);
    await app.press('Space');
    await expect.poll(async () => parseFloat(await app.role('timer', 'Playhead').innerText())).toBeGreaterThan(0.2);
    await app.button('Recipe’s').click();
    await expect.poll(async () => (await app.picture('Features')).colours).toBeGreaterThan(100);
  });
});

test('a clip that is only features is drawn on its time axis', async ({ app }) => {
  const folder = join(app.folder, 'records');
  const where = ['--where', 'id~at-tone-time-exactly'];
  app.json('export', app.manifest, '--format', 'tfrecord', '--recipe', 'coqui-stt', ...where, '-o', folder);
  await app.host.choosePath(app.button(/^Open folder/), folder);
  await expect(app.role('region', 'Inspector')).toContainText('26 values in a frame');
  await expect(app.role('img', /^From 0\.00 to 3\.5\d s$/)).toBeVisible();
  await expect.poll(async () => (await app.picture('Stored features')).colours).toBeGreaterThan(100);
  await expect(app.button('Play')).toHaveCount(0);
});
