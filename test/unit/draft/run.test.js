import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { draftClips } from '../../../src/draft/run.ts';
import { exportFormats, wordTimeChoices } from '../../../src/export/options.ts';
import { verifyExport } from '../../../src/export/verify.ts';
import { contents, exportTo, inParts } from '../../support/export.js';
import { cliIn, manifest, openDataset, scratch, wav, writeFile } from '../../support/fixtures.js';
import { toySpeech, writeToyModel } from '../../support/toy-ctc.js';

/** The toy model hears only each frame's mean. A tone on top of each letter gives it a level. */
function audible(spoken) {
  const file = Buffer.from(toySpeech(spoken));
  for (let at = 44; at < file.length; at += 2)
    if (file.readInt16LE(at) > 0) file.writeInt16LE(file.readInt16LE(at) + (at % 4 ? 4000 : -4000), at);
  return file;
}

const said = ['good morning', 'the kettle is on', 'shut the door', 'see you later'];

async function setUp() {
  const folder = scratch();
  for (const [n, words] of said.entries()) writeFile(join(folder, `${n}.wav`), audible(words));
  const dataset = await openDataset(scratch(), folder);
  const request = { filter: [], model: writeToyModel(join(scratch(), 'toy')), language: null, redraft: false };
  /** `onProgress` is told how many clips are done, and can cancel. */
  const draft = (onProgress = () => {}) =>
    dataset.run('Drafting', 'clips', (job) => {
      const progress = (done) => onProgress(done, () => dataset.runtime.jobs.cancel(job.id));
      return draftClips(dataset, request, { ...job, progress }, { firstSaveSeconds: 3600 });
    });
  const texts = async () => (await dataset.catalogue.select(['text', 'draftBy'])).map((row) => [row.text, row.draftBy]);
  return { folder, dataset, request, draft, texts };
}

test('cancelling saves the drafts so far as one edit, and the next run does the rest', async () => {
  const { dataset, draft, texts } = await setUp();
  expect(await draft((done, cancel) => done === 1 && cancel())).toMatchObject({ drafted: 1, remaining: 3 });
  expect(await draft()).toMatchObject({ drafted: 3, remaining: 0 });
  expect(await texts()).toEqual(said.map((text) => [text, 'toy']));
  expect(dataset.editor.history().map(({ title }) => title)).toEqual([
    'Draft 1 clip with toy',
    'Draft 3 clips with toy',
  ]);
});

test('what is typed while the model listens stands, and silent and broken clips are listed', async () => {
  const { folder, dataset, draft, texts } = await setUp();
  writeFile(join(folder, '1.wav'), wav(16000, { sample: () => 0 }));
  await dataset.measure();
  rmSync(join(folder, '2.wav'));
  const report = await draft((done) => done === 1 && void dataset.editor.edit('0.wav', { text: 'typed' }));
  expect(Object.fromEntries(report.undrafted.map(({ id, code }) => [id, code]))).toEqual({
    '0.wav': 'changed',
    '1.wav': 'no-speech',
    '2.wav': 'broken',
  });
  expect((await texts()).map(([text]) => text)).toEqual(['typed', null, null, said[3]]);
});

test('an export with word times still reads back, in every format that can have them', async () => {
  const { dataset, request, draft } = await setUp();
  await draft();
  for (const format of exportFormats) {
    const folder = scratch();
    const exporting = exportTo(dataset, folder, { format, wordTimes: 'textgrid', model: request.model });
    if (wordTimeChoices(format).length === 0) await expect(exporting).rejects.toThrow('cannot have word times');
    else {
      expect((await exporting).wordTimes, format).toEqual({ format: 'textgrid', model: 'toy', clips: 4, without: [] });
      expect((await verifyExport(dataset.runtime, folder)).problems, format).toEqual([]);
    }
  }
});

test('word times and marks of drafts are the same when parts write them', async () => {
  const { dataset, request, draft } = await setUp();
  await draft();
  const [local, divided] = [scratch(), scratch()];
  const options = { format: 'shar', wordTimes: 'ctm', model: request.model, clipsPerShard: 2 };
  await exportTo(dataset, local, options);
  const parts = inParts(dataset, divided);
  await parts.plan(options);
  await parts.write(1, 1);
  expect((await parts.finish()).report.wordTimes.clips).toBe(4);
  expect(contents(divided)).toEqual(contents(local));
});

test('split --text cuts each chapter by its own text in one edit, and lists those it leaves', () => {
  const [folder, cli] = [scratch(), cliIn(scratch())];
  const pause = ` ${'_'.repeat(30)}`;
  for (const name of ['1', '2', '3']) writeFile(join(folder, `${name}.wav`), audible(said.slice(1, 3).join(pause)));
  writeFile(join(folder, '1.txt'), 'The kettle is on. Shut the door!');
  const path = manifest(
    folder,
    [{ name: '1.wav' }, { name: '2.wav', text: 'Shut the door.' }, { name: '3.wav' }].map((row) => ({
      text: '',
      ...row,
    })),
  );
  const split = () => cli('split', path, '--model', model, '--save', '--json', '--text');
  const model = writeToyModel(scratch());
  const first = split();
  expect(first.json().map(({ id, text }) => [id, text])).toEqual([
    ['1.wav', 'The kettle is on.'],
    ['1.wav', 'Shut the door!'],
    ['2.wav', 'Shut the door.'],
  ]);
  expect(first.status).toBe(1);
  expect(first.stderr).toMatch(/3.wav is left uncut. There is no 3.txt.*\nSaved: Split 2 recordings into 3 clips/);
  expect(split().stderr).toContain('1.wav is left uncut. It already has transcribed clips.');
});

test('split --text lists what it leaves out, and replaces transcribed clips only when told to', () => {
  const [folder, cli] = [scratch(), cliIn(scratch())];
  const talk = writeFile(join(folder, 'talk.wav'), audible(said.slice(0, 3).join(` ${'_'.repeat(30)}`)));
  const text = writeFile(
    join(folder, 'script.txt'),
    '\ufeffThe kettle is on.\r\nShut the door!\r\nNobody spoke of this.',
  );
  const split = (...more) =>
    cli('split', talk, '--text', text, '--model', writeToyModel(join(folder, 'toy')), '--save', '--json', ...more);
  const first = split();
  expect(first.json().map((clip) => clip.text)).toEqual(['The kettle is on.', 'Shut the door!']);
  expect(first.stderr).toMatch(/s: good morning\n.*\n +line 3: Nobody spoke of this/);
  expect(split()).toMatchObject({ status: 2, stderr: expect.stringContaining('--transcripts drop') });
  expect(split('--transcripts', 'drop').stderr).toContain('Nothing changed.');
});
