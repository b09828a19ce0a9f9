import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readers } from '../../../src/formats/registry.ts';
import { empty, encoders, jsonLines, makeFolder, open, seeded } from './dataset.js';
import { rolling, srt, textGrid, twoUtterances, vtt } from './timed-text.js';

/** `changes` has, for each clip in order, a new text, null to exclude it, or undefined. */
async function rewrite(path, changes, folder) {
  const { sources, clips } = await open(path);
  const corrections = clips.flatMap(({ id, audio, file, line }, at) =>
    changes[at] === undefined ? [] : [{ id, audio, file, line, text: changes[at], excluded: changes[at] === null }],
  );
  const files = await readers[sources[0].format].rewrite(sources[0], corrections, folder);
  return Object.fromEntries(files.map(({ name, content }) => [name, Buffer.from(content)]));
}

const row = (name, rest) => `{"audio_filepath": "${name}.wav"${rest}}`;

test.each([
  [
    'manifest.json',
    `${row('a', ', "n": 12345678901234567890, "o": {"text": 1}, "text" : "old", "snr": NaN')}\n{broken\n${row('b', '')}\n${row('c', '')}`,
    `${row('a', ', "n": 12345678901234567890, "o": {"text": 1}, "text" : "new, too", "snr": NaN')}\n{broken\n${row('c', ', "text": "x"')}`,
  ],
  ['manifest.json', `[\n ${row('a', '')},\n ${row('b', '')}\n]\n`, `[\n ${row('a', ', "text": "new, too"')}\n]\n`],
  [
    'all.csv',
    'Title\nwav_filename,wav_filesize,transcript\na.wav,44,old, bare\n\nb.wav,44,"two\nlines"\nbad\n"c.wav",44,"old"\n',
    'Title\nwav_filename,wav_filesize,transcript\na.wav,44,"new, too"\n\nbad\n"c.wav",44,"x"\n',
  ],
  ['metadata.csv', 'a|$5|five\nb|Go.|Go.\nc|Same.|Same.\n', 'a|$5|new, too\nc|x|x\n'],
  ['metadata.csv', 'a | It rained. | 1.5\nb | We left. | 2.5\n', 'a | new, too | 1.5\n'],
  [
    'dev.tsv',
    'client_id\tpath\tsentence\tage\nc\ta.mp3\t"old\t\nc\tb.mp3\tb\t\n',
    'client_id\tpath\tsentence\tage\nc\ta.mp3\tnew, too\t\n',
  ],
  ['own.csv', 'Sentence;Clip;Score\nold;a.wav;1,5\nb;b.wav;2\n', 'Sentence;Clip;Score\nnew, too;a.wav;1,5\n'],
  [
    'own.jsonl',
    jsonLines({ wav: 'a.wav', text: 'old' }, { wav: 'b.wav' }),
    jsonLines({ wav: 'a.wav', text: 'new, too' }),
  ],
  ['1-2.trans.txt', '1-2-0 OLD\n1-2-1 B\n??\n1-2-2 C\n', '1-2-0 new, too\n??\n1-2-2 x\n'],
  ['1_2.trans.tsv', '1_2_0\t$5\tfive\n1_2_1\tb\tb\n', '1_2_0\t$5\tnew, too\n'],
])('%s changes only where it was corrected: %#', async (name, before, after) => {
  for (const [encode, lineEnd] of [
    [encoders['UTF-8'], '\n'],
    [encoders['UTF-8 with a mark'], '\r\n'],
    [encoders['UTF-16BE'], '\r\n'],
  ]) {
    const saved = (text) => encode(text.replaceAll('\n', lineEnd));
    const root = makeFolder({ [name]: saved(before) });
    expect((await rewrite(join(root, name), [], root))[name]).toEqual(saved(before));
    const corrected = (await rewrite(join(root, name), ['new, too', null, 'x'], root))[name];
    expect(corrected.toString('latin1')).toBe(saved(after).toString('latin1'));
  }
});

test('keeps invalid bytes, and compression', async () => {
  const content = (text) => Buffer.from(`${row('a', `, "text": "${text}"`)}\ncaf\xe9\n`, 'latin1');
  const root = makeFolder({ 'all.jsonl.gz': gzipSync(content('old')) });
  expect(gunzipSync((await rewrite(join(root, 'all.jsonl.gz'), ['new'], root))['all.jsonl.gz'])).toEqual(
    content('new'),
  );
});

