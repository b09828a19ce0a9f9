import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { jsonLines, makeFolder, open, openManifest, seeded } from './dataset.js';

const good = { audio_filepath: 'good.wav', text: 'fine' };

test('reads a row, and keeps its other fields', async () => {
  const row = { audio_filepath: 'audio/a.wav', duration: 2.5, text: 'on', speaker: 7, label: 'x', words: [{ at: 1 }] };
  const { root, clips } = await openManifest('dev_manifest.json', `\n${jsonLines(row)}`);
  expect(clips).toEqual([
    {
      id: 'audio/a.wav',
      audio: join(root, 'audio/a.wav'),
      startSeconds: 0,
      durationSeconds: null,
      statedSeconds: 2.5,
      text: 'on',
      speaker: '7',
      split: 'dev',
      label: 'x',
      line: 2,
      extra: { words: [{ at: 1 }] },
    },
  ]);
});

test("takes a split from the row, else from the manifest's whole name", async () => {
  const rows = jsonLines({ ...good, split: 'test' }, good);
  const splitsIn = async (name) => (await openManifest(name, rows)).clips.map(({ split }) => split);
  expect(await splitsIn('train.json')).toEqual(['test', 'train']);
  expect(await splitsIn('night_train.json')).toEqual(['test', null]);
});

test.each([
  [{ offset: 0.1, duration: 0.2 }, 'a.wav@0.1-0.3', 0.1, 0.2],
  [{ offset: 0, duration: 3 }, 'a.wav@0-3', 0, 3],
  [{ offset: '61.2', duration: ' 3,5 ' }, 'a.wav@61.2-64.7', 61.2, 3.5],
  [{ offset: 4 }, 'a.wav@4-end', 4, null],
  [{ offset: 0, duration: null }, 'a.wav', 0, null],
  [{ offset: null, duration: 3 }, 'a.wav', 0, null],
])('%j is the span %s', async (times, id, startSeconds, durationSeconds) => {
  const { clips } = await openManifest('m.json', jsonLines({ audio_filepath: 'a.wav', ...times }));
  expect(clips).toMatchObject([{ id, startSeconds, durationSeconds }]);
});

test("reads Python's bare NaN as no value, and leaves the word alone in text", async () => {
  const line = '{"audio_filepath": "a.wav", "duration": NaN, "text": "\\"NaN\\", Infinity", "snr": -Infinity}';
  const { clips } = await openManifest('m.json', line);
  expect(clips).toMatchObject([{ statedSeconds: null, text: '"NaN", Infinity', extra: { snr: null } }]);
});

test('takes text, then text_filepath, then normalized_text', async () => {
  const rows = jsonLines(
    { audio_filepath: 'a.wav', text: '', text_filepath: 'text/a.txt' },
    { audio_filepath: 'b.wav', text_filepath: 'text/a.txt', normalized_text: 'unused' },
    { audio_filename: 'c.wav', normalized_text: 'normal' },
    { audio_filepath: ['d.wav'] },
    { audio_filepath: 'e.wav', text_filepath: 'text/gone.txt' },
  );
  const { root, texts, problems } = await openManifest('m.json', rows, { 'text/a.txt': 'from\na file\n' });
  expect(texts).toEqual(['', 'from a file', 'normal', null, null]);
  expect(problems).toMatchObject([{ file: join(root, 'text/gone.txt'), message: expect.stringContaining('e.wav') }]);
});

