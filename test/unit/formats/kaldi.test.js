import { existsSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readPathBytes } from '../../../src/audio/embedded.ts';
import { matrixHeader, readKaldiMatrix } from '../../../src/formats/kaldi/matrix.ts';
import { readPipe } from '../../../src/formats/kaldi/pipe.ts';
import { BadRow } from '../../../src/formats/manifest.ts';
import { loadStoredFeatures } from '../../../src/formats/stored-features.ts';
import { wav } from '../../support/fixtures.js';
import { encoders, makeFolder, seeded } from './dataset.js';
import { corrected, openAll } from './opened.js';

const segmented = {
  'wav.scp': 'call sph2pipe -f wav -p -c 2 audio/call.sph |\ntalk audio/my talk.wav\n',
  segments: 'a-1 call 0.1 0.3\na-2 talk 4.00 6.50 1\nb-1 talk 7 -1\n',
  text: 'a-1 the  kettle\na-2\nb-1\t007 \n',
  utt2spk: 'a-1 a\na-2 a\nb-1 b\n',
  spk2utt: 'a a-1 a-2\nb b-1\n',
  spk2gender: 'a f\nb m\n',
  reco2dur: 'call 3\ntalk 9\n',
};
const bytesOf = (array) => Buffer.from(array.buffer);

describe('a data directory', () => {
  test.each(Object.keys(encoders))('gives its segments, saved as %s with CRLF', async (encoding) => {
    const saved = Object.entries(segmented).map(([name, text]) => [
      name,
      encoders[encoding](text.replaceAll('\n', '\r\n\r\n')),
    ]);
    const root = makeFolder(Object.fromEntries(saved));
    const { clips, causes } = await openAll(root);
    expect(causes).toEqual([]);
    expect(clips).toMatchObject([
      {
        id: 'a-1',
        audio: join(root, 'audio/call.sph'),
        channel: 1,
        startSeconds: 0.1,
        durationSeconds: 0.2,
        text: 'the  kettle',
      },
      {
        id: 'a-2',
        audio: join(root, 'audio/my talk.wav'),
        channel: 1,
        startSeconds: 4,
        durationSeconds: 2.5,
        text: '',
      },
      { id: 'b-1', startSeconds: 7, durationSeconds: null, text: '007', speaker: 'b', extra: { gender: 'm' } },
    ]);
    expect(clips[2].channel).toBeUndefined();
  });

  test('is the same source by any of its files, and finds audio from the recipe above it', async () => {
    const root = makeFolder({
      'data/train/wav.scp': 'u wavs/u.wav',
      'data/train/text': 'u hi',
      'data/dev/wav.scp': 'v wavs/v.wav',
      'wavs/u.wav': '',
    });
    const alone = await openAll(join(root, 'data/train/text'));
    expect(alone.sources).toEqual((await openAll(join(root, 'data/train'))).sources);
    expect(alone.clips).toMatchObject([{ audio: join(root, 'wavs/u.wav'), split: 'train' }]);
    expect((await openAll(root)).clips).toMatchObject([{ split: 'dev', text: null }, { split: 'train' }]);
  });

  test('lists every line that is in no clip', async () => {
    const { ids, causes } = await openAll(
      makeFolder({
        'wav.scp': 'r r.wav\nfast sox r.wav -t wav - speed 1.1 |\nspare s.wav\nr other.wav\n',
        segments: 'a r 0 1\nb r 2 1\nc gone 0 1\nd fast 0 1\ne r 0\nf r -1 1\n',
        text: Buffer.from('a caf\xe9\nz lost\n', 'latin1'),
      }),
    );
    expect(ids).toEqual(['a']);
    const expected = [
      /^wav.scp:4 .*line 1/,
      /^text:1 .*UTF-8/,
      /^segments:2 .*ends at 1/,
      /^segments:3 .*"gone"/,
      /^segments:4 .*line 2 of wav.scp.*"speed"/,
      /^segments:5 /,
      /^segments:6 .*before/,
      /^text:2 "z"/,
      /^wav.scp:3 "spare"/,
    ];
    expect(causes).toEqual(expected.map((cause) => expect.stringMatching(cause)));
  });

  test('finds WAV files inside an archive', async () => {
    const [first, second] = [wav(10), wav(20)];
    const ark = Buffer.concat([Buffer.from('a '), first, Buffer.from('b '), second]);
    const scp = `a all.ark:2\nb all.ark:${4 + first.length}\nc all.ark:3\nd all.ark:999\ne none.ark:2\n`;
    const { clips, causes } = await openAll(makeFolder({ 'all.ark': ark, 'wav.scp': scp }));
    expect(await Promise.all(clips.map(async ({ audio }) => Buffer.from(await readPathBytes(audio))))).toEqual([
      first,
      second,
    ]);
    expect(causes).toEqual(
      [/No WAV file starts/, /no offset 999/, /not there/].map((cause) => expect.stringMatching(cause)),
    );
  });

  test('may hold only features', async () => {
    const ark = Buffer.concat([Buffer.from('a '), matrixHeader(3, 2), bytesOf(Float32Array.of(1, 2, 3, 4, 5, 6))]);
    const scp = 'a f.ark:2\nb f.ark:2[1:2]\nc f.ark:2[0:1,0:0]\n';
    const { clips, causes } = await openAll(makeFolder({ 'f.ark': ark, 'feats.scp': scp, frame_shift: '0.01\n' }));
    expect(clips[0]).toMatchObject({ audio: null, features: { hopSeconds: 0.01 } });
    expect(await loadStoredFeatures(clips[1].features)).toEqual({
      frames: 2,
      width: 2,
      values: Float32Array.of(3, 4, 5, 6),
    });
    expect(causes).toEqual([expect.stringMatching(/^feats.scp:3 The range/)]);
  });
});

