import fc from 'fast-check';
import { expect, test } from 'vitest';
import { loadClip } from '../../../src/audio/decode.ts';
import { ByteSink } from '../../../src/export/byte-sink.ts';
import { encodeBlob, oggOfBlob } from '../../../src/formats/sdb/opus-blob.ts';
import { sdb } from '../../../src/formats/sdb/read.ts';
import { sdbWriter } from '../../../src/formats/sdb/write.ts';
import {
  decode,
  encoded,
  fixture,
  fixtureBytes,
  fixtureSamples,
  largestDifference,
  span,
  temporaryFiles,
} from '../audio/helpers.js';

const { write } = temporaryFiles();
const speech = fixtureSamples('speech.wav');

async function open(bytes, name = 'dev.sdb') {
  const result = { clips: [], problems: [] };
  for await (const { clips, problems } of sdb.read(write(name, bytes))) {
    result.clips.push(...clips);
    result.problems.push(...problems);
  }
  return result;
}

/** Laid out from the format's description, without the writer. */
function database(columns, rows) {
  const number = (value, bytes) => Buffer.from(value.toString(16).padStart(2 * bytes, '0'), 'hex');
  const sized = (bytes, ...parts) => Buffer.concat([number(Buffer.concat(parts).length, bytes), ...parts]);
  const schema = Object.entries(columns).map(([content, type]) => ({ content, 'mime-type': type }));
  const start = Buffer.concat([Buffer.from('SAMPLEDB'), sized(8, Buffer.from(JSON.stringify({ schema })))]);
  const entries = rows.map((row) => sized(4, ...row.map((cell) => sized(4, Buffer.from(cell)))));
  const offsets = entries.map((_, index) =>
    number(start.length + 16 + Buffer.concat(entries.slice(0, index)).length, 8),
  );
  return Buffer.concat([
    start,
    sized(8, number(rows.length, 8), ...entries),
    sized(8, number(rows.length, 8), ...offsets),
  ]);
}

const labelled = { speech: 'audio/wav', transcript: 'text/plain' };
const three = () =>
  database(
    labelled,
    ['one', 'two', 'three'].map((text) => [fixtureBytes('u8.wav'), text]),
  );

test.each([
  ['audio/wav', 'speech.wav'],
  ['audio/flac', 'long.flac'],
  ['audio/vorbis', 'long.ogg'],
  ['audio/ogg;codecs=opus', 'long.opus'],
])('%s is read in place, whatever the order of columns', async (type, name) => {
  const columns = { transcript: 'text/plain', image: 'image/png', speech: type, accent: 'text/plain' };
  const { clips, problems } = await open(database(columns, [['héllo', [255], fixtureBytes(name), 'north']]));
  expect(problems).toEqual([]);
  expect(clips).toMatchObject([{ id: 'dev.sdb:0', text: 'héllo', split: 'dev', extra: { accent: 'north' } }]);
  expect(largestDifference(await decode(clips[0].audio), await decode(fixture(name)))).toBe(0);
});

test('the writer makes the same bytes as the description, and every field comes back', async () => {
  const text = fc.string({ unit: 'grapheme', minLength: 1 });
  const tokens = fc.array(fc.nat(999), { minLength: 1 });
  const wav = await encoded(speech.subarray(0, 9), 16_000, 'wav');
  const clip = fc.record(
    { text, id: text, speaker: text, split: text, label: text, tokens },
    { noNullPrototype: true },
  );
  const property = fc.asyncProperty(fc.array(clip, { maxLength: 4 }), async (clips) => {
    const settings = { codec: 'wav' };
    const shard = { series: { name: 'train' }, index: 0, entries: [] };
    const sink = new ByteSink();
    sink.claim(sdbWriter.streams(shard, settings).samples.headerBytes);
    for (const clip of clips) {
      shard.entries.push({ places: { samples: { offset: sink.length } } });
      await sdbWriter.encode({ stream: () => sink }, { clip, audio: async () => wav }, shard, settings);
    }
    const { headers, footers } = sdbWriter.finishShard(shard, settings, { samples: sink.length });
    sink.buffer.set(headers.samples);
    const bytes = Buffer.concat([sink.buffer.subarray(0, sink.length), footers.samples]);

    const own = Object.fromEntries(['id', 'speaker', 'split', 'label', 'tokens'].map((name) => [name, 'text/plain']));
    const rows = clips.map(({ text, id, speaker, split, label, tokens }) => [
      wav,
      text,
      id,
      speaker,
      split,
      label,
      tokens.join(' '),
    ]);
    expect(bytes).toEqual(database({ ...labelled, ...own }, rows));
    expect(await open(bytes)).toMatchObject({
      clips: clips.map(({ tokens, ...rest }) => ({ ...rest, extra: { tokens } })),
      problems: [],
    });
  });
  await fc.assert(property, { seed: 9, numRuns: 30 });
});

test("Coqui's Opus has its stated length, and keeps the encoder's delay of 6.5 ms", async () => {
  const lengths = [1, 959, 960, 961, speech.length];
  const rows = [];
  for (const length of lengths) rows.push([await encodeBlob(speech.subarray(0, length), 16_000)]);
  const { clips } = await open(database({ speech: 'application/vnd.mozilla.opus' }, rows));
  let samples;
  for (const [index, length] of lengths.entries()) {
    ({ samples } = await loadClip(span(clips[index].audio), 16_000));
    expect(samples).toHaveLength(length);
  }
  const energy = (values) => values.reduce((sum, value) => sum + value * value, 0);
  expect(energy(samples.slice(104).map((value, n) => value - speech[n]))).toBeLessThan(energy(speech) / 30);
  expect(() => oggOfBlob(rows[4][0].subarray(0, -1))).toThrow(expect.objectContaining({ code: 'truncated' }));
  expect(() => oggOfBlob(Buffer.alloc(20, 7))).toThrow(expect.objectContaining({ code: 'undecodable' }));
});

test('a damaged sample is reported, and the rest open', async () => {
  for (const [offset, message] of [
    [0, 'not UTF-8'],
    [-2, 'do not add up'],
  ]) {
    const bytes = three();
    bytes[bytes.indexOf('\0\x03two') + 2 + offset] = 255;
    expect(await open(bytes)).toMatchObject({
      clips: [{ text: 'one' }, { text: 'three' }],
      problems: [{ line: 2, message: expect.stringContaining(message) }],
    });
  }
});

test('a file cut anywhere gives its whole samples and one problem', async () => {
  const bytes = three();
  const ends = ['one', 'two', 'three'].map((text) => bytes.lastIndexOf(text) + text.length);
  for (let size = 0; size < bytes.length; size += size < 200 || size > bytes.length - 60 ? 1 : 37) {
    const { clips, problems } = await open(bytes.subarray(0, size));
    expect([clips.length, problems.length], `${size}`).toEqual([ends.filter((end) => end <= size).length, 1]);
  }
});
