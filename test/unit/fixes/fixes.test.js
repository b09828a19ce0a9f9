import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyFix, previewFix } from '../../../src/fixes/apply.ts';
import { replayFixes } from '../../../src/fixes/replay.ts';
import { fixSchema } from '../../../src/fixes/schema.ts';
import { parseFilter } from '../../../src/project/filter.ts';
import { cliIn, manifest, openDataset, scratch, writeFile } from '../../support/fixtures.js';
import { babble, speechSet, wavOf } from '../../support/speech.js';

const request = (fix, where = '') => ({ fix: fixSchema.parse(fix), filter: parseFilter(where) });
const fix = (dataset, ...args) => applyFix(dataset, request(...args));
const column = async (dataset, name) => (await dataset.catalogue.select([name])).map((row) => row[name]);
const texts = (folder, list, file) =>
  manifest(
    folder,
    list.map((text, n) => ({ name: `${n}.wav`, seconds: 0.1, text })),
    file,
  );
const samplesOf = (path) => new Int16Array(new Uint8Array(readFileSync(path).subarray(44)).buffer);

test('a preview saves nothing and says what the fix then does, which one undo takes back across sources', async () => {
  const folder = scratch();
  const paths = [texts(folder, ['Mr. A', 'none'], 'train.json'), texts(folder, ['Mr. B', 'Mr. C'], 'dev.json')];
  const dataset = await openDataset(scratch(), ...paths);
  await dataset.editor.edit('2:1.wav', { excluded: true });
  const replace = { kind: 'replace', find: 'Mr.', with: 'Mister' };
  const preview = await previewFix(dataset, request(replace));
  expect(preview).toMatchObject({
    matched: 3,
    changed: 2,
    examples: [{ before: 'Mr. A', after: 'Mister A' }, { id: '2:0.wav' }],
  });
  expect(dataset.editor.history()).toHaveLength(1);
  expect((await fix(dataset, replace)).preview).toEqual(preview);
  expect(await column(dataset, 'text')).toEqual(['Mister A', 'none', 'Mister B', 'Mr. C']);
  expect(dataset.editor.history()[1]).toMatchObject({
    number: 2,
    clips: 2,
    title: 'Replace "Mr." with "Mister": 2 clips',
  });
  await dataset.editor.revisit('undo');
  expect(await column(dataset, 'text')).toEqual(['Mr. A', 'none', 'Mr. B', 'Mr. C']);
});

test('reverting any fix gives what the others would have made without it, but keeps what was typed', async () => {
  const rules = [
    [{ kind: 'replace', find: '^', with: 'a', regex: true }, (text) => `a${text}`],
    [{ kind: 'replace', find: '$', with: 'z', regex: true }, (text) => `${text}z`],
    [{ kind: 'replace', find: '^(.)', with: '$1$1', regex: true }, (text) => text[0] + text],
  ];
  const [home, path] = [scratch(), texts(scratch(), ['One', 'Two'])];
  const dataset = await openDataset(home, path);
  const made = [];
  const step = fc.oneof(fc.record({ rule: fc.nat(2) }), fc.record({ toggle: fc.nat(20) }));
  for (const { rule, toggle } of [{ rule: 0 }, ...fc.sample(step, { seed: 3, numRuns: 25 })]) {
    if (toggle === undefined) {
      await fix(dataset, rules[rule][0]);
      made.push({ apply: rules[rule][1], undone: false });
    } else {
      const at = toggle % made.length;
      await dataset.editor.revisit(made[at].undone ? 'redo' : 'undo', dataset.editor.history()[at].id);
      made[at].undone = !made[at].undone;
    }
    const expected = ['One', 'Two'].map((text) =>
      made.reduce((each, { apply, undone }) => (undone ? each : apply(each)), text),
    );
    expect(await column(dataset, 'text')).toEqual(expected);
  }
  expect(await column(await openDataset(home, path), 'text')).toEqual(await column(dataset, 'text'));
  await dataset.editor.edit('0.wav', { text: 'typed' });
  for (const { id } of dataset.editor.history().slice(0, -1)) await dataset.editor.revisit('undo', id);
  expect(await column(dataset, 'text')).toEqual(['typed', 'Two']);
});

