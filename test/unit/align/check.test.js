import { copyFileSync, readdirSync, readFileSync, rmSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { checkerOf } from '../../../src/align/checker.ts';
import { prepareCtcModel } from '../../../src/align/model.ts';
import { cliIn, manifest, openApi, openDataset, runtimeIn, scratch, writeFile } from '../../support/fixtures.js';
import { startMockHub } from '../../support/mock-hub.js';
import { toySpeech, writeToyModel } from '../../support/toy-ctc.js';

const usual = [
  ['Good morning.', 'good morning'],
  ['It costs fifteen pounds, or a bit less.', 'it costs fifty pounds or a bit more'],
  ['Press 7.', 'press seven'],
];

/** A clip is [its transcript, what is spoken, other fields]. */
function setUp(clips = usual) {
  const folder = scratch();
  const rows = clips.map(([text, spoken, fields], index) => {
    if (spoken !== null) writeFile(join(folder, `${index}.wav`), toySpeech(spoken));
    return { name: `${index}.wav`, text, ...fields };
  });
  return { folder, home: scratch(), path: manifest(folder, rows), source: writeToyModel(scratch()) };
}

test('the command ranks clips, lists those it cannot check, and changes a transcript only when told to', () => {
  const { home, path, source } = setUp([...usual, ['', 'hello'], ['gone', null], ['Oui', 'we', { lang: 'fr' }]]);
  const earmark = cliIn(home);
  const checked = earmark('check', path, '--model', source, '--json');
  expect([checked.status, ...checked.json().map(({ id }) => id)]).toEqual([0, '1.wav', '0.wav', '2.wav']);
  expect(checked.json()[2].words).toEqual([
    { word: 'Press', start: 0.1, end: 0.36, score: 0 },
    { word: '7', start: 0.46, end: 0.72, score: 0 },
  ]);
  expect(checked.json()[0].differences).toMatchObject([
    { text: 'fifteen', heard: 'fifty' },
    { text: 'less', heard: 'more' },
  ]);
  for (const id of ['3.wav: It has no transcript', '4.wav: The audio file', '5.wav: The dataset gives its language'])
    expect(checked.stderr).toContain(id);

  // From here on, everything comes from the cache.
  rmSync(source, { recursive: true });
  const doubtful = () =>
    earmark('ls', path, '--where', 'doubt>0.5', '--json')
      .json()
      .map(({ text }) => text);
  expect(doubtful()).toEqual([usual[1][0]]);
  expect(earmark('check', path, '--accept', '1.wav:3')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('2 differences'),
  });
  earmark('check', path, '--accept', '1.wav:2');
  expect(doubtful()).toEqual(['It costs fifteen pounds, or a bit more.']);
  expect(earmark('check', path, '--accept', '1.wav').stdout).toContain(
    '0.00  1.wav\n      It costs fifty pounds, or a bit more.',
  );
});

test('an edit is scored at once, and the model listens again only to audio that has changed', async () => {
  const { folder, home, path, source } = setUp();
  const { call } = await openApi(home, path);
  const check = (model = source) => call('check', { filter: [], source: model });
  expect(await call('clipScore', { id: '0.wav' })).toBeNull();
  expect(await check()).toMatchObject({ listened: 3, checked: 3, doubtful: 1, unchecked: 0 });

  await call('edit', { id: '0.wav', text: 'Good night.' });
  expect((await call('clipScore', { id: '0.wav' })).differences).toMatchObject([{ heard: 'morning' }]);
  expect((await call('clip', { id: '0.wav' })).doubt).toBeGreaterThan(0.5);
  await call('undo', {});
  expect(await check()).toMatchObject({ listened: 0, doubtful: 1 });

  writeFile(join(folder, '2.wav'), toySpeech('press three'));
  expect(await check()).toMatchObject({ listened: 1, doubtful: 2 });
  // This model is so unsure that it hears nothing.
  expect(await check(writeToyModel(scratch(), 0.5))).toMatchObject({ listened: 3, doubtful: 3 });
  expect((await call('clipScore', { id: '0.wav' })).heard).toBe('');
  expect(await check()).toMatchObject({ listened: 0, doubtful: 2 });
});

