import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { splitOfShard } from '../../../src/formats/shards/find.ts';
import { listTar } from '../../../src/formats/tar/list.ts';
import { scratch, writeFile } from '../../support/fixtures.js';
import { jsonLines, makeFolder, seeded } from './dataset.js';
import { bytesAt, member, openShards, tar, textsAt } from './shard-files.js';

const openTar = (...parts) => openShards(join(makeFolder({ 'a.tar': tar(...parts) }), 'a.tar'));

function pax(records) {
  const lines = Object.entries(records).map(([key, value]) => {
    const rest = Buffer.byteLength(` ${key}=${value}\n`);
    return `${rest + String(rest + String(rest).length).length} ${key}=${value}\n`;
  });
  return member('PaxHeader', lines.join(''), { type: 'x' });
}

describe('tar', () => {
  test('names and sizes come from USTAR prefixes, PAX records and GNU headers', async () => {
    const long = `${'한'.repeat(60)}/a`;
    const { ids, clips, problems } = await openTar(
      member('folder/', '', { type: '5' }),
      member('a.wav', 'one', { fields: { 345: 'deep/er' } }),
      pax({ mtime: 1.5, path: `${long}.wav` }),
      ['cut', 'two'],
      member('././@LongLink', `${long}b.wav\0`, { type: 'L' }),
      ['cut', 'three'],
      member('link.wav', '', { type: '2' }),
      pax({ size: 4 }),
      member('c.wav', 'four', { fields: { 124: '00000000000' } }),
      member('d.wav', 'five', { fields: { 124: [0x80, ...Array(10).fill(0), 4] } }),
    );
    expect(ids).toEqual(['deep/er/a', long, `${long}b`, 'c', 'd']);
    expect(await textsAt(clips)).toEqual(['one', 'two', 'three', 'four', 'five']);
    expect(problems).toEqual([]);
  });

  test('tars joined end to end are read whole', async () => {
    expect((await openTar(tar(['a.wav', '1']), Buffer.alloc(512 * 300), ['b.wav', '2'])).ids).toEqual(['a', 'b']);
  });

  test('a tar that is cut anywhere lists its whole members, and says so if it ends inside one', () => {
    const path = join(scratch(), 'a.tar');
    const whole = tar(...[0, 1, 2].map((n) => [`${n}.wav`, 'x'.repeat(512)]));
    fc.assert(
      fc.property(fc.integer({ min: 1, max: whole.length }), (size) => {
        const { members, problems } = listTar(writeFile(path, whole.subarray(0, size)));
        expect(members.length).toBe(Math.min(3, Math.floor(size / 1024)));
        expect(problems.length).toBe(size < 3072 && size % 1024 !== 0 ? 1 : 0);
      }),
      seeded,
    );
  });

  test('a compressed tar is named as such, whatever it is called', async () => {
    const packed = gzipSync(tar(['a.wav', '1']));
    const root = makeFolder({ 'a.tar.gz': packed, 'b.tar': packed });
    await expect(openShards(join(root, 'a.tar.gz'))).rejects.toThrow(/compressed archive.*decompress it/);
    expect((await openShards(join(root, 'b.tar'))).messages).toEqual([expect.stringContaining('gzip -d')]);
  });
});

describe('WebDataset', () => {
  test('the transcript is in .txt or .json, and other fields are kept', async () => {
    const { clips, problems } = await openTar(
      ['./v1.2/a.FLAC', 'A'],
      ['./v1.2/a.txt', '\ufeff"null\r\n'],
      ['./v1.2/._a.txt', 'litter'],
      ['b.json', '{"sentence": "two", "speaker_id": 7, "duration": 1.5, "id": "x", "snr": NaN, "lang": "en"}'],
      ['b.noisy.wav', 'noisy'],
      ['b.wav', 'B'],
      ['c.cls', '3'],
      ['c.mp3', 'C'],
    );
    expect(problems).toEqual([]);
    expect(clips).toMatchObject([
      { id: 'v1.2/a', text: '"null' },
      { id: 'b', text: 'two', speaker: '7', statedSeconds: 1.5, extra: { id: 'x', lang: 'en' } },
      { id: 'c', text: null, label: '3' },
    ]);
    expect(await textsAt(clips)).toEqual(['A', 'B', 'C']);
  });

  test('names with dots open as they were meant, and are reported', async () => {
    const { clips, messages } = await openTar(
      ...['take', 'take.1', 'take.2', 'v2.0 (clean)'].flatMap((name) => [
        [`${name}.txt`, name],
        [`${name}.wav`, name],
      ]),
    );
    expect(clips.map(({ id, text }) => [id, text])).toEqual((await textsAt(clips)).map((name) => [name, name]));
    expect(clips).toHaveLength(4);
    expect(messages).toEqual(Array(3).fill(expect.stringContaining('has a dot')));
  });

  test('separated members are joined, and reported', async () => {
    const { clips, messages } = await openTar(['a.wav', 'A'], ['b.wav', 'B'], ['a.txt', 'one'], ['b.txt', 'two']);
    expect(clips.map(({ text }) => text)).toEqual(['one', 'two']);
    expect(messages).toEqual(Array(2).fill(expect.stringContaining('not next to each other')));
  });

  test('a bad sample is a problem, and the rest open', async () => {
    const { ids, problems } = await openTar(
      ['a.txt', 'no audio'],
      ['b.json', '{'],
      ['b.wav', ''],
      ['c.txt', [0xff]],
      ['c.wav', ''],
      ['d.wav', ''],
    );
    expect(ids).toEqual(['d']);
    expect(problems.map(({ line, message }) => `${line} ${message}`)).toEqual([
      expect.stringMatching(/^1 .*no audio/),
      expect.stringMatching(/^2 .*not valid JSON/),
      expect.stringMatching(/^3 .*UTF-8/),
    ]);
  });

  test('shards open in numeric order, with the split of their name and not of their clips', async () => {
    const root = makeFolder({
      'dev-10.tar': tar(['b.wav', '']),
      'dev-2.tar': tar(['a.wav', '']),
      'part-0.tar': tar(['night_train_01.wav', '']),
    });
    expect((await openShards(root)).clips).toMatchObject([
      { id: 'a', split: 'dev', file: join(root, 'dev-2.tar') },
      { id: 'b', split: 'dev' },
      { split: null },
    ]);
  });

  test('an archive beside a dataset is not taken for it', async () => {
    const files = { 'manifest.jsonl': jsonLines({ audio_filepath: 'wavs/a.wav' }), 'wavs/a.wav': '' };
    expect((await openShards(makeFolder({ ...files, 'wavs.tar': tar(['a.wav', '']) }))).format).toBe('nemo');
  });
});

