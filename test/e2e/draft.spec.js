import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { test } from './app.js';

const model = process.env.EARMARK_CTC_MODEL;
test.skip(!model, 'EARMARK_CTC_MODEL=$(node test/models/ctc.js) npm test');

/** A copy, since the packaged app may run as a user who cannot read the cache. */
async function chooseModel(app) {
  const folder = join(app.folder, 'model');
  for (const name of ['onnx/model_quantized.onnx', 'vocab.json', 'config.json'])
    cpSync(join(model, name), join(folder, name));
  await app.role('textbox', 'Model').fill(folder);
  await app.press('Enter');
}

test('a clip without text gets a draft, which is marked in the export until it is accepted', async ({ app }) => {
  await app.open();
  await app.button('Draft…').click();
  await app.page.getByText('CTC', { exact: true }).click();
  await chooseModel(app);
  await app.button('Draft 1 clip').click();
  await expect(app.page.getByRole('dialog')).toContainText('Drafted 1 clip');
  await app.stat('Drafts to review').click();
  await app.expectListed(1);
  await expect(app.transcript).toHaveValue(/^agent log/);
  await expect(app.selectedRow.getByRole('img', { name: 'Model-labelled' })).toBeVisible();

  await app.goTo('Export');
  await expect(app.page.getByText('1 transcript is model-labelled')).toBeVisible();
  await app.goTo('Clips');
  await app.button('Accept the draft').click();
  await expect(app.page.getByText('No clip matches')).toBeVisible();
  expect(app.json('ls', app.manifest, '--where', 'id~agent-loggedoff')).toMatchObject([
    { text: expect.stringMatching(/^agent log/), draftBy: null },
  ]);
});

test('a recording is cut by its text, and its word times are exported', async ({ app }) => {
  const recording = join(app.folder, 'speech/allison/conf-getchannel.flac');
  const sentence = 'Please enter the channel number followed by the pound key.';
  writeFileSync(recording.replace('.flac', '.txt'), `A heading that nobody reads\r\n\r\n${sentence}\r\n`);
  await app.open(recording);
  await app.goTo('Split');
  await app.button('Cut by its text…').click();
  await chooseModel(app);
  await app.button('Align').click();
  await expect(app.role('list', 'Clips')).toContainText(sentence);
  await app.page.getByText('Text not spoken (1)').click();
  await expect(app.role('list', 'Text not spoken')).toContainText('A heading that nobody reads');
  await app.button('Make 1 clip').click();
  await expect(app.page.getByText('1 clip. Changes are saved at once.')).toBeVisible();
  expect(app.json('ls', recording)).toMatchObject([{ text: sentence, draftBy: null }]);

  await app.goTo('Export');
  await app.role('combobox', 'Word times').selectOption('ctm');
  await chooseModel(app);
  await app.exportTo(join(app.folder, 'out'));
  const lines = readFileSync(join(app.folder, 'out/word-times/train.ctm'), 'utf8').trim().split('\n');
  expect(lines.map((line) => line.split(' ')[4]).join(' ')).toBe(sentence.replace('.', ''));
});
