import { copyFileSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { test } from './app.js';

function writeTable(app, name, ...rows) {
  const path = join(app.folder, 'speech', name);
  writeFileSync(path, rows.join('\n'));
  return path;
}

const showSources = (app) => app.statusBar.getByTitle('Sources').click();

test('a table is mapped with a live preview, joined by another source, and set back to automatic', async ({ app }) => {
  const table = writeTable(
    app,
    'takes.csv',
    'recording,english,german,t0,t1',
    'allison/agent-pass.flac,please enter your password now,bitte das Passwort,500,1500',
    'allison/conf-getchannel.flac,agent login please enter your number,bitte die Nummer,250,2250',
  );
  const clips = app.role('table', 'The clips they make');
  await app.host.choosePath(app.button(/^Open file/), table);
  await expect(app.role('combobox', 'Audio file')).toHaveValue('recording');
  await app.role('combobox', 'Transcript').selectOption('german');
  await app.role('combobox', 'Start').selectOption('t0');
  await app.role('combobox', 'End').selectOption('t1');
  await app.role('combobox', 'Times are in').selectOption('milliseconds');
  await expect(clips.getByRole('row').last()).toContainText(/bitte die Nummer.*0\.25.*2\.00/);
  await app.button('Use these columns').click();
  await expect(app.rows).toHaveText([/bitte das Passwort.*1\.00/, /bitte die Nummer.*2\.00/]);

  await showSources(app);
  await app.host.choosePath(app.button('Add file…'), app.manifest);
  await app.expectListed(2 + 106);
  await showSources(app);
  const manifest = app.role('list', 'Sources').getByRole('listitem').last();
  await manifest.getByRole('button', { name: 'Columns…' }).click();
  await app.role('combobox', 'Transcript').selectOption('speaker');
  await app.button('Use these columns').click();
  await expect(app.rows.nth(2).getByRole('gridcell', { name: 'allison', exact: true })).toHaveCount(2);
  await expect(app.rows.first()).toContainText('bitte das Passwort');

  await showSources(app);
  await manifest.getByRole('button', { name: 'Columns…' }).click();
  await app.button('Back to automatic').click();
  await expect(app.statusBar).toContainText('NeMo manifest');
  await expect(app.rows.nth(2)).toContainText('At the sound of the tone');
});

test('a table whose audio column cannot be guessed is asked about', async ({ app }) => {
  const table = writeTable(app, 'odd.csv', 'a,b,c', '1,first,the first of the clips', '2,second,the second of them');
  await app.host.choosePath(app.button(/^Open file/), table);
  await expect(app.role('dialog', 'Columns of odd.csv')).toContainText('could not be guessed');
  await expect(app.button('Use these columns')).toBeDisabled();
  await app.role('combobox', 'Audio file').selectOption('b');
  await app.button('Use these columns').click();
  await expect(app.rows).toHaveText([/the first of the clips/, /the second of them/]);
});

test('moved audio is found in a folder or by a prefix, and forgotten', async ({ app }) => {
  const moved = join(app.folder, 'elsewhere');
  mkdirSync(moved);
  renameSync(join(app.folder, 'speech/allison'), join(moved, 'allison'));
  const dialog = app.role('dialog', 'Find moved audio');
  await app.open();

  await app.button('Find moved audio…').click();
  await app.role('textbox', 'Folder that holds the audio now').fill(join(app.folder, 'home'));
  await app.press('Enter');
  await expect(dialog.getByRole('alert')).toContainText('nothing was changed');
  await app.host.choosePath(app.button('Browse'), moved);
  await app.button('Relocate').click();
  await expect(dialog).toContainText(/Found \d\d missing files/);
  await app.button('Done').click();
  await expect.poll(async () => (await app.picture('Spectrogram')).colours).toBeGreaterThan(100);

  await showSources(app);
  await app.button('Forget it').click();
  await expect(app.role('region', 'Relocations')).toBeHidden();
  await app.press('Escape');
  await app.button(/^\d\d problems$/).click();
  await app.button('Find moved audio…').click();
  await app.role('radio', 'Replace a prefix').click();
  await expect(app.role('textbox', 'Paths that start with')).toHaveValue(/speech.allison.$/);
  await app.role('textbox', 'Now start with').fill(join(moved, 'allison'));
  await app.button('Relocate').click();
  await app.button('Done').click();
  await expect(app.button('3 problems')).toBeVisible();
});

test('a source that changes is read again, and its conflicts are settled either way', async ({ app }) => {
  const [first, second] = app.json('ls', app.manifest);
  for (const { id } of [first, second]) app.run('edit', app.manifest, id, '--text', 'Mine.');
  await app.open();
  await expect(app.role('img', 'From 0.00 to 3.52 s')).toBeVisible();

  const rows = readFileSync(app.manifest, 'utf8');
  writeFileSync(app.manifest, rows.replace(first.text, 'Theirs.').replace(second.text, 'Also theirs.'));
  await app.button('2 in conflict').click();
  await expect(app.selectedRow.getByRole('img', { name: 'In conflict' })).toBeVisible();
  await expect(app.role('region', 'Inspector')).toContainText('Theirs.');
  await app.button('Keep the edit').click();
  await expect(app.role('region', 'Inspector')).toContainText('Also theirs.');
  await app.button('Take the source’s').click();
  await expect(app.statusBar).not.toContainText('conflict');
  const texts = app.json('ls', app.manifest).map(({ text }) => text);
  expect(texts.slice(0, 2)).toEqual(['Mine.', 'Also theirs.']);

  await app.button('Clear the filter').first().click();
  await app.select('at-tone-time-exactly');
  await expect(app.role('img', 'From 0.00 to 3.52 s')).toBeVisible();
  copyFileSync(second.audio, first.audio);
  await app.button(/^Dataset:/).click();
  await app.role('menuitem', 'Reload').click();
  await expect(app.role('img', `From 0.00 to ${second.duration.toFixed(2)} s`)).toBeVisible();
});
