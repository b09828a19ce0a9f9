import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { startMockHub } from '../support/mock-hub.js';
import { test } from './app.js';

const model = process.env.EARMARK_CTC_MODEL;
test.skip(!model, 'EARMARK_CTC_MODEL=$(node test/models/ctc.js) npm test');

const rows = [
  ['confbridge-muted', 'You are now muted.'],
  ['tt-weasels', 'Weasels have stolen our water system!'],
  ['vm-pls-try-again', 'please call again'],
  ['confbridge-conf-end', 'The conference has ended.'],
];

test('from the button to an accepted fix, with a real model', { tag: '@packaged' }, async ({ app }) => {
  const files = ['onnx/model_quantized.onnx', 'vocab.json', 'config.json', 'preprocessor_config.json'];
  const hub = await startMockHub(
    'facebook/wav2vec2-base-960h',
    Object.fromEntries(files.map((name) => [name, readFileSync(join(model, name))])),
  );
  const manifest = join(app.folder, 'speech', 'check.jsonl');
  writeFileSync(
    manifest,
    rows.map(([name, text]) => JSON.stringify({ audio_filepath: `allison/${name}.flac`, text })).join('\n'),
  );
  const texts = () => app.json('ls', manifest).map(({ text }) => text);
  const heard = () => app.role('region', 'What the model heard');
  const bar = () => app.role('group', 'Check');

  await test.step('the size is shown before anything is fetched', async () => {
    try {
      await app.host.close();
      Object.assign(app.account.env, {
        HF_ENDPOINT: hub.url,
        HF_HUB_CACHE: join(app.folder, 'hub'),
        HF_HUB_OFFLINE: '',
      });
      await app.start();
      await app.open(manifest);
      expect(hub.requests).toEqual([]);
      await app.button('Check').click();
      await expect(app.button(/^Download [\d.]+ MB$/)).toBeVisible();
      expect(hub.requests.join()).not.toContain('resolve');
      await app.button(/^Download/).click();
      await expect(bar()).toContainText('2 doubtful of 4 checked', { timeout: 120_000 });
    } finally {
      hub.close();
    }
  });

  await test.step('the worst clip comes first, with its wrong words marked', async () => {
    await expect(app.transcript).toHaveValue(rows[1][1]);
    await expect(app.role('group', 'Words').locator('[data-doubtful=true]')).toHaveText(['stolen', 'water']);
    await expect(heard().locator('[data-doubtful=true] ins')).toHaveText(['eaten', 'phone']);
    expect(texts()).toEqual(rows.map(([, text]) => text));
  });

  await test.step('a click plays one word', async () => {
    const word = app.role('group', 'Words').getByRole('button', { name: 'water' });
    const [playhead, { x }] = [app.page.locator('.playhead'), await word.boundingBox()];
    // The audio may still be loading at the first click.
    await expect(async () => {
      await word.click();
      await expect.poll(async () => (await playhead.boundingBox()).x, { timeout: 2000 }).toBeGreaterThan(x);
    }).toPass();
    await expect(app.button('Play')).toBeVisible();
    const next = await app.role('group', 'Words').getByRole('button', { name: 'system' }).boundingBox();
    expect((await playhead.boundingBox()).x).toBeLessThan(next.x + next.width * 0.8);
  });

  await test.step('one key accepts a word, and the clip is scored again', async () => {
    await heard().getByText('stolen').click();
    await app.press('y');
    await expect(app.transcript).toHaveValue('Weasels have eaten our water system!');
    await expect(app.role('group', 'Words').locator('[data-doubtful=true]')).toHaveText(['water']);
    await app.press('y');
    await expect(bar()).toContainText('1 doubtful of 4 checked');
  });

  await test.step('the arrow goes on to the next worst, and one key accepts its line', async () => {
    await expect(app.rows.first()).toHaveAttribute('aria-selected', 'false');
    await expect(app.selectedRow).toContainText('phone system');
    await app.press('ArrowDown');
    await expect(heard().getByRole('insertion')).toHaveText('try');
    await expect(heard()).toHaveAttribute('aria-busy', 'false');
    await app.press('Shift+Y');
    await expect(bar()).toContainText('None doubtful');
    expect(texts().slice(1, 3)).toEqual(['Weasels have eaten our phone system!', 'please try again']);
  });

  await test.step('the results outlast the window', async () => {
    await app.killAndRestart();
    await app.open(manifest);
    await expect(bar()).toContainText('None doubtful of 4 checked');
    await expect(app.role('group', 'Words').getByRole('button')).toHaveText(['You', 'are', 'now', 'muted']);
  });
});
