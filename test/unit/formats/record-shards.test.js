import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { deflateSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { loadClip } from '../../../src/audio/decode.ts';
import { batchTensors } from '../../../src/export/batch-tensors.ts';
import { bytesOf } from '../../../src/export/byte-sink.ts';
import { featurePresets } from '../../../src/features/presets.ts';
import { nemoTarredWriter } from '../../../src/formats/nemo-tarred/write.ts';
import { npyPieces } from '../../../src/formats/npz/npy.ts';
import { writeNpz } from '../../../src/formats/npz/archive.ts';
import { readMetadata } from '../../../src/formats/parquet/chunks.ts';
import { parquetWriter } from '../../../src/formats/parquet/write.ts';
import { sharWriter } from '../../../src/formats/shar/write.ts';
import { ShardFile, withShard } from '../../../src/formats/shards/shard-file.ts';
import { loadStoredFeatures } from '../../../src/formats/stored-features.ts';
import { tfrecordWriter, writeRecord } from '../../../src/formats/tfrecord/write.ts';
import { webdatasetWriter } from '../../../src/formats/webdataset/write.ts';
import { recipeSchema } from '../../../src/recipes/schema.ts';
import { scratch, writeFile } from '../../support/fixtures.js';
import { makeFolder, seeded } from './dataset.js';
import { bytesAt, openShards, writeShard, written } from './shard-files.js';

const recipe = recipeSchema.parse({ features: featurePresets['kaldi-fbank'] });
const ramp = (count, first = 0) => Float32Array.from({ length: count }, (_, n) => (first + n) / 1024);
const settingsFor = (store, folder = scratch()) => ({ recipe, store, codec: 'wav', blankId: 0, folder });
const spanOf = ({ audio }) => ({ path: audio, startSeconds: 0, durationSeconds: null });

function exampleOf({ frames = 2, width = 3, audio = Buffer.from('audio'), ...clip }, index, store = 'both') {
  const fields = {
    id: `c${index}`,
    text: '',
    speaker: '',
    label: '',
    split: 'train',
    tokens: [],
    classId: -1,
    speakerId: 0,
  };
  return {
    clip: { ...fields, key: `k${index}`, span: { path: 'a.wav' }, ...clip },
    sampleRateHz: 16000,
    sampleCount: frames * 160,
    samples: ramp(frames * 160, index),
    audio: store === 'features' ? null : async () => audio,
    features: store === 'audio' ? null : { data: ramp(frames * width, index), shape: [frames, width] },
    secondFeatures: null,
  };
}

/** Counts the bytes read from shards from now on. */
function watchReads() {
  const spy = vi.spyOn(ShardFile.prototype, 'read');
  return () => {
    const bytes = spy.mock.calls.reduce((sum, [, size]) => sum + size, 0);
    spy.mockRestore();
    return bytes;
  };
}

describe('what is written opens again', () => {
  const name = fc.string({ unit: 'grapheme', minLength: 1, maxLength: 12 }).map((text) => `<${text}>`);
  const clip = fc.record({
    id: fc.oneof(name, fc.constantFrom('a.b/../c', 'x-sub1.wav', 'é'.repeat(200))),
    text: fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('null', ' "a"\r\n', '\ufeffa\u2028b')),
    speaker: fc.oneof(name, fc.constant('')),
    label: fc.oneof(name, fc.constant('')),
    tokens: fc.array(fc.nat(500)),
    frames: fc.integer({ min: 1, max: 70 }),
    width: fc.integer({ min: 1, max: 70 }),
    audio: fc.uint8Array({ minLength: 1, maxLength: 1100, size: 'max' }),
  });
  const everyStore = ['audio', 'features', 'both'];

  test.each([
    ['parquet', parquetWriter, everyStore],
    ['shar', sharWriter, everyStore],
    ['nemo-tarred', nemoTarredWriter, ['audio']],
    ['webdataset', webdatasetWriter, everyStore],
    ['tfrecord', tfrecordWriter, everyStore],
  ])('%s', async (format, writer, stores) => {
    const root = scratch();
    let run = 0;
    const roundTrip = async (given, store) => {
      const folder = join(root, String(run++));
      const examples = given.map((one, index) => exampleOf(one, index, store));
      await writeShard(writer, examples, settingsFor(store, folder));
      const opened = await openShards(folder);
      expect([opened.format, opened.problems, opened.clips.length]).toEqual([format, [], given.length]);
      for (const [index, { id, text, speaker, label, frames, width, audio }] of given.entries()) {
        const back = opened.clips[index];
        expect(back).toMatchObject({
          id,
          text,
          speaker: speaker || null,
          label: label || null,
          split: 'train',
          statedSeconds: frames / 100,
        });
        expect(back.audio && (await bytesAt(back.audio)).toString('hex')).toBe(
          store === 'features' ? null : Buffer.from(audio).toString('hex'),
        );
        const values = examples[index].features?.data;
        expect(back.features && (await loadStoredFeatures(back.features))).toEqual(values && { frames, width, values });
      }
    };
    await fc.assert(
      fc.asyncProperty(fc.array(clip, { minLength: 1, maxLength: 6 }), fc.constantFrom(...stores), roundTrip),
      { ...seeded, numRuns: 20 },
    );
  });

  test.each([
    ['parquet', parquetWriter],
    ['shar', sharWriter],
    ['nemo-tarred', nemoTarredWriter],
    ['webdataset', webdatasetWriter],
  ])('%s is listed without reading its audio', async (_, writer) => {
    const settings = settingsFor('audio');
    await writeShard(
      writer,
      [0, 1, 2, 3].map((n) => exampleOf({ audio: Buffer.alloc(500_000, 1) }, n, 'audio')),
      settings,
    );
    const bytesRead = watchReads();
    expect((await openShards(settings.folder)).clips).toHaveLength(4);
    expect(bytesRead()).toBeLessThan(30_000);
  });
});

