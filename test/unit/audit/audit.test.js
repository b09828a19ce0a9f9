import { existsSync, readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Auditor, auditorOf } from '../../../src/audit/auditor.ts';
import { checks, thresholds } from '../../../src/audit/checks.ts';
import { applyFix } from '../../../src/fixes/apply.ts';
import { parseFilter } from '../../../src/project/filter.ts';
import { cliIn, demoPath, manifest, openApi, openDataset, scratch, writeFile } from '../../support/fixtures.js';
import { babble, sentence, speechSet, wavOf } from '../../support/speech.js';

const named = (audit) => audit.entries.map((entry) => audit.present(entry));
const findingsOf = async (dataset) => named(await auditorOf(dataset).current());
const idsWith = (findings, code) => findings.filter((finding) => finding.code === code).map(({ id }) => id);

test('a sound dataset has no findings, and exits 0', () => {
  const { status, stdout } = cliIn(scratch())('audit', speechSet(scratch(), 12), '--json');
  expect([status, stdout]).toEqual([0, '']);
});

test('the errors are exactly the clips that an export leaves out, and a warning drops none', () => {
  const folder = scratch();
  const faults = [
    { samples: null },
    { samples: new Int16Array(0) },
    { samples: new Int16Array(32000) },
    { samples: babble('short').slice(8000, 8400) },
    { text: '' },
    { text: 'Ω is the end' },
    { text: 'bookkeeper '.repeat(12).trim() },
    { duration: 4.2 },
    { offset: 9, duration: 1 },
    {},
    { samples: babble('loud', { gain: 12 }) },
    { duration: 1.2 },
  ];
  const path = speechSet(folder, 24, (n) => faults[n]);
  truncateSync(join(folder, '9.wav'), 9000);
  const earmark = cliIn(scratch());
  const recipe = ['--recipe', 'coqui-stt', '--set', 'text.tokenizer.alphabet=abcdefghijklmnopqrstuvwxyz '];
  const audit = earmark('audit', path, ...recipe, '--json');
  const errors = audit.json().filter(({ severity }) => severity === 'error');
  expect(audit.status).toBe(1);
  expect(errors.map(({ code }) => code)).toEqual(
    'missing no-samples silent too-short no-text outside-alphabet too-few-frames duration-mismatch segment-out-of-range truncated'.split(
      ' ',
    ),
  );
  expect(errors[5].range).toEqual({ start: 0, end: 1 });
  expect(audit.json()).toContainEqual(expect.objectContaining({ id: '10.wav', code: 'clipped', severity: 'warning' }));
  expect(idsWith(audit.json(), 'duration-understated')).toEqual(['11.wav']);
  for (const finding of audit.json())
    expect([finding.observed, finding.expected]).toEqual([expect.stringMatching(/./), expect.stringMatching(/./)]);

  for (const store of ['audio', 'features']) {
    const [report] = earmark(
      'export',
      path,
      ...recipe,
      '--format',
      'webdataset',
      '--store',
      store,
      '-o',
      scratch(),
      '--json',
    ).json();
    const pairs = (list) => list.map(({ id, code }) => `${id} ${code}`).sort();
    expect(pairs(report.leftOut)).toEqual(pairs(errors));
  }
});

test('CTC counts repeats, subsampling and the fastest tempo, which evaluation does not get', () => {
  const folder = scratch();
  writeFile(join(folder, 'a.wav'), wavOf(babble(1, { seconds: 0.56, quietSeconds: 0.02 })));
  // 58 frames of 10 ms are 14 of 40 ms. "bookkeeper" needs 13.
  const path = manifest(folder, [
    { name: 'a.wav', text: 'bookkeeper', split: 'train' },
    { name: 'a.wav', text: 'bookkeeper', split: 'test', offset: 0, duration: 0.6 },
  ]);
  const earmark = cliIn(scratch());
  const short = (...settings) =>
    earmark(
      'audit',
      path,
      '--recipe',
      'kaldi-fbank',
      '--json',
      ...['limits.ctc=true', ...settings].flatMap((each) => ['--set', each]),
    )
      .json()
      .filter(({ code }) => code === 'too-few-frames');
  expect(short('limits.subsampling=4')).toEqual([]);
  expect(short('limits.subsampling=5').map(({ observed, expected }) => [observed, expected])).toEqual(
    Array(2).fill(['11 frames', 'at least 13']),
  );
  expect(short('limits.subsampling=4', 'augment=["speed[factor=1.1~0.1]"]')).toMatchObject([
    { line: 1, observed: '12 frames' },
  ]);
});

