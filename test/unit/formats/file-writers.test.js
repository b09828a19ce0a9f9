import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { clipKeyer } from '../../../src/export/names.ts';
import { kaldiIds } from '../../../src/formats/kaldi/ids.ts';
import { sortedByKey } from '../../../src/formats/kaldi/keyed-file.ts';
import { writerOf } from '../../../src/formats/writers.ts';
import { scratch, writeFile } from '../../support/fixtures.js';
import { seeded } from './dataset.js';
import { openAll } from './opened.js';

const formats = ['nemo', 'lhotse', 'kaldi', 'audiofolder', 'coqui-csv', 'tensorflow-asr', 'ljspeech'];
const pieces = [
  ...'ab1 "\',;|\t\n\r\\#=-_./\u00a0\u2028\ufeffé한🎧\uff5e',
  '""',
  'null',
  '1.5',
  'a.wav',
  '<s>',
  ' |',
  'sep=;',
  '{"a":',
];
const awkward = (minLength) =>
  fc.array(fc.constantFrom(...pieces), { minLength, maxLength: 5 }).map((all) => all.join(''));
const name = awkward(0).map((text) => text.trim());

/** Drives a writer as the export does, for one split, with each clip's id in place of its audio. */
async function write(format, clips, folder, codec = 'wav') {
  const writer = writerOf(format);
  const settings = { format, store: 'audio', codec, folder };
  const series = { name: 'train', isSplit: true, isOnly: true, shardCount: 1 };
  const shard = { series, index: 0, entries: [], clipOf: (member) => shard.entries[member].clip };
  const output = { file: (file) => ({ append: (bytes) => writeFile(join(folder, file), bytes) }) };
  const keyOf = await clipKeyer(clips.map(({ id }) => id));
  for (const [at, fields] of clips.entries()) {
    const clip = { speaker: '', label: '', split: 'train', tokens: [1, 2], key: keyOf(at), ...fields };
    if (writer.cannotHold(clip)) continue;
    const example = { clip, sampleRateHz: 16000, audio: async () => Buffer.from(clip.id) };
    const note = await writer.encode(output, example, shard, settings);
    const id = writer.storedId?.(clip, shard, settings) ?? clip.id;
    shard.entries.push({ clip, member: shard.entries.length, sampleCount: 8000, note, id });
  }
  for (const { name, content } of await writer.finishSeries(series, [shard], settings))
    writeFile(join(folder, name), Buffer.concat([...content]));
  return shard.entries;
}

test.each(formats)('%s gives back whole every clip that it does not refuse', async (format) => {
  const clip = fc.record({ id: awkward(1), text: awkward(0), speaker: name, label: name });
  const root = scratch();
  let run = 0;
  const roundTrip = async (clips) => {
    const folder = join(root, `it's ${run++}`);
    const entries = await write(format, clips, folder, format === 'kaldi' && run % 2 ? 'flac' : 'wav');
    fc.pre(entries.length > 0);
    const opened = await openAll(folder);
    expect([opened.sources[0].format, opened.causes, opened.clips.length]).toEqual([format, [], entries.length]);
    for (const { id, clip } of entries) {
      const back = opened.clips.find((one) => one.id === id);
      expect([back?.text, back && readFileSync(back.audio, 'utf8')]).toEqual([clip.text, clip.id]);
      if (!writerOf(format).storedId)
        expect([back.speaker ?? '', back.label ?? '']).toEqual([clip.speaker, clip.label]);
    }
  };
  const clips = fc.uniqueArray(clip, { minLength: 1, maxLength: 5, selector: ({ id }) => id });
  await fc.assert(fc.asyncProperty(clips, roundTrip), { ...seeded, numRuns: 40 });
});

test.each(formats)('%s holds ordinary punctuation and any script', (format) => {
  const clip = { id: 'a b/1.wav', text: '=Well, "it\'s" #1; schön 한국어 🎧', speaker: 'Zoë B', split: '', label: '' };
  expect(writerOf(format).cannotHold(clip)).toBeNull();
  expect(writerOf(format).cannotHold({ ...clip, text: 'half \ud83c' })).toContain('U+D83C');
});

test.each([
  ['ljspeech', '"Wait for me', 'starts with a quote'],
  ['ljspeech', 'a|b', '"|"'],
  ['tensorflow-asr', 'a\u2028b', 'U+2028'],
  ['coqui-csv', 'a\rb', 'U+000D'],
  ['kaldi', 'a <s> b', '<s>'],
  ['kaldi', 'a\u00a0b', 'U+00A0'],
  ['kaldi', 'a ', 'white space'],
])('%s names what it cannot hold of %j', (format, text, cause) => {
  expect(writerOf(format).cannotHold({ id: 'a', text, speaker: '', split: '', label: '' })).toContain(cause);
});

test("Kaldi's utterances are distinct, and in the same order as their speakers", () => {
  const text = (letters, minLength) => fc.string({ unit: fc.constantFrom(...letters), minLength, maxLength: 4 });
  const clip = fc.record({
    key: text('1a-_', 1),
    speaker: text(['1', 'a', '-', '_', ' ', '!', '.', 'utt', 'ｚ', '𠀀'], 0),
  });
  fc.assert(
    fc.property(fc.uniqueArray(clip, { maxLength: 60, size: 'max', selector: ({ key }) => key }), (clips) => {
      const ids = sortedByKey(clips.map(kaldiIds), ({ utterance }) => utterance);
      const order = (field, at) => Buffer.compare(Buffer.from(ids[at][field]), Buffer.from(ids[at + 1][field]));
      const wrong = ids.slice(1).filter((_, at) => order('utterance', at) >= 0 || order('speaker', at) > 0);
      expect(wrong).toEqual([]);
    }),
    seeded,
  );
  expect(kaldiIds({ key: '901-70001-0000', speaker: '901' }).utterance).toBe('901-70001-0000');
});

test.each(['kaldi', 'tensorflow-asr'])('%s refuses a folder that its paths cannot spell', (format) => {
  expect(() => writerOf(format).territory([], { folder: '/out/a\nb' })).toThrow('another folder');
});
