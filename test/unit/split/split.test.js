import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { TILE_COLUMNS, tileArrays } from '../../../src/inspect/tiles.ts';
import { Scan } from '../../../src/vad/scan.ts';
import { findSegments } from '../../../src/vad/segmenter.ts';
import { defaultSplitSettings } from '../../../src/vad/settings.ts';
import { cliIn, openApi, scratch, wav, writeFile } from '../../support/fixtures.js';
import { PHRASE_SECONDS, recordingWav } from '../../support/recording.js';

const request = (settings, more) => ({
  filter: [],
  vad: 'webrtc',
  model: null,
  transcripts: 'keep',
  settings: { ...defaultSplitSettings, ...settings },
  ...more,
});
const clipsOf = async (call) => (await call('clips', { filter: [], sort: null, offset: 0, limit: 999 })).clips;

function folderOfTalks() {
  const folder = scratch();
  writeFile(join(folder, 'a.wav'), recordingWav(130, [10, 59, 100]));
  writeFile(join(folder, 'b.wav'), recordingWav(12, [1, 8]));
  writeFile(join(folder, 'b.txt'), 'some words');
  writeFile(join(folder, 'quiet.wav'), recordingWav(3, []));
  return folder;
}

test('the command line and the window find the same segments, across the blocks of a scan', async () => {
  const [home, file] = [scratch(), join(folderOfTalks(), 'a.wav')];
  const segments = cliIn(home)('split', file, '--json').json();
  expect(segments).toHaveLength(3);
  [10, 59, 100].forEach((start, at) => {
    expect(Math.abs(segments[at].start - start)).toBeLessThan(0.5);
    expect(Math.abs(segments[at].end - start - PHRASE_SECONDS)).toBeLessThan(0.8);
  });
  const { call } = await openApi(home, file);
  const scan = new Scan({ vad: 'webrtc', hasPicture: true }, 130);
  while (!scan.isComplete)
    scan.append(
      (await call('recordingScan', { id: 'a.wav', vad: 'webrtc', model: null, fromBlock: scan.blocks })).data,
    );
  expect(findSegments(scan, defaultSplitSettings, { start: 0, end: 130 })).toEqual(segments);
});

test('a folder is one edit; every clip that stays uncut is listed with its reason', () => {
  const [earmark, folder] = [cliIn(scratch()), folderOfTalks()];
  writeFile(join(folder, 'torn.wav'), 'not audio');
  const { status, stderr, json } = earmark('split', folder, '--save', '--json');
  expect([status, json().map(({ id }) => id)]).toEqual([1, ['a.wav', 'a.wav', 'a.wav']]);
  expect(stderr).toMatch(/transcript.*\n {2}b\.wav\n.*No speech.*\n {2}quiet\.wav\n.*\n {2}torn\.wav: /);
  const piece = earmark('ls', folder, '--json').json()[0];
  expect(piece.start).toBe(json()[0].start);
  expect(earmark('cut', folder, piece.id, '--merge', 'next', '--json').json()[0].ids).toHaveLength(1);
  earmark('edit', folder, '--undo');
  expect(earmark('edit', folder, '--undo').stdout).toContain('Split a.wav into 3 clips');
});

test('splitting again uses the cache, starts over, and steps around what was transcribed', async () => {
  const folder = folderOfTalks();
  const { engine, call } = await openApi(scratch(), folder);
  const onlyA = { filter: [{ field: 'id', op: '~', values: ['a.wav'] }] };
  await call('applySplit', request({ padSeconds: 0 }, onlyA));
  const [first, second] = await clipsOf(call);
  const tasks = vi.spyOn(engine.runtime.background, 'runAndKeepWorker');
  expect((await call('applySplit', request({ padSeconds: 0 }, onlyA))).count).toBe(0);

  await call('edit', { id: second.id, text: 'typed' });
  await call('applySplit', request({ padSeconds: 1 }, onlyA));
  expect((await clipsOf(call)).slice(0, 3)).toMatchObject([
    { start: expect.closeTo(first.start - 1) },
    { id: second.id, text: 'typed' },
    {},
  ]);
  expect(tasks).not.toHaveBeenCalled();

  // A filter that picks some pieces cuts each within itself.
  const [wide] = await clipsOf(call);
  await call(
    'applySplit',
    request({ padSeconds: 5, maxSeconds: 3 }, { filter: [{ field: 'id', op: '=', values: [wide.id] }] }),
  );
  const inside = (await clipsOf(call)).filter(({ id, start }) => id.startsWith('a.wav') && start < 30);
  expect(inside.length).toBeGreaterThan(0);
  expect(inside.every(({ start, duration }) => start >= wide.start && duration <= 3)).toBe(true);

  await call('applySplit', request({}, { transcripts: 'drop' }));
  expect((await clipsOf(call)).map(({ text }) => text)).toEqual(Array(6).fill(null));

  writeFile(join(folder, 'a.wav'), recordingWav(130, [30]));
  expect(await call('previewSplit', request({}, onlyA))).toMatchObject({ segments: 1 });
});

test('the finest tiles and the player hold the very samples', async () => {
  const { call } = await openApi(scratch(), writeFile(join(scratch(), 'ramp.wav'), wav(29_000)));
  const peaksOf = async (level, index) =>
    tileArrays((await call('recordingTile', { id: 'ramp.wav', level, index })).data).peaks;
  const integers = (floats) => Array.from(floats, (value) => value * 32_768);
  expect(integers(await peaksOf(0, 100)).slice(0, 4)).toEqual([1, 1, 2, 2].map((n) => n + 100 * TILE_COLUMNS));
  expect(integers(await peaksOf(4, 1)).slice(0, 2)).toEqual([4112, 4097]);
  await expect(peaksOf(4, 8)).rejects.toThrow('past the end');
  const { data } = await call('recordingAudio', { id: 'ramp.wav', start: 28_998, count: 99 });
  expect(integers(new Float32Array(data.buffer))).toEqual([28_999, 29_000]);
});