test.each([
  ['train-clean-100-00003.tar', 'train-clean-100'],
  ['train.clean.100-00000-of-00002.parquet', 'train.clean.100'],
  ['validation-00000-of-00001-3fa9c2.parquet', 'validation'],
  ['libri-test.tfrecord-00001-of-00004', 'test'],
  ['wav16_fold3.tfrecord.gz', 'fold3'],
  ['latest-00000.tar', null],
])('%s is of the split %s', (name, split) => expect(splitOfShard(name)).toBe(split));

describe('NeMo tarred', () => {
  const row = (name, shard, fields) => ({ audio_filepath: name, duration: 1, text: name, shard_id: shard, ...fields });

  test('-subN rows are segments of one member, and whatever does not match is reported', async () => {
    const root = makeFolder({
      'audio_0.tar': tar(['a.wav', 'A']),
      'audio_1.tar': tar(['b.wav', 'B'], ['stray.wav', '']),
      'tarred_audio_manifest.json': jsonLines(row('old.wav', 0)),
      'tarred_audio_manifest_version_1.json': jsonLines(
        row('a.wav', 0, { offset: 0 }),
        row('a-sub1.wav', 0, { offset: 2 }),
        row('b.wav'),
        row('b.wav', 0),
        row('c.wav', 2),
      ),
    });
    const { format, clips, messages } = await openShards(root);
    expect(format).toBe('nemo-tarred');
    expect(clips).toMatchObject([
      { id: 'a.wav@0-1' },
      { id: 'a.wav@2-3', startSeconds: 2, durationSeconds: 1 },
      { id: 'b.wav' },
    ]);
    expect(await textsAt(clips)).toEqual(['A', 'A', 'B']);
    expect(messages).toEqual([
      '"b.wav" is not in audio_0.tar.',
      'Its shard, audio_2.tar, is missing.',
      expect.stringContaining('"stray.wav"'),
    ]);
    expect((await openShards(join(root, 'audio_1.tar'))).clips).toEqual(clips);
  });

  test('buckets with only sharded manifests are one source, and not splits', async () => {
    const bucket = (n) => ({
      [`bucket${n}/audio_0.tar`]: tar([`${n}.wav`, `audio ${n}`]),
      [`bucket${n}/sharded_manifests/manifest_0.json`]: jsonLines(row(`${n}.wav`)),
    });
    const { clips, problems } = await openShards(makeFolder({ ...bucket(10), ...bucket(2) }));
    expect(await textsAt(clips)).toEqual(['audio 2', 'audio 10']);
    expect([clips.map(({ split }) => split), problems]).toEqual([[null, null], []]);
  });
});

describe('Shar', () => {
  const recording = { id: 'r', sources: [{ type: 'shar', channels: [0], source: '' }], duration: 1 };
  const features = { storage_type: 'shar', frame_shift: 0.01, start: 0, duration: 1 };
  const cut = (id, media) => ({ id, start: 0, duration: 1, channel: 0, supervisions: [], ...media, type: 'MonoCut' });

  test('lilcom features are not shown, and what is missing on either side is reported', async () => {
    const root = makeFolder({
      'cuts.000000.jsonl.gz': gzipSync(
        jsonLines(cut('x/a.1', { recording, features }), cut('b', { features }), cut('c', { recording })),
      ),
      'recording.000000.tar': tar(
        ['x/a.1.flac', 'A'],
        ['x/a.1.json', '{}'],
        ['b.nodata', ''],
        ['b.nometa', ''],
        ['d.wav', ''],
      ),
      'features.000000.tar': tar(['x/a.1.llc', ''], ['b.llc', '']),
      'recording.000001.tar': tar(),
    });
    const { format, clips, messages } = await openShards(root);
    expect([format, clips.length, clips[0].id, clips[0].features]).toEqual(['shar', 1, 'x/a.1', undefined]);
    expect((await bytesAt(clips[0].audio)).toString()).toBe('A');
    expect(messages).toEqual(
      [/only lilcom/, /nothing for the cut "c"/, /"d.wav"/, /cuts.000001.jsonl.gz/].map((pattern) =>
        expect.stringMatching(pattern),
      ),
    );
  });
});