test('durations in whole seconds are rounding, but one that is far off is not', async () => {
  const path = speechSet(scratch(), 12, (n) => ({ duration: n === 4 ? 5 : 3 }));
  expect((await findingsOf(await openDataset(scratch(), path))).map(({ id, code }) => [id, code])).toEqual([
    ['4.wav', 'duration-mismatch'],
  ]);
});

test('files unlike the rest are named, and a trait of many is only a note', async () => {
  const path = speechSet(scratch(), 14, (n) => {
    if (n === 0) return { name: '0.flac' };
    if (n === 1) return { samples: babble(1, { rate: 8000 }), rate: 8000 };
    if (n < 6) return { samples: babble(n, { rate: 22050, seconds: 1.8 }), rate: 22050 };
  });
  const findings = await findingsOf(await openDataset(scratch(), path));
  expect(idsWith(findings, 'wrong-extension')).toEqual(['0.flac']);
  expect(findings.filter(({ code }) => code === 'odd-sample-rate').map(({ severity }) => severity)).toEqual([
    'warning',
    'info',
    'info',
    'info',
    'info',
  ]);
});

test('copies and leaks name the clip that should go', async () => {
  const path = speechSet(scratch(), 20, (n) => ({
    split: n < 14 ? 'train' : 'test',
    speaker: n < 14 ? `trained ${n % 2}` : `held ${n % 3}`,
    ...{
      1: { samples: babble(0, { gain: 0.7 }).slice(1234), text: sentence(0) },
      2: { samples: babble(15), text: sentence(15) },
      3: { text: `${sentence(16).toUpperCase()}!` },
      17: { speaker: 'trained 0' },
    }[n],
  }));
  const dataset = await openDataset(scratch(), path);
  const across = (await findingsOf(dataset)).filter(({ code }) => checks.get(code).family === 'Across the set');
  expect(across.map(({ id, code, related }) => [id, code, related[0]])).toEqual([
    ['1.wav', 'duplicate-audio', '0.wav'],
    ['2.wav', 'audio-in-two-splits', '15.wav'],
    ['3.wav', 'sentence-in-two-splits', '16.wav'],
    ['17.wav', 'speaker-in-two-splits', '0.wav'],
  ]);
  expect((await applyFix(dataset, { fix: { kind: 'keep-one' }, filter: [] })).ids).toEqual(['1.wav', '2.wav']);
  await dataset.editor.revisit('undo');
  await dataset.editor.edit('15.wav', { excluded: true });
  expect(idsWith(await findingsOf(dataset), 'audio-in-two-splits')).toEqual([]);
});

test('splits that ignore speakers are one warning, and not one for each clip', async () => {
  const path = speechSet(scratch(), 24, (n) => ({ speaker: `s${n % 2}`, split: n < 16 ? 'train' : 'test' }));
  const dataset = await openDataset(scratch(), path);
  const warnings = async () => (await findingsOf(dataset)).filter(({ severity }) => severity !== 'info');
  expect(await warnings()).toMatchObject([
    { id: null, code: 'speaker-in-two-splits', observed: '100.0%', isAccepted: false },
  ]);
  await applyFix(dataset, { fix: { kind: 'accept', code: 'speaker-in-two-splits' }, filter: [] });
  expect(await warnings()).toMatchObject([{ isAccepted: true }]);
  expect(await dataset.projectProblems()).toEqual([]);
});

