// What can happen to a project's folder, other than a kill.
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, cpSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkerOf } from '../../src/align/checker.ts';
import { auditorOf } from '../../src/audit/auditor.ts';
import { Dataset } from '../../src/project/dataset.ts';
import { scanPlans, scanRecording } from '../../src/vad/scanner.ts';
import {
  cliIn,
  cliPath,
  manifest,
  openApi,
  openDataset,
  runtimeIn,
  scratch,
  segmentSet,
  writeFile,
} from '../support/fixtures.js';
import { babble, wavOf } from '../support/speech.js';
import { toySpeech, writeToyModel } from '../support/toy-ctc.js';

const filesUnder = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((path) => statSync(path).isFile());

test('the app and commands that edit one project at once lose nothing', async () => {
  const [home, path] = [scratch(), segmentSet(scratch(), 5000)];
  const { engine, call } = await openApi(home, path);
  const { dataset } = engine.workspace;
  const ids = (await dataset.catalogue.select(['id'])).map(({ id }) => id);
  const earmark = cliIn(home);
  const commands = [
    ['--speaker', 'anna'],
    ['--case', 'upper'],
  ].map((flags) => earmark.start('fix', path, ...flags));
  let statuses = null;
  void Promise.all(commands.map(async (child) => (await once(child, 'exit'))[0])).then((all) => (statuses = all));
  let typed = 0;
  while (!statuses) await call('edit', { id: ids[typed], text: `TYPED ${typed++}` });
  expect(statuses).toEqual([0, 0]);

  await dataset.catchUp();
  const expected = ids.map((_, n) => `anna ${n < typed ? 'TYPED' : 'CLIP'} ${n}`);
  for (const each of [dataset, await openDataset(home, path)]) {
    const rows = await each.catalogue.select(['speaker', 'text']);
    expect(rows.map(({ speaker, text }) => `${speaker} ${text}`)).toEqual(expected);
    expect([each.editor.history().length, await each.projectProblems()]).toEqual([typed + 2, []]);
  }
});

test.runIf(process.platform !== 'win32')(
  'a disk that fills up refuses the edit whole, and the next one is saved',
  async () => {
    const [home, path] = [scratch(), segmentSet(scratch(), 5000)];
    const before = await openDataset(home, path);
    const [{ id }] = await before.catalogue.select(['id']);
    await before.editor.edit(id, { text: 'kept' });
    // A limit on the size of files fails a write part of the way through, as a full disk does.
    const limited = (...args) =>
      spawnSync('bash', ['-c', 'ulimit -f 200; exec "$@"', 'bash', process.execPath, cliPath, ...args], {
        env: { ...process.env, EARMARK_HOME: home },
        encoding: 'utf8',
      });
    for (const args of [
      ['fix', path, '--case', 'upper'],
      ['edit', path, id, '--text', 'lost'],
    ])
      expect(limited(...args)).toMatchObject({
        status: 2,
        stderr: expect.stringMatching(/The edit was not saved to .*edits.jsonl/),
      });

    const after = await openDataset(home, path);
    expect([(await after.catalogue.get(id)).text, (await after.catalogue.totals()).edited]).toEqual(['kept', 1]);
    await after.editor.edit(id, { text: 'saved' });
    await before.catchUp();
    expect((await before.catalogue.get(id)).text).toBe('saved');
    expect((await before.projectProblems()).map(({ message }) => message)).toEqual([
      expect.stringContaining('damaged'),
    ]);
  },
);

