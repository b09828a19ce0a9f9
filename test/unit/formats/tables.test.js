import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openManifest } from './dataset.js';

const problemAt = (line, cause) => ({ line, message: expect.stringContaining(cause) });

describe('Coqui CSV', () => {
  const openRows = (rows) => openManifest('all.csv', `wav_filename,wav_filesize,transcript\n${rows}`);

  test('finds columns by name, and keeps the others', async () => {
    const content = ',transcript,age,wav_filename,speaker,wav_filesize\n0,007,40,clips/a.wav,ann,"32,044"\n';
    const { root, clips } = await openManifest('train.csv', content);
    expect(clips).toMatchObject([
      { id: 'clips/a.wav', audio: join(root, 'clips/a.wav'), text: '007', speaker: 'ann', split: 'train', line: 2 },
    ]);
    expect(clips[0].extra).toEqual({ age: '40', wav_filesize: 32044 });
  });

  test('tells an empty transcript from none', async () => {
    expect((await openRows('a.wav,44,\n')).texts).toEqual(['']);
    expect((await openManifest('all.csv', 'wav_filename,wav_filesize\na.wav,44\n')).texts).toEqual([null]);
  });

  test('keeps unquoted commas in a last-column transcript', async () => {
    const { texts } = await openRows('a.wav,44,yes, please,\nb.wav,44,"No", she said\nc.wav,44,fine\n');
    expect(texts).toEqual(['yes, please,', '"No", she said', 'fine']);
  });

  test('does not guess at an unquoted comma in another column', async () => {
    const content = 'wav_filename,transcript,speaker\na.wav,yes, please,ann\nb.wav,no,bo\n';
    expect(await openManifest('all.csv', content)).toMatchObject({
      texts: ['no'],
      problems: [problemAt(2, 'extra ","')],
    });
  });

  test('lets a quoted transcript span lines, but not rows', async () => {
    const { clips, problems } = await openRows(
      'a.wav,44,"one,\n\ntwo"\nb.wav,44,"Wait\nc.wav,44,for me"\nd.wav,44,"end',
    );
    expect(problems).toEqual([]);
    expect(clips.map(({ line, text }) => [line, text])).toEqual([
      [2, 'one,\n\ntwo'],
      [5, '"Wait'],
      [6, 'for me"'],
      [7, '"end'],
    ]);
  });

  test('follows a repeated header whose columns are in another order', async () => {
    const { texts, ids } = await openRows('a.wav,44,one\n\ufefftranscript,wav_filename\ntwo,b.wav\n');
    expect([ids, texts]).toEqual([
      ['a.wav', 'b.wav'],
      ['one', 'two'],
    ]);
  });

  test('reads rows that stand above the header', async () => {
    const content = 'z.wav,44,first\nwav_filename,wav_filesize,transcript\na.wav,44,second\n';
    expect((await openManifest('all.csv', content)).texts).toEqual(['first', 'second']);
  });

  test('says so when there is only a header', async () => {
    expect((await openRows('')).problems).toMatchObject([problemAt(null, 'holds no clips')]);
  });

  test('reports each bad row', async () => {
    const { ids, problems } = await openRows(
      'a.wav,44\nb.wav,no size, here\n,44,x\nc.wav,44,ok\nd.wav,44,ok\nTotal,88,\n',
    );
    expect(ids).toEqual(['c.wav', 'd.wav']);
    expect(problems).toMatchObject([
      problemAt(2, 'has 2 fields, not 3'),
      problemAt(3, 'not a number of bytes'),
      problemAt(4, 'path is empty'),
      problemAt(7, '"Total" is not a file'),
    ]);
  });
});

