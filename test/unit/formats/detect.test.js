import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { detectSources } from '../../../src/formats/detect.ts';
import { sourceName } from '../../../src/formats/read.ts';
import { jsonLines, makeFolder, onWindows, open } from './dataset.js';

const nemo = jsonLines({ audio_filepath: 'a.wav', duration: 1, text: 'yes|no, maybe' });

describe('recognising', () => {
  test.each([
    ['nemo', 'manifest.json', nemo],
    ['nemo', 'misnamed.csv', nemo],
    ['nemo', 'manifests/all.jsonl', nemo],
    ['nemo', 'unpacked/manifest.json', nemo],
    ['ljspeech', 'metadata.csv', 'a|It rained.|It rained.\n'],
    ['ljspeech', 'list.txt', 'wavs/a.wav|0|It rained.\n'],
    ['kss', 'transcript.v.1.4.txt', '1/1_0000.wav|비 3번|비 세 번|비 세 번|1.8|It rained.\n'],
    ['coqui-csv', 'all.csv', 'wav_filename,wav_filesize,transcript\na.wav,32044,hi\n'],
    ['coqui-csv', 'all.csv', 'a.wav,32044,hi\n'],
    ['tensorflow-asr', 'all.tsv', 'PATH\tDURATION\tTRANSCRIPT\na.wav\t1\thi\n'],
    ['tensorflow-asr', 'all.txt', 'a.wav\t1.5\thi\n'],
    ['esc50', 'meta/esc50.csv', 'filename,fold,target,category,esc10,src_file,take\n1-1-A-0.wav,1,0,dog,True,1,A\n'],
  ])('%s in %s, from the file or its folder', async (format, name, content) => {
    const root = makeFolder({ [name]: content, 'README.txt': 'A set of clips.\n', 'info.json': '{"version": 2}' });
    const source = [{ format, path: join(root, name) }];
    expect(await detectSources(join(root, name))).toEqual(source);
    expect(await detectSources(root)).toEqual(source);
  });

  test('a folder of audio, whatever other text lies in it', async () => {
    const root = makeFolder({
      'a.wav': '',
      'a.txt': 'b.wav|a transcript that looks like a row',
      'SPEAKERS.TXT': '14|F|train-clean-360|25.03|Kristin\n16|F|train-clean-360|25.11|Alys\n',
      'scores.csv': 'id,text\n1,good\n',
      'lengths.csv': 'a.wav,1.25\n',
      'rates.tsv': 'a.wav\t1.25\t16000\n',
    });
    expect(await detectSources(root)).toEqual([{ format: 'folder', path: root }]);
  });

  test('TFRecord shards, as a folder or one file', async () => {
    const root = makeFolder({ 'train-0.tfrecord': '', 'report.json': '{}' });
    const shard = join(root, 'train-0.tfrecord');
    expect(await detectSources(root)).toEqual([{ format: 'tfrecord', path: root }]);
    expect(await detectSources(shard)).toEqual([{ format: 'tfrecord', path: shard }]);
  });

  test.skipIf(onWindows)('the same source through a link', async () => {
    const root = makeFolder({ 'set/manifest.json': nemo });
    symlinkSync('set', join(root, 'folder'));
    symlinkSync('set/manifest.json', join(root, 'latest.json'));
    const source = await detectSources(join(root, 'set'));
    expect(await detectSources(join(root, 'folder'))).toEqual(source);
    expect(await detectSources(join(root, 'latest.json'))).toEqual(source);
  });

  test.skipIf(onWindows)('a manifest that a download cache links to a blob', async () => {
    const root = makeFolder({ 'blobs/9f3a': nemo, 'snapshot/a.wav': '' });
    symlinkSync('../blobs/9f3a', join(root, 'snapshot/manifest.json'));
    expect((await open(join(root, 'snapshot'))).clips[0].audio).toBe(join(root, 'snapshot/a.wav'));
  });
});

