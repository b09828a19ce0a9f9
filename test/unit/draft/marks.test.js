// A draft stays marked as model-labelled, wherever it goes, until a person accepts it.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { exportFormats } from '../../../src/export/options.ts';
import { applyFix } from '../../../src/fixes/apply.ts';
import { fixSchema } from '../../../src/fixes/schema.ts';
import { Dataset } from '../../../src/project/dataset.ts';
import { inSource, textChange } from '../../../src/project/editor.ts';
import { cutClip } from '../../../src/split/cut-clips.ts';
import { exportTo } from '../../support/export.js';
import { cliIn, openDataset, scratch, wav, writeFile } from '../../support/fixtures.js';

const BY = 'some/model';

function rowsIn(folder, texts) {
  const rows = texts.map((text, n) => {
    writeFile(join(folder, `${n}.wav`), wav(16000 + n));
    return { audio_filepath: `${n}.wav`, text };
  });
  return writeFile(join(folder, 'manifest.jsonl'), rows.map((row) => `${JSON.stringify(row)}\n`).join(''));
}

async function drafted() {
  const [home, folder] = [scratch(), scratch()];
  const path = rowsIn(folder, ['by a person', '']);
  const dataset = await openDataset(home, path);
  await dataset.editor.commit(async () => {
    const change = { ...textChange(await dataset.catalogue.get('1.wav'), 'by a model'), draftBy: BY };
    return { changes: inSource(0, [change]) };
  });
  return { dataset, home, folder, path };
}

const marksOf = async ({ catalogue }) =>
  (await catalogue.select(['text', 'draftBy'])).map(({ text, draftBy }) => [text, draftBy]);
const fix = (dataset, rule) => applyFix(dataset, { filter: [], fix: fixSchema.parse(rule) });
const ONE_DRAFT = [
  ['by a person', null],
  ['by a model', BY],
];

test('every export lists its drafts, and those with a field keep the mark when they are opened', async () => {
  const { dataset } = await drafted();
  for (const format of exportFormats.filter((each) => each !== 'source')) {
    const folder = scratch();
    expect((await exportTo(dataset, folder, { format })).modelLabelled, format).toEqual([{ id: '1.wav', by: BY }]);
    if (['ljspeech', 'tensorflow-asr', 'npz'].includes(format)) continue;
    const again = await Dataset.open(dataset.runtime, [folder]);
    await again.read;
    expect(await marksOf(again), format).toEqual(ONE_DRAFT);
    await again.close();
  }
});

test('accepting a draft takes its mark out of the same export', async () => {
  const { dataset } = await drafted();
  const folder = scratch();
  await exportTo(dataset, folder, { format: 'nemo' });
  await fix(dataset, { kind: 'accept-drafts' });
  const { modelLabelled, splits } = await exportTo(dataset, folder, { format: 'nemo' });
  expect(modelLabelled).toEqual([]);
  expect(readFileSync(join(folder, `${splits[0].name}.jsonl`), 'utf8')).not.toContain(BY);
});

test("a source's own mark outlasts a bulk fix, and can be accepted", async () => {
  const folder = scratch();
  await exportTo((await drafted()).dataset, folder, { format: 'nemo' });
  const dataset = await openDataset(scratch(), folder);
  await fix(dataset, { kind: 'case', to: 'upper' });
  expect((await marksOf(dataset))[1]).toEqual(['BY A MODEL', BY]);
  await dataset.editor.revisit('undo');
  await fix(dataset, { kind: 'accept-drafts' });
  expect((await marksOf(dataset))[1]).toEqual(['by a model', null]);
  await dataset.editor.revisit('undo');
  expect(await marksOf(dataset)).toEqual(ONE_DRAFT);
});

test('a corrected manifest holds a draft only once it is accepted', async () => {
  const { dataset } = await drafted();
  const folder = scratch();
  const written = () => readFileSync(join(folder, 'manifest.jsonl'), 'utf8');
  expect((await exportTo(dataset, folder, { format: 'source' })).modelLabelled).toEqual([{ id: '1.wav', by: BY }]);
  expect(written()).not.toContain('by a model');
  await dataset.editor.edit('1.wav', { text: 'by a model' });
  await exportTo(dataset, folder, { format: 'source' });
  expect(written()).toContain('by a model');
});

test("both halves of a split draft are drafts, and so is their merger with a person's words", async () => {
  const { dataset } = await drafted();
  await cutClip(dataset, { op: 'split', id: '1.wav', at: 0.5, words: 1 });
  expect((await marksOf(dataset)).slice(1)).toEqual([
    ['by', BY],
    ['a model', BY],
  ]);
  await dataset.editor.edit('1.wav@0.000-0.500', { text: 'typed by' });
  await cutClip(dataset, { op: 'merge', id: '1.wav@0.000-0.500', with: 'next' });
  expect((await marksOf(dataset)).slice(1)).toEqual([['typed by a model', BY]]);
});

test('ls marks a draft, which gives way to a transcript that the source gains', async () => {
  const { home, folder, path } = await drafted();
  expect((await cliIn(home)('ls', path)).stdout).toMatch(/model-labelled +by a model/);
  rowsIn(folder, ['by a person', 'written since']);
  expect((await marksOf(await openDataset(home, path)))[1]).toEqual(['written since', null]);
});

test("taking another model's word does not accept a draft", async () => {
  const { dataset } = await drafted();
  await dataset.editor.edit('1.wav', { text: 'by one model', keepsDraft: true });
  expect((await marksOf(dataset))[1]).toEqual(['by one model', BY]);
});

test.each(['by a model', 'retyped'])("a corrected manifest clears the source's mark from %j", async (text) => {
  const [nemo, table, corrected] = [scratch(), scratch(), scratch()];
  const { dataset: first } = await drafted();
  const correct = async (folder, format) => {
    await exportTo(first, folder, { format });
    const dataset = await openDataset(scratch(), folder);
    await dataset.editor.edit((await dataset.catalogue.select(['id']))[1].id, { text });
    return exportTo(dataset, corrected, { format: 'source' });
  };
  await expect(correct(table, 'audiofolder')).rejects.toThrow('model_labelled_by');
  await correct(nemo, 'nemo');
  expect((await marksOf(await openDataset(scratch(), corrected)))[1]).toEqual([text, null]);
});