test('classes: imbalance has a threshold that can be tried and saved', () => {
  const path = speechSet(scratch(), 14, (n) => ({
    label: n < 10 ? 'dog' : n < 13 ? 'cat' : 'dgo',
    split: n < 13 ? 'train' : 'test',
  }));
  const earmark = cliIn(scratch());
  const codes = (...flags) =>
    earmark('audit', path, '--json', ...flags)
      .json()
      .map(({ code }) => code);
  expect(codes()).toEqual(['class-not-trained']);
  expect(codes('--threshold', 'class-ratio=3')).toContain('class-imbalance');
  expect(codes('--threshold', 'classRatio=3', '--save-thresholds')).toContain('class-imbalance');
  expect(codes()).toContain('class-imbalance');
  expect(codes('--threshold', 'classRatio=auto')).not.toContain('class-imbalance');
  expect(earmark('audit', path, '--threshold', 'ratio=3')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('classRatio'),
  });
});

test('an edit updates findings and filters at once, and an accepted one stays until its clip changes', async () => {
  const [home, folder] = [scratch(), scratch()];
  const path = speechSet(
    folder,
    12,
    (n) => ({ 0: { text: `${sentence(0)}\u200b` }, 1: { samples: babble(1, { gain: 12 }) } })[n],
  );
  const { call } = await openApi(home, path);
  const ids = async (where) =>
    (await call('clips', { filter: parseFilter(where), sort: null, offset: 0, limit: 99 })).clips.map(({ id }) => id);
  expect(await call('clipFindings', { id: '0.wav' })).toBeNull();
  expect(await ids('finding=invisible-character')).toEqual(['0.wav']);
  await call('edit', { id: '0.wav', text: sentence(0) });
  expect(await call('clipFindings', { id: '0.wav' })).toEqual([]);
  await call('undo');
  expect(await ids('finding=warning')).toEqual(['0.wav', '1.wav']);

  for (const code of ['invisible-character', 'clipped'])
    await call('applyFix', { filter: [], fix: { kind: 'accept', code } });
  const open = async () =>
    (await findingsOf(await openDataset(home, path))).filter(({ isAccepted }) => !isAccepted).map(({ code }) => code);
  expect(await open()).not.toContain('clipped');
  expect(await open()).not.toContain('invisible-character');
  await call('edit', { id: '0.wav', text: `\u200b${sentence(0)}` });
  writeFile(join(folder, '1.wav'), wavOf(babble(1, { gain: 15 })));
  expect(await open()).toEqual(expect.arrayContaining(['clipped', 'invisible-character']));

  await expect(call('applyFix', { filter: [], fix: { kind: 'accept', code: 'missing' } })).rejects.toThrow(
    /cannot be accepted/,
  );
  await expect(ids('finding=cliped')).rejects.toThrow(/no finding "cliped".*clipped/);
});

test('after any run of edits in a large set, the findings are those of a fresh audit', async () => {
  const folder = scratch();
  writeFile(join(folder, 'long.wav'), wavOf(babble('long', { seconds: 8 })));
  speechSet(folder, 6);
  // Only the first six have audio. The rest make the set large enough for single edits to be followed one by one.
  const rows = Array.from({ length: 3000 }, (_, n) => ({
    name: `${n % 3000}.wav`,
    text: sentence(n),
    split: n % 3 ? 'train' : 'test',
  }));
  rows.push({ name: '0.wav', text: 'a twin', split: 'train', offset: 0, duration: 2.5 });
  const dataset = await openDataset(scratch(), manifest(folder, rows));
  await auditorOf(dataset).current();
  const step = fc.tuple(
    fc.nat(5),
    fc.constantFrom(
      { text: '' },
      { text: sentence(3) },
      { text: 'new\u200b Ωords' },
      { excluded: true },
      { excluded: false },
      'undo',
    ),
  );
  for (const [n, change] of fc.sample(step, { seed: 5, numRuns: 14 })) {
    await (change === 'undo' ? dataset.editor.revisit('undo') : dataset.editor.edit(`${n}.wav`, change));
    await auditorOf(dataset).current();
  }
  const followed = await findingsOf(dataset);
  const brief = (findings) =>
    findings.filter(({ code }) => code !== 'missing').map(({ id, code, severity }) => [id, code, severity]);
  expect(brief(followed).length).toBeGreaterThan(2);
  const fresh = await new Auditor(dataset).current();
  expect(brief(followed)).toEqual(brief(named(fresh)));
  const countsOf = async (audit) => ({ ...(await audit.summary([])), thresholds: null, distributions: null });
  expect(await countsOf(auditorOf(dataset).last)).toEqual(await countsOf(fresh));
});