describe('a folder of splits', () => {
  const list = 'a|It rained.\n';
  const report = {
    'earmark-report.json': '{"audio_filepath": "a.wav"}',
    'tokens.txt': '| 1\na|b 2\n',
    speech_shape: 'a 1',
  };

  test.each([
    [{ 'train.json': nemo, 'dev.json': nemo }, ['dev', 'train']],
    [{ 'manifests/an4_train.json': nemo, 'manifests/an4_test.json': nemo, 'wav/a.wav': '' }, ['test', 'train']],
    [
      { 'data/train/metadata.csv': list, 'data/eval92/metadata.csv': list, 'data/lang/words.txt': 'a 1' },
      ['eval92', 'train'],
    ],
    [{ 'dev-clean/metadata.csv': list }, ['dev-clean']],
    [{ 'unpacked/metadata.csv': list }, [null]],
    [{ ...report, 'fold1/metadata.csv': list }, ['fold1']],
    [{ ...report, 'fold1.jsonl': nemo, 'shard.jsonl': nemo, 'audio/fold1/a.wav': '' }, ['fold1', null]],
  ])('%j gives the splits %j', async (files, splits) => {
    const { clips, sources } = await open(makeFolder(files));
    expect(clips.map(({ split }) => split)).toEqual(splits);
    for (const { path, format } of sources) expect(await detectSources(path)).toMatchObject([{ path, format }]);
  });

  test('is refused when the formats differ', async () => {
    const root = makeFolder({ 'train/metadata.csv': list, 'dev/manifest.json': nemo });
    await expect(detectSources(root)).rejects.toThrow('It holds 2 manifests');
  });

  test('loses no audio when only some subfolders have a manifest', async () => {
    const root = makeFolder({ 'ann/metadata.csv': list, 'ann/a.wav': '', 'bo/b.wav': '' });
    expect(await open(root)).toMatchObject({
      ids: ['ann/a.wav', 'bo/b.wav'],
      problems: [{ file: join(root, 'ann/metadata.csv') }],
    });
  });

  test('is never guessed from part of a name', async () => {
    const names = ['a.test.wav', 'dev_1.wav', 'harbour.wav', 'night_train_01.wav', 'train.wav'];
    const { clips } = await open(makeFolder(Object.fromEntries(names.map((name) => [name, '']))));
    expect(clips).toMatchObject(names.map((id) => ({ id, split: null })));
  });
});

describe('refusing', () => {
  const noise = Buffer.concat(Array.from({ length: 500 }, (_, i) => createHash('sha512').update(`${i}`).digest()));

  test.each([
    ['talk.SRT', '1\n00:00:04,000 --> 00:00:06,500\nHello\n', 'Open the folder'],
    ['empty.csv', '', 'is empty'],
    ['blank.csv', '\ufeff\r\n \r\n', 'is empty'],
    ['model.bin', noise, 'not a text file'],
    ['zeros.csv', Buffer.alloc(9_000_000), 'not a text file'],
    ['unmarked.csv', Buffer.from('a|It rained.\nb|We left.\n', 'utf16le'), 'UTF-16 with a byte-order mark'],
    ['sheet.xlsx', noise, 'Save it as CSV'],
    ['clips.zip', noise, 'Unpack it'],
    ['notes.txt', 'Record the rest.\nAsk Ann.\n', 'It is not a manifest'],
    ['twice.csv', 'wav_filename,transcript,Transcript\na.wav,x,y\n', 'line 1: Two columns are headed "Transcript"'],
  ])('%s', async (name, content, cause) => {
    const refusal = detectSources(join(makeFolder({ [name]: content }), name));
    await expect(refusal).rejects.toMatchObject({ code: 'bad-source', message: expect.stringContaining(cause) });
  });

  test('a missing path, and a folder with nothing to read', async () => {
    const root = makeFolder({ 'notes/ideas.txt': 'record something', '._a.wav': '' });
    await expect(detectSources(join(root, 'none'))).rejects.toThrow('no such file or folder');
    await expect(detectSources(root)).rejects.toThrow('no audio files');
  });

  test('a folder with several manifests, naming them', async () => {
    const root = makeFolder({ 'train.json': nemo, 'all.json': nemo });
    await expect(detectSources(root)).rejects.toThrow(/all\.json, train\.json.*several together/);
  });

  test.skipIf(onWindows)('a pipe, without waiting on it', async () => {
    const root = makeFolder({ 'a.wav': '' });
    execFileSync('mkfifo', [join(root, 'manifest.json'), join(root, 'a.txt'), join(root, 'b.wav')]);
    await expect(detectSources(join(root, 'manifest.json'))).rejects.toThrow('a pipe');
    expect(await open(root)).toMatchObject({ ids: ['a.wav'], problems: [{ file: join(root, 'b.wav') }] });
  });
});

test.each([
  ['folder', '/data/field notes v1.2', 'field notes v1.2'],
  ['ljspeech', '/data/LJSpeech-1.1/metadata.csv', 'LJSpeech-1.1'],
  ['nemo', '/data/an4/train.json', 'an4 / train'],
  ['nemo', '/data/an4/manifests/dev.json', 'an4 / dev'],
  ['esc50', '/data/ESC-50/meta/esc50.csv', 'ESC-50'],
  ['kss', '/data/kss/transcript.v.1.4.txt', 'kss'],
  ['tfrecord', '/data/shards', 'shards'],
])('%s at %s is called %s', (format, path, name) => {
  expect(sourceName({ format, path })).toBe(name);
});