test.each([
  ['{"audio_filepath": "a.wav", "text": "cut', 'not valid JSON'],
  ["{'audio_filepath': 'a.wav'}", 'not valid JSON'],
  ['"a.wav"', 'not a JSON object'],
  ['{"wav": "a.wav"}', 'no audio_filepath'],
  ['{"audio_filepath": 7}', 'not a path'],
  ['{"audio_filepath": " "}', 'path is empty'],
  ['{"audio_filepath": "audio/"}', 'names a folder'],
  ['{"audio_filepath": "a\\u0000.wav"}', 'control character'],
  ['{"audio_filepath": ["l.wav", "r.wav"]}', 'lists 2 files'],
  ['{"audio_filepath": "s3://bucket/a.wav"}', 'is a URL'],
  ['{"audio_filepath": "sox a.sph -t wav - |"}', 'is a command'],
  ['{"audio_filepath": "a.wav", "duration": "long"}', 'The duration is "long"'],
  ['{"audio_filepath": "a.wav", "offset": -1}', 'before the start'],
  ['{"audio_filepath": "a.wav", "offset": 1, "duration": 0}', 'must be above 0'],
  ['{"audio_filepath": "a.wav", "offset": "1,234"}', 'may mean 1.234 or 1234'],
  ['{"audio_filepath": "a.wav", "text": ["a", "b"]}', 'not a string'],
  ['{"audio_filepath": "a.wav", "text": "caf\xe9"}', 'not valid UTF-8'],
])('%s is a problem, and the rest opens', async (line, cause) => {
  const content = Buffer.from(`${line}\n${jsonLines(good)}${line}\n${jsonLines(good)}`, 'latin1');
  const { root, clips, problems } = await openManifest('m.json', content);
  expect(clips.map(({ line }) => line)).toEqual([2, 4]);
  const problem = { file: join(root, 'm.json'), message: expect.stringContaining(cause) };
  expect(problems).toEqual([1, 3].map((line) => ({ ...problem, line })));
});

test('gives the line of a bad element of an indented array', async () => {
  const content = JSON.stringify([good, { text: 'alone' }, 7, good], null, 2);
  const { clips, problems } = await openManifest('m.json', content);
  expect(clips.map(({ line }) => line)).toEqual([2, 10]);
  expect(problems.map(({ line }) => line)).toEqual([6, 9]);
});

test('reads an array on one line that is longer than a line may be', async () => {
  const rows = Array.from({ length: 5000 }, (_, i) => ({ audio_filepath: `${i}.wav`, text: 'x'.repeat(1000) }));
  expect((await openManifest('m.json', JSON.stringify(rows))).ids).toEqual(rows.map((row) => row.audio_filepath));
});

test('gives the same clips however the objects are laid out', async () => {
  const layouts = [
    (rows) => jsonLines(...rows),
    (rows) => JSON.stringify(rows),
    (rows) => JSON.stringify(rows, null, 2),
    (rows) => `[\n${rows.map((row) => JSON.stringify(row)).join(',\n')}\n]\n`,
    (rows) => rows.map((row) => JSON.stringify(row, null, '\t')).join('\r\n'),
    (rows) => rows.map((row) => JSON.stringify(row)).join(''),
  ];
  const text = fc.string({ unit: fc.constantFrom(...'a {}[]",\\\n\u2028😀', 'NaN', 'null', '007') });
  const path = join(makeFolder(), 'm.json');
  await fc.assert(
    fc.asyncProperty(fc.array(text, { minLength: 1 }), fc.constantFrom(...layouts), async (texts, layOut) => {
      writeFileSync(path, layOut(texts.map((text, i) => ({ audio_filepath: `${i}.wav`, text, more: { text } }))));
      expect(await open(path)).toMatchObject({ texts, problems: [] });
    }),
    seeded,
  );
});

test('streams a long manifest in order, beginning with a small batch', async () => {
  const rows = Array.from({ length: 30_000 }, (_, i) => ({ audio_filepath: `${i}.wav`, text: 'word '.repeat(20) }));
  const { batches, ids } = await openManifest('m.json', jsonLines(...rows));
  const sizes = batches.map(({ clips }) => clips.length);
  expect(ids).toEqual(rows.map((row) => row.audio_filepath));
  expect(sizes[0]).toBeLessThan(1000);
  expect(Math.max(...sizes)).toBeLessThan(6000);
});