describe('TensorFlowASR TSV', () => {
  test.each(['PATH\tDURATION\tTRANSCRIPT\n', ''])('keeps the first row under the header %j', async (header) => {
    const { clips } = await openManifest('all.tsv', `${header}a.wav\t1.25\tnull\nb.wav\t2\tone\ttwo\u2028three\n`);
    expect(clips).toMatchObject([
      { id: 'a.wav', statedSeconds: 1.25, durationSeconds: null, text: 'null', extra: null },
      { id: 'b.wav', statedSeconds: 2, text: 'one\ttwo\u2028three' },
    ]);
  });

  test.each([[['"Hello"', 'plain']], [['"Wait', 'for me"']], [['"Yes, please"', 'He said "no"']]])(
    'takes the quotes in %j as text',
    async (texts) => {
      const content = texts.map((text, i) => `${i}.wav\t1.5\t${text}\n`).join('');
      expect(await openManifest('all.tsv', content)).toMatchObject({ texts, problems: [] });
    },
  );

  test("undoes a spreadsheet's quoting, even where it first shows late", async () => {
    const withCommas = await openManifest('all.tsv', 'a.wav\t1.5\t"a, b"\n'.repeat(3));
    expect(withCommas.texts).toEqual(['a, b', 'a, b', 'a, b']);
    const late = await openManifest(
      'all.tsv',
      `${'a.wav\t1.5\tplain\n'.repeat(600)}b.wav\t1\t"say ""hi"""\nc.wav\t1\t"hi"`,
    );
    expect(late.texts.slice(-2)).toEqual(['say "hi"', '"hi"']);
  });

  test('reports a row that lacks its duration', async () => {
    const { problems } = await openManifest('all.tsv', 'PATH\tDURATION\tTRANSCRIPT\na.wav\tone\ttwo\n');
    expect(problems).toMatchObject([problemAt(2, 'The duration is "one"')]);
  });
});

describe('LJSpeech', () => {
  const openRows = (rows, others) => openManifest('metadata.csv', rows, others);

  test('uses the normalised text, and keeps the raw', async () => {
    const { root, clips } = await openRows(
      'LJ1.5|He paid $5 for the "new" map,|He paid five dollars for the "new" map,\n',
    );
    expect(clips).toMatchObject([
      {
        id: 'LJ1.5',
        audio: join(root, 'wavs/LJ1.5.wav'),
        text: 'He paid five dollars for the "new" map,',
        speaker: null,
        extra: { raw_text: 'He paid $5 for the "new" map,' },
      },
    ]);
  });

  test.each([
    ['a|It rained.\nb|We left.', {}],
    ['a||It rained.\nb||We left.', {}],
    ['a|It rained.|\nb|We left.|', {}],
    ['a|It rained.|\nb|We left|We left.', {}],
    ['a|It rained.\nb|We left|We left.\nc|Go.|Go.', {}],
    ['a | It rained.\nb | We left.', {}],
    ['a|It rained.|1.25\nb|We left.|0.90', { statedSeconds: 1.25 }],
    ['a|1,25|It rained.\nb|0,90|We left.', { statedSeconds: 1.25 }],
    ['a|ann|It rained.\nb|bo|We left.', { speaker: 'ann' }],
    ['a|It rained.|Ann Lee\nb|We left.|Ann Lee', { speaker: 'Ann Lee' }],
    ['a|0|It rained.\nb|1|We left.', { speaker: '0' }],
    [
      'a|a_very_long_speaker_name_01|It rained.\nb|a_very_long_speaker_name_02|We left.',
      { speaker: 'a_very_long_speaker_name_01' },
    ],
    ['a|ann|It rained|It rained.\nb|ann|We left|We left.', { speaker: 'ann' }],
    ['a|ann|EN|It rained.\nb|ann|EN|We left.', { speaker: 'ann', extra: { column3: 'EN' } }],
    ['audio_file|text|speaker_name\na|It rained.|ann\nb|We left.|bo', { speaker: 'ann' }],
    ['ID|Transcription|Normalized Transcription\na|It rained|It rained.\nb|We left|We left.', {}],
  ])('works out the columns of %j', async (rows, fields) => {
    const { clips, problems } = await openRows(rows);
    expect(problems).toEqual([]);
    expect(clips.slice(0, 2)).toMatchObject([
      { id: 'a', text: 'It rained.', speaker: null, statedSeconds: null, ...fields },
      { id: 'b', text: 'We left.' },
    ]);
  });

  test.each([
    ['a|007\nb|1.5', ['007', '1.5']],
    ['a|7|1.25\nb|8|0.5', ['7', '8']],
    ['a|"Wait for me\nb|It rained.\nc|We left."', ['"Wait for me', 'It rained.', 'We left."']],
    ['a|"Wait|"Wait\nb|me"|me"', ['"Wait', 'me"']],
    ['a|It rained.\nb|\ufeffWe left. ', ['It rained.', '\ufeffWe left. ']],
    ['a|\nb|\nc|', ['', '', '']],
  ])('keeps the transcripts of %j exactly', async (rows, texts) => {
    expect(await openRows(rows)).toMatchObject({ texts, problems: [] });
  });

  test.each([
    ['a', 'wav/a.wav', 'a'],
    ['a', 'wavs/a.flac', 'a'],
    ['a', 'a.wav', 'a'],
    ['ann/a', 'wavs/ann/a.wav', 'ann/a'],
    ['a.wav', 'wavs/a.wav', 'a.wav'],
    ['wav\\a.wav', 'wav/a.wav', 'wav/a.wav'],
  ])('finds the audio of %s at %s', async (cell, file, id) => {
    const { root, clips } = await openRows(`${cell}|It rained.\n`, { [file]: '' });
    expect(clips).toMatchObject([{ id, audio: join(root, file) }]);
  });

  test('reports a title, an extra pipe, a missing one and an empty id', async () => {
    const { ids, problems } = await openRows('My voice\na|One.\nb|Either|or.\nc Three.\n|Four.\ne|Five.\n');
    expect(ids).toEqual(['a', 'e']);
    expect(problems).toMatchObject([
      problemAt(1, 'taken for a title'),
      problemAt(3, 'extra "|"'),
      problemAt(4, 'has 1 field'),
      problemAt(5, 'id is empty'),
    ]);
  });
});

