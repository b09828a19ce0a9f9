import { existsSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { test } from './app.js';

// More rows than the table's scroll bar can hold pixel for pixel, which is the path that millions take too.
const ROWS = 200_000;

const segment = (_, row) =>
  JSON.stringify({ audio_filepath: 'allison/agent-pass.flac', offset: row / 1e5, duration: 1, text: `row ${row}.` });

test('a large dataset reopens from its cache', { tag: '@packaged' }, async ({ app }) => {
  const manifest = join(app.folder, 'speech', 'large.jsonl');
  writeFileSync(manifest, Array.from({ length: 20_000 }, segment).join('\n'));
  const home = app.account.env.EARMARK_HOME;
  const keptRows = () => {
    expect(app.json('ls', manifest, '--where', 'text~19999')).toMatchObject([{ text: 'row 19999.' }]);
    const name = readdirSync(home, { recursive: true }).find((path) => path.endsWith('rows.duckdb'));
    return statSync(join(home, name)).ino;
  };
  expect(keptRows()).toBe(keptRows());
});

test('a long list scrolls by row to its end, and its export can be cancelled', async ({ app }) => {
  const manifest = join(app.folder, 'speech', 'long.jsonl');
  writeFileSync(manifest, Array.from({ length: ROWS }, segment).join('\n'));
  await app.open(manifest);
  await app.expectListed(ROWS);

  await app.press('End');
  await expect(app.transcript).toHaveValue(`row ${ROWS - 1}.`);
  await expect(app.selectedRow).toBeInViewport({ ratio: 0.95 });

  const firstShown = async () => Number(await app.rows.first().getAttribute('aria-rowindex')) - 2;
  await app.table.evaluate((rows) => rows.scrollTo({ top: rows.scrollHeight / 2 }));
  await expect.poll(async () => Math.abs((await firstShown()) - ROWS / 2)).toBeLessThan(50);
  const middle = await firstShown();
  const { height } = await app.rows.first().boundingBox();
  await app.table.hover();
  await app.page.mouse.wheel(0, 3 * height);
  await expect(app.rows.first()).toContainText(`row ${middle + 3}.`);

  const folder = join(app.folder, 'shards');
  await app.goTo('Export');
  await app.role('textbox', 'Folder').fill(folder);
  await app.button('Export 200,000 clips').click();
  await expect(app.role('region', 'Exporting')).toContainText(/[1-9][\d,]* of 200,000 clips · [\d,.]+\/s · .* left/);
  await app.button('Cancel').click();
  await expect(app.page.getByText('was cancelled')).toBeVisible();
  expect(existsSync(folder) ? readdirSync(folder) : []).toEqual([]);
});
