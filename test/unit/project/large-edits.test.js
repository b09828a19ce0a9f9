// Edits that are large enough to be written in parts and to get a checkpoint.
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyFix } from '../../../src/fixes/apply.ts';
import { fixSchema } from '../../../src/fixes/schema.ts';
import { recutChanges } from '../../../src/project/cuts.ts';
import { parseFilter } from '../../../src/project/filter.ts';
import { BlockMemory } from '../../../src/recipes/block-memory.ts';
import { Vocabulary } from '../../../src/recipes/targets.ts';
import { trainingSetOf } from '../../../src/recipes/training-set.ts';
import { openDataset, scratch, segmentSet, writeFile } from '../../support/fixtures.js';

const fix = (dataset, rule, where = '') =>
  applyFix(dataset, { fix: fixSchema.parse(rule), filter: parseFilter(where) });
const columns = ['id', 'text', 'speaker', 'excluded', 'conflict', 'draftBy'];
const rowsOf = async ({ catalogue }) =>
  (await catalogue.select(columns)).map((row) => JSON.stringify(columns.map((name) => row[name]))).sort();

test('after any run of edits and reverts, every way of opening gives what the edits in force add up to', async () => {
  const [home, folder] = [scratch(), scratch()];
  const path = segmentSet(folder, 5200, (n) => ({ text: `Clip ${n} of a set`, speaker: `s${n % 3}` }));
  const dataset = await openDataset(home, path);
  const watcher = await openDataset(home, path);
  const source = await dataset.catalogue.select(columns);

  // The model: an edit is the clips that it changed, and what it does to each.
  const edits = [];
  const modelled = () => {
    const rows = source.map((row) => ({ ...row }));
    for (const { clips, act, undone } of edits) if (!undone) for (const at of clips) act(rows[at]);
    return rows;
  };
  const made = (act, isChosen) => {
    const clips = modelled().flatMap((row, at) => {
      const before = JSON.stringify(row);
      return isChosen(row) && (act(row), JSON.stringify(row) !== before) ? [at] : [];
    });
    if (clips.length > 0) edits.push({ clips, act, undone: false });
  };
  const rules = [
    [{ kind: 'case', to: 'upper' }, (row) => (row.text = row.text.toUpperCase())],
    [{ kind: 'case', to: 'lower' }, (row) => (row.text = row.text.toLowerCase())],
    [
      { kind: 'replace', find: '(\\d) ', with: '$1- ', regex: true },
      (row) => (row.text = row.text.replace(/(\d) /g, '$1- ')),
    ],
    [{ kind: 'set', field: 'speaker', value: 's1' }, (row) => (row.speaker = 's1')],
    [{ kind: 'exclude' }, (row) => (row.excluded = true), 'speaker=s2'],
  ];
  const steps = fc.sample(fc.tuple(fc.constantFrom('fix', 'fix', 'type', 'toggle', 'toggle'), fc.nat(1000)), {
    seed: 4,
    numRuns: 12,
  });
  for (const [op, pick] of [['fix', 0], ['type', 1], ['fix', 2], ['fix', 4], ['toggle', 0], ...steps]) {
    if (op === 'fix') {
      const [rule, act, where] = rules[pick % rules.length];
      made(act, (row) => !row.excluded && (!where || row.speaker === 's2'));
      await fix(dataset, rule, where);
    } else if (op === 'type') {
      const [{ id }, text] = [source[pick % 4], `Typed ${pick} times`];
      made(
        (row) => (row.text = text),
        (row) => row.id === id,
      );
      await dataset.editor.edit(id, { text });
    } else {
      const at = pick % edits.length;
      edits[at].undone = !edits[at].undone;
      await dataset.editor.revisit(edits[at].undone ? 'undo' : 'redo', dataset.editor.history()[at].id);
    }
    const expected = modelled()
      .map((row) => JSON.stringify(columns.map((name) => row[name])))
      .sort();
    expect((await rowsOf(dataset)).join('\n') === expected.join('\n'), `${op} ${pick}`).toBe(true);
    if (pick % 5 === 0) await watcher.catchUp();
  }

  const expected = await rowsOf(dataset);
  await watcher.catchUp();
  expect(await rowsOf(watcher)).toEqual(expected);
  await (await openDataset(home, path)).close();
  const fromCheckpoint = await openDataset(home, path);
  expect(await rowsOf(fromCheckpoint)).toEqual(expected);

  rmSync(dataset.projects[0].cacheFolder, { recursive: true });
  writeFile(path, readFileSync(path, 'utf8').trim().split('\n').reverse().join('\n'));
  expect(await rowsOf(await openDataset(home, path))).toEqual(expected);
});

test('a checkpoint follows neither a journal that was changed under it nor damage of its own', async () => {
  const [home, path] = [scratch(), segmentSet(scratch(), 5200)];
  const dataset = await openDataset(home, path);
  await fix(dataset, { kind: 'case', to: 'upper' });
  const { journal, cacheFolder } = dataset.projects[0];
  const firstText = async () => {
    const opened = await openDataset(home, path);
    await opened.edits.idle();
    return (await opened.catalogue.select(['text']))[0].text;
  };

  await dataset.edits.idle();
  expect((await openDataset(home, path)).projects[0].journal.steps.reread).toBe(0);
  writeFile(journal.path, readFileSync(journal.path, 'utf8').replace('"CLIP 0"', '"CLIP X"'));
  expect(await firstText()).toBe('CLIP X');
  for (const isIndex of [true, false]) {
    const name = readdirSync(join(cacheFolder, 'edits')).find((each) => each.startsWith('index') === isIndex);
    const bytes = readFileSync(join(cacheFolder, 'edits', name));
    bytes[isIndex ? bytes.length >> 1 : bytes.indexOf('CLIP X') + 5] ^= 1;
    writeFile(join(cacheFolder, 'edits', name), bytes);
    expect(await firstText()).toBe('CLIP X');
  }

  writeFile(journal.path, '');
  await dataset.catchUp();
  expect((await dataset.catalogue.totals()).edited).toBe(0);
});