test('a project from a newer Earmark is refused with its bytes and times untouched, also by an app that has it open', async () => {
  const [home, path] = [scratch(), segmentSet(scratch(), 2)];
  const dataset = await openDataset(home, path);
  const { folder, journal } = dataset.projects[0];
  const [{ id }] = await dataset.catalogue.select(['id']);
  writeFile(join(folder, 'project.json'), '{"earmarkProject": 3, "source": "in another shape"}');
  appendFileSync(journal.path, '{"op":"of the future"}\n');
  const stateOf = (file) => [file, statSync(file).mtimeMs, statSync(file).isFile() && readFileSync(file, 'hex')];
  const state = () => [folder, ...filesUnder(folder)].map(stateOf);
  const before = state();

  const runtime = runtimeIn(home);
  const attempts = [
    () => Dataset.open(runtime, [path]),
    () => Dataset.open(runtime, [folder]),
    () => Dataset.open(runtime, [path], { projectFolder: folder }),
    () => dataset.editor.edit(id, { text: 'no' }),
    () => dataset.setRecipe(dataset.recipe),
  ];
  for (const attempt of attempts) await expect(attempt()).rejects.toThrow(/newer Earmark/);
  expect(state()).toEqual(before);
});

test('whatever becomes of the caches, measuring, the audit, the check and Split find the same', async () => {
  const [home, folder, source] = [scratch(), scratch(), writeToyModel(scratch())];
  writeFile(join(folder, 'a.wav'), toySpeech('good morning'));
  writeFile(join(folder, 'b.wav'), toySpeech('it costs fifty pounds'));
  const path = manifest(folder, [
    { name: 'a.wav', text: 'Good morning.' },
    { name: 'b.wav', text: 'It costs fifteen pounds.' },
  ]);
  const long = writeFile(join(folder, 'long.wav'), wavOf(babble('long', { seconds: 61 })));
  const runtime = runtimeIn(home, 1);
  const findAll = async () => {
    const dataset = await Dataset.open(runtime, [path]);
    const audit = await auditorOf(dataset).current();
    const checker = checkerOf(dataset);
    await checker.check({ filter: [], source });
    const audio = { path: long, channel: null, seconds: 61, encoding: 'wav/pcm_s16le' };
    const plans = scanPlans({ vad: 'webrtc', model: null }, { aggressiveness: 2 });
    const scan = await scanRecording(runtime, audio, plans, {
      signal: new AbortController().signal,
      isAlone: true,
      onSeconds() {},
    });
    const found = {
      rows: await dataset.catalogue.select(['duration', 'sampleRate', 'channels', 'encoding', 'problem', 'doubt']),
      measures: [...audit.clips.values()].map(({ analysis }) => analysis.measures),
      score: await checker.scoreOf('b.wav'),
      scan: Buffer.from(scan.arrays.speech.buffer).toString('base64'),
    };
    await dataset.close();
    return JSON.stringify(found);
  };
  const expected = await findAll();
  const sound = scratch();
  cpSync(home, sound, { recursive: true });
  const caches = filesUnder(home).filter((file) => file.slice(home.length).includes('cache'));
  for (const kind of ['measurements', 'analyses.log', 'index.jsonl', '.bin', 'speech-'])
    expect(
      caches.some((file) => file.includes(kind)),
      kind,
    ).toBe(true);

  const replacing = (from, to) => (bytes) => Buffer.from(bytes.toString('latin1').replaceAll(from, to), 'latin1');
  const damages = {
    deleted: () => null,
    'cut short': (bytes) => bytes.subarray(0, bytes.length >> 1),
    zeroed: (bytes) => Buffer.alloc(bytes.length),
    'a bit flipped': (bytes) => ((bytes[bytes.length >> 1] ^= 1), bytes),
    // These leave every file well formed.
    'another sample rate': replacing('\x80\x3e\0\0', '\x40\x1f\0\0'),
    'another doubt': replacing(/"doubt":\d/g, '"doubt":7'),
  };
  for (const [name, damage] of Object.entries(damages)) {
    rmSync(home, { recursive: true });
    cpSync(sound, home, { recursive: true });
    for (const file of caches) {
      const bytes = damage(readFileSync(file));
      if (bytes) writeFile(file, bytes);
      else rmSync(file);
    }
    expect((await findAll()) === expected, name).toBe(true);
  }
});
