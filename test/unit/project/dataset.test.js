import { cpSync, readdirSync, readFileSync, renameSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Dataset } from '../../../src/project/dataset.ts';
import { parseFilter } from '../../../src/project/filter.ts';
import { manifest, openDataset, runtimeIn, scratch, wav, writeFile } from '../../support/fixtures.js';

const rows = [
  { name: 'a.wav', seconds: 1, text: 'Schön ist es', speaker: 'anna', duration: 9 },
  { name: 'b.wav', seconds: 2, text: "100% 'sure'; DROP TABLE clips", speaker: 'ben' },
  { name: 'c.wav', seconds: 3, text: '' },
];
const column = async (dataset, name, where = '') =>
  (await dataset.catalogue.select([name], parseFilter(where))).map((row) => row[name]);

test('measures what the audio holds, and names what is wrong with the rest', async () => {
  const folder = scratch();
  writeFile(join(folder, 'empty.wav'), '');
  const segments = [
    { name: 'b.wav', offset: 0.5, duration: 1 },
    { name: 'b.wav', offset: 6, duration: 1 },
  ];
  const dataset = await openDataset(
    scratch(),
    manifest(folder, [...rows, '{broken', { name: 'gone.wav' }, { name: 'empty.wav' }, ...segments]),
  );
  await dataset.measure();
  expect(await column(dataset, 'duration')).toEqual([1, 2, 3, null, null, 1, null]);
  expect(await column(dataset, 'problemCode', 'is:broken')).toEqual(['missing', 'empty-file', 'segment-out-of-range']);
  expect(dataset.badRows).toMatchObject([{ line: 4 }]);
});

test('filters treat text as text', async () => {
  const dataset = await openDataset(
    scratch(),
    manifest(scratch(), [...rows, String.raw`{"audio_filepath":"d.wav","text":"half \ud83d a pair \\ud800"}`]),
  );
  await dataset.measure();
  const expected = {
    'SCHO\u0308N': ['a.wav'],
    'text~%': ['b.wav'],
    [`"'sure'; drop"`]: ['b.wav'],
    'char=S': ['a.wav'],
    'speaker!=anna duration<=3': ['b.wav', 'c.wav'],
    'speaker=""': ['c.wav', 'd.wav'],
    'speaker in (ben, nobody)': ['b.wav'],
    'is:untranscribed': ['c.wav'],
    'text!~e duration=3': ['c.wav'],
  };
  for (const [where, ids] of Object.entries(expected)) expect(await column(dataset, 'id', where), where).toEqual(ids);
  expect(await column(dataset, 'text', 'id=d.wav')).toEqual(['half \uFFFD a pair \\ud800']);
});

test('edits survive reopening, by folder or by manifest, and re-ordering the manifest', async () => {
  const [home, folder] = [scratch(), scratch()];
  const path = manifest(folder, rows);
  const source = readFileSync(path);
  const dataset = await openDataset(home, path);
  await dataset.editor.edit('a.wav', { text: 'fixed' });
  await dataset.editor.edit('b.wav', { excluded: true });
  expect(readFileSync(path)).toEqual(source);
  expect(readdirSync(folder)).toHaveLength(4);

  manifest(folder, rows.toReversed());
  const again = await openDataset(home, folder);
  expect(await column(again, 'id', 'text=fixed is:edited')).toEqual(['a.wav']);
  expect(await column(again, 'id', 'is:excluded')).toEqual(['b.wav']);
  expect(await again.editor.revisit('undo')).toEqual({ description: 'Exclude b.wav', count: 1, ids: ['b.wav'] });
  await dataset.catchUp();
  expect(await column(dataset, 'id', 'is:excluded')).toEqual([]);
});

test('a source that changed under an edit is a conflict until the edit is saved again', async () => {
  const [home, folder] = [scratch(), scratch()];
  const first = await openDataset(home, manifest(folder, rows));
  await first.editor.edit('a.wav', { text: 'mine' });
  await first.editor.edit('c.wav', { text: 'gone soon' });
  const dataset = await openDataset(home, manifest(folder, [{ ...rows[0], text: 'theirs' }, rows[1]]));
  expect(await dataset.catalogue.get('a.wav')).toMatchObject({ text: 'mine', sourceText: 'theirs', conflict: true });
  expect((await dataset.projectProblems()).map(({ message }) => message)).toEqual([
    expect.stringContaining('"c.wav" was edited'),
  ]);
  await dataset.editor.edit('a.wav', { text: 'mine' });
  expect(await dataset.catalogue.get('a.wav')).toMatchObject({ text: 'mine', conflict: false });
});

