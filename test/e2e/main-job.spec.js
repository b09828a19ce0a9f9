import { readdirSync, readFileSync, statSync, writeFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { test } from './app.js';

// The demo's README lists its planted faults.
const ROWS = 107;
const CLIPS = 106;
const WRONG = 'cannot-complete-as-dialed';
const CORRECTED = 'Your call cannot be completed as dialed, once more.';
const TOO_LOUD = 'allison/conf-extended';

/** Each TFRecord is a length, its checksum, the bytes and their checksum. */
function countRecords(bytes) {
  let count = 0;
  for (let at = 0; at < bytes.length; at += 16 + Number(bytes.readBigUInt64LE(at))) count++;
  return count;
}

async function open(app) {
  await app.host.choosePath(app.button(/^Open file/), join(app.folder, 'absent.jsonl'));
  await expect(app.page.getByRole('alert')).toContainText('absent.jsonl');
  await app.host.choosePath(app.button(/^Open folder/), join(app.folder, 'speech'));
  await app.expectListed(CLIPS);
  await expect(app.statusBar).toContainText('NeMo manifest');

  await app.button('3 problems').click();
  const problems = app.role('list', 'Problems').getByRole('listitem');
  await expect(problems).toHaveText([/manifest.jsonl:7.*JSON/, /:19.*conf-getpin/, /:54.*conf-full/]);
  await problems.last().getByRole('button', { name: 'Show clip' }).click();
  await expect(app.selectedRow.getByRole('img', { name: 'Broken' })).toBeVisible();
  await expect(app.role('region', 'Inspector')).toContainText('does not exist');
}

async function browse(app, clips) {
  await app.button('Seconds').click();
  await app.button('Seconds').click();
  const longest = clips.reduce((most, clip) => (clip.duration > most.duration ? clip : most));
  await expect(app.transcript).toHaveValue(longest.text);
  await expect(app.selectedRow).toContainText(longest.duration.toFixed(2));

  await app.search('duration>abc');
  await expect(app.page.getByRole('search').getByRole('alert')).toContainText('needs a number');
  await app.search('pound duration>3');
  await app.expectListed(clips.filter(({ text, duration }) => /pound/i.test(text) && duration > 3).length);

  await app.goTo('Overview');
  await app.button('Clear the filter').click();
  await expect(app.stat('Clips')).toHaveText(String(CLIPS));
  await app.button(/^june: /).click();
  await app.expectListed(clips.filter(({ speaker }) => speaker === 'june').length);
  await app.button('Remove filter: Speaker: june').click();
  await app.goTo('Overview');
  await app.button(/^2–2.5 s: /).click();
  await app.expectListed(clips.filter(({ duration }) => duration >= 2 && duration < 2.5).length);
  await app.button('Clear the filter').click();
  await app.goTo('Overview');
  await app.button(/^zero-width space/).click();
  await expect(app.rows).toHaveText([/conf-hasjoin/]);
  await app.button('Clear the filter').click();
}

async function lookAndListen(app) {
  await app.pickRecipe('coqui-stt');
  await app.select('at-tone-time-exactly');
  await expect(app.role('img', 'From 0.00 to 3.52 s')).toBeVisible();
  await expect(app.role('region', 'Inspector')).toContainText('26 coefficients');
  for (const lane of ['Spectrogram', 'Features']) {
    await expect.poll(async () => (await app.picture(lane)).colours).toBeGreaterThan(100);
  }
  await expect.poll(async () => (await app.picture('Waveform')).painted).toBeGreaterThan(0.05);
  expect((await app.picture('Waveform')).painted).toBeLessThan(0.6);

  await app.press('Space');
  await expect.poll(async () => parseFloat(await app.role('timer', 'Playhead').innerText())).toBeGreaterThan(0.5);
  await expect(app.role('timer', 'Playhead')).toHaveText('3.52 / 3.52 s');

  const lanes = ['Waveform', 'Spectrogram', 'Features'];
  const before = await Promise.all(lanes.map((lane) => app.picture(lane)));
  await app.press('+');
  await expect(app.role('img', 'From 0.88 to 2.64 s')).toBeVisible();
  for (const [index, lane] of lanes.entries()) await expect.poll(() => app.picture(lane)).not.toEqual(before[index]);
  await app.role('img', 'Spectrogram').hover();
  await expect(app.role('region', 'Inspector')).toContainText(/1\.7\d\d s · [34],\d{3} Hz · −[\d.]+ dB/);

  await app.press('0');
  const { x, y, width } = await app.role('img', 'Spectrogram').boundingBox();
  await app.page.mouse.move(x + width / 4, y + 10);
  await app.page.mouse.down();
  await app.page.mouse.move(x + width / 2, y + 10, { steps: 3 });
  await app.page.mouse.up();
  await app.press('Space');
  await expect(app.role('timer', 'Playhead')).toHaveText(/^1\.7[5-7] /);
  await expect(app.button('Play the selection')).toBeVisible();
}

async function fix(app) {
  await app.select(WRONG);
  await app.press('Enter');
  await app.transcript.fill(CORRECTED);
  await app.press('Enter');
  await expect(app.selectedRow).toContainText(CORRECTED);
  await expect(app.selectedRow.getByRole('img', { name: 'Edited' })).toBeVisible();

  await app.select(TOO_LOUD);
  await app.press('x');
  await expect(app.selectedRow.getByRole('img', { name: 'Excluded' })).toBeVisible();
  await app.button('Clear the filter').click();
  await app.press('ControlOrMeta+z');
  await app.press('ControlOrMeta+z');
  await expect(app.selectedRow).toContainText(WRONG);
  await expect(app.transcript).not.toHaveValue(CORRECTED);
  await expect(app.statusBar).not.toContainText(/edited|excluded/);
  await app.press('ControlOrMeta+Shift+z');
  await app.press('Control+y');
  await expect(app.statusBar).toContainText(/1 edited.*1 excluded/);
}

async function survive(app) {
  await app.killAndRestart();
  const clips = app.json('ls', app.manifest);
  expect(clips.find(({ id }) => id.includes(WRONG)).text).toBe(CORRECTED);
  expect(clips.filter(({ excluded }) => excluded).map(({ id }) => id)).toEqual([expect.stringContaining(TOO_LOUD)]);

  await app.role('region', 'Recent datasets').getByRole('button').click();
  await app.button('1 edited').click();
  await expect(app.transcript).toHaveValue(CORRECTED);
  await expect(app.button('Recipe: coqui-stt')).toBeVisible();
}

async function seePadding(app) {
  await app.goTo('Batches');
  await app.role('combobox', 'Sampler').selectOption('random');
  await app.role('textbox', 'Batch size').fill('8');
  const [{ padding, batches }] = app.json('batches', app.manifest, '--sampler', 'random', '--batch-size', '8');
  await expect(app.stat('Steps')).toHaveText(String(batches.length));
  await expect(app.stat('Padding')).toHaveText(`${(padding * 100).toFixed(1)}%`);

  const waste = batches.map(({ paddedFrames, realFrames }) => paddedFrames - realFrames);
  const worst = waste.indexOf(Math.max(...waste));
  await app
    .role('region', `Batch ${worst + 1}`)
    .getByRole('button', { name: 'Show its clips' })
    .click();
  await expect(app.button(`Remove filter: Batch ${worst + 1}`)).toBeVisible();
  await app.expectListed(8);
  for (const id of batches[worst].ids) await expect(app.table.getByTitle(id, { exact: true })).toBeVisible();
}

async function exportShards(app) {
  await app.goTo('Export');
  await app.role('combobox', 'Format').selectOption('tfrecord');
  const taken = join(app.folder, 'taken');
  mkdirSync(taken);
  writeFileSync(join(taken, 'train-00000.tfrecord'), 'not from Earmark');
  await app.role('textbox', 'Folder').fill(taken);
  await expect(app.page.getByRole('alert')).toContainText('train-00000.tfrecord');
  await expect(app.button(/^Export \d+ clips/)).toBeDisabled();

  const folder = join(app.folder, 'shards');
  await app.host.choosePath(app.button('Browse'), folder);
  await app.role('radio', 'Both').click();
  await app.role('textbox', 'Most clips in a shard').fill('40');
  await app.button(/^Export \d+ clips/).click();
  await expect(app.role('region', 'Export report')).toBeVisible();

  const report = JSON.parse(readFileSync(join(folder, 'earmark-report.json'), 'utf8'));
  const codes = ['bad-row', 'excluded', 'missing', 'no-text', 'too-few-frames', 'truncated'];
  expect(report.leftOut.map(({ code }) => code).sort()).toEqual(codes);
  expect(report.clips).toEqual({ total: ROWS, written: ROWS - codes.length, leftOut: codes.length });
  await expect(app.stat('Written')).toHaveText(String(report.clips.written));
  const shards = report.shards.map(({ file }) => readFileSync(join(folder, file)));
  expect(shards.map(countRecords)).toEqual(report.shards.map(({ clips }) => clips));
  expect(Math.max(...shards.map(countRecords))).toBeLessThanOrEqual(40);
  expect(Buffer.concat(shards).includes(CORRECTED)).toBe(true);
  expect(Buffer.concat(shards).includes(TOO_LOUD)).toBe(false);

  await app.button('Show: Too few frames for CTC').click();
  await expect(app.rows).toHaveText([/auth-thankyou/]);

  await app.goTo('Export');
  const tars = join(app.folder, 'tars');
  await app.role('combobox', 'Format').selectOption('webdataset');
  await app.role('textbox', 'Folder').fill(tars);
  await app.role('checkbox', 'Only clips that pass the filter').check();
  await app.search('speaker=carlo');
  await app.button(/^Remove filter/).click();
  await app.goTo('Export');
  await app.button('Export 11 clips').click();
  await expect(app.stat('Written')).toHaveText('11');
  const sizes = readdirSync(tars).flatMap((name) => (name.endsWith('.tar') ? statSync(join(tars, name)).size : []));
  expect(sizes.reduce((sum, size) => sum + size, 0)).toBeGreaterThan(11 * 32_000);
}

test.use({ awkward: true });

test(
  'opens a dataset, browses it, fixes it, shows its padding and exports it',
  { tag: '@packaged' },
  async ({ app }) => {
    await test.step('open', () => open(app));
    await test.step('browse', () => browse(app, app.json('ls', app.manifest)));
    await test.step('look and listen', () => lookAndListen(app));
    await test.step('fix, undo and redo', () => fix(app));
    await test.step('survive being killed', () => survive(app));
    await test.step('see padding', () => seePadding(app));
    await test.step('export', () => exportShards(app));
  },
);