describe('a command', () => {
  test.each([
    ['flac -c -d -s /d/a.flac', undefined],
    ['/opt/kaldi/tools/sph2pipe -f wav -p -c 1 /d/a.flac', 0],
    ['sox /d/a.flac -t wav -r 16000 -c1 -b 16 -', undefined],
    ['sox -t flac "/d/a.flac" -t wav - remix 2 rate -v 16k dither', 1],
    ['sph2pipe -f wav -c 2 /d/a.flac | sox -R -t wav - -t wav - rate 16000', 1],
    ['cat /d/a.flac | sox - -t wav - remix 3 2>/dev/null', 2],
    ['ffmpeg -threads 1 -i /d/a.flac -ar 16000 -map_channel 0.0.1  -f wav -threads 1 pipe:1', 1],
    ['ffmpeg -v 8 -i /d/a.flac -f wav -acodec pcm_s16le -ac 1 -', undefined],
  ])('%s only decodes', (command, channel) => {
    const decoded = readPipe(command);
    expect([decoded.file, decoded.channel]).toEqual(['/d/a.flac', channel]);
  });

  test.each([
    ['flac -cds a.flac | sox -t wav - -t wav - speed 0.9', '"speed"'],
    ['sox --vol 0.5 a.wav -t wav -', '"--vol"'],
    ['sox -r 8000 a.wav -t wav -', '"-r"'],
    ['sox a.wav b.wav -t wav -', 'one file'],
    ['sox a.wav -t wav - remix 1 2', '"2"'],
    ['sox a.wav -t wav - trim 1 2', '"trim"'],
    ['sph2pipe -t 1:2 a.sph', '"-t"'],
    ['flac -cd --skip=100 a.flac', '--skip'],
    ['ffmpeg -ss 3 -i a.mp3 -f wav -', '"-ss"'],
    ['ffmpeg -i a.mp3 -af atempo=2 -f wav -', '"-af"'],
    ['cat a.wav | wav-reverberate - -', 'wav-reverberate'],
    ['cat $DATA/a.wav', 'needs a shell'],
    ["cat 'a.wav", 'needs a shell'],
    ['flac -cds', 'names no file'],
  ])('%s is refused', (command, cause) => {
    expect(() => readPipe(command)).toThrow(cause);
  });

  test('is never run', async () => {
    const marker = join(makeFolder(), 'ran');
    const { causes } = await openAll(makeFolder({ 'wav.scp': `a touch ${marker} |\n` }));
    expect(causes).toEqual([expect.stringContaining('Earmark runs none')]);
    expect(existsSync(marker)).toBe(false);
  });

  test('gives back any quoted path, and fails only as a bad row', () => {
    fc.assert(
      fc.property(fc.string({ unit: 'binary' }), (name) => {
        expect(readPipe(`flac -c -d -s '/${name.replaceAll("'", "'\\''")}'`).file).toBe(`/${name}`);
      }),
      seeded,
    );
    const word = fc.constantFrom(
      ...'sox ffmpeg sph2pipe | - -i -c -t -ac 1 remix rate channels a.wav " -map_channel'.split(' '),
    );
    fc.assert(
      fc.property(fc.array(word), (words) => {
        try {
          expect(readPipe(words.join(' ')).file).not.toBe('-');
        } catch (error) {
          expect(error).toBeInstanceOf(BadRow);
        }
      }),
      { ...seeded, numRuns: 2000 },
    );
  });
});

