import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { maxTranscriptBytes, parseTranscript } from '../../../src/formats/transcript-files.ts';
import { empty, encoders, makeFolder, onWindows, open } from './dataset.js';

test('lists audio by name, without litter or paperwork', async () => {
  const audio = ['B.WAV', 'a.v2.flac', 'sub/c.mp3', 'sub/deep/d.opus'];
  const others = ['._B.WAV', '.DS_Store', '__MACOSX/e.wav', '.git/f.wav', 'README.txt', 'sub/License.TXT', 'cover.png'];
  const root = makeFolder(empty(...audio.toReversed(), ...others));
  const { clips, problems } = await open(root);
  expect(clips).toMatchObject(audio.map((id) => ({ id, audio: join(root, id), text: null })));
  expect(problems).toEqual([]);
});

test.each([
  ['night_train_01.wav', null, null],
  ['ann/a.wav', 'ann', null],
  ['night_train/a.wav', 'night_train', null],
  ['wavs/a.wav', null, null],
  ['Train/a.wav', null, 'train'],
  ['dev/ann/clips/a.wav', 'ann', 'dev'],
  ['ann/test/a.wav', 'ann', 'test'],
])('%s has the speaker %s and the split %s', async (name, speaker, split) => {
  expect((await open(makeFolder(empty(name)))).clips).toMatchObject([{ speaker, split }]);
});

test('pairs transcripts with audio', async () => {
  const root = makeFolder({
    ...empty('SA1.WAV', 'b.wav', 'b.flac', 'c.wav', 'd.wav', 'e.wav', 'f.wav', 'g.wav'),
    'sa1.TXT': '0 40000 The kettle is on.\n',
    'b.txt': encoders['UTF-16LE']('schön\r\nund gut\r\n'),
    'c.lab': 'from the lab',
    'c.txt': 'from the txt',
    'd.lab': '0 2500000 hh\n2500000 4000000 ay\n',
    'd.txt': 'hi',
    'e.wav.txt': '007',
    'f.txt': '\n',
  });
  expect(await open(root)).toMatchObject({
    texts: ['The kettle is on.', 'schön und gut', 'schön und gut', 'from the lab', 'hi', '007', '', null],
    problems: [],
  });
});

test.each([
  ['0 2500000 sil\n2500000 4000000 good\n4000000 9000000 day\n', 'good day'],
  ['0.00 0.25 good\n0.25 0.90 day\n', 'good day'],
  ['0,500000\t1,250000\tgood day\n', 'good day'],
  ['1914 1918 were the years', '1914 1918 were the years'],
  ['0 1 2 3', '0 1 2 3'],
  ['1 2 buckle my shoe\n3 4 shut the door', '1 2 buckle my shoe 3 4 shut the door'],
  ['  one  two\u2028three \n', 'one  two\u2028three'],
])('the transcript %j reads %j', (content, text) => {
  expect(parseTranscript(content).text).toBe(text);
});

test('reports transcripts that cannot be used, and keeps their clips', async () => {
  const root = makeFolder({
    ...empty('big.wav', 'latin.wav', 'unmarked.wav'),
    'big.txt': 'x'.repeat(maxTranscriptBytes * 2),
    'latin.txt': Buffer.from('ok\ncaf\xe9', 'latin1'),
    'unmarked.txt': Buffer.from('hello', 'utf16le'),
    'lonely.lab': 'nobody said this',
    'scores.tsv': 'rater\tscore\n',
  });
  const { texts, problems } = await open(root);
  const problem = (name, line, cause) => ({ file: join(root, name), line, message: expect.stringContaining(cause) });
  expect(texts).toEqual([null, null, null]);
  expect(problems).toEqual([
    { ...problem('big.txt', null, 'the limit is 1.0 MB'), hasClip: true },
    { ...problem('latin.txt', 2, 'not valid UTF-8'), hasClip: true },
    { ...problem('unmarked.txt', null, 'not text'), hasClip: true },
    problem('lonely.lab', null, 'no audio file'),
    problem('scores.tsv', null, 'may be a manifest'),
  ]);
});

test.skipIf(onWindows)('follows links, but lists no folder twice', async () => {
  const outer = makeFolder(empty('set/zoe/a.wav', 'disk/b.wav', 'beside.wav'));
  const root = join(outer, 'set');
  symlinkSync('zoe', join(root, 'alias'));
  symlinkSync('..', join(root, 'zoe/loop'));
  symlinkSync('..', join(root, 'up'));
  symlinkSync('../disk', join(root, 'more'));
  symlinkSync('.', join(outer, 'disk/again'));
  symlinkSync('nowhere.wav', join(root, 'dangling.wav'));
  symlinkSync('unmounted', join(root, 'away'));
  expect(await open(root)).toMatchObject({
    ids: ['dangling.wav', 'more/b.wav', 'zoe/a.wav'],
    problems: [{ file: join(root, 'away'), message: 'This link leads nowhere.' }],
  });
});