describe('Parquet', () => {
  const groupSizes = async (sizes) => {
    const examples = sizes.map((size, n) => exampleOf({ audio: Buffer.alloc(size) }, n, 'audio'));
    const [{ path }] = await writeShard(parquetWriter, examples, settingsFor('audio'));
    return (await withShard(path, readMetadata)).row_groups.map((group) => Number(group.num_rows));
  };

  test('row groups are bounded by rows and by bytes', async () => {
    expect(await groupSizes(Array(230).fill(10))).toEqual([100, 100, 30]);
    expect(await groupSizes([15e6, 15e6, 15e6, 10])).toEqual([2, 2]);
    expect(await groupSizes([])).toEqual([]);
  });

  test('a cut shard and a Git LFS pointer are named, and the other shards open', async () => {
    const [{ bytes }] = await writeShard(parquetWriter, [exampleOf({}, 0)], settingsFor('both'));
    const root = makeFolder({
      '0.parquet': bytes.subarray(0, -9),
      '1.parquet': 'version https://git-lfs.github.com/spec/v1',
      '2.parquet': bytes,
    });
    expect(await openShards(root)).toMatchObject({
      ids: ['c0'],
      messages: [expect.stringContaining('cut short'), expect.stringContaining('git lfs pull')],
    });
  });
});

test.each([
  ['parquet', parquetWriter],
  ['webdataset', webdatasetWriter],
  ['tfrecord', tfrecordWriter],
])('a damaged byte in a %s shard never stops the reader', async (_, writer) => {
  const [{ path, bytes }] = await writeShard(
    writer,
    [0, 1].map((n) => exampleOf({}, n, 'audio')),
    settingsFor('audio'),
  );
  await fc.assert(
    fc.asyncProperty(fc.nat(bytes.length - 1), fc.nat(255), async (at, value) => {
      const { clips, problems } = await openShards(writeFile(path, Buffer.from(bytes).fill(value, at, at + 1)));
      expect(clips.length === 2 || problems.length > 0).toBe(true);
    }),
    seeded,
  );
});

