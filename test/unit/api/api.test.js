import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cliIn, demoPath, manifest, numberedRows, openApi, scratch, wav, writeFile } from '../../support/fixtures.js';

const everything = { filter: [], sort: null, offset: 0, limit: 1000 };
const floats = ({ data }) => new Float32Array(data.buffer);

test('every bar of the overview selects exactly the clips that it counts', async () => {
  const { call } = await openApi(scratch(), demoPath);
  await call('edit', { id: (await call('clips', everything)).clips[0].id, excluded: true });
  const overview = await call('overview', { filter: [] });
  const bars = [
    overview.durations,
    overview.characters,
    ...['speakers', 'splits', 'sampleRates', 'channels', 'encodings'].map((key) => overview[key].bars),
  ].flat();
  expect(bars.length).toBeGreaterThan(60);
  for (const bar of bars)
    expect((await call('clips', { ...everything, filter: bar.filter, limit: 0 })).total, bar.label).toBe(bar.clips);
  expect(overview.characters.map(({ label }) => label)).toContain('\u200b');
});

test('durations that lie on the edges of bins are counted where their filters find them', async () => {
  const { call } = await openApi(scratch(), manifest(scratch(), numberedRows(21)));
  const { durations } = await call('overview', { filter: [] });
  expect(durations.reduce((sum, { clips }) => sum + clips, 0)).toBe(21);
  for (const bar of durations)
    expect((await call('clips', { ...everything, filter: bar.filter })).total, bar.label).toBe(bar.clips);
});

test('pages follow the sort, and locate agrees with them', async () => {
  const { call } = await openApi(scratch(), manifest(scratch(), numberedRows(20)));
  const view = {
    filter: [{ field: 'duration', op: '>', values: ['0.55'] }],
    sort: { field: 'duration', descending: true },
  };
  const { total, clips } = await call('clips', { ...view, offset: 1, limit: 3 });
  expect([total, ...clips.map(({ id }) => id)]).toEqual([17, '13.wav', '5.wav', '12.wav']);
  expect(await call('locate', { ...view, id: '12.wav' })).toEqual({ index: 3 });
  expect(await call('locate', { ...view, id: '0.wav' })).toEqual({ index: null });
});

test('the heatmap holds the values that are exported', async () => {
  const home = scratch();
  const { call } = await openApi(home, demoPath);
  const [{ id, audio }] = (await call('clips', everything)).clips;
  expect(await call('clipFeatures', { id })).toMatchObject({ exported: false, rows: 80 });
  await call('setRecipe', { recipe: 'coqui-stt' });
  const heatmap = await call('clipFeatures', { id });
  cliIn(home)('features', audio, '--recipe', 'coqui-stt', '-o', join(home, 'clip.npy'));
  expect(heatmap).toMatchObject({ exported: true, title: 'MFCC', rows: 26 });
  expect(readFileSync(join(home, 'clip.npy')).subarray(128).equals(heatmap.data)).toBe(true);
  expect((await call('clipModelInput', { id })).arrays[0]).toEqual({ name: 'features', shape: [heatmap.columns, 26] });
});

test("the spectrogram's axis is the file's own", async () => {
  const folder = scratch();
  writeFile(
    join(folder, 'tone.wav'),
    wav(48_000, { rate: 96_000, sample: (n) => Math.round(16_000 * Math.sin((2 * Math.PI * 30_000 * n) / 96_000)) }),
  );
  const { call } = await openApi(scratch(), folder);
  const heatmap = await call('clipSpectrogram', { id: 'tone.wav', startSeconds: 0.2, endSeconds: 0.3, columns: 1 });
  const column = floats(heatmap);
  expect(heatmap.rowCentresHz.at(-1)).toBe(48_000);
  expect(Math.abs(heatmap.rowCentresHz[column.indexOf(Math.max(...column))] - 30_000)).toBeLessThan(100);
});

