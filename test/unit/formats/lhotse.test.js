import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { jsonLines, makeFolder } from './dataset.js';
import { corrected, openAll } from './opened.js';

const file = (source, channels = [0]) => ({ type: 'file', channels, source });
const recording = (id, fields) => ({ id, sources: [file(`${id}.wav`)], sampling_rate: 16000, duration: 10, ...fields });
const said = (id, start, duration, fields) => ({
  id,
  recording_id: 'r',
  start,
  duration,
  channel: 0,
  text: id,
  ...fields,
});
const cut = (id, supervisions, fields) => ({
  id,
  start: 4,
  duration: 5,
  channel: 0,
  supervisions,
  recording: recording('r'),
  type: 'MonoCut',
  ...fields,
});
const openCuts = (...cuts) => openAll(makeFolder({ 'cuts.jsonl': jsonLines(...cuts) }));
const matching = (...causes) => causes.map((cause) => expect.stringMatching(cause));

const pair = {
  'x_recordings_dev.jsonl.gz': gzipSync(jsonLines(recording('r'), recording('s'), recording('quiet'))),
  'x_supervisions_dev.jsonl': jsonLines(said('a', 1, 2), said('b', 4, 2), said('c', 0, 10, { recording_id: 's' })),
};

describe('cuts', () => {
  test("give a clip for each supervision, timed from the cut's start", async () => {
    const { clips, causes } = await openCuts(
      cut('c', [
        said('a', 0.1, 1, { speaker: 7, language: 'en', custom: { label: 'x', snr: 3 } }),
        said('b', -0.5, 1),
        said('early', -5, 1),
      ]),
      cut('bare', []),
    );
    expect(clips).toMatchObject([
      { id: 'a', startSeconds: 4.1, durationSeconds: 1, speaker: '7', label: 'x', extra: { language: 'en', snr: 3 } },
      { id: 'b', startSeconds: 3.5 },
      { id: 'bare', startSeconds: 4, durationSeconds: 5, text: null, line: 2 },
    ]);
    expect(causes).toEqual(matching(/^cuts.jsonl:1 "early" starts at -1/));
  });

  test('take each channel from the file that holds it', async () => {
    const sources = [file('near.wav', [0]), file('far.wav', [1, 2])];
    const supervisions = [0, 2, [1, 2], [0, 1], 3].map((channel) => said(`on ${channel}`, 0, 1, { channel }));
    const { clips, causes } = await openCuts(
      cut('c', supervisions, { type: 'MultiCut', recording: recording('r', { sources }) }),
    );
    expect(clips.map(({ audio, channel }) => [audio.split(/[\\/]/).at(-1), channel])).toEqual([
      ['near.wav', undefined],
      ['far.wav', 1],
      ['far.wav', undefined],
    ]);
    expect(causes).toEqual(matching(/channels \[0,1\]/, /no channel 3/));
  });

  test('open only where a file holds their audio', async () => {
    const on = (id, fields) => cut(id, [said(id, 0, 1)], { recording: recording('r', fields) });
    const from = (id, type, source) => on(id, { sources: [{ type, channels: [0], source }] });
    const mix = (id, ...cuts) => ({ id, type: 'MixedCut', tracks: cuts.map((one) => ({ cut: one, offset: 1 })) });
    const padding = { id: 'p', duration: 1, type: 'PaddingCut' };
    const { clips, causes } = await openCuts(
      on('resampled', { transforms: [{ name: 'Resample' }] }),
      from('piped', 'command', 'sph2pipe -f wav -c 2 a.sph'),
      mix('m', padding, on('padded')),
      on('fast', { transforms: [{ name: 'Speed' }] }),
      from('slow', 'command', 'sox a.wav -t wav - tempo 0.9'),
      from('far', 'url', 's3://bucket/a.wav'),
      mix('noisy', on('a'), on('b')),
      padding,
      cut('lilcom', [], { recording: null, features: { storage_type: 'lilcom_chunky', storage_path: 'a.lca' } }),
      null,
    );
    expect(clips).toMatchObject([{ id: 'resampled' }, { id: 'piped', channel: 1 }, { id: 'padded', startSeconds: 4 }]);
    expect(causes).toEqual(
      matching(
        /:4 .*"Speed"/,
        /:5 .*"tempo"/,
        /:6 .*URL/,
        /:7 .*a mix/,
        /:8 .*padding/,
        /:9 .*lilcom_chunky/,
        /:10 null/,
      ),
    );
  });

  test('name the frames of their features that a supervision covers', async () => {
    const features = {
      storage_type: 'numpy_files',
      storage_path: 'f',
      storage_key: 'c/c.npy',
      frame_shift: 0.01,
      start: 4,
      duration: 5,
    };
    const { clips } = await openCuts(
      cut('c', [said('all', 0, 5), said('part', 1.125, 0.75)], { recording: null, features }),
    );
    expect(clips[0]).toMatchObject({ audio: null, features: { encoding: 'npy', hopSeconds: 0.01 } });
    expect(clips.map(({ features }) => features.frameRange)).toEqual([undefined, [113, 188]]);
  });

  test('in a file that is cut off open up to the break', async () => {
    const whole = gzipSync(jsonLines(...Array.from({ length: 3000 }, (_, n) => cut(`c${n}`, [said(`s${n}`, 0, 1)]))));
    const { clips, causes } = await openAll(makeFolder({ 'cuts.jsonl.gz': whole.subarray(0, whole.length * 0.8) }));
    expect(clips.length).toBeGreaterThan(1000);
    expect(causes).toHaveLength(1);
  });
});