test.each(['kss/1/1_0000.wav', '1/1_0000.wav'])('KSS finds its audio at %s', async (file) => {
  const decomposed = '세 시'.normalize('NFD');
  const row = `1/1_0000.wav|3시|세 시|${decomposed}|3.5|Three o'clock.\n`;
  const { root, clips } = await openManifest('transcript.v.1.3.txt', row, { [file]: '' });
  expect(clips).toMatchObject([{ id: '1/1_0000.wav', audio: join(root, file), text: '세 시', statedSeconds: 3.5 }]);
  expect(clips[0].extra).toEqual({ raw_text: '3시', decomposed, translation: "Three o'clock." });
});

test('ESC-50 gives labels, folds and source recordings', async () => {
  const content = `filename,fold,target,category,esc10,src_file,take
1-100032-A-0.wav,1,0,dog,True,100032,A
5-9032-B-36.wav,5,36,vacuum_cleaner,FALSE,9032,B
x.wav,one,0,dog,True,1,A
`;
  const { root, clips, problems } = await openManifest('meta/esc50.csv', content, { 'audio/1-100032-A-0.wav': '' });
  const id = 'audio/1-100032-A-0.wav';
  expect(clips[0]).toMatchObject({
    id,
    audio: join(root, id),
    text: null,
    label: 'dog',
    split: 'fold1',
    speaker: '100032',
  });
  expect(clips.map(({ extra }) => extra)).toEqual([
    { fold: 1, target: 0, esc10: true, take: 'A' },
    { fold: 5, target: 36, esc10: false, take: 'B' },
  ]);
  expect(problems).toMatchObject([problemAt(4, 'The fold is "one"')]);
});