const manifests = [
  ['manifest.json', '', (name) => JSON.stringify({ audio_filepath: name, text: 'old' }), true],
  ['all.csv', 'wav_filename,wav_filesize,transcript\n', (name) => `${name},44,old`, true],
  ['all.tsv', 'PATH\tDURATION\tTRANSCRIPT\n', (name) => `${name}\t1.5\told`, false],
  ['dev.tsv', 'client_id\tpath\tsentence\n', (name) => `c\t${name}\told`, false],
  ['metadata.csv', '', (name) => `${name}|old|old`, false],
  ['own.csv', 'sentence;clip\n', (name) => `old;${name}`, true],
];

test.each(manifests)(
  '%s, saved elsewhere, reads back as corrected or names the clip',
  async (name, header, line, holdsAll) => {
    const names = ['clips/0.wav', 'clips/1.wav', 'clips/2.wav'];
    const root = makeFolder({ [name]: header + names.map(line).join('\n'), ...empty(...names) });
    const elsewhere = makeFolder();
    const text = fc.string({
      unit: fc.constantFrom('a', 'ö', ' b', ',', ';', '"', '|', '\t', '\nc', '$&', '\\'),
      maxLength: 4,
    });
    let written = 0;
    await fc.assert(
      fc.asyncProperty(text, fc.oneof(text, fc.constant(null)), async (first, second) => {
        const files = await rewrite(join(root, name), [first, second], elsewhere).catch((error) => {
          if (holdsAll) throw error;
          expect(error.message).toMatch(/transcript of (clips\/)?\d\.wav cannot be written/);
        });
        if (!files) return;
        written++;
        writeFileSync(join(elsewhere, name), files[name]);
        const clips = [first, second, 'old'].flatMap((text, at) =>
          text === null ? [] : [{ text, audio: join(root, names[at]) }],
        );
        expect(await open(join(elsewhere, name))).toMatchObject({ clips, problems: [] });
      }),
      { ...seeded, numRuns: 60 },
    );
    expect(written).toBeGreaterThan(10);
  },
);

test('a correction whose row has gone is refused', async () => {
  const path = join(makeFolder({ 'metadata.csv': 'a|It rained.\n' }), 'metadata.csv');
  const correction = { id: 'b', audio: null, line: 1, text: 'x', excluded: false };
  await expect(readers.ljspeech.rewrite({ format: 'ljspeech', path }, [correction], '.')).rejects.toThrow(
    'b is no longer',
  );
});

test.each([
  [
    { ...empty('a.wav', 'b.wav', 'c.wav', 'd.wav'), 'a.txt': '0 40000 old\r\n', 'd.txt': 'same' },
    { 'a.txt': '0 40000 new\r\n', 'c.txt': 'x\n', 'earmark-excluded.txt': 'b.wav\n' },
  ],
  [
    { ...empty('a.flac', 'a.wav'), 'a.txt': 'shared' },
    { 'a.flac.txt': 'new\n', 'earmark-excluded.txt': 'a.wav\n' },
  ],
  [{ ...empty('wav48/p1/p1_001.wav'), 'txt/p1/p1_001.txt': 'old\n' }, { 'txt/p1/p1_001.txt': 'new\n' }],
  [
    { ...empty('1-2-0.flac', '1-2-1.flac', '1-2-2.flac'), '1-2.trans.txt': '1-2-0 OLD' },
    { '1-2.trans.txt': '1-2-0 new\n1-2-2 x\n' },
  ],
])('writes the text files of %j', async (files, expected) => {
  const root = makeFolder(files);
  const written = Object.entries(await rewrite(root, ['new', null, 'x'], root)).map(([name, bytes]) => [
    name,
    `${bytes}`,
  ]);
  expect(Object.fromEntries(written)).toEqual(expected);
});

test.each([
  ['talk.srt', srt],
  ['talk.vtt', vtt],
  ['talk.TextGrid', textGrid({ Mira: twoUtterances })],
])('%s keeps its times and speakers', async (name, content) => {
  const root = makeFolder({ 'talk.wav': '', [name]: content });
  const [{ id, speaker }] = (await open(root)).clips;
  writeFileSync(join(root, name), (await rewrite(root, ['"A" & b < c', null], root))[name]);
  expect(await open(root)).toMatchObject({ clips: [{ id, speaker, text: '"A" & b < c' }], problems: [] });
});

test('rolling captions are refused', async () => {
  const root = makeFolder({ 'talk.wav': '', 'talk.vtt': rolling });
  await expect(rewrite(root, ['x'], root)).rejects.toThrow('rolling captions');
});
