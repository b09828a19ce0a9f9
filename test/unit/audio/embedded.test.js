import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { decodeMono, loadClip, measureAudio } from '../../../src/audio/decode.ts';
import { embeddedPath, packedPath, parseAudioPath, readPathBytes } from '../../../src/audio/embedded.ts';
import {
  dataChunk,
  decode,
  fixture,
  fixtureBytes,
  fixtureSamples,
  formatChunk,
  largestDifference,
  riff,
  span,
  temporaryFiles,
} from './helpers.js';

const { write } = temporaryFiles();
const names = [
  'speech.wav',
  'long.flac',
  'long.mp3',
  'long-untagged.mp3',
  'long.ogg',
  'long.opus',
  'long.m4a',
  'long.webm',
  'adpcm.wav',
  'left-only.flac',
];
const files = names.map(fixtureBytes);
const shard = write('shard #1.bin', ...files);
const zipped = write('shard.gz', gzipSync(Buffer.concat(files)));

function extentOf(name) {
  const index = names.indexOf(name);
  return {
    offsetBytes: Buffer.concat(files.slice(0, index)).length,
    sizeBytes: files[index].length,
    sampleRateHz: null,
  };
}

describe.each([
  ['embedded', (extent) => embeddedPath(shard, extent)],
  ['packed', ({ offsetBytes, sizeBytes }) => packedPath(zipped, 'deflated', `${offsetBytes},${sizeBytes},0`)],
])('%s', (_, pathOf) => {
  test.each(names)('%s reads as the file does, whole and in segments', async (name) => {
    const path = pathOf(extentOf(name));
    const info = await measureAudio(fixture(name));
    expect(await measureAudio(path)).toEqual(info);
    expect(fixtureBytes(name).equals(await readPathBytes(path))).toBe(true);
    expect(await readPathBytes(path, 5)).toEqual(fixtureBytes(name).subarray(0, 5));
    const seconds = info.sampleCount / info.sampleRateHz;
    const spans = [
      [0.8 * seconds, 0.01],
      [0.1 * seconds, 0.01],
      [0.7 * seconds, null],
      [0, null],
    ];
    const expected = [];
    for (const times of spans) expected.push(await decode(fixture(name), ...times));
    for (const times of spans) expect(largestDifference(await decode(path, ...times), expected.shift())).toBe(0);
  });

  test('audio that is cut short does not run on into its neighbour', async () => {
    for (const name of ['long.flac', 'long.mp3', 'long.opus']) {
      const extent = extentOf(name);
      const path = pathOf({ ...extent, sizeBytes: extent.sizeBytes >> 1 });
      await expect(decode(path)).rejects.toMatchObject({ code: 'truncated' });
    }
  });
});

test('faults of the shard itself are AudioErrors', async () => {
  const past = embeddedPath(shard, { offsetBytes: 10, sizeBytes: 1e12, sampleRateHz: null });
  await expect(readPathBytes(past)).rejects.toMatchObject({ code: 'truncated' });
  await expect(decode(packedPath(`${shard}.gone`, 'deflated', '0,9,0'))).rejects.toMatchObject({ code: 'missing' });
  await expect(decode(packedPath(shard, 'unknown', '0'))).rejects.toMatchObject({ code: 'undecodable' });
});

test('a packed path gives back any locator', () => {
  const text = fc.array(fc.constantFrom(...'a1#!:/\\%23+@é'), { maxLength: 12 }).map((parts) => parts.join(''));
  const property = fc.property(text, text, (file, locator) => {
    expect(parseAudioPath(packedPath(file, 'zip', locator))).toEqual({
      file,
      embedded: null,
      packed: { kind: 'zip', locator },
    });
  });
  fc.assert(property, { seed: 8 });
});

test('a span may name one channel, which must be there', async () => {
  const pick = async (path, channel) => (await decodeMono({ ...span(path), channel })).samples.slice();
  const three = write('three.wav', riff(formatChunk({ channels: 3 }), dataChunk(Int16Array.of(1, 2, 3, 4, 5, 6))));
  expect(await pick(three, 2)).toEqual(Float32Array.of(3 / 32768, 6 / 32768));
  for (const name of ['left-only.flac', 'left-only.wv']) {
    expect(await pick(fixture(name), 0)).toEqual(fixtureSamples('speech.wav').slice(4000, 4800));
    expect(await pick(fixture(name), 1)).toEqual(new Float32Array(800));
  }
  for (const name of ['speech.wav', 'long.flac', 'long.mp3']) {
    await expect(pick(fixture(name), 1)).rejects.toMatchObject({
      code: 'segment-out-of-range',
      message: expect.stringContaining('only channel 0'),
    });
  }
});

test.each(['speech.wav', 'long.flac', 'long.mp3'])('a segment of %s is not taken for the whole', async (name) => {
  const isWhole = async (...times) => (await loadClip(span(fixture(name), ...times), 16_000)).source.isWhole;
  expect([await isWhole(), await isWhole(0, 0.5), await isWhole(0.001)]).toEqual([true, false, false]);
});