test('a cancelled check goes on where it stopped, also after a restart and with a damaged cache', async () => {
  const { home, path, source } = setUp(Array.from({ length: 40 }, () => usual[0]));
  const first = await openDataset(home, path);
  const { jobs } = first.runtime;
  const run = jobs.run.bind(jobs);
  jobs.run = (title, unit, work, owner) =>
    run(
      title,
      unit,
      (job) => work({ ...job, progress: (done) => title.startsWith('Checking') && done === 5 && jobs.cancel(job.id) }),
      owner,
    );
  await expect(checkerOf(first).check({ filter: [], source })).rejects.toMatchObject({ name: 'AbortError' });

  const second = checkerOf(await openDataset(home, path));
  const { checked, unchecked } = await second.summary();
  expect([checked >= 5, unchecked > 0]).toEqual([true, true]);
  expect(await second.check({ filter: [] })).toMatchObject({ listened: unchecked, checked: 40 });

  const cache = join(first.projects[0].cacheFolder, 'check');
  for (const name of readdirSync(cache, { recursive: true }))
    if (name.endsWith('.bin')) truncateSync(join(cache, name), 10);
  const third = checkerOf(await openDataset(home, path));
  expect(await third.check({ filter: [] })).toMatchObject({ listened: 40 });
  expect((await third.wordTimes([])).size).toBe(40);
});

test('a long clip is heard in windows that join without a seam', async () => {
  const spoken = Array.from({ length: 170 }, (_, index) => ['alpha', 'bravo', 'delta'][index % 3]).join(' ');
  const { home, path, source } = setUp([[spoken, spoken]]);
  const words = (await checkerOf(await openDataset(home, path)).wordTimes([], source)).get('0.wav');
  expect(words.map(({ startSeconds, doubt }) => [startSeconds, doubt])).toEqual(
    words.map((_, index) => [(5 + 18 * index) / 50, 0]),
  );
  expect(words).toHaveLength(170);
});

test('a model for another language is said to be so once', async () => {
  const russian = setUp([['Добрый день', 'dobry den']]);
  const checker = checkerOf(await openDataset(russian.home, russian.path));
  await expect(checker.check({ filter: [], source: russian.source })).rejects.toThrow(/another language.*100\.0%/);
  await expect(checker.check({ filter: [], source: russian.source, anyLanguage: true })).rejects.toThrow('No clip');

  const { home, path, source } = setUp(Array.from({ length: 20 }, () => ['goede morgen', 'who the mark']));
  const { warning } = await checkerOf(await openDataset(home, path)).check({ filter: [], source });
  expect(warning).toContain('hears 100.0% of the words differently');
});

test.each([
  [{ 'pytorch_model.bin': 'x' }, 'optimum-cli export onnx'],
  [{ 'model.safetensors': 'x', 'config.json': '{"model_type": "wavlm"}' }, 'optimum-cli export onnx'],
  [{ 'model.safetensors': 'x', 'config.json': '{"model_type": "wav2vec2"}' }, 'it is cut short'],
  [{ 'model.onnx': 'x' }, 'is not an ONNX model'],
  [{ 'model.onnx': 'x', 'vocab.json': '{"the": 0, "ing": 1}' }, 'vocabulary of characters'],
])('a folder with %j is refused, with a reason', async (files, message) => {
  const { home, path } = setUp();
  const source = scratch();
  for (const [name, content] of Object.entries({ 'vocab.json': '{"<pad>": 0, "a": 1}', ...files }))
    writeFile(join(source, name), content);
  const checker = checkerOf(await openDataset(home, path));
  await expect(checker.check({ filter: [], source, anyLanguage: true })).rejects.toThrow(message);
  expect((await checker.summary()).model).toBeNull();
});

test('a model is fetched only with --download, and its size is told first', async () => {
  const { home, path, source } = setUp();
  const names = ['onnx/model_quantized.onnx', 'vocab.json', 'preprocessor_config.json'];
  const hub = await startMockHub(
    'toy/model',
    Object.fromEntries(names.map((name) => [name, readFileSync(join(source, name))])),
  );
  vi.stubEnv('HF_ENDPOINT', hub.url).stubEnv('HF_HUB_CACHE', scratch());
  onTestFinished(() => (hub.close(), vi.unstubAllEnvs()));
  async function check(...args) {
    const child = cliIn(home).start('check', path, '--model', 'toy/model', ...args);
    return (await Promise.all([child.stderr.toArray(), child.stdout.toArray()])).flat().join('');
  }
  expect(await check()).toMatch(/toy\/model is \d.* Add --download/);
  expect(hub.requests.filter((url) => url.includes('/resolve/'))).toEqual([]);
  expect(await check('--download')).toContain('"fifteen" heard as "fifty"');

  // The window names it in the same way.
  const { call } = await openApi(home, path);
  expect(await call('modelStatus', { kind: 'ctc', source: 'toy/model' })).toMatchObject({ isReady: true });
  expect(await call('check', { filter: [], source: 'toy/model' })).toMatchObject({ checked: 3, listened: 0 });
});

