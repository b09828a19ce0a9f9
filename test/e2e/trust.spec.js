import { expect } from '@playwright/test';
import { hostileDataset, hostileText } from '../support/hostile-dataset.js';
import { test } from './app.js';

test("a dataset's text stays text in every view, and the page asks only its own host", async ({ app }) => {
  const { page } = app;
  const own = page.url().replace(/^(\w+:\/\/[^/]*).*/, '$1');
  const foreign = [];
  page.on(
    'request',
    (request) =>
      request
        .url()
        .replace(/^blob:/, '')
        .startsWith(own) || foreign.push(request.url()),
  );
  // An element that is planted and removed again between two looks is seen too.
  await page.evaluate(() => {
    window.planted = 0;
    new MutationObserver(() => (window.planted += document.querySelectorAll('.planted, [onerror]').length)).observe(
      document,
      { childList: true, subtree: true },
    );
  });
  const shown = hostileText.slice(0, 40);
  const expectText = (place) => expect(place.getByText(shown).first()).toBeAttached();
  const main = page.getByRole('main');

  await app.open(hostileDataset(app.folder));
  await expectText(app.table);
  await expect(app.transcript).toHaveValue(hostileText);
  await app.transcript.fill(`${hostileText} again`);
  await app.press('Enter');
  for (const view of ['Overview', 'Audit', 'Split']) {
    await app.goTo(view);
    await expectText(main);
  }
  await app.goTo('Augment');
  await app.button('Telephone').click();
  await expectText(main);
  for (const view of ['Batches', 'Export']) {
    await app.goTo(view);
    await main.getByRole('button', { name: /^Audio is missing/, expanded: false }).click();
    await expectText(main);
  }
  await app.goTo('Recipe');
  await app.press('h');
  await expectText(page.getByRole('dialog'));
  await app.press('Escape');
  await app.statusBar
    .getByRole('button', { name: /problem/ })
    .first()
    .click();
  await expectText(page.getByRole('dialog'));

  expect([await page.evaluate(() => window.planted), foreign]).toEqual([0, []]);
});
