import { basename, join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { empty, encoders, jsonLines, makeFolder, open, openManifest, seeded } from './dataset.js';

describe('LibriSpeech and LibriTTS', () => {
  const chapter = 'LibriSpeech/dev-clean/60/700';
  const files = {
    'LibriSpeech/SPEAKERS.TXT': ';ID |SEX| SUBSET |MINUTES| NAME\n60  | M | dev-clean | 20.18 | |CBW|Simon\n',
    [`${chapter}/60-700.trans.txt`]: encoders['UTF-16LE'](
      "Chapter one\r\n60-700-0000 IT WASN'T ON\r\n\r\n60-700-0001 GONE",
    ),
    [`${chapter}/60-700.alignment.txt`]: '60-700-0000 ",IT," "0.1,0.2"\n',
    ...empty(`${chapter}/60-700-0000.flac`, `${chapter}/60-700-0002.flac`),
  };

  test.each([
    '.',
    'LibriSpeech',
    'LibriSpeech/dev-clean',
    'LibriSpeech/dev-clean/60',
    chapter,
    `${chapter}/60-700.trans.txt`,
  ])('gives the same clips from %s', async (opened) => {
    const root = makeFolder(files);
    const same = { speaker: '60', split: 'dev-clean', extra: { sex: 'M', speaker_name: '|CBW|Simon' } };
    expect(await open(join(root, opened))).toMatchObject({
      format: 'librispeech',
      clips: [
        { id: '60-700-0000', text: "IT WASN'T ON", line: 2, ...same },
        { id: '60-700-0001', text: 'GONE', audio: join(root, chapter, '60-700-0001.flac'), ...same },
        { id: '60-700-0002', text: null, ...same },
      ],
      problems: [{ line: 1 }],
    });
  });

  test('LibriTTS uses the normalised text, from the table or a file', async () => {
    const root = makeFolder({
      'test-other/9/7/9_7.trans.tsv': '9_7_000001_000000\t"Dr. No\t"Doctor No\n9_7_000001_000009\n',
      'test-other/9/7/9_7.book.tsv': '9_7_000005_000000\tNot recorded.\t12.5\n',
      'test-other/9/7/9_7_000001_000001.normalized.txt': 'Two.',
      ...empty(
        ...['9_7_000001_000000.wav', '9_7_000001_000001.wav', '._9_7_000001_000001.wav'].map(
          (name) => `test-other/9/7/${name}`,
        ),
      ),
    });
    expect(await open(root)).toMatchObject({
      format: 'libritts',
      clips: [
        { text: '"Doctor No', extra: { raw_text: '"Dr. No' }, speaker: '9', split: 'test-other' },
        { text: 'Two.' },
      ],
      problems: [{ line: 2 }],
    });
  });
});

describe('Common Voice', () => {
  const list = (...names) =>
    `client_id\tpath\tsentence\n${names.map((name) => `c\t${name}.mp3\tSay ${name}.\n`).join('')}`;

  test.each([
    'client_id path sentence up_votes down_votes age gender accent',
    'sentence path client_id locale segment',
    'client_id path sentence_id sentence sentence_domain up_votes down_votes age gender accents variant locale segment',
  ])('keeps every quote under the columns %s', async (columns) => {
    const names = columns.split(' ');
    const sentence = fc.constantFrom(
      '"Wait for me',
      'left."',
      '"""Not yet,"" she said."',
      '"Yes, no"',
      '"',
      'null',
      '',
      'a|b; c',
    );
    await fc.assert(
      fc.asyncProperty(
        fc.array(sentence, { minLength: 1 }),
        fc.constantFrom(...Object.values(encoders)),
        async (texts, encode) => {
          const rows = texts.map((text, at) =>
            names.map((name) => ({ client_id: 'c', path: `${at}.mp3`, sentence: text })[name] ?? ''),
          );
          const content = encode([names, ...rows].map((row) => row.join('\t')).join('\r\n'));
          const { root, ...opened } = await openManifest('train.tsv', content);
          const clips = texts.map((text, at) => ({
            id: `${at}.mp3`,
            audio: join(root, `clips/${at}.mp3`),
            text,
            speaker: 'c',
            split: 'train',
          }));
          expect(opened).toMatchObject({ format: 'common-voice', clips, problems: [] });
        },
      ),
      { ...seeded, numRuns: 30 },
    );
  });

  test('reports a tab in a sentence, though the row ends in empty cells', async () => {
    const content = 'client_id\tpath\tsentence\tage\tsegment\nc\ta.mp3\tone\ttwo\t\t\nc\tb.mp3\tfine\t\t\n';
    expect(await openManifest('dev.tsv', content)).toMatchObject({ texts: ['fine'], problems: [{ line: 2 }] });
  });

  test('a locale gives each validated clip once, and each list opens alone', async () => {
    const root = makeFolder({
      'en/train.tsv': list('a'),
      'en/dev.tsv': list('b'),
      'en/test.tsv': list('c'),
      'en/validated.tsv': list('d', 'c', 'b', 'a'),
      'en/invalidated.tsv': list('x'),
      'en/reported.tsv': 'sentence_id\tsentence\tlocale\treason\n1\tbro\nken\ten\tother\n',
      'en/clip_durations.tsv': 'clip\tduration[ms]\na.mp3\t4320\n',
    });
    const { clips, problems } = await open(root);
    expect(clips.map(({ id, split }) => `${id} ${split}`)).toEqual([
      'a.mp3 train',
      'b.mp3 dev',
      'c.mp3 test',
      'd.mp3 validated-only',
    ]);
    expect([clips[0].statedSeconds, problems]).toEqual([4.32, []]);
    expect((await open(join(root, 'en/validated.tsv'))).ids).toHaveLength(4);
  });

  test.each([
    ['a delta', { 'validated.tsv': list('a'), 'other.tsv': list('b') }, { id: 'a.mp3', split: null }, 'clips/a.mp3'],
    ['a used-up locale', { 'validated.tsv': list('a'), 'train.tsv': list('a') }, { split: 'train' }, 'clips/a.mp3'],
    ['bare hashes', { 'dev.tsv': 'client_id\tpath\tsentence\nc\tfeed\tHi.\n' }, { id: 'feed' }, 'clips/feed.mp3'],
    [
      'the first release',
      {
        'cv-valid-dev.csv': 'filename,text,up_votes,duration\ncv-valid-dev/s-0.mp3,hi,1,\n',
        'cv-invalid.csv': 'filename,text,up_votes\nx.mp3,no,0\n',
      },
      { text: 'hi', split: 'dev' },
      'cv-valid-dev/s-0.mp3',
    ],
    [
      'Spontaneous Speech',
      {
        'ss-corpus-en.tsv':
          'client_id\taudio_file\tduration_ms\tprompt\ttranscription\tsplit\tquality_tags\nc\ts.mp3\t1500\tWhy?\tBecause.\ttest\ta|b\n',
      },
      { text: 'Because.', split: 'test', statedSeconds: 1.5 },
      'audios/s.mp3',
    ],
  ])('opens %s', async (_name, files, clip, audio) => {
    const root = makeFolder({ ...files, [audio]: '' });
    expect(await open(root)).toMatchObject({
      format: 'common-voice',
      clips: [{ ...clip, audio: join(root, audio) }],
      problems: [],
    });
  });
});

describe.each([
  ['wav48', ['.wav'], '901'],
  ['wav48_silence_trimmed', ['_mic1.flac', '_mic2.flac'], 'p901'],
])('VCTK with %s', (folder, endings, listedAs) => {
  const files = {
    ...empty(...endings.flatMap((ending) => [`${folder}/p901/p901_001${ending}`, `${folder}/p902/p902_001${ending}`])),
    'txt/p901/p901_001.txt': 'The kettle is on.\n',
    'txt/p903/p903_001.txt': 'Never recorded.\n',
    'speaker-info.txt': `ID  AGE  GENDER  ACCENTS  REGION\n${listedAs}  23  F    English    Southern  England\n`,
  };

  test('lists orphans both ways', async () => {
    const { format, clips, problems } = await open(makeFolder(files));
    expect(format).toBe('vctk');
    expect(clips).toMatchObject([
      { id: 'p901_001', text: 'The kettle is on.', speaker: 'p901', extra: { region: 'Southern England' } },
      { id: 'p902_001', text: null, speaker: 'p902' },
    ]);
    expect(basename(clips[0].audio)).toBe(`p901_001${endings[0]}`);
    expect(problems.map(({ file }) => basename(file))).toEqual(['p903_001.txt']);
  });

  test('gives the same clips from its parts', async () => {
    const root = makeFolder(files);
    const { clips } = await open(root);
    expect((await open(join(root, folder))).clips).toEqual(clips);
    expect((await open(join(root, folder, 'p901'))).clips).toEqual(clips.slice(0, 1));
  });
});

test.each([
  ['metadata.csv', 'wav/1.wav|ann|It rained.\nwav/2.wav|bo|We left.\n', { id: 'wav/1.wav', speaker: 'ann' }],
  ['list.psv', 'basename|language|speaker|characters\n1|en|ann|It rained.\n', { id: '1', speaker: 'ann' }],
  [
    'metadata.csv',
    'audio_file|text|speaker_name|emotion_name\nwav/1.wav|It rained.|ann|calm\n',
    { extra: { emotion_name: 'calm' } },
  ],
  [
    'manifest.json',
    jsonLines({ id: ' 007', audio_filepath: 'wav/1.wav', offset: 1, text: 'It rained.' }),
    { id: ' 007' },
  ],
  ['all.csv', 'wav_filename,wav_filesize,transcript,id\nwav/1.wav,44,It rained.,u.1\n', { id: 'u.1' }],
])('%s holding %j', async (name, content, fields) => {
  const { root, clips } = await openManifest(name, content, empty('wav/1.wav'));
  expect(clips[0]).toMatchObject({ audio: join(root, 'wav/1.wav'), text: 'It rained.', ...fields });
});

test('text is kept by code point, with marks inside it and either Unicode form', async () => {
  const texts = ['schön', 'scho\u0308n', '\ufeffWe left.', '"Wait'];
  for (const encode of Object.values(encoders)) {
    const content = encode(texts.map((text, at) => `clip${at}|${text}\r\n`).join(''));
    expect(await openManifest('metadata.csv', content)).toMatchObject({
      texts,
      ids: texts.map((_, at) => `clip${at}`),
    });
  }
});
