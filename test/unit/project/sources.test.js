import { cpSync, mkdirSync, renameSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  cliIn,
  manifest,
  numberedRows,
  openApi,
  openDataset,
  scratch,
  wav,
  writeFile,
} from '../../support/fixtures.js';

const everything = { filter: [], sort: null, offset: 0, limit: 100 };
const speakers = ['ann', 'bob'].flatMap((name, n) =>
  [0, 1].map((take) => ({ name: `${name}/${take}.wav`, seconds: 1 + n + take / 2, text: 'x' })),
);

/** A manifest whose paths start with `prefix`, where there is nothing; the audio is in the returned folder. */
function movedAudio(prefix) {
  const audio = scratch();
  manifest(audio, speakers);
  return {
    audio,
    path: manifest(
      scratch(),
      speakers.map(({ name, text }) => ({ name: prefix + name, text })),
    ),
  };
}

test.each([
  ['/old/disk/corpus/', []],
  ['C:\\Users\\me\\corpus\\', []],
  ['C:\\Users\\me\\corpus\\', ['--from', 'C:\\Users\\me\\corpus']],
  ['wavs/', ['--from', 'wavs']],
])('audio that was under %s is found again %j, with its edits', (prefix, from) => {
  const [earmark, { audio, path }] = [cliIn(scratch()), movedAudio(prefix)];
  earmark('edit', path, earmark('ls', path, '--json').json()[3].id, '--text', 'kept');
  expect(earmark('relocate', path, '--to', audio, ...from, '--json').json()).toMatchObject([
    { found: 4, stillMissing: 0 },
  ]);
  expect(
    earmark('ls', path, '--json')
      .json()
      .map(({ duration, text }) => `${duration} ${text}`),
  ).toEqual(['1 x', '1.5 x', '2 x', '2.5 kept']);
  earmark('relocate', path, '--reset');
  expect(earmark('ls', path).status).toBe(1);
});

test("one speaker's folder never stands in for another's, and a folder without the audio changes nothing", async () => {
  const { audio, path } = movedAudio('/old/');
  const { call } = await openApi(scratch(), path);
  await expect(call('relocate', { from: null, to: join(audio, 'ann') })).rejects.toThrow(/same file/);
  await expect(call('relocate', { from: null, to: scratch() })).rejects.toThrow(/None of the audio/);
  expect((await call('status')).dataset).toMatchObject({ missing: 4, relocations: [] });
});

test('relocating some audio leaves the rest where it is', async () => {
  const [folder, elsewhere] = [scratch(), scratch()];
  const path = manifest(folder, speakers);
  renameSync(join(folder, 'bob'), join(elsewhere, 'bob'));
  const { call, engine } = await openApi(scratch(), path);
  await call('relocate', { from: null, to: elsewhere });
  await engine.workspace.dataset.measure();
  expect((await call('clips', everything)).clips.map(({ duration }) => duration)).toEqual([1, 1.5, 2, 2.5]);
});

test('edits follow a dataset that has moved, and moved back, but not a copy of it', async () => {
  const [home, root] = [scratch(), scratch()];
  manifest(join(root, 'old'), numberedRows(3));
  await (await openDataset(home, join(root, 'old'))).editor.edit('1.wav', { text: 'kept' });
  const textIn = async (name) => (await (await openDataset(home, join(root, name))).catalogue.get('1.wav')).text;
  cpSync(join(root, 'old'), join(root, 'copy'), { recursive: true });
  expect(await textIn('copy')).toBe('clip 1');
  renameSync(join(root, 'old'), join(root, 'new'));
  expect(await textIn('new')).toBe('kept');
  await (await openDataset(home, join(root, 'new'))).editor.edit('1.wav', { text: 'while away' });
  renameSync(join(root, 'new'), join(root, 'old'));
  expect([await textIn('old'), await textIn('copy')]).toEqual(['while away', 'clip 1']);
});

test('a manifest that changes is read again, with edits kept and conflicts shown', async () => {
  const folder = scratch();
  const { call, engine } = await openApi(scratch(), manifest(folder, numberedRows(2)));
  await call('edit', { id: '0.wav', text: 'mine' });
  const before = (await call('status')).dataset;
  utimesSync(
    manifest(
      folder,
      numberedRows(3, (n) => ({ text: `new ${n}` })),
    ),
    1000,
    1000,
  );
  await call('status');
  await engine.workspace.dataset.measure();
  const after = (await call('status')).dataset;
  expect(after).toMatchObject({ key: before.key, readRevision: 1, totals: { clips: 3, conflicts: 1 } });
  expect(after.revision).toBeGreaterThan(before.revision);
  expect((await call('clips', everything)).clips.map(({ text }) => text)).toEqual(['mine', 'new 1', 'new 2']);
});

test('several sources make one project, with their splits', () => {
  const [earmark, folder, project] = [cliIn(scratch()), scratch(), join(scratch(), 'project')];
  const paths = ['train', 'dev'].map((split) =>
    manifest(folder, [{ name: `${split}.wav`, seconds: 1, text: split }], `${split}.jsonl`),
  );
  earmark('ls', ...paths, '--project', project);
  earmark('edit', project, 'dev.wav', '--text', 'fixed');
  const listed = (...args) =>
    earmark('ls', ...args, '--json')
      .json()
      .map(({ split, text }) => `${split}: ${text}`)
      .sort();
  expect(listed(project)).toEqual(['dev: fixed', 'train: train']);
  expect(listed(folder, '--project', project)).toEqual(['dev: fixed', 'train: train']);
  expect(listed(folder)).toEqual(['dev: dev', 'train: train']);
});

test('a column mapping is previewed, remembered and forgotten', () => {
  const [earmark, folder] = [cliIn(scratch()), scratch()];
  mkdirSync(join(folder, 'takes'));
  writeFile(join(folder, 'takes/a.wav'), wav(32_000));
  const path = writeFile(
    join(folder, 'sheet.csv'),
    'Recording;Sentence;Checked;Von;Bis\ntakes/a.wav;first draft;final words;500;1500\n',
  );
  const listed = (...args) =>
    earmark('ls', path, ...args, '--json')
      .json()
      .map(({ text, duration }) => [text, duration]);
  expect(earmark('columns', path, '--json').json()[0].mapping).toMatchObject({ audio: 'Recording', text: 'Sentence' });
  expect(
    listed('--column', 'text=Checked', '--column', 'start=Von', '--column', 'end=Bis', '--time-unit', 'milliseconds'),
  ).toEqual([['final words', 1]]);
  expect(listed()).toEqual([['final words', 1]]);
  expect(listed('--column', 'auto')).toEqual([['first draft', 2]]);
  expect(earmark('ls', path, '--column', 'text=Nope')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('Nope'),
  });
  expect(listed()).toEqual([['first draft', 2]]);
});
