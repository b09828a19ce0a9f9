// With the sizes shrunk, a hundred clips take every path that a million do.
import { cpSync, existsSync, readdirSync, readFileSync, renameSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { applyFix } from '../../../src/fixes/apply.ts';
import { columnOutcomes } from '../../../src/fixes/column-fixes.ts';
import { fixSchema } from '../../../src/fixes/schema.ts';
import { UserError } from '../../../src/errors.ts';
import { Checkpoints } from '../../../src/project/follow/checkpoint.ts';
import { recutChanges, trimChanges } from '../../../src/project/cuts.ts';
import { Dataset } from '../../../src/project/dataset.ts';
import { parseFilter } from '../../../src/project/filter.ts';
import { overviewOf } from '../../../src/project/overview.ts';
import { runtimeIn, scratch, segmentSet, wav, writeFile } from '../../support/fixtures.js';

vi.mock('../../../src/project/sizes.ts', () => ({
  LARGE_CLIPS: 50,
  ROW_GROUP: 96,
  TEXT_BLOCK_PLACES: 25,
  MOST_INLINE: 6,
  PART_CHANGES: 16,
  STAGED_AT_ONCE: 32,
  MANY_CHANGES: 20,
  MANY_ROWS: 60,
}));

const rules = [
  { kind: 'case', to: 'upper' },
  { kind: 'case', to: 'lower' },
  { kind: 'replace', find: '(\\d)$', with: '$1-1', regex: true },
  { kind: 'set', field: 'speaker', value: 's1' },
  { kind: 'set', field: 'speaker', value: null },
  { kind: 'set', field: 'label', value: 'zebra' },
  { kind: 'exclude' },
  { kind: 'include' },
  { kind: 'accept-drafts' },
  { kind: 'reset-audio' },
];
const columns = [
  ...['id', 'text', 'sourceText', 'speaker', 'label', 'excluded', 'conflict', 'draftBy', 'retyped', 'adjusted'],
  ...['start', 'spanSeconds', 'statedSeconds', 'duration', 'problemCode'],
];

/** Every release has other transcripts for a few clips, and other twins. */
const writeSource = (folder, release) =>
  segmentSet(folder, 100, (n) => ({
    id: n % 25 === 1 + (release % 2) ? `c${n - 1}` : `c${n}`,
    text: n % 11 === release % 4 ? `CLIP ${n}` : n % 13 === release % 3 ? null : `clip ${n}`,
    speaker: `s${n % 3}`,
    model_labelled_by: n % 7 === 0 ? 'a model' : undefined,
  }));

async function open(runtime, path, options) {
  const dataset = await Dataset.open(runtime, [path], options);
  await dataset.measure();
  return dataset;
}

async function inDataset(runtime, path, use, options) {
  const dataset = await open(runtime, path, options);
  return Promise.resolve(use(dataset)).finally(() => dataset.close());
}

const idsFound = async ({ catalogue }, search, sort = null) =>
  (await catalogue.list.page(parseFilter(search), sort, 0, 500)).rows.map(({ id }) => id);

/** All that a user can see of the clips. */
async function viewOf(dataset) {
  await dataset.catchUp();
  const { catalogue } = dataset;
  await catalogue.searched.refresh();
  const rows = (await catalogue.select(columns)).map((row) => JSON.stringify(columns.map((name) => row[name])));
  const found = [];
  for (const search of ['zebra', '-1', 's1', '@0.1', 'word=CLIP', 'char=z'])
    found.push(`${search}: ${await idsFound(dataset, search, { field: 'id', descending: true })}`);
  const { words, characters } = await overviewOf(catalogue, []);
  const counts = characters.map(({ label, occurrences }) => label + occurrences).join();
  const problems = dataset.projectProblems().map(({ message }) => message);
  return { rows, found, words, counts, problems: problems.sort() };
}

async function act(dataset, op, pick) {
  const { editor, catalogue, projects } = dataset;
  const where = parseFilter(['', '', 'speaker=s2', 'id~1'][(pick >> 4) % 4]);
  const history = editor.history();
  if (op === 'fix') return applyFix(dataset, { fix: fixSchema.parse(rules[pick % rules.length]), filter: where });
  if (op === 'undo') return editor.revisit(pick % 3 ? 'undo' : 'redo');
  if (op === 'toggle') {
    const edit = history[pick % history.length];
    return edit && editor.revisit(edit.undone ? 'redo' : 'undo', edit.id);
  }
  const all = await catalogue.select(['id', 'key', 'excluded', 'spanSeconds', 'text']);
  if (op === 'type') return editor.edit(all[pick % 8].id, { text: `Typed zebra ${pick}` });
  const clips = all.slice(pick % 4, (pick % 4) + (pick % 3 ? 1 : 24));
  const pieceOf = (parent, at) => ({ parent, startSeconds: at, endSeconds: at + 0.4, text: parent.text });
  const pieces = clips.map((clip) => pieceOf(clip, pick % 2 ? 0.1 : 0.2));
  return editor.commit(async () => ({
    changes: [
      op === 'cut'
        ? recutChanges(projects[0].journal, clips, pieces)
        : pieces.flatMap((piece) => trimChanges(piece.parent, piece)),
    ],
  }));
}

const ops = [...Array(4).fill(['fix', 'toggle']).flat(), 'undo', 'undo', 'type', 'cut', 'cut', 'trim', 'release'];

test('two open datasets, one opened from the cache and one without it all show the same', async () => {
  const [runtime, folder] = [runtimeIn(scratch(), 1), scratch()];
  const path = writeSource(folder, 0);
  let pair = [await open(runtime, path), await open(runtime, path)];
  const steps = fc.sample(fc.tuple(fc.constantFrom(...ops), fc.noBias(fc.nat(9999))), { seed: 1, numRuns: 20 });
  for (const [at, [op, pick]] of steps.entries()) {
    const dataset = pair[(pick >> 8) % 2];
    if (op === 'release') {
      for (const each of pair) await each.close();
      if (pick % 3) writeSource(folder, pick);
      else writeFile(join(folder, 'all.wav'), wav(pick % 2 ? 16_800 : 32_000));
      pair = [await open(runtime, path), await open(runtime, path)];
    } else {
      await dataset.catchUp();
      await act(dataset, op, pick).catch((error) => {
        if (!(error instanceof UserError && error.code === 'refused')) throw error;
      });
    }
    if (at % 10 !== 9) continue;
    const projectFolder = scratch();
    cpSync(dataset.projects[0].folder, projectFolder, { recursive: true, filter: (from) => !from.endsWith('cache') });
    // A file in its place stands for a cache that cannot be written.
    writeFile(join(projectFolder, 'cache'), '');
    const plain = await inDataset(runtime, path, viewOf, { projectFolder });
    const trail = steps.slice(0, at + 1).join(' ');
    for (const each of pair) expect(await viewOf(each), `open, after ${trail}`).toEqual(plain);
    expect(await inDataset(runtime, path, viewOf), `from the cache, after ${trail}`).toEqual(plain);
  }
  for (const each of pair) await each.close();
});

test('single edits that a checkpoint spares parsing can be listed, reverted and built on', async () => {
  const [runtime, path] = [runtimeIn(scratch(), 1), segmentSet(scratch(), 100)];
  const history = await inDataset(runtime, path, async ({ catalogue, editor }) => {
    const ids = (await catalogue.select(['id'])).map(({ id }) => id);
    for (let step = 0; step < 40; step++)
      await editor.edit(ids[step % 13], step % 3 ? { text: `zebra é ${step}` } : { excluded: step % 2 === 0 });
    await editor.revisit('undo', editor.history()[4].id);
    await editor.revisit('undo');
    return editor.history();
  });
  await inDataset(runtime, path, () => {});
  await inDataset(runtime, path, async (dataset) => {
    const { editor, projects } = dataset;
    expect(projects[0].journal.allEdits().filter(({ outline }) => outline)).toHaveLength(history.length);
    expect(editor.history()).toEqual(history);
    await editor.revisit('redo');
    await applyFix(dataset, { fix: fixSchema.parse(rules[0]), filter: parseFilter('zebra') });
    for (const { id } of history.slice(-15)) await editor.revisit('undo', id);

    const projectFolder = scratch();
    cpSync(projects[0].folder, projectFolder, { recursive: true, filter: (from) => !from.endsWith('cache') });
    expect(await viewOf(dataset)).toEqual(await inDataset(runtime, path, viewOf, { projectFolder }));
  });
});

test('nothing shows of a large edit that was given up, then or after the next', async () => {
  await inDataset(runtimeIn(scratch(), 1), segmentSet(scratch(), 100), async (dataset) => {
    const texts = async () => (await dataset.catalogue.select(['text'])).map(({ text }) => text);
    const before = await texts();
    const givenUp = dataset.editor.commit(async (take) => {
      const fix = fixSchema.parse({ kind: 'replace', find: '$', with: ' lost', regex: true });
      for await (const { source, run } of columnOutcomes(dataset, fix, [], null)) await take.columns(source, run);
      throw new Error('given up');
    });
    await expect(givenUp).rejects.toThrow('given up');
    expect(await texts()).toEqual(before);
    const fix = fixSchema.parse({ kind: 'replace', find: '$', with: ' kept', regex: true });
    const ids = (await dataset.catalogue.select(['id'])).map(({ id }) => id);
    await applyFix(dataset, { fix, filter: [{ field: 'id', op: '=', values: ids.slice(0, 70) }] });
    expect(await texts()).toEqual(before.map((text, at) => (at < 70 ? `${text} kept` : text)));
  });
});

test('a snapshot whose audio has changed is measured again, and can be edited', async () => {
  const [runtime, path] = [runtimeIn(scratch(), 1), segmentSet(scratch(), 100)];
  await inDataset(runtime, path, () => {});
  writeFile(join(dirname(path), 'all.wav'), wav(8000));
  await inDataset(runtime, path, async (dataset) => {
    await applyFix(dataset, { fix: fixSchema.parse(rules[0]), filter: [] });
    expect(await dataset.catalogue.totals()).toMatchObject({ broken: 100, edited: 100 });
  });
});

test('a kept search index does not take one piece for another that was cut in its place', async () => {
  const [runtime, path] = [runtimeIn(scratch(), 1), writeSource(scratch(), 0)];
  await inDataset(runtime, path, async (dataset) => {
    await act(dataset, 'cut', 5);
    await dataset.catalogue.searched.refresh();
  });
  await inDataset(runtime, path, async (dataset) => {
    await dataset.editor.revisit('undo');
    await dataset.editor.commit(async () => {
      const parent = (await dataset.catalogue.select(['key', 'excluded', 'text']))[1];
      const piece = { parent, startSeconds: 0.2, endSeconds: 0.6, text: parent.text };
      return { changes: [recutChanges(dataset.projects[0].journal, [parent], [piece])] };
    });
  });
  await inDataset(runtime, path, async (dataset) => {
    await dataset.catalogue.searched.refresh();
    expect([await idsFound(dataset, '@0.1'), await idsFound(dataset, '@0.2')]).toMatchObject([[], { length: 1 }]);
  });
});

test('an index that is being made for an edit stops when the edit is undone', async () => {
  await inDataset(runtimeIn(scratch(), 1), writeSource(scratch(), 0), async (dataset) => {
    const { words } = dataset.catalogue;
    const before = await idsFound(dataset, 'word=clip');
    await applyFix(dataset, { fix: fixSchema.parse(rules[0]), filter: [] });
    const fetch = words.fetch.bind(words);
    const fetching = vi.spyOn(words, 'fetch').mockImplementationOnce(async (index) => {
      await dataset.editor.revisit('undo');
      return fetch(index);
    });
    await words.refresh();
    // Of four blocks: the one that shows the undo, and the one that was asked for ahead.
    expect(fetching).toHaveBeenCalledTimes(2);
    expect(await idsFound(dataset, 'word=clip')).toEqual(before);
  });
});

test('a sorted list that was being made as an edit landed is not shown again', async () => {
  await inDataset(runtimeIn(scratch(), 1), writeSource(scratch(), 0), async (dataset) => {
    const { list } = dataset.catalogue;
    const select = list.selection.bind(list);
    let asked = 0;
    // A page asks once for its total, and once more for its order.
    vi.spyOn(list, 'selection').mockImplementation(async (filter) => {
      const selection = await select(filter);
      if (filter.length > 0 && ++asked === 2) await dataset.editor.edit('c5', { text: 'zebra' });
      return selection;
    });
    const sort = { field: 'id', descending: true };
    await idsFound(dataset, 'zebra', sort);
    expect(await idsFound(dataset, 'zebra', sort)).toEqual(['c5']);
  });
});

test('a journal that is replaced while the dataset opens is not taken from the checkpoint of the old one', async () => {
  const [runtime, path] = [runtimeIn(scratch(), 1), segmentSet(scratch(), 30)];
  const journal = await inDataset(runtime, path, async (dataset) => {
    await applyFix(dataset, { fix: fixSchema.parse(rules[0]), filter: [] });
    return dataset.projects[0].journal.path;
  });
  const { load } = Checkpoints.prototype;
  vi.spyOn(Checkpoints.prototype, 'load').mockImplementationOnce(async function (fits) {
    await load.call(this, fits);
    renameSync(writeFile(`${journal}.new`, readFileSync(journal, 'utf8').replaceAll('CLIP', 'CLAP')), journal);
  });
  expect(await inDataset(runtime, path, (dataset) => idsFound(dataset, 'clap'))).toHaveLength(30);
});

test('what a killed process left behind is cleared by a later one, and what is being written is not', async () => {
  const [runtime, path, temporary] = [runtimeIn(scratch(), 1), segmentSet(scratch(), 100), scratch()];
  for (const name of ['TMPDIR', 'TEMP']) vi.stubEnv(name, temporary);
  onTestFinished(() => vi.unstubAllEnvs());
  const cache = await inDataset(runtime, path, ({ projects }) => projects[0].cacheFolder);
  const snapshot = readdirSync(cache).find((name) => name.startsWith('snapshot'));
  const halfWritten = (name, end = '') => writeFile(join(cache, `${name}.${crypto.randomUUID()}${end}`), '');
  const abandoned = [
    halfWritten(join(snapshot, 'rows.duckdb')),
    halfWritten(join(snapshot, 'rows.duckdb'), '.wal'),
    halfWritten('measurements-2.parquet'),
    dirname(writeFile(join(temporary, 'earmark-rows-a1B2c3', 'rows.duckdb'), '')),
  ];
  const kept = [halfWritten('measurements-2.parquet'), writeFile(join(temporary, 'earmark-notes'), '')];
  for (const file of [...abandoned, kept[1]]) utimesSync(file, 0, 0);
  await inDataset(runtime, path, () => {});
  expect([...abandoned, ...kept].filter((file) => existsSync(file))).toEqual(kept);
});