test('audio fixes reach the exported samples, repeat to nothing, and leave the source alone', () => {
  const folder = scratch();
  const original = babble(0, { quietSeconds: 2, gain: 0.1 }).map((value) => value + 1000);
  const path = speechSet(folder, 6, (n) => n === 0 && { samples: original });
  const earmark = cliIn(scratch());
  const changed = (...flags) => earmark('fix', path, '--where', 'id=0.wav', '--json', ...flags).json()[0].changed;
  const fixes = [['--remove-offset'], ['--loudness', '-25'], ['--trim-silence']];
  expect(fixes.map((flags) => changed(...flags))).toEqual([1, 1, 1]);
  expect([changed('--loudness', '-25.05'), changed('--trim-silence')]).toEqual([expect.any(Number), 0]);

  const exported = () => {
    const out = scratch();
    earmark('export', path, '--format', 'nemo', '--where', 'id=0.wav', '-o', out);
    return samplesOf(
      join(
        out,
        JSON.parse(readFileSync(join(out, 'earmark-report.json'))).files.find(({ file }) => file.endsWith('.wav')).file,
      ),
    );
  };
  const [{ start, duration, gainDb, dcOffset }] = earmark('ls', path, '--json').json();
  expect([start, duration, dcOffset * 32.768]).toEqual([
    expect.closeTo(1.8, 0.7),
    expect.closeTo(2.4, 0.4),
    expect.closeTo(1, 2),
  ]);
  expect(gainDb).toBeGreaterThan(10);
  const samples = exported();
  const first = Math.round(start * 16000);
  expect(samples.length).toBe(Math.round(duration * 16000));
  expect(
    samples.every((value, n) => Math.abs(value - (original[first + n] - dcOffset * 32768) * 10 ** (gainDb / 20)) < 0.6),
  ).toBe(true);
  expect(samplesOf(join(folder, '0.wav'))).toEqual(original);
  expect(earmark('export', path, '--format', 'source', '-o', scratch())).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('0.wav'),
  });

  expect(changed('--reset-audio')).toBe(1);
  expect(exported()).toEqual(original);
});

test('a gain never clips, and says where it stopped short', async () => {
  const dataset = await openDataset(scratch(), speechSet(scratch(), 3));
  const { preview } = await fix(dataset, { kind: 'loudness', targetLufs: -2 });
  expect(preview.notes).toEqual([expect.stringMatching(/^3 clips.*under the target/)]);
  const peak = Math.max(...babble(0).map(Math.abs)) / 32768;
  expect(20 * Math.log10(peak) + (await column(dataset, 'gainDb'))[0]).toBeCloseTo(-1, 1);
});

test('picking a channel cures a mix that cancels, and the real duration cures a wrong one', () => {
  const folder = scratch();
  const path = speechSet(folder, 6, (n) => n === 1 && { duration: 9 });
  const stereo = wavOf(Int16Array.from([...babble(0)].flatMap((value) => [value, -value])));
  stereo.writeUInt16LE(2, 22);
  stereo.writeUInt32LE(64000, 28);
  stereo.writeUInt16LE(4, 32);
  writeFile(join(folder, '0.wav'), stereo);
  const earmark = cliIn(scratch());
  const errors = () =>
    earmark('audit', path, '--json')
      .json()
      .flatMap(({ code, severity }) => (severity === 'error' ? [code] : []));
  expect(errors()).toEqual(['channels-cancel', 'duration-mismatch']);
  earmark('fix', path, '--channel', 'left');
  earmark('fix', path, '--where', 'finding=duration-mismatch', '--real-duration');
  expect(errors()).toEqual([]);
  expect(earmark('export', path, '--format', 'webdataset', '-o', scratch(), '--json').json()[0].clips.written).toBe(6);
});

test('new splits reach the export, and leave no leak for the audit to find', () => {
  const path = speechSet(scratch(), 24, (n) => ({ speaker: `s${n % 8}`, split: n % 3 ? 'train' : 'test' }));
  const earmark = cliIn(scratch());
  const leaks = () =>
    earmark('audit', path, '--json')
      .json()
      .filter(({ code }) => code.endsWith('in-two-splits'));
  expect(leaks()).not.toEqual([]);
  const [{ splits }] = earmark(
    'fix',
    path,
    '--make-splits',
    '--dev-hours',
    7.5 / 3600,
    '--test-hours',
    15 / 3600,
    '--json',
  ).json();
  expect(splits.splits.map(({ clips }) => clips)).toEqual([15, 3, 6]);
  expect(leaks()).toEqual([]);
  const [report] = earmark('export', path, '--format', 'webdataset', '-o', scratch(), '--json').json();
  expect(Object.fromEntries(report.splits.map(({ name, clips }) => [name, clips]))).toEqual({
    train: 15,
    dev: 3,
    test: 6,
  });
});