test('a large fix keeps conflicts and drafts as they are, and follows the source where that has changed', async () => {
  const [home, folder] = [scratch(), scratch()];
  const first = await openDataset(home, segmentSet(folder, 5200));
  const ids = (await first.catalogue.select(['id'])).map(({ id }) => id);
  for (const id of [ids[0], ids[1], ids[5199]]) await first.editor.edit(id, { text: 'mine' });
  const changed = [{ text: 'theirs' }, { text: 'mine' }, { model_labelled_by: 'a model' }];
  const dataset = await openDataset(
    home,
    segmentSet(folder, 5199, (n) => changed[n]),
  );
  await fix(dataset, { kind: 'case', to: 'upper' });
  for (const each of [dataset, await openDataset(home, join(folder, 'manifest.jsonl'))]) {
    expect((await each.catalogue.select(columns)).slice(0, 3)).toMatchObject([
      { text: 'MINE', conflict: true },
      { text: 'MINE', conflict: false },
      { text: 'CLIP 2', draftBy: 'a model' },
    ]);
    expect((await each.projectProblems()).map(({ message }) => message)).toEqual([expect.stringContaining(ids[5199])]);
  }
});

test('large edits span sources and pieces, and count as edited only what differs from the source', async () => {
  const home = scratch();
  const paths = [0, 1].map(() => segmentSet(scratch(), 5000, (n) => ({ speaker: n === 0 ? 'anna' : undefined })));
  const dataset = await openDataset(home, ...paths);
  await dataset.editor.commit(async () => {
    const [whole] = await dataset.catalogue.select(['key', 'excluded']);
    const pieces = [0.1, 0.5].map((at) => ({ parent: whole, startSeconds: at, endSeconds: at + 0.4, text: 'a piece' }));
    return { changes: [recutChanges(dataset.projects[0].journal, [whole], pieces)] };
  });
  const counts = async (each) => {
    const { clips, excluded, edited } = await each.catalogue.totals();
    return [clips, excluded, edited];
  };
  await fix(dataset, { kind: 'set', field: 'speaker', value: 'ben' });
  const { preview } = await fix(dataset, { kind: 'set', field: 'speaker', value: null });
  expect(preview.examples[0]).toEqual({
    id: expect.stringMatching(/^1:.*@0.100-0.500$/),
    before: 'ben',
    after: 'none',
  });
  await fix(dataset, { kind: 'exclude' });
  expect(await counts(dataset)).toEqual([10_001, 10_001, 3]);
  await dataset.edits.idle();
  expect(await counts(await openDataset(home, ...paths))).toEqual([10_001, 10_001, 3]);
  await fix(dataset, { kind: 'include' });
  await dataset.editor.revisit('undo', dataset.editor.history()[2].id);
  expect(await counts(dataset)).toEqual([10_001, 0, 10_001]);
});

test('a pattern that is slow only once an earlier fix is reverted is given up, once', async () => {
  const dataset = await openDataset(
    scratch(),
    segmentSet(scratch(), 1200, () => ({ text: `${'a'.repeat(60)}!` })),
  );
  await fix(dataset, { kind: 'replace', find: '!', with: '' });
  await fix(dataset, { kind: 'replace', find: '(a+)+$', with: 'b', regex: true });
  await dataset.editor.revisit('undo', dataset.editor.history()[0].id);
  expect((await dataset.catalogue.totals(parseFilter('text=b'))).clips).toBe(1200);
});

test('after an edit, a training set tokenizes only the block that it is in', async () => {
  const dataset = await openDataset(scratch(), segmentSet(scratch(), 8300));
  const { recipe } = dataset;
  const memory = new BlockMemory(dataset);
  const setWith = async (kept) => {
    const vocabulary = await Vocabulary.load(dataset, recipe);
    const { encode } = vocabulary.tokenizer;
    let encoded = 0;
    vocabulary.tokenizer.encode = (text) => (encoded++, encode(text));
    const { lengths, leftOut } = await trainingSetOf(dataset, recipe, vocabulary, [], kept);
    const ids = Array.from({ length: lengths.count }, (_, at) => lengths.ids.at(at));
    return { encoded, set: JSON.stringify([lengths, ids, leftOut]), leftOut };
  };
  await setWith(memory);
  const ids = (await dataset.catalogue.select(['id'])).map(({ id }) => id);
  await dataset.editor.edit(ids[8298], { text: 'Ω is a new letter' });
  await dataset.editor.edit(ids[8299], { excluded: true });
  const [followed, fresh] = [await setWith(memory), await setWith(undefined)];
  expect([followed.encoded, fresh.encoded, followed.set === fresh.set]).toEqual([107, 8299, true]);
  expect(followed.leftOut.map(({ code }) => code)).toEqual(['excluded']);
});