test('the inspector shows lost characters, the trim and frame labels', async () => {
  const folder = scratch();
  writeFile(join(folder, 'a.wav'), wav(48_000, { sample: (n) => (n < 16_000 ? 0 : (n % 50) * 100) }));
  writeFile(join(folder, 'text.km'), `a ${'7 '.repeat(100)}${'3 '.repeat(49)}\n`);
  const { call } = await openApi(scratch(), manifest(folder, [{ name: 'a.wav', text: 'Café, No. 5!' }]));

  await call('setRecipe', { recipe: 'tacotron' });
  const tacotron = await call('clipModelInput', { id: 'a.wav' });
  expect(tacotron.text.tokens.map(({ id }) => id)).toEqual([5, 3, 8, 7, 2, 16, 17, 30, 2, 1]);
  expect(tacotron.text.pieces.filter(({ lost }) => lost).map(({ text }) => text)).toEqual(
    expect.arrayContaining([',', '5!']),
  );
  expect(tacotron.kept.startSeconds).toBeCloseTo(0.96, 1);

  await call('setRecipe', { recipe: 'hubert' });
  const hubert = await call('clipModelInput', { id: 'a.wav' });
  expect(hubert.leftOut).toBeNull();
  expect(hubert.frameLabels).toMatchObject([
    { label: '7', id: 0 },
    { label: '3', id: 1, startSeconds: 2.0025 },
  ]);
});

test('status shows edits and recipes from the command line', async () => {
  const [home, path] = [scratch(), manifest(scratch(), numberedRows(3))];
  const { call } = await openApi(home, path);
  const before = (await call('status')).dataset;
  cliIn(home)('edit', path, '1.wav', '--exclude');
  cliIn(home)('recipe', 'whisper', '--use', path);
  const after = (await call('status')).dataset;
  expect(after).toMatchObject({
    totals: { excluded: 1 },
    undo: 'Exclude 1.wav',
    recipe: { name: 'whisper' },
    recipeRevision: before.recipeRevision + 1,
  });
  expect(after.revision).toBeGreaterThan(before.revision);
});

test('batches follow edits, and the preview foretells the export', async () => {
  const { call } = await openApi(scratch(), demoPath);
  await call('setRecipe', { recipe: 'coqui-stt' });
  const plan = { filter: [], batching: { batchSize: 8 } };
  const { worst } = await call('batches', plan);
  const batch = await call('batch', { ...plan, index: worst[0].index });
  expect(1 - batch.items.reduce((sum, { frames }) => sum + frames, 0) / (batch.clips * batch.frameLength)).toBeCloseTo(
    worst[0].padding,
    12,
  );
  await call('edit', { id: batch.items[0].id, excluded: true });
  expect((await call('batches', plan)).dropped.find(({ code }) => code === 'excluded').clips).toMatchObject([
    { id: batch.items[0].id },
  ]);

  const request = {
    filter: [],
    format: 'webdataset',
    store: 'both',
    folder: join(scratch(), 'out'),
    clipsPerShard: null,
    shardMegabytes: 500,
  };
  const preview = await call('previewExport', request);
  expect((await call('startExport', request)).state).toBe('running');
  await expect(call('close')).rejects.toThrow(/export is running/);
  await expect.poll(async () => (await call('lastExport')).state, { timeout: 50_000 }).toBe('done');
  const { report, leftOut } = await call('lastExport');
  expect([report.clips.written, leftOut.map(({ count }) => count)]).toEqual([
    preview.clips,
    preview.leftOut.map(({ count }) => count),
  ]);
  expect(preview.estimatedBytes / report.shards.reduce((sum, { bytes }) => sum + bytes, 0)).toBeCloseTo(1, 1);
  expect((await call('previewExport', request)).replaces).toBe(true);
});

test('a page that shows another dataset cannot edit this one, and bad requests say why', async () => {
  const { call, app } = await openApi(scratch(), manifest(scratch(), numberedRows(1)));
  await expect(call('edit', { dataset: 'stale', id: '0.wav', text: 'x' })).rejects.toMatchObject({
    code: 'no-dataset',
  });
  await expect(call('edit', { id: '0', text: 'x' })).rejects.toThrow('Did you mean "0.wav"?');
  await expect(call('clips', { ...everything, sort: { field: 'n; DROP', descending: true } })).rejects.toMatchObject({
    code: 'bad-request',
  });
  await expect(call('open', { paths: [join(scratch(), 'nothing')] })).rejects.toMatchObject({ code: 'bad-source' });
  expect((await call('clip', { id: '0.wav' })).text).toBe('clip 0');
  expect((await app.request('/..%2Fcli.cjs')).status).toBe(404);
});