async function fixedRelease(home, folder) {
  const dataset = await openDataset(home, texts(folder, ['A cat', 'B cat', 'noise']));
  await fix(dataset, { kind: 'case', to: 'upper' });
  await dataset.editor.revisit('undo');
  await fix(dataset, { kind: 'replace', find: 'cat', with: 'cats' });
  await fix(dataset, { kind: 'exclude' }, 'text=noise');
  await fix(dataset, { kind: 'case', to: 'lower' });
  await dataset.editor.edit('0.wav', { text: 'typed cats' });
  return dataset;
}

test('fixes replay on the next release, in order and once, from a journal alone', async () => {
  const old = scratch();
  const journal = join(scratch(), 'fixes.jsonl');
  cpSync((await fixedRelease(scratch(), old)).projects[0].journal.path, journal);
  rmSync(old, { recursive: true });
  const next = texts(scratch(), ['noise', 'New cat', 'A cat']);
  const earmark = cliIn(scratch());
  const replay = (...flags) => earmark('fix', next, '--replay', journal, '--json', ...flags).json()[0];
  expect(replay('--dry-run').saved).toBe(false);
  expect(replay()).toMatchObject({
    skipped: 1,
    fixes: [{ count: 2 }, { count: 1, where: 'text=noise' }, { count: 2 }],
  });
  replay();
  expect(
    earmark('ls', next, '--json')
      .json()
      .map(({ text, excluded }) => excluded || text),
  ).toEqual([true, 'new cats', 'a cats']);
});

test('a release that takes the place of the old one gets each fix once, and keeps what was typed', async () => {
  const [home, folder] = [scratch(), scratch()];
  await fixedRelease(home, folder);
  const path = texts(folder, ['A cat, changed', 'Better cat', 'noise', 'Added cat']);
  const dataset = await openDataset(home, path);
  for (let run = 0; run < 2; run++) await replayFixes(dataset, path, false);
  expect(await column(dataset, 'text')).toEqual(['typed cats', 'better cats', 'noise', 'added cats']);
  expect(await column(dataset, 'conflict')).toEqual([true, false, false, false]);
});

test.each([
  [[], /Name a fix/],
  [['--case', 'lower', '--exclude'], /one fix at a time/],
  [['--replace', 'a'], /needs --with/],
  [['--exclude', '--regex'], /goes with --replace/],
  [['--loudness', 'loud'], /-70 to 0/],
  [['--replace', '(', '--with', '', '--regex'], /regular expression|pattern/i],
])('fix %j is refused', (flags, message) => {
  expect(cliIn(scratch())('fix', texts(scratch(), ['a']), ...flags)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(message),
  });
});

test('the history and the word table work from the command line', () => {
  const [earmark, path] = [cliIn(scratch()), texts(scratch(), ['teh cat', 'teh dog\u200b'])];
  expect(earmark('words', path, '--json').json()[0]).toMatchObject({ text: 'teh', clips: 2 });
  earmark('fix', path, '--map', 'U+200B=');
  earmark('fix', path, '--where', 'word=cat', '--speaker', 'anna');
  expect(earmark('history', path, '--revert', '1').stdout).toMatch(/^Reverted: Map/);
  expect(
    earmark('ls', path, '--json')
      .json()
      .map(({ text, speaker }) => [text, speaker]),
  ).toEqual([
    ['teh cat', 'anna'],
    ['teh dog\u200b', null],
  ]);
  expect(
    earmark('history', path, '--json')
      .json()
      .map(({ undone }) => undone),
  ).toEqual([true, false]);
  expect(earmark('history', path, '--revert', '3').status).toBe(2);
});

test('a replay on an unchanged source changes nothing', async () => {
  const path = manifest(
    scratch(),
    ['St John', 'two cats', 'x'].map((text, n) => ({ name: `${n}.wav`, seconds: 0.1, text, speaker: 'xyz'[n] })),
  );
  const dataset = await openDataset(scratch(), path);
  await fix(dataset, { kind: 'case', to: 'lower' });
  await dataset.editor.edit('2.wav', { text: 'NASA typed' });
  await fix(dataset, { kind: 'replace', find: 'cats', with: 'Cats' });
  await fix(dataset, { kind: 'exclude' }, 'speaker=x');
  await fix(dataset, { kind: 'set', field: 'speaker', value: 'x' }, 'speaker=y');
  const state = () => dataset.catalogue.select(['text', 'speaker', 'excluded']);
  const before = await state();
  for (let run = 0; run < 2; run++) await replayFixes(dataset, path, false);
  expect(await state()).toEqual(before);
  expect(before.map(({ text }) => text)).toEqual(['st john', 'two Cats', 'NASA typed']);
});