test('each clip is decoded once, and a second audit decodes only what has changed', async () => {
  const [home, folder] = [scratch(), scratch()];
  const path = speechSet(folder, 8);
  const decodes = async () => {
    const dataset = await openDataset(home, path);
    await auditorOf(dataset).current();
    await dataset.editor.edit('0.wav', { text: `${Math.random()}` });
    await auditorOf(dataset).current();
    await dataset.close();
    return auditorOf(dataset).analyses.decoded;
  };
  expect([await decodes(), await decodes()]).toEqual([8, 0]);
  writeFile(join(folder, '3.wav'), wavOf(babble('other')));
  expect(await decodes()).toBe(1);
});

test('a report replaces only a report, and names no folder', () => {
  const [earmark, folder] = [cliIn(scratch()), scratch()];
  const page = join(folder, 'new', 'audit.html');
  for (let run = 0; run < 2; run++) expect(earmark('audit', demoPath, '--report', page).status).toBe(1);
  expect(readFileSync(page, 'utf8')).toContain('conf-getpin');
  expect(readFileSync(page, 'utf8')).not.toContain(demoPath);
  const notes = writeFile(join(folder, 'notes.html'), 'mine');
  expect(earmark('audit', demoPath, '--report', notes).status).toBe(2);
  expect(readFileSync(notes, 'utf8')).toBe('mine');
});

test('the manual explains every code and threshold', () => {
  const path = join(import.meta.dirname, '../../../docs/audit.md');
  const manual = existsSync(path) ? readFileSync(path, 'utf8') : '';
  expect([...checks.keys(), ...thresholds.keys()].filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
});

test('overlapping segments leak, also from clips that have no split', async () => {
  const folder = scratch();
  writeFile(join(folder, 'talk.wav'), wavOf(babble('talk', { seconds: 8 })));
  const rows = [
    { offset: 0, duration: 4 },
    { offset: 2.5, duration: 4, split: 'test' },
  ];
  const dataset = await openDataset(
    scratch(),
    manifest(
      folder,
      rows.map((row, n) => ({ name: 'talk.wav', text: sentence(n), ...row })),
    ),
  );
  expect((await findingsOf(dataset)).filter(({ code }) => code === 'audio-in-two-splits')).toMatchObject([
    { line: 1, span: { startSeconds: 2.5, endSeconds: 4 } },
  ]);
});

test('a clean tone is not clipped, and a flattened one is', async () => {
  const tone = (hz, amplitude) =>
    Int16Array.from({ length: 16000 }, (_, n) =>
      Math.round(Math.max(-16384, Math.min(16384, amplitude * Math.sin((2 * Math.PI * hz * n) / 16000)))),
    );
  const tones = [tone(440, 16384), tone(1000, 8000), tone(200, 16000), tone(440, 30000)];
  const dataset = await openDataset(
    scratch(),
    speechSet(scratch(), 4, (n) => ({ samples: tones[n] })),
  );
  expect(idsWith(await findingsOf(dataset), 'clipped')).toEqual(['3.wav']);
});