describe('recordings and supervisions', () => {
  test('are one source, by either file or their folder', async () => {
    const root = makeFolder(pair);
    const { sources, clips } = await openAll(root);
    for (const name of Object.keys(pair)) expect((await openAll(join(root, name))).sources).toEqual(sources);
    expect(clips).toMatchObject([
      { id: 'a', startSeconds: 1, durationSeconds: 2, split: 'dev' },
      { id: 'b' },
      { id: 'c', audio: join(root, 's.wav'), durationSeconds: null, statedSeconds: 10 },
      { id: 'quiet', text: null, file: join(root, 'x_recordings_dev.jsonl.gz'), line: 3 },
    ]);
  });

  test('give way to the cuts of the same part', async () => {
    const root = makeFolder({
      ...pair,
      'x_cuts_dev.jsonl': jsonLines(cut('d', [])),
      'x_cuts_test-other.json': JSON.stringify([cut('t', [])], null, 2),
    });
    expect((await openAll(root)).clips).toMatchObject([
      { id: 'd', split: 'dev' },
      { id: 't', split: 'test-other' },
    ]);
  });

  test('say what is missing', async () => {
    const supervisions = {
      'supervisions.jsonl': jsonLines(said('a', 0, 1), said('b', 0, 1, { recording_id: 'gone' })),
    };
    await expect(openAll(makeFolder(supervisions))).rejects.toThrow('recordings were not found');
    const { ids, causes } = await openAll(
      makeFolder({ ...supervisions, 'recordings.jsonl': jsonLines(recording('r')) }),
    );
    expect([ids, causes]).toEqual([['a'], matching(/^supervisions.jsonl:2 The recording "gone"/)]);
  });
});

describe('a corrected manifest', () => {
  test('of cuts keeps the lines and fields that were not edited', async () => {
    const untouched = JSON.stringify(cut('u', [said('u', 0, 1)])).replace('"start":4', '"start": 4.0');
    const cuts = jsonLines(
      cut('1', [said('a', 0, 1, { gender: 'f' }), said('b', 2, 1)]),
      cut('2', [said('c', 0, 1)]),
      cut('bare', []),
    );
    const root = makeFolder({ 'cuts.jsonl.gz': gzipSync(`${cuts}${untouched}\n{broken\n`) });
    const { files, clips } = await corrected(root, { a: 'new', b: false, c: false, bare: 'typed' });
    expect(clips).toMatchObject([
      { id: 'a', text: 'new', extra: { gender: 'f' } },
      { id: 'bare', text: 'typed', startSeconds: 4, durationSeconds: 5 },
      { id: 'u' },
    ]);
    expect(String(gunzipSync(files['cuts.jsonl.gz']))).toContain(`\n${untouched}\n{broken\n`);
  });

  test('of supervisions drops a recording with its last one, and describes a recording that was transcribed', async () => {
    const { clips, causes } = await corrected(makeFolder(pair), { a: false, b: 'new', c: false, quiet: 'typed' });
    expect(clips).toMatchObject([
      { id: 'b', text: 'new' },
      { id: 'quiet', text: 'typed', durationSeconds: null },
    ]);
    expect(causes).toEqual([]);
  });

  test('may be a JSON array, or recordings alone', async () => {
    const array = makeFolder({
      'cuts.json': JSON.stringify([cut('1', [said('a', 0, 1)]), cut('2', [said('b', 0, 1)])]),
    });
    const { files } = await corrected(array, { a: 'new', b: false });
    expect(JSON.parse(files['cuts.json'])).toEqual([cut('1', [said('a', 0, 1, { text: 'new' })])]);
    const alone = makeFolder({ 'recordings.jsonl': jsonLines(recording('r'), recording('s'), recording('t')) });
    expect((await corrected(alone, { r: false, t: 'typed' })).clips).toMatchObject([
      { id: 't', text: 'typed' },
      { id: 's', text: null },
    ]);
  });
});