test('rows that name the same audio get ids that do not depend on their order', async () => {
  const twins = [rows[0], { name: 'a.wav', text: 'other words' }, { name: 'a.wav', text: 'other words' }, rows[1]];
  const idsOf = async (order) => column(await openDataset(scratch(), manifest(scratch(), order)), 'id');
  const [forward, backward] = [await idsOf(twins), await idsOf(twins.toReversed())];
  expect(new Set(forward).size).toBe(4);
  expect(forward[3]).toBe('b.wav');
  expect(backward[3]).toBe(forward[0]);
  expect(backward.toSorted()).toEqual(forward.toSorted());
});

test('an edit holds whether its source is opened alone or with others', async () => {
  const home = scratch();
  const [train, dev] = ['train.json', 'dev.json'].map((file) => manifest(scratch(), rows.slice(0, 1), file));
  await (await openDataset(home, dev)).editor.edit('a.wav', { text: 'edited alone' });
  const both = await openDataset(home, train, dev);
  expect(await both.catalogue.select(['id', 'split', 'text'])).toMatchObject([
    { id: '1:a.wav', split: 'train', text: rows[0].text },
    { id: '2:a.wav', split: 'dev', text: 'edited alone' },
  ]);
  await both.editor.edit('1:a.wav', { excluded: true });
  expect(await column(await openDataset(home, train), 'excluded')).toEqual([true]);
  expect((await both.editor.revisit('undo')).ids).toEqual(['1:a.wav']);
  expect((await both.editor.revisit('undo')).ids).toEqual(['2:a.wav']);
});

test('measurements are cached until the file changes, and a damaged cache is rebuilt', async () => {
  const [home, folder] = [scratch(), scratch()];
  const path = manifest(folder, rows.slice(0, 1));
  const audio = join(folder, 'a.wav');
  const measure = async () => {
    const dataset = await openDataset(home, path);
    await dataset.measure();
    const { sampleRate } = await dataset.catalogue.get('a.wav');
    await dataset.close();
    return { cache: dataset.projects[0].cacheFolder, rate: sampleRate };
  };
  utimesSync(audio, 1000, 1000);
  const { cache } = await measure();
  const cacheInode = () => statSync(join(cache, readdirSync(cache)[0])).ino;
  const first = cacheInode();
  expect([(await measure()).rate, cacheInode()]).toEqual([16000, first]);
  utimesSync(writeFile(audio, wav(16000, { rate: 8000 })), 1000, 1000);
  expect((await measure()).rate).toBe(8000);
  const file = writeFile(join(cache, readdirSync(cache)[0]), 'not parquet');
  expect((await measure()).rate).toBe(8000);
  expect(statSync(file).size).toBeGreaterThan(100);
});

test('a named project follows its dataset when that moves, and refuses another', async () => {
  const [runtime, folder] = [runtimeIn(scratch()), scratch()];
  const project = join(folder, 'project');
  manifest(join(folder, 'old'), rows);
  const dataset = await Dataset.open(runtime, [join(folder, 'old')], { projectFolder: project });
  await dataset.editor.edit('a.wav', { text: 'kept' });
  await dataset.close();

  cpSync(join(folder, 'old'), join(folder, 'copy'), { recursive: true });
  await expect(Dataset.open(runtime, [join(folder, 'copy')], { projectFolder: project })).rejects.toThrow(
    /belongs to .*old/,
  );
  renameSync(join(folder, 'old'), join(folder, 'new'));
  await expect(Dataset.open(runtime, [project])).rejects.toThrow(/is not there/);
  await (await Dataset.open(runtime, [join(folder, 'new')], { projectFolder: project })).close();
  expect(await column(await openDataset(scratch(), project), 'text', 'id=a.wav')).toEqual(['kept']);
});

test('a project from a newer format is refused untouched', async () => {
  const file = writeFile(join(scratch(), 'project.json'), '{"earmarkProject": 3}');
  await expect(Dataset.open(runtimeIn(scratch()), [file])).rejects.toThrow(/newer Earmark/);
  expect(readFileSync(file, 'utf8')).toBe('{"earmarkProject": 3}');
});
