import { expect } from '@playwright/test';
import { test } from './app.js';

test('typed text reaches the clip that it was typed for, and only Esc discards it', async ({ app }) => {
  await app.open();
  const before = app.json('ls', app.manifest);
  const { keyboard } = app.page;

  await test.step('straight after moving, while the engine is slow to describe the clip', async () => {
    await expect(app.transcript).toHaveValue(before[0].text);
    await app.page.evaluate(() => {
      const send = window.fetch;
      const held = new Promise((resolve) => (window.release = resolve));
      window.fetch = (url, init) => (url === '/api/clip' ? held.then(() => send(url, init)) : send(url, init));
    });
    await app.press('ArrowDown');
    await app.press('Enter');
    await keyboard.type(' x1');
    await app.press('Enter');
    await app.page.evaluate(() => window.release());
  });

  await test.step('leaving for another row, and for another view', async () => {
    await app.press('ArrowDown');
    await app.press('Enter');
    await keyboard.type(' row');
    await app.rows.nth(3).click();
    await app.press('Enter');
    await keyboard.type(' view');
    await app.goTo('Overview');
    await app.goTo('Clips');
  });

  await test.step('Enter during composition belongs to the input method', async () => {
    await app.rows.nth(4).click();
    await app.press('Enter');
    await keyboard.type(' discarded');
    await app.transcript.dispatchEvent('keydown', { key: 'Enter', isComposing: true });
    await expect(app.transcript).toBeFocused();
    await app.press('Escape');
    await expect(app.transcript).toHaveValue(before[4].text);
  });

  await expect(app.statusBar).toContainText('3 edited');
  const after = app.json('ls', app.manifest);
  const added = after.slice(0, 5).map(({ text }, row) => text.replace(before[row].text, ''));
  expect(added).toEqual(['', ' x1', ' row', ' view', '']);
  expect(after.some(({ excluded }) => excluded)).toBe(false);
});

test('an edit from the command line appears, as text and not as markup', async ({ app }) => {
  await app.open();
  const [first] = app.json('ls', app.manifest);
  app.run('edit', app.manifest, first.id, '--text', '<b>שלום</b>');
  await expect(app.transcript).toHaveValue('<b>שלום</b>');
  await expect(app.selectedRow).toContainText('<b>שלום</b>');
  await app.button('Restore').click();
  await expect(app.selectedRow).toContainText(first.text);
});

test('Space straight after leaving a broken clip plays the next', async ({ app }) => {
  await app.open();
  await app.rows.filter({ hasText: 'conf-getpin' }).click();
  await expect(app.role('heading', 'This audio cannot be used')).toBeVisible();
  await app.press('ArrowDown');
  await app.press('Space');
  await expect(app.role('timer', 'Playhead')).toHaveText('1.86 / 1.86 s');
});

test('a clip that is excluded out of the list hands its row to the next', async ({ app }) => {
  await app.open();
  const clips = app.json('ls', app.manifest);
  await app.search('-is:excluded');
  await app.press('ArrowDown');
  await app.press('x');
  await app.expectListed(clips.length - 1);
  await expect(app.transcript).toHaveValue(clips[2].text);
  await app.press('ControlOrMeta+z');
  await expect(app.selectedRow).toContainText(clips[1].text);
});
