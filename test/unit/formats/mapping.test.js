import { join } from 'node:path';
import { expect, test } from 'vitest';
import { detectSources } from '../../../src/formats/detect.ts';
import { previewMapping } from '../../../src/formats/table/mapping.ts';
import { empty, jsonLines, makeFolder, open } from './dataset.js';

const save = (content) => join(makeFolder({ 'own.txt': content, ...empty('a.wav', 'b.wav') }), 'own.txt');
const segment = { id: 'a.wav@1.5-4', startSeconds: 1.5, durationSeconds: 2.5 };

test.each([
  ['Who;Recording;Sentence\nann;a.wav;It rained.', { id: 'a.wav', extra: { Who: 'ann' } }],
  [',x,y,z\n0,train,It rained.,a.wav\n1,dev,We left.,b.wav', { split: 'train' }],
  ['uid,spk,wav,wrd\nu1,ann,a.wav,It rained.', { id: 'u1', speaker: 'ann' }],
  ['sentence,utt\nIt rained.,a', { id: 'a' }],
  ['path,start,end,duration,text\na.wav,1.5,4,2.5,It rained.', segment],
  ['file,begin_ms,end_ms,text\na.wav,1500,4000,It rained.', segment],
  ['file,start,stop,text\na.wav,1500,4000,It rained.', segment],
  ['file\tfrom\tto\ttext\na.wav\t0:01.5\t00:00:04\tIt rained.', segment],
  ['It rained.\tann\ta.wav\t1.5\t4.0\nWe left.\tbo\tb.wav\t0.5\t2.0', { ...segment, speaker: 'ann' }],
  ['It rained.|a\nWe left.|b', { id: 'a' }],
  ['a.wav,Yes, please\nb.wav,No, thanks', { text: 'Yes, please' }],
  ['a.wav\nb.wav', { id: 'a.wav', text: null }],
  ['slice,fsID,class\na.wav,100032,dog bark', { text: null, label: 'dog bark' }],
  [jsonLines({ key: 'k', wav: 'a.wav', txt: 'It rained.', snr: 3 }), { id: 'k', extra: { snr: 3 } }],
  [jsonLines({ audio: { path: 'a.wav' }, sentence: 'It rained.', start: 1.5, duration: 2.5 }), segment],
])('guesses the columns of %j', async (content, fields) => {
  const path = save(content);
  const { format, clips, problems } = await open(path);
  expect([format, problems]).toEqual(['table', []]);
  expect(clips[0]).toMatchObject({ audio: join(path, '../a.wav'), text: 'It rained.', ...fields });
  const preview = await previewMapping(path);
  expect(preview).toMatchObject({ clips, fault: null });
  expect((await open(path, preview.mapping)).clips).toEqual(clips);
});

test('a mapping overrides the guess field by field', async () => {
  const path = save('clip,text,English Text,speaker,length\na.wav,Es regnete.,It rained.,ann,150\n');
  const { clips } = await open(path, { text: 'english text', speaker: null, label: '4', timeUnit: 'milliseconds' });
  expect(clips).toMatchObject([
    { text: 'It rained.', speaker: null, label: 'ann', statedSeconds: 0.15, extra: { text: 'Es regnete.' } },
  ]);
});

test.each([
  ['a|It rained.|1.25\nb|We left.|0.90\n', { audio: '1', text: '2', duration: '3' }],
  ['a|$5|five dollars\nb|We left.|\n', { audio: '1', text: '3', speaker: null }],
  ['client_id\tpath\tsentence\nc\ta.mp3\t"Wait\n', { audio: 'path', text: 'sentence', speaker: 'client_id' }],
  [
    jsonLines({ audio_filepath: 'a.wav', offset: 1, duration: 2, text: 'hi' }),
    { audio: 'audio_filepath', start: 'offset' },
  ],
])("starts from the own format's reading of %j", async (content, mapping) => {
  const path = save(content);
  const clips = (await open(path)).clips.map(({ id, audio, text, statedSeconds }) => ({
    id,
    audio,
    text,
    statedSeconds,
  }));
  expect(await previewMapping(path)).toMatchObject({ mapping, clips });
});

test('shows the first rows of a long table, with their problems', async () => {
  const path = save(`who,clip,start,end\nann,a.wav,3,2\n${'ann,a.wav,1,2\n'.repeat(50)}ann,,1,2\n`);
  const { rows, clips, problems } = await previewMapping(path);
  expect([rows.length, clips.length, rows[0]]).toEqual([8, 8, ['ann', 'a.wav', '3', '2']]);
  expect(problems).toMatchObject([{ line: 2 }]);
});

test('a table that cannot be guessed names its columns', async () => {
  const path = save('take,score\nfirst,3\n');
  expect(await detectSources(path)).toEqual([{ format: 'table', path }]);
  const message = expect.stringMatching(/"take", "score".*--column audio=NAME/);
  await expect(open(path)).rejects.toMatchObject({ code: 'bad-source', message });
  expect(await previewMapping(path)).toMatchObject({ columns: ['take', 'score'], clips: [], fault: message });
  await expect(open(path, { audio: 'wav' })).rejects.toThrow('no column "wav"');
});

test('a segment with one boundary missing is a problem, and one with neither is the whole file', async () => {
  const { ids, problems } = await open(save('clip,start,end\na.wav,,2\na.wav,1,NaN\nb.wav,,\n'));
  expect([ids, problems.map(({ line }) => line)]).toEqual([['b.wav'], [2, 3]]);
});