describe('TFRecord', () => {
  const record = (fields) =>
    written((sink) =>
      writeRecord(
        sink,
        Object.entries(fields).map(([name, value]) => [
          name,
          value.kind ? value : { kind: 'bytes', content: Buffer.from(value) },
        ]),
      ),
    );

  test("TensorFlowASR's indices are spelled with the tokens.txt beside them", async () => {
    const records = ['1 2 3 4 5', '1 9'].map((indices, n) => record({ path: `${n}.wav`, audio: 'x', indices }));
    const root = makeFolder({
      'eval_1.tfrecord': deflateSync(Buffer.concat(records)),
      'tokens.txt': '<blank>\na\n<space>\nb\n<0xC3>\n<0xA9>\n',
    });
    const { clips, problems } = await openShards(root);
    expect(clips).toMatchObject([{ id: '0.wav', text: 'a bé', split: 'eval' }, { text: null }]);
    expect(problems).toMatchObject([{ line: 2, message: expect.stringContaining('"9"') }]);
    rmSync(join(root, 'tokens.txt'));
    expect((await openShards(root)).clips[0]).toMatchObject({ text: null, extra: { indices: '1 2 3 4 5' } });
  });

  test('bare samples in a GZIP file decode', async () => {
    const samples = ramp(800);
    const sr = { kind: 'ints', content: Uint8Array.of(0x80, 0x7d) };
    const root = makeFolder({ 'a.tfrecord.gz': gzipSync(record({ signal_raw: bytesOf(samples), sr })) });
    const [clip] = (await openShards(root)).clips;
    expect(Array.from((await loadClip(spanOf(clip), 16000)).samples)).toEqual(Array.from(samples));
  });

  test('a compressed file is inflated once for its clips in order, and any order gives the same bytes', async () => {
    const audio = Array.from({ length: 40 }, () => randomBytes(600_000));
    const file = deflateSync(Buffer.concat(audio.map((bytes) => record({ audio: bytes }))), { level: 0 });
    const { clips } = await openShards(makeFolder({ 'a.tfrecord': file }));
    const matches = async (index) => (await bytesAt(clips[index].audio)).equals(audio[index]);
    const bytesRead = watchReads();
    for (const index of audio.keys()) expect([await matches(index), await matches(index)]).toEqual([true, true]);
    expect(bytesRead()).toBe(file.length);

    // Two runs that take turns, as when a worker is handed the rest of an earlier job, each go forwards.
    const bytesReadInTurns = watchReads();
    for (let index = 0; index < 20; index++)
      expect([await matches(index + 20), await matches(index)]).toEqual([true, true]);
    expect(bytesReadInTurns()).toBeLessThan(2 * file.length);
    expect(await Promise.all([0, 39, 1, 20].map(matches))).toEqual(Array(4).fill(true));
  });

  test('a compressed file that is cut gives the records before the cut', async () => {
    const file = gzipSync(Buffer.concat([0, 1, 2].map(() => record({ audio: randomBytes(1000) }))));
    const { clips, problems } = await openShards(makeFolder({ 'a.tfrecord': file.subarray(0, -300) }));
    expect([clips.length, problems]).toMatchObject([
      2,
      [{ line: 3, message: 'The file ends in the middle of this record.' }],
    ]);
  });
});

describe('npz', () => {
  const examples = [2, 5].map((frames, n) => exampleOf({ frames, text: `말 ${'😀'.repeat(n)}` }, n));
  const batchFolder = (collate, others) => {
    const used = recipeSchema.parse({ features: featurePresets['kaldi-fbank'], collate });
    const batch = written((sink) => writeNpz(sink, batchTensors(examples, used, 0)));
    return makeFolder({ 'dev-00000.npz': batch, 'earmark-report.json': JSON.stringify({ recipe: used }), ...others });
  };

  test.each(['time-band', 'time-band-channel', 'band-time'])('%s features lose their padding', async (featureAxes) => {
    const { clips } = await openShards(batchFolder({ featureAxes, lengthsSuffix: '_len' }));
    for (const [n, { clip, features }] of examples.entries()) {
      const [frames, width] = features.shape;
      expect(clips[n]).toMatchObject({
        id: clip.id,
        text: clip.text,
        split: 'dev',
        audio: null,
        statedSeconds: frames / 100,
        features: { hopSeconds: 0.01 },
      });
      expect(await loadStoredFeatures(clips[n].features)).toEqual({ frames, width, values: features.data });
    }
  });

  test('so do waveforms', async () => {
    const { clips } = await openShards(batchFolder({ arrays: { wav: 'samples' } }));
    expect(Array.from((await loadClip(spanOf(clips[0]), 16000)).samples)).toEqual(Array.from(examples[0].samples));
  });

  test('batches without their report say what they need', async () => {
    const { messages } = await openShards(batchFolder({}, { 'earmark-report.json': '{' }));
    expect(messages).toEqual([expect.stringContaining('earmark-report.json')]);
  });
});

describe('stored .npy features', () => {
  const load = (data, shape, ...edit) => {
    const [header, values] = npyPieces({ data, shape });
    const edited = Buffer.from(header.toString('latin1').replace(...edit), 'latin1');
    return loadStoredFeatures({
      path: writeFile(join(scratch(), 'a.npy'), Buffer.concat([edited, bytesOf(values)])),
      encoding: 'npy',
    });
  };
  const expected = { frames: 2, width: 2, values: Float32Array.of(1, -2, 0.5, 2 ** -24) };

  test('other float types, orders and spare axes give the same matrix', async () => {
    expect(await load(Float64Array.from(expected.values), [1, 2, 2])).toEqual(expected);
    expect(await load(Int16Array.of(0x3c00, 0xc000, 0x3800, 1), [2, 2, 1], '<i2', '<f2')).toEqual(expected);
    expect(await load(Float32Array.of(1, 0.5, -2, 2 ** -24), [2, 2], 'False', 'True ')).toEqual(expected);
  });

  test('a shape that the file cannot fill is refused before anything is allocated', async () => {
    await expect(load(ramp(4), [1e9, 1e9])).rejects.toThrow('end before');
    await expect(load(ramp(4), [4])).rejects.toThrow('not a matrix');
  });
});
