import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { textFields } from '../../src/project/filter.ts';
import { cliIn, openApi, scratch } from '../support/fixtures.js';
import { hostileDataset, hostileText as text } from '../support/hostile-dataset.js';

test("a dataset's text is only ever a value in a query, and only text in the report", async () => {
  const { call } = await openApi(scratch(), hostileDataset(scratch()));
  const count = async (filter, sort = null) => (await call('clips', { filter, sort, offset: 0, limit: 9 })).total;
  for (const field of textFields) {
    const [same, other] = await Promise.all(['=', '!='].map((op) => count([{ field, op, values: [text] }])));
    if (['text', 'speaker', 'label'].includes(field)) expect([same, other], field).toEqual([3, 0]);
    expect(await count([{ field, op: '~', values: ["' OR 1=1 --"] }], { field, descending: true }), field).toBe(0);
  }
  const filter = [{ field: 'speaker', op: '=', values: [text] }];
  expect((await call('overview', { filter })).speakers.bars).toMatchObject([{ label: text, clips: 3 }]);
  await call('applyFix', { filter, fix: { kind: 'set', field: 'label', value: `${text}2` } });
  await call('edit', { id: `${text}.wav`, text: `${text}3` });
  expect(await call('clip', { id: `${text}.wav` })).toMatchObject({ text: `${text}3`, label: `${text}2` });
  const words = await call('textTable', {
    filter,
    unit: 'words',
    search: 'DROP',
    order: 'rarest',
    offset: 0,
    limit: 9,
  });
  expect(words.rows).toMatchObject([{ clips: 3 }]);

  const { path } = await call('saveReport', { filter, path: join(scratch(), 'report.html') });
  const page = readFileSync(path, 'utf8');
  expect(page).toContain('&lt;img src=x onerror');
  expect(page).not.toContain('<img');
});

test("no command lets a dataset's text steer the terminal", () => {
  const [earmark, path] = [cliIn(scratch()), hostileDataset(scratch())];
  const out = join(path, '../out');
  const commands = [
    ['ls', path],
    ['ls', path, '--json'],
    ['audit', path],
    ['fix', path, '--speaker', `${text}2`],
    ['export', path, '--format', 'nemo', '-o', out],
    ['ls', `${path} missing`],
  ];
  for (const command of commands) {
    const { stdout, stderr, json } = earmark(...command);
    expect(stdout + stderr, command[0]).toContain('DROP TABLE');
    expect(stdout + stderr, command[0]).not.toMatch(/[^\P{Cc}\n\t]/u);
    if (command.includes('--json')) expect(json()[0].text).toBe(text);
  }
});
