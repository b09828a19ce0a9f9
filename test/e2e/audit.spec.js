import { appendFileSync, copyFileSync, cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { test } from './app.js';

// The demo's README lists its planted faults.
const causes = (app, section) =>
  app.role('complementary', 'Causes').getByRole('region', { name: section, exact: true });
const findings = (app) => app.role('grid', 'Findings');
const card = (app) => app.role('region', 'Finding');
const clipName = (app) => app.role('region', 'Inspector').getByRole('heading', { level: 2 }).first();
const listed = (app) =>
  findings(app)
    .getByRole('rowgroup')
    .locator('.short-id')
    .evaluateAll((ids) => ids.map(({ title }) => title));

async function openGroup(app, section, title) {
  await causes(app, section).getByRole('button', { name: title }).click();
  await expect(app.role('region', title)).toBeVisible();
}

/** Holds every call of these methods until the function that it returns is called. */
async function hold(app, ...methods) {
  await app.page.evaluate((methods) => {
    const send = window.fetch;
    const held = new Promise((resolve) => (window.release = resolve));
    window.fetch = (url, init) =>
      methods.includes(url.slice('/api/'.length)) ? held.then(() => send(url, init)) : send(url, init);
  }, methods);
  return () => app.page.evaluate(() => window.release());
}

test('findings are reviewed by keyboard, and the review goes on after a crash', async ({ app }) => {
  copyFileSync(join(app.folder, 'speech/allison/vm-rec-busy.flac'), join(app.folder, 'speech/twin.flac'));
  const original = readFileSync(app.manifest, 'utf8')
    .split('\n')
    .find((line) => line.includes('vm-rec-busy'));
  appendFileSync(app.manifest, `${original.replace('allison/vm-rec-busy', 'twin')}\n`);
  await app.open();
  await app.goTo('Audit');

  await test.step('errors come first, and cannot be accepted', async () => {
    await expect(app.role('region', 'Inspector')).toContainText('manifest.jsonl:7');
    await expect(app.role('img', /^4 errors/)).toBeVisible();
    const release = await hold(app, 'findings');
    await causes(app, 'Errors').getByRole('button', { name: 'No transcript' }).click();
    for (const key of ['a', 'Enter']) await app.press(key);
    await app.page.keyboard.type('Agent ');
    await release();
    await expect(app.page.getByText('An error cannot be accepted')).toBeVisible();
    await expect(app.transcript).toBeFocused();
    await app.page.keyboard.type('logged off.');
    await expect(app.transcript).toHaveValue('Agent logged off.');
    await app.press('Enter');
    await expect(app.role('heading', 'None of these is left')).toBeVisible();
    await expect(app.role('img', /^3 errors/)).toBeVisible();
    await app.press('n');
    await expect(app.role('region', 'Audio is cut off')).toBeVisible();
  });

  await test.step('a finding opens at its moment, which Space plays', async () => {
    await openGroup(app, 'Warnings', 'Clipped');
    await expect(card(app)).toContainText(/Observed.*%Expected/);
    const [, from, to] = /At([\d.]+) to ([\d.]+) s/.exec(await card(app).textContent()).map(Number);
    const playhead = async () => parseFloat(await app.role('timer', 'Playhead').textContent());
    await expect.poll(playhead).toBeCloseTo(from, 0);
    await app.press('Space');
    await expect.poll(playhead).toBeGreaterThan(to - 0.02);
    await expect(app.button('Play the selection')).toBeVisible();
  });

  await test.step('or at its place in the text, and F fixes it', async () => {
    await openGroup(app, 'Warnings', 'Invisible character');
    await expect(card(app).locator('mark')).toHaveAttribute('title', 'zero-width space (U+200B)');
    await app.press('Enter');
    await expect(app.transcript).toBeFocused();
    expect(await app.transcript.evaluate((box) => box.value.slice(box.selectionStart, box.selectionEnd))).toBe(
      '\u200b',
    );
    await app.press('Escape');
    await app.press('f');
    await expect(app.role('heading', 'None of these is left')).toBeVisible();
  });

  await test.step('R listens to the twin of a duplicate', async () => {
    await openGroup(app, 'Warnings', 'Duplicate audio');
    const pair = ['allison/vm-rec-busy.flac', 'twin.flac'];
    const [copy] = await listed(app);
    await app.press('r');
    await expect(clipName(app)).toHaveText(pair.find((id) => id !== copy));
    await expect(app.button('Pause')).toBeVisible();
  });

  await openGroup(app, 'Notes', 'Digits');
  const ids = await listed(app);
  await test.step('keys that outrun the engine each reach their own clip', async () => {
    await expect(clipName(app)).toHaveText(ids[0]);
    const release = await hold(app, 'edit', 'applyFix', 'findings', 'clip');
    for (const key of ['x', 'a', 'ArrowDown', 'Enter']) await app.press(key);
    await app.press('End');
    await app.page.keyboard.type(' fax');
    for (const key of ['Enter', 'x']) await app.press(key);
    await release();
    await expect(findings(app)).toHaveAttribute('aria-rowcount', String(ids.length - 3 + 1));
    await expect(clipName(app)).toHaveText(ids[5]);
    const clips = app.json('ls', app.manifest);
    expect(clips.flatMap(({ id, excluded }) => (excluded ? id : [])).sort()).toEqual([ids[0], ids[4]].sort());
    expect(clips.flatMap(({ id, text }) => (text.endsWith(' fax') ? id : []))).toEqual([ids[3]]);
  });

  await test.step('undo goes back, from another group too', async () => {
    await app.press('n');
    await expect(app.role('region', 'Digits')).toBeHidden();
    await app.press('ControlOrMeta+z');
    await expect(clipName(app)).toHaveText(ids[4]);
    await expect(app.role('region', 'Digits')).toBeVisible();
  });

  await test.step('the place and the accepted finding outlast the program', async () => {
    await app.goTo('Overview');
    await app.goTo('Audit');
    await expect(clipName(app)).toHaveText(ids[4]);
    await app.killAndRestart();
    await app.open();
    await app.goTo('Audit');
    await expect(clipName(app)).toHaveText(ids[4]);
    await openGroup(app, 'Accepted', 'Digits');
    await expect.poll(() => listed(app)).toEqual([ids[1]]);
    await app.press('a');
    await expect(causes(app, 'Accepted')).toBeHidden();
  });

  await test.step('a threshold moves the findings, and the report is saved', async () => {
    await app.button('Thresholds…').click();
    await app.role('textbox', 'Longest silence at an end').fill('0.15');
    await app.press('Enter');
    await expect(app.role('region', 'Silence at an end')).toContainText(/\d+ findings/);
    await app.button('Reset: Longest silence at an end').click();
    await expect(app.role('region', 'Silence at an end')).not.toContainText('finding');
    await app.press('Escape');

    const report = join(app.folder, 'audit.html');
    await app.host.choosePath(app.button('Save the report…'), report);
    await expect(app.page.getByText(`Wrote ${report}`)).toBeVisible();
    expect(readFileSync(report, 'utf8')).toContain('conf-extended');
  });

  await test.step('a group leads to its clips, and the filter narrows the audit', async () => {
    await openGroup(app, 'Warnings', 'Clipped');
    await app.button('Show in Clips').click();
    await app.expectListed(1);
    await app
      .role('region', 'Its findings')
      .getByRole('button', { name: /Clipped/ })
      .click();
    await expect(app.role('complementary', 'Causes')).toContainText('1 filtered clip');
    await app.button('Clear the filter').click();
    await app.search('id~allison/tt-weasels');
    await expect(app.role('heading', 'All clear')).toBeVisible();
  });
});

test('a bulk fix is previewed, undone in one step, reverted from the history and replayed', async ({ app }) => {
  const next = join(app.folder, 'next');
  cpSync(join(app.folder, 'speech'), next, { recursive: true });
  await app.open();
  const before = app.json('ls', app.manifest);
  const textsNow = (path = app.manifest) => app.json('ls', path).map(({ text }) => text);
  const fixed = before.map(({ text, speaker }) =>
    speaker === 'allison' ? text.replace(/conf(erence)/g, 'pref$1') : text,
  );
  const count = fixed.filter((text, row) => text !== before[row].text).length;
  const preview = app.role('region', 'Preview');

  await test.step('find and replace', async () => {
    await app.search('speaker=allison');
    await app.press('Shift+F');
    await app.role('checkbox', 'Regular expression').check();
    await app.role('textbox', 'Find').fill('conf(erence');
    await expect(preview.getByRole('alert')).toBeVisible();
    await expect(app.button('Apply')).toBeDisabled();
    await app.role('textbox', 'Find').fill('conf(erence)');
    await app.role('textbox', 'Replace with').fill('pref$1');
    await expect(preview.locator('ins').first()).toHaveText('preference');
    await expect(app.page.getByRole('dialog')).toContainText(`${count} of 81 clips would change`);
    await app.press('Enter');
    await expect(app.page.getByText('undoes it in one step')).toBeVisible();
    await expect(app.statusBar).toContainText(`${count} edited`);
    await app.press('ControlOrMeta+z');
    await expect(app.statusBar).not.toContainText('edited');
    await app.press('ControlOrMeta+Shift+z');
    await expect(app.statusBar).toContainText(`${count} edited`);
    expect(textsNow()).toEqual(fixed);
  });

  await test.step('an audio fix shows at once, and so does its reset', async () => {
    await app.select('tt-weasels');
    await expect(app.page.getByText('peak −3.0 dBFS')).toBeVisible();
    await app.press('Shift+F');
    await app.role('combobox', 'Fix').selectOption('Normalise loudness');
    await app.role('textbox', /^Target/).fill('-35');
    await app.press('Enter');
    await expect(app.page.getByText(/peak −[12]\d\.\d dBFS/)).toBeVisible();
    await expect(app.selectedRow.getByRole('img', { name: 'Edited' })).toBeVisible();
    await app.role('region', 'Audio instructions').getByRole('button', { name: 'Reset' }).click();
    await expect(app.page.getByText('peak −3.0 dBFS')).toBeVisible();
    await app.role('textbox', 'Speaker').fill('weasel');
    await app.press('Enter');
    await expect(app.selectedRow).toContainText(/systemweasel/);
    await app.button('Clear the filter').click();
  });

  await test.step('a character is replaced from its table', async () => {
    await app.goTo('Overview');
    await app.button('Table and replace…').click();
    await app.role('grid', 'Characters').getByRole('row', { name: 'zero-width space' }).click();
    await expect(preview).toContainText('conf-hasjoin');
    await app.button('Remove it').click();
    await app.button('Apply').click();
    await expect(app.role('grid', 'Characters')).not.toContainText('zero-width space');
    await app.press('Escape');
  });

  await test.step('splits show their cost', async () => {
    await app.button('Make splits').click();
    await expect(app.role('table', 'Splits').getByRole('rowheader')).toHaveText(['train', 'dev', 'test']);
    await expect(preview).toContainText('It costs');
    await app.button('Cancel').click();
  });

  await test.step('the first edit is reverted from under the later ones', async () => {
    await app.press('h');
    const edits = app.role('grid', 'Edits').getByRole('rowgroup').getByRole('row');
    await expect(edits).toHaveCount(5);
    await edits
      .last()
      .getByRole('button', { name: /^Revert/ })
      .click();
    await expect(edits.last()).toContainText('Restore');
    expect(textsNow()).toEqual(before.map(({ text }) => text.replace('\u200b', '')));
    await app.press('End');
    await app.press('Enter');
    await expect(edits.last()).toContainText('Revert');
    await app.press('Escape');
  });

  await test.step('the next release gets the same fixes', async () => {
    await app.button(/^Dataset:/).click();
    await app.host.choosePath(app.role('menuitem', 'Open folder…'), next);
    await expect(app.button('Dataset: next')).toBeVisible();
    await app.button('History').click();
    await app.button(/^Replay another/).click();
    await app.role('textbox', /^Its dataset/).fill(app.manifest);
    await app.press('Enter');
    await expect(app.role('table', 'Fixes to replay').getByRole('row').nth(1)).toContainText(`speaker=allison${count}`);
    await expect(app.statusBar).not.toContainText('edited');
    await app.button('Replay').click();
    await expect(app.role('grid', 'Edits')).toContainText('speaker=allison');
    expect(textsNow(next)).toEqual(fixed.map((text) => text.replace('\u200b', '')));
  });
});

test('a clip that would crash CTC is found under the default recipe, and padding is set against the recipe', async ({
  app,
}) => {
  await app.open();
  await app.goTo('Audit');
  await app.button('Check for CTC… off').click();
  await expect(app.role('textbox', /^Subsampling/)).toHaveValue('640');
  await app.role('combobox', /^Model/).selectOption('20');
  await app.button('Check').click();
  // 0.96 s in steps of 20 ms, for 90 characters.
  await expect(card(app)).toContainText(/4[78] frames once subsampled by 320/);
  expect(await listed(app)).toEqual(['allison/auth-thankyou.flac']);

  await app.button('Exclude every clip with an error…').click();
  await expect(app.role('dialog', 'Fix in bulk')).toContainText('4 of 4 clips');
  await app.button('Apply').click();
  await expect(app.statusBar).toContainText('4 excluded');

  await app.goTo('Batches');
  await expect(app.stat('Padding')).toBeVisible();
  const before = await app.stat('Padding').innerText();
  await app.role('combobox', /^Sampler/).selectOption('random');
  await expect(app.stat('Padding')).not.toHaveText(before);
  await expect(app.role('main', 'Batches')).toContainText(`${before} → ${await app.stat('Padding').innerText()}`);
});
