import { mkdirSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { startMockHub } from '../support/mock-hub.js';
import { recordingWav } from '../support/recording.js';
import { test } from './app.js';

const STARTS = [2, 8, 14, 20, 26];

/** The Split view's own parts. */
function splitView(app) {
  const { page } = app;
  const regions = page.locator('[part~=region]');
  const waveform = app.role('img', 'Waveform');
  const timeIn = async (name) => {
    const [minutes, seconds] = (await app.role('textbox', name).inputValue()).split(':');
    return 60 * minutes + Number(seconds);
  };
  return {
    regions,
    waveform,
    clock: app.role('timer', 'Playhead'),
    selected: async () => [await timeIn('Start'), await timeIn('End')],
    async drag(locator, from, to) {
      const { x, y, width, height } = await locator.boundingBox();
      await page.mouse.move(x + from * width, y + height / 2);
      await page.mouse.down();
      await page.mouse.move(x + to * width, y + height / 2, { steps: 4 });
      await page.mouse.up();
    },
    async goTo(time) {
      await app.role('textbox', 'Go to time').fill(time);
      await app.press('Enter');
    },
  };
}

const spansIn = (app, path) => app.json('ls', path).map(({ start, duration }) => [start, start + duration]);

test(
  'a recording is split, corrected by mouse and keyboard, accepted, and opened again',
  { tag: '@packaged' },
  async ({ app }) => {
    const file = join(app.folder, 'talk.wav');
    writeFileSync(file, recordingWav(32, STARTS));
    const { regions, waveform, clock, selected, drag, goTo } = splitView(app);
    await app.open(file);
    await app.goTo('Split');
    await expect(regions).toHaveCount(5);

    await test.step('settings redraw the segments without asking the engine', async () => {
      const asked = [];
      app.page.on('request', (request) => asked.push(request.url()));
      await app.role('textbox', 'Maximum length').fill('0.8');
      await expect.poll(() => regions.count()).toBeGreaterThanOrEqual(10);
      await app.role('slider', 'Aggressiveness').press('End');
      await app.button('Reset the settings').click();
      await expect(regions).toHaveCount(5);
      expect(asked.join()).not.toContain('recordingScan');
    });

    await test.step('by mouse', async () => {
      await regions.first().click();
      const [start, end] = await selected();
      await drag(waveform, (end - 0.08) / 32, (end + 0.92) / 32);
      await expect.poll(async () => (await selected())[1]).toBeCloseTo(end + 1, 1);
      await drag(waveform, 3 / 32, 2 / 32);
      await expect.poll(async () => (await selected())[0]).toBeCloseTo(start - 1, 1);
      await drag(app.role('img', 'Spectrogram'), 30.5 / 32, 31.5 / 32);
      await app.button('Add').click();
      await expect(regions).toHaveCount(6);
      await app.button('Delete').click();
      await expect(regions).toHaveCount(5);
    });

    await test.step('by keyboard', async () => {
      await goTo('8.5');
      await app.press('s');
      await expect(regions).toHaveCount(6);
      await app.press('m');
      await expect(regions).toHaveCount(5);
      await app.press('ArrowDown');
      await app.press('Delete');
      await expect(regions).toHaveCount(4);
      await app.press('Control+z');
      await app.press('Control+z');
      await expect(regions).toHaveCount(6);
      await app.press('Control+Shift+z');
      await expect(regions).toHaveCount(5);
      await goTo('2');
      await app.press('Escape');
      await app.press('ArrowDown');
      const [, end] = await selected();
      await app.press('Enter');
      await expect(app.button('Pause')).toBeVisible();
      await expect(clock).toContainText(end.toFixed(2));
    });

    await app.press('Control+Enter');
    await expect(app.role('radio', 'Saved clips')).toBeChecked();
    const spans = spansIn(app, file);
    expect(spans).toHaveLength(5);
    expect([spans[1][1], spans[2][0]]).toEqual([8.5, 8.5]);
    expect(spans[2][1]).toBeGreaterThan(15);

    await app.page.reload();
    await app.goTo('Split');
    await expect(regions).toHaveCount(5);
    await expect(app.role('radio', 'Saved clips')).toBeChecked();
    await app.press('Control+z');
    await expect(app.button('Accept 5 segments')).toBeVisible();
    expect(spansIn(app, file)).toEqual([[0, 32]]);
  },
);

test('a folder is split in one edit, and a transcribed clip shares and rejoins its words', async ({ app }) => {
  const folder = join(app.folder, 'talks');
  mkdirSync(folder);
  for (const name of ['a', 'b']) writeFileSync(join(folder, `${name}.wav`), recordingWav(32, STARTS));
  writeFileSync(join(folder, 'said.wav'), recordingWav(10, [1, 6]));
  writeFileSync(join(folder, 'said.txt'), 'one two three four five six');
  const said = () => app.json('ls', folder, '--where', 'id~said').map(({ text }) => text);
  const { regions, goTo } = splitView(app);
  await app.host.choosePath(app.button(/^Open folder/), folder);
  await app.goTo('Split');
  await app.button('Split all 3 recordings…').click();
  await expect(app.page.getByRole('dialog')).toContainText('1 clip left uncut. Has a transcript');
  await app.button('Make 10 clips').click();
  await expect(app.role('radio', 'Saved clips')).toBeChecked();

  await app.goTo('Clips');
  await app.expectListed(11);
  await app.select('said');
  await app.button('Trim, split or merge').click();
  await expect(regions).toHaveText(['one two three four five six']);
  await goTo('5');
  await app.press('s');
  await expect(app.role('slider', 'Words before the cut')).toHaveValue('3');
  await app.press('ArrowLeft');
  await app.press('Enter');
  await expect(regions).toHaveText(['one two', 'three four five six']);
  expect(said()).toEqual(['one two', 'three four five six']);
  await app.press('Shift+M');
  await expect(regions).toHaveText(['one two three four five six']);

  await goTo('8');
  await app.press('o');
  await expect(app.role('textbox', 'End')).toHaveValue('0:08.000');
  await app.press('Control+z');
  await expect(app.role('textbox', 'End')).toHaveValue('0:10.000');
});

test(
  'a recording past the limit of one clip leads to Split, where it seeks, plays and zooms to samples',
  { tag: '@packaged' },
  async ({ app }) => {
    const [file, seconds] = [join(app.folder, 'day.wav'), 8400];
    const head = recordingWav(32, STARTS);
    head.writeUInt32LE(seconds * 32_000 + 36, 4);
    head.writeUInt32LE(seconds * 32_000, 40);
    writeFileSync(file, head);
    truncateSync(file, 44 + seconds * 32_000);
    const { waveform, clock, goTo } = splitView(app);
    await app.open(file);
    await app.button('Open in Split').click();

    await goTo('2:15:00');
    await app.press('Space');
    await expect(clock).toContainText(/^2:15:(?!00.[0-4])/);
    await app.role('img', 'Whole recording').click({ force: true });
    await expect(clock).toContainText(/^1:(09|10):/);
    await app.press('Space');

    await goTo('8.5');
    for (let step = 0; step < 18; step++) await app.press('+');
    await expect(app.role('img', 'From 8.50 to 8.50 s')).toContainText('0:08.500');
    await expect(waveform).toHaveAttribute('data-loading', 'false');
    expect((await app.picture('Spectrogram')).colours).toBeGreaterThan(20);
  },
);

test('Silero is fetched only on request, after its size is shown', async ({ app }) => {
  const hub = await startMockHub('onnx-community/silero-vad', { 'onnx/model.onnx': Buffer.alloc(2_200_000) });
  try {
    await app.host.close();
    Object.assign(app.account.env, { HF_ENDPOINT: hub.url, HF_HUB_CACHE: join(app.folder, 'hub'), HF_HUB_OFFLINE: '' });
    await app.start();
    await app.open();
    await app.goTo('Split');
    await app.role('radio', 'Silero').click();
    await expect(app.button('Ask the hub for its size')).toBeVisible();
    expect(hub.requests).toEqual([]);
    await app.button('Ask the hub for its size').click();
    await expect(app.button('Download 2.2 MB')).toBeVisible();
    expect(hub.requests.join()).not.toContain('resolve');
    await app.button('Download 2.2 MB').click();
    // Only ONNX Runtime itself can say this, so it has loaded.
    await expect(app.page.getByRole('alert')).toContainText('is not an ONNX model that can be run');
  } finally {
    hub.close();
  }
});

test('stereo whose channels cancel is said to, and one click finds its speech', async ({ app }) => {
  const mono = recordingWav(10, [1, 6]);
  const stereo = Buffer.concat([mono, mono.subarray(44)]);
  for (const at of [22, 32]) stereo.writeUInt16LE(2 * mono.readUInt16LE(at), at);
  for (const at of [28, 40]) stereo.writeUInt32LE(2 * mono.readUInt32LE(at), at);
  stereo.writeUInt32LE(stereo.length - 8, 4);
  for (let at = 44; at < mono.length; at += 2) {
    stereo.writeInt16LE(mono.readInt16LE(at), 2 * at - 44);
    stereo.writeInt16LE(-mono.readInt16LE(at), 2 * at - 42);
  }
  writeFileSync(join(app.folder, 'opposed.wav'), stereo);
  await app.open(join(app.folder, 'opposed.wav'));
  await app.goTo('Split');
  await app.button('Use the left channel').click();
  await expect(splitView(app).regions).toHaveCount(2);
});