describe('a matrix', () => {
  const read = (...pieces) =>
    readKaldiMatrix(join(makeFolder({ m: Buffer.concat(pieces.map((piece) => Buffer.from(piece))) }), 'm'));
  const sizes = (range, frames, width) =>
    Buffer.concat([bytesOf(Float32Array.of(-1, range)), bytesOf(Int32Array.of(frames, width))]);

  test('is decompressed', async () => {
    expect([...(await read('\0BCM3 ', sizes(255, 1, 2), [0, 255])).values]).toEqual([-1, 254]);
    expect([...(await read('\0BCM2 ', sizes(65535, 2, 1), bytesOf(Uint16Array.of(1, 300)))).values]).toEqual([0, 299]);
    const quartiles = bytesOf(Uint16Array.of(1, 11, 21, 84, 101, 111, 121, 131));
    const { values } = await read('\0BCM ', sizes(65535, 3, 2), quartiles, [32, 128, 193, 0, 64, 255]);
    expect([...values]).toEqual([5, 100, 15, 110, 21, 130]);
  });

  test('is checked against its file', async () => {
    await expect(read(matrixHeader(100, 80), [1, 2, 3])).rejects.toThrow('cut off');
    await expect(read(matrixHeader(2 ** 30, 2 ** 30))).rejects.toThrow('beyond');
    await expect(read(matrixHeader(-1, 4))).rejects.toThrow('beyond');
    await expect(read(' [\n 1 2 ]\n')).rejects.toThrow('text form');
  });
});

describe('a corrected directory', () => {
  test('loses an excluded utterance from every file, with its speaker and recording if they are left empty', async () => {
    const { files } = await corrected(makeFolder(segmented), { 'a-1': false, 'a-2': 'now said', 'b-1': false });
    expect(Object.fromEntries(Object.entries(files).map(([name, bytes]) => [name, String(bytes)]))).toEqual({
      'wav.scp': 'talk audio/my talk.wav\n',
      segments: 'a-2 talk 4.00 6.50 1\n',
      text: 'a-2 now said\n',
      utt2spk: 'a-2 a\n',
      spk2utt: 'a a-2\n',
      spk2gender: 'a f\n',
      reco2dur: 'talk 9\n',
    });
  });

  test('puts new transcripts in order, and refuses one that Kaldi cannot hold', async () => {
    const scp = { 'wav.scp': 'a a.wav\nb b.wav\nc c.wav\n' };
    const edits = { c: 'three', a: 'one' };
    expect(String((await corrected(makeFolder({ ...scp, text: 'b  two' }), edits)).files.text)).toBe(
      'a one\nb  two\nc three\n',
    );
    expect(String((await corrected(makeFolder(scp), edits)).files.text)).toBe('a one\nc three\n');
    await expect(corrected(makeFolder(scp), { b: 'x\ny' })).rejects.toThrow(/"b".*U\+000A/);
  });
});