test('replayed splits cover old and new rows together, and a refusal puts everything back', async () => {
  const [home, folder] = [scratch(), scratch()];
  const release = async (count) =>
    openDataset(
      home,
      speechSet(folder, count, (n) => ({ speaker: `s${n % (count / 3)}` })),
    );
  await fix(await release(12), { kind: 'splits', devHours: 0.002, testHours: 0.002 });
  const larger = await release(24);
  await replayFixes(larger, larger.projects[0].source.path, false);
  const rows = await larger.catalogue.select(['speaker', 'split']);
  expect(new Set(rows.map(({ speaker, split }) => speaker + split)).size).toBe(8);

  const tiny = await release(3);
  const before = await column(tiny, 'split');
  await expect(replayFixes(tiny, tiny.projects[0].source.path, false)).rejects.toThrow();
  expect(await column(tiny, 'split')).toEqual(before);
});

test('a trim that was made for other audio is an error until it is replayed, under the recipe that the filter had', () => {
  const folder = scratch();
  const path = speechSet(folder, 3, (n) => n === 0 && { samples: babble(0, { quietSeconds: 2 }) });
  const earmark = cliIn(scratch());
  earmark('fix', path, '--set', 'limits.maxSeconds=5', '--where', 'finding=too-long', '--trim-silence');
  writeFile(join(folder, '0.wav'), wavOf(babble('new', { seconds: 4, quietSeconds: 1.5 })));
  expect(earmark('export', path, '--format', 'nemo', '-o', scratch(), '--json').json()[0].leftOut).toMatchObject([
    { id: '0.wav', code: 'audio-changed' },
  ]);
  earmark('fix', path, '--replay', path);
  expect(earmark('ls', path, '--json').json()[0].duration).toBeCloseTo(4.6, 0);
});

test('keeping one of each does not drop sentences in favour of their untranscribed chapter', async () => {
  const chapter = Int16Array.from([0, 1, 2].flatMap((n) => [...babble(n)]));
  const dataset = await openDataset(
    scratch(),
    speechSet(scratch(), 5, (n) => n === 4 && { samples: chapter, text: '' }),
  );
  expect((await fix(dataset, { kind: 'keep-one' })).preview).toMatchObject({
    changed: 0,
    notes: [expect.stringMatching(/^3 clips.*to judge/)],
  });
});

test('a cut is not reverted from under later edits of its pieces', () => {
  const [earmark, path] = [cliIn(scratch()), speechSet(scratch(), 1)];
  earmark('fix', path, '--case', 'upper');
  earmark('cut', path, '0.wav', '--at', '1.2', '--words', '2');
  earmark('fix', path, '--split', 'test');
  expect(earmark('history', path, '--revert', '2')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('Set split'),
  });
  expect(earmark('history', path, '--revert', '1').stdout).toContain('no difference to 1 clip');
});

test('edits follow a row that gains a twin, and one that loses it', async () => {
  const [home, folder] = [scratch(), scratch()];
  const [a, b, other] = [
    { name: 'a.wav', seconds: 0.1, text: 'a' },
    { name: 'b.wav', seconds: 0.1, text: 'b' },
    { name: 'b.wav', text: 'other' },
  ];
  const open = (...rows) => openDataset(home, manifest(folder, rows));
  const first = await open(a, b);
  await first.editor.edit('a.wav', { excluded: true });
  await first.editor.edit('b.wav', { text: 'typed' });
  const doubled = await open(a, a, b, other);
  expect([await column(doubled, 'excluded'), await column(doubled, 'text')]).toEqual([
    [true, true, false, false],
    ['a', 'a', 'typed', 'other'],
  ]);
  expect(await doubled.projectProblems()).toEqual([]);
  await doubled.editor.edit((await column(doubled, 'id'))[2], { text: 'typed again' });
  expect(await column(await open(a, b), 'text')).toEqual(['a', 'typed again']);
});
