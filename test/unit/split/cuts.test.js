import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { joinTexts, shareWords, wordsOf } from '../../../src/split/words.ts';
import { manifest, openApi, openDataset, scratch, wav, writeFile } from '../../support/fixtures.js';

async function setUp(rows) {
  const [home, folder] = [scratch(), scratch()];
  writeFile(join(folder, 'a.wav'), wav(160_000));
  const path = manifest(
    folder,
    rows.map((row) => ({ name: 'a.wav', ...row })),
  );
  const { call } = await openApi(home, path);
  const clips = async () => (await call('clips', { filter: [], sort: null, offset: 0, limit: 99 })).clips;
  return {
    call,
    clips,
    listed: async () => (await clips()).map(({ start, duration, text }) => [start, start + duration, text]),
    cut: async (index, cut) => call('cutClip', { cut: { id: (await clips())[index].id, ...cut } }),
    reopened: async () => (await (await openDataset(home, path)).catalogue.select(['id'])).map(({ id }) => id),
  };
}

test('a clip is trimmed, split and merged, its words follow, and each step is undone', async () => {
  const { call, clips, listed, cut, reopened } = await setUp([{ text: 'the kettle is on', speaker: 'anna' }]);
  await cut(0, { op: 'trim', start: 1.00001, end: 9 });
  expect(await clips()).toMatchObject([{ id: 'a.wav', start: 1, duration: 8 }]);
  await expect(cut(0, { op: 'split', at: 6 })).rejects.toThrow('--words 2 gives "the kettle" and "is on"');
  await cut(0, { op: 'split', at: 6, words: 3 });
  expect(await listed()).toEqual([
    [1, 6, 'the kettle is'],
    [6, 9, 'on'],
  ]);
  expect(await reopened()).toEqual(['a.wav@1.000-6.000', 'a.wav@6.000-9.000']);
  const { data } = await call('clipAudio', { id: 'a.wav@6.000-9.000' });
  expect([data.length, Buffer.from(data).readInt16LE(44)]).toEqual([44 + 96_000, (96_000 % 30_000) + 1]);

  await cut(1, { op: 'merge', with: 'previous' });
  expect(await clips()).toMatchObject([{ start: 1, duration: 8, text: 'the kettle is on', speaker: 'anna' }]);
  for (let step = 0; step < 3; step++) await call('undo');
  expect(await listed()).toEqual([[0, 10, 'the kettle is on']]);
  for (let step = 0; step < 2; step++) await call('redo');
  expect(await listed()).toHaveLength(2);
});

test('a merge is refused where the transcript would not cover what is said', async () => {
  const { cut } = await setUp([
    { offset: 0, duration: 1, text: 'a' },
    { offset: 6, duration: 1, text: 'b' },
    { offset: 7, duration: 1, text: '' },
  ]);
  await expect(cut(0, { op: 'merge', with: 'next' })).rejects.toThrow('no transcript covers');
  await expect(cut(1, { op: 'merge', with: 'next' })).rejects.toThrow('has a transcript');
});

test("a manifest's own segments merge with their neighbours in time, and cuts that make no sense are refused", async () => {
  const row = (offset, text, speaker) => ({ offset, duration: 2, text, speaker });
  const { call, clips, listed, cut } = await setUp([row(3, 'b', 'anna'), row(7, 'c', 'bob'), row(0, 'a', 'anna')]);
  const before = await listed();
  await expect(cut(0, { op: 'merge', with: 'next' })).rejects.toThrow('differ in their speaker');
  await expect(cut(1, { op: 'merge', with: 'next' })).rejects.toThrow('has no next clip');
  await expect(cut(0, { op: 'split', at: 1, words: 0 })).rejects.toThrow('runs from 3.000 s to 5.000 s');
  await expect(cut(0, { op: 'split', at: 4, words: 2 })).rejects.toThrow('has only 1 word');
  await expect(cut(0, { op: 'trim', end: 10.5 })).rejects.toThrow('runs from 0 to 10.000 s');
  await expect(cut(0, { op: 'trim', start: 5 })).rejects.toThrow('cannot run from');
  expect(await listed()).toEqual(before);

  const [{ id }] = await clips();
  await cut(0, { op: 'merge', with: 'previous' });
  expect(await listed()).toEqual([
    [7, 9, 'c'],
    [0, 5, 'a b'],
  ]);
  await expect(call('cutClip', { cut: { op: 'trim', id, end: 4 } })).rejects.toThrow('no longer a clip');
  expect((await call('recording', { id })).clips.map(({ start }) => start)).toEqual([0, 7]);
});

test('deleting removes a bare piece, but only excludes words or the last of a row', async () => {
  const { call, clips, cut } = await setUp([{ speaker: 'anna' }]);
  const segments = [1, 4].map((start) => ({ start, end: start + 1 }));
  await cut(0, { op: 'accept', ids: ['a.wav'], segments });
  await cut(0, { op: 'add', start: 8, end: 9 });
  await call('edit', { id: 'a.wav@4.000-5.000', text: 'typed' });
  for (const index of [1, 0]) await cut(index, { op: 'delete' });
  expect(await clips()).toMatchObject([
    { start: 4, excluded: true, text: 'typed' },
    { start: 8, excluded: false, speaker: 'anna' },
  ]);

  const alone = await setUp([{}]);
  await alone.cut(0, { op: 'accept', ids: ['a.wav'], segments: segments.slice(1) });
  await alone.cut(0, { op: 'delete' });
  expect(await alone.clips()).toMatchObject([{ start: 4, excluded: true }]);
});

test('words are found in scripts without spaces, and sharing a text loses none of it', () => {
  expect(wordsOf('今天天气很好。').join('|')).toMatch(/^今天\|天气\|.*。$/);
  expect(joinTexts(...shareWords('今天天气很好。', 2))).toBe('今天天气很好。');
  expect(joinTexts('안녕', '하세요')).toBe('안녕 하세요');
  expect(joinTexts(null, ' b')).toBe('b');
  const text = fc.string({ unit: fc.constantFrom(...'ab é,\t\n天气。ก😀ש') });
  const bare = (each) => each.replace(/\s/g, '');
  const property = fc.property(
    text,
    fc.nat(9),
    (each, count) => bare(joinTexts(...shareWords(each, count))) === bare(each),
  );
  fc.assert(property, { seed: 1 });
});
