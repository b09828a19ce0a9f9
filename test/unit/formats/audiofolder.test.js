import { join } from 'node:path';
import { expect, test } from 'vitest';
import { jsonLines, makeFolder } from './dataset.js';
import { corrected, openAll } from './opened.js';

test('splits come from folders, and never from the name of a clip', async () => {
  const root = makeFolder({
    'train/metadata.jsonl': jsonLines({
      file_name: 'clips/test_01.wav',
      transcription: 'null',
      speaker_id: 3,
      age: 40,
    }),
    'holdout/metadata.csv': 'file_name,transcription\nnight_train.wav,"Two, ""quoted""\nlines"\nb.wav,007\n',
  });
  const { sources, clips, causes } = await openAll(root);
  expect(sources.map(({ format }) => format)).toEqual(['audiofolder', 'audiofolder']);
  expect(causes).toEqual([]);
  expect(clips).toMatchObject([
    { split: 'holdout', text: 'Two, "quoted"\nlines' },
    { split: 'holdout', text: '007' },
    { split: 'train', text: 'null', speaker: '3', audio: join(root, 'train/clips/test_01.wav'), extra: { age: 40 } },
  ]);
});

test.each(['text', 'Sentence', 'transcript', 'raw_transcription', 'what_was_said'])(
  'the transcript may be in %s',
  async (name) => {
    const rows = ['It rained all day.', 'We left.'].map((text, n) => ({
      gender: 'f',
      file_name: `${n}.wav`,
      [name]: text,
    }));
    const csv = [Object.keys(rows[0]), ...rows.map(Object.values)].map((cells) => `${cells.join(',')}\n`).join('');
    for (const files of [{ 'metadata.jsonl': jsonLines(...rows) }, { 'metadata.csv': csv }]) {
      const { sources, clips } = await openAll(makeFolder(files));
      expect(sources[0].format).toBe('audiofolder');
      expect(clips.map(({ text }) => text)).toEqual(['It rained all day.', 'We left.']);
    }
  },
);

test('a set of labelled sounds has no transcripts, and a bad row is listed', async () => {
  const rows = jsonLines({ audio_file_name: 'a.wav', label: 'dog bark' }, { label: 'rain' });
  const { clips, causes } = await openAll(makeFolder({ 'metadata.jsonl': rows }));
  expect(clips).toMatchObject([{ id: 'a.wav', text: null, label: 'dog bark' }]);
  expect(causes).toEqual([expect.stringMatching(/^metadata.jsonl:2 /)]);
});

test("LJSpeech's metadata.csv is not taken for one", async () => {
  const { sources } = await openAll(makeFolder({ 'metadata.csv': 'file_name|text\na|It rained.\n', 'wavs/a.wav': '' }));
  expect(sources[0].format).toBe('ljspeech');
});

test.each([
  ['metadata.csv', 'file_name,sentence,age\na.wav,one,1\nb.wav,two,2\nc.wav,three,3\n'],
  [
    'metadata.jsonl',
    jsonLines(
      ...['a', 'b', 'c'].map((name, n) => ({
        file_name: `${name}.wav`,
        sentence: n === 2 ? 'three' : name,
        age: `${n + 1}`,
      })),
    ),
  ],
])('a corrected %s keeps its other fields', async (name, content) => {
  const { clips } = await corrected(makeFolder({ [name]: content }), { 'a.wav': 'Yes, "one"', 'b.wav': false });
  expect(clips.map(({ text, extra }) => [text, extra])).toEqual([
    ['Yes, "one"', { age: '1' }],
    ['three', { age: '3' }],
  ]);
});

test.each([
  ['metadata.csv', 'file_name,id,start,end,text\na.wav,7,61.2,64.2,We left.\n'],
  ['metadata.jsonl', jsonLines({ file_name: 'a.wav', id: 7, start: 61.2, end: 64.2, text: 'We left.' })],
])('a row of %s is the whole of the file beside it', async (name, content) => {
  const root = makeFolder({ [name]: content, 'a.wav': '', 'wavs/a.wav': '' });
  expect((await openAll(root)).clips).toMatchObject([
    { id: 'a.wav', audio: join(root, 'a.wav'), startSeconds: 0, durationSeconds: null, text: 'We left.' },
  ]);
});