test('a GPU is used only if it runs the model, and faster than the cores together', async () => {
  const [runtime, source] = [runtimeIn(scratch()), writeToyModel(scratch())];
  copyFileSync(join(source, 'onnx/model_quantized.onnx'), join(source, 'onnx/model.onnx'));
  vi.spyOn(runtime.background, 'run').mockResolvedValue('no-such-gpu');
  const { key, ...model } = await prepareCtcModel(runtime, source);
  expect(model).toMatchObject({ provider: 'cpu', graph: join(source, 'onnx/model_quantized.onnx') });
  const worth = (cores) =>
    writeFile(join(runtime.home, 'models', `${key}-no-such-gpu.txt`), cores) && prepareCtcModel(runtime, source);
  expect(await worth('1.5')).toMatchObject({ provider: 'cpu' });
  expect(await worth('9')).toMatchObject({ provider: 'no-such-gpu', graph: join(source, 'onnx/model.onnx') });
});

test('a clip in another script is listed, and gets neither a doubt nor word times', async () => {
  const { home, path, source } = setUp([
    usual[0],
    ['こんにちは'.repeat(9), 'hello'],
    ['Yes', 'yes', { lang: 'unknown' }],
  ]);
  const checker = checkerOf(await openDataset(home, path));
  const outcome = await checker.check({ filter: [], source });
  expect(outcome).toMatchObject({ checked: 2, unchecked: 0, leftOut: [{ code: 'other-language' }] });
  expect([...(await checker.wordTimes([])).keys()]).toEqual(['0.wav', '2.wav']);
});

test('accepting takes only what is doubtful, keeps a draft marked, and never empties a transcript', () => {
  const draft = ['Ask Catherine for ten.', 'ask katherin for six', { model_labelled_by: 'some/model' }];
  const { home, path, source } = setUp([draft, ['Yes.', '____'], ['gone', null]]);
  const earmark = cliIn(home);
  const accept = (name) => earmark('check', path, '--accept', name);
  const drafts = () => earmark('ls', path, '--where', 'is:draft').stdout;
  earmark('check', path, '--model', source);
  expect(earmark('check', path, '--where', 'is:draft').stderr).toContain('1 transcript checked');
  accept('0.wav');
  expect(drafts()).toContain('Ask Catherine for six.');
  expect(accept('0.wav:all').stdout).toContain('Ask Katherin for six.');
  expect(accept('1.wav').stderr).toContain('heard nothing');
  expect(accept('2.wav').stderr).toContain('cannot be checked');
});

test('a transcript that is kept as right has no doubt until it changes, also for the command line', async () => {
  const { home, path, source } = setUp();
  const { call } = await openApi(home, path);
  const doubtful = async () => (await call('checkSummary', {})).doubtful;
  await expect(call('keepTranscript', { id: '1.wav', keeps: true })).rejects.toThrow('has not been checked');
  await call('check', { filter: [], source });
  await call('keepTranscript', { id: '1.wav', keeps: true });
  expect(await call('clipScore', { id: '1.wav' })).toMatchObject({ doubt: 0, differences: [], isKept: true });
  expect(await doubtful()).toBe(0);
  expect(cliIn(home)('ls', path, '--where', 'doubt<0.5', '--json').json()).toHaveLength(3);

  await call('edit', { id: '1.wav', text: 'It costs fifteen pounds.' });
  expect(await doubtful()).toBe(1);
  await call('undo', {});
  expect(await doubtful()).toBe(0);
  await call('keepTranscript', { id: '1.wav', keeps: false });
  expect(await doubtful()).toBe(1);
});

test('numbers are spelled as they were read, and one that was read otherwise keeps its digits', async () => {
  const cases = [
    ['It was 1455.', 'it was fourteen fifty five', 'It was fourteen fifty five.'],
    ['1455 books', 'one thousand four hundred fifty five books', 'one thousand four hundred fifty five books'],
    ['2 B-52s cost $5.', 'two be fifty twos cost five dollars', 'Two B fifty twos cost five dollars.'],
    ['DIAL 1', 'dial one', 'DIAL ONE'],
    ['Press 7, then 9.', 'press seven then three', 'Press seven, then 9.'],
  ];
  const { home, path, source } = setUp(cases.map(([text, spoken]) => [text, spoken]));
  const { call } = await openApi(home, path);
  expect(await call('check', { filter: [], source })).toMatchObject({ withDigits: 5 });
  expect(await call('spellNumbers', { filter: [] })).toMatchObject({ count: 5, leftIds: ['4.wav'] });
  for (const [n, [, , text]] of cases.entries()) expect(await call('clip', { id: `${n}.wav` })).toMatchObject({ text });
});
