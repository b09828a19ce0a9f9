import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { test } from './app.js';

const modelInput = (app) => app.role('region', 'What the model gets');

test('a recipe is edited, refused, saved, shared and opened, and the inspector follows', async ({ app }) => {
  await app.open();
  await app.pickRecipe('kaldi-fbank');
  await expect(modelInput(app)).toContainText('[350 × 80]');

  await app.goTo('Recipe');
  await app.button('Features').click();
  const bands = app.role('textbox', 'Bands');
  await bands.fill('-3');
  await expect(bands).toHaveAttribute('aria-invalid', 'true');
  await expect(app.page.getByRole('alert')).toContainText('features.mel.bands');
  await expect(app.button('Recipe: kaldi-fbank')).toBeVisible();
  await bands.fill('40');
  await expect(app.button('Recipe: kaldi-fbank-edited')).toBeVisible();
  await app.goTo('Clips');
  await expect(modelInput(app)).toContainText('[350 × 40]');

  await app.goTo('Recipe');
  await app.button('Save as…').click();
  await app.role('textbox', 'Name').fill('forty');
  await app.press('Enter');
  await expect(app.button('forty')).toHaveAttribute('aria-current', 'true');
  const file = join(app.folder, 'shared.json');
  await app.host.choosePath(app.button('Share to a file…'), file);
  await expect(app.page.getByText(`Wrote ${file}`)).toBeVisible();
  expect(JSON.parse(readFileSync(file, 'utf8'))).toMatchObject({ name: 'forty', features: { mel: { bands: 40 } } });

  await app.role('radio', 'JSON').click();
  await app.role('textbox', 'Recipe as JSON').fill('{"extends": "whisper", "batching": {"batchSzie": 4}}');
  await expect(app.page.getByRole('alert')).toContainText('batching.batchSzie');
  await app.role('textbox', 'Recipe as JSON').fill('{"extends": "whisper", "name": "typed"}');
  await expect(app.button('Recipe: typed')).toBeVisible();
  await app.host.choosePath(app.button('Open a recipe file…'), file);
  await expect(app.button('Recipe: forty')).toBeVisible();
  await expect(app.role('textbox', 'Recipe as JSON')).toHaveValue(/"bands": 40/);
});

test('the inspector shows lost characters, a second feature, a crop and frame labels', async ({ app }) => {
  const clips = app.json('ls', app.manifest).filter(({ duration }) => duration);
  const labelsOf = ({ duration }) =>
    Array.from({ length: Math.floor((duration * 16_000 - 400) / 320) + 1 }, (_, frame) => Math.floor(frame / 10));
  const lines = clips.map((clip) => `${clip.id} ${labelsOf(clip).join(' ')}\n`);
  writeFileSync(join(app.folder, 'speech', 'text.km'), lines.join(''));
  await app.open();

  await app.pickRecipe('tacotron');
  await expect(modelInput(app).getByRole('deletion')).toHaveText([',']);
  await expect(modelInput(app)).toContainText('at the sound of the tone the time');
  await app.button('Second').click();
  await expect(app.role('region', 'Inspector')).toContainText('1,025 bands');

  await app.pickRecipe('esc');
  await expect(modelInput(app)).toContainText('[40000]');
  await expect(app.page.locator('.overlay .cut').first()).toBeVisible();

  await app.pickRecipe('hubert');
  await expect(modelInput(app)).toContainText(`${new Set(labelsOf(clips[0])).size} runs`);
  await expect.poll(async () => (await app.picture('Frame labels')).painted).toBeGreaterThan(0.9);
});

test('samplers are compared, and planned bucket edges reach the recipe', async ({ app }) => {
  await app.open();
  await app.goTo('Batches');
  await app.role('tab', 'Compare samplers').click();
  for (const sampler of ['random', 'sorted']) {
    const [{ padding }] = app.json('batches', app.manifest, '--sampler', sampler);
    await expect(app.role('row', new RegExp(`^${sampler} `))).toContainText(`${(padding * 100).toFixed(1)}%`);
  }

  await app.role('tab', 'Bucket planner').click();
  await app.role('textbox', 'Padded seconds in a batch').fill('30');
  await app.role('spinbutton', 'Buckets').fill('3');
  await app.role('slider', 'Number of buckets').press('ArrowRight');
  const lhotse = app.role('figure', 'Lhotse settings');
  await expect(lhotse).toContainText('max_duration=30,');
  const edges = JSON.parse(/duration_bins=(\[.*\])/.exec(await lhotse.innerText())[1]);
  expect(edges).toHaveLength(3);
  await expect(app.role('figure', 'NeMo settings')).toContainText(`bucket_duration_bins: [${edges.join(', ')}]`);
  const share = async (label) => parseFloat(await app.stat(label).innerText());
  expect(await share('Planned edges')).toBeLessThan(await share('Equal-duration edges'));

  await app.button('Use these edges').click();
  await expect(app.role('textbox', 'Bucket edges (s)')).toHaveValue(edges.join(', '));
  await app.button('Save to recipe').click();
  await expect(app.button('Recipe: espnet-edited')).toBeVisible();
  const [{ padding, batches }] = app.json('batches', app.manifest);
  await expect(app.stat('Padding')).toHaveText(`${(padding * 100).toFixed(1)}%`);
  expect(Math.max(...batches.map(({ paddedFrames }) => paddedFrames))).toBeLessThanOrEqual(30 * 16_000);
});
