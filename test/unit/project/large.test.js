import { appendFileSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { tallyText } from '../../../src/audit/text/tables.ts';
import { answersStand, notingLooks } from '../../../src/formats/disk.ts';
import { readSource } from '../../../src/formats/read.ts';
import { whyUnreadable } from '../../../src/formats/text-file.ts';
import { Dataset } from '../../../src/project/dataset.ts';
import { NOT_EXCLUDED, parseFilter } from '../../../src/project/filter.ts';
import { characterCounts, tallyCharacters } from '../../../src/project/rows/character-counts.ts';
import { MOST_CLIPS } from '../../../src/project/rows/limit.ts';
import { overviewOf } from '../../../src/project/overview.ts';
import { LARGE_CLIPS } from '../../../src/project/sizes.ts';
import { forEachWord } from '../../../src/text/words.ts';
import { runtimeIn, scratch, wav, writeFile } from '../../support/fixtures.js';

const words = [
  'Schön',
  'scho\u0308n',
  'KETTLE',
  'the',
  '한국어',
  '한국어'.normalize('NFD'),
  '𠀀',
  'Σοφός',
  '100%',
  'a'.repeat(2100),
];
const idOf = (row) => `clip-${row}`;

/** Segments of three recordings, with seeded transcripts. Every hundredth has none, and the last line is broken. */
function largeManifest() {
  const folder = scratch();
  for (const name of 'abc') writeFile(join(folder, 'audio', `${name}.wav`), wav(160_000));
  let state = 1;
  const draw = (count) => (state = (state * 48271) % 2147483647) % count;
  const lines = Array.from({ length: LARGE_CLIPS }, (_, row) => {
    const text = row % 100 === 1 ? null : `${words[draw(9)]} ${words[row === 7 ? 9 : draw(9)]} ${draw(1000)}`;
    const span = { offset: draw(5), duration: (1 + draw(400)) / 100 };
    return JSON.stringify({
      id: idOf(row),
      audio_filepath: `audio/${'abc'[row % 3]}.wav`,
      ...span,
      text,
      speaker: `s${draw(7)}`,
    });
  });
  return { folder, path: writeFile(join(folder, 'manifest.jsonl'), `${lines.join('\n')}\n{broken\n`) };
}

async function inDataset(runtime, path, use) {
  const dataset = await Dataset.open(runtime, [path]);
  try {
    await dataset.read;
    return await use(dataset);
  } finally {
    await dataset.close();
  }
}

const columns = ['id', 'text', 'speaker', 'excluded', 'duration', 'problemCode', 'retyped', 'adjusted'];
/** The rows of a snapshot come with their measurements, and no others do. */
const isRestored = async ({ catalogue }) => (await catalogue.totals()).seconds > 0;

test('a snapshot holds no edits, and gives way to changed audio, a changed manifest and damage', async () => {
  const runtime = runtimeIn(scratch());
  const { folder, path } = largeManifest();
  const first = await inDataset(runtime, path, async (dataset) => {
    expect(await isRestored(dataset)).toBe(false);
    await dataset.measure();
    const rows = await dataset.catalogue.select(columns);
    const { start, duration } = await dataset.catalogue.get(idOf(3));
    await dataset.editor.edit(idOf(0), { text: 'typed' });
    const changes = [
      { clip: idOf(2), field: 'speaker', from: rows[2].speaker, to: 'new' },
      { clip: idOf(3), field: 'span', from: { start, seconds: duration }, to: { start: 6, seconds: 3.5 } },
    ];
    const edit = { op: 'edit', id: 'both', at: new Date().toISOString(), changes };
    appendFileSync(dataset.projects[0].journal.path, `${JSON.stringify(edit)}\n`);
    await dataset.catchUp();
    expect(await dataset.catalogue.get(idOf(3))).toMatchObject({ duration: 3.5 });
    await dataset.catalogue.searched.refresh();
    return { rows, cache: dataset.projects[0].cacheFolder };
  });

  writeFile(join(folder, 'audio', 'a.wav'), wav(96_000));
  await inDataset(runtime, path, async (dataset) => {
    expect(await isRestored(dataset)).toBe(true);
    expect(dataset.badRows).toMatchObject([{ line: LARGE_CLIPS + 1 }]);
    expect(await dataset.catalogue.get(idOf(3))).toMatchObject({ duration: 3.5 });
    await dataset.editor.revisit('undo');
    await dataset.editor.revisit('undo');
    expect(await dataset.catalogue.select(columns)).toEqual(first.rows);
    expect((await dataset.catalogue.list.selection(parseFilter('typed'))).n).toHaveLength(0);
    await dataset.editor.revisit('redo');
    await dataset.editor.revisit('redo');
    await dataset.measure();
    expect(await dataset.catalogue.get(idOf(3))).toMatchObject({
      problemCode: 'segment-out-of-range',
      fileSamples: 96_000,
    });
  });

  const snapshot = join(
    first.cache,
    readdirSync(first.cache).find((name) => name.startsWith('snapshot')),
  );
  const damage = (name) => {
    const bytes = readFileSync(join(snapshot, name));
    bytes[bytes.length >> 1] ^= 1;
    writeFileSync(join(snapshot, name), bytes);
  };
  const reopens = () =>
    inDataset(runtime, path, async (dataset) => {
      const found = (await dataset.catalogue.list.selection(parseFilter('clip-'))).n.length;
      return [await isRestored(dataset), dataset.catalogue.count, found];
    });
  damage('searched-blocks/2');
  expect(await reopens()).toEqual([true, LARGE_CLIPS, LARGE_CLIPS]);
  for (const name of ['rows.duckdb', 'about']) {
    damage(name);
    expect(await reopens()).toEqual([false, LARGE_CLIPS, LARGE_CLIPS]);
    damage(name);
  }
  appendFileSync(path, '{"audio_filepath": "audio/b.wav"}\n');
  expect(await reopens()).toEqual([false, LARGE_CLIPS + 1, LARGE_CLIPS]);
});

test('pages, searches and the overview agree with plain passes over the rows, before and after edits', async () => {
  await inDataset(runtimeIn(scratch()), largeManifest().path, async (dataset) => {
    const { catalogue, editor } = dataset;
    await dataset.measure();
    const fold = (text) => text.normalize().toLowerCase().replaceAll('ς', 'σ');
    async function compare() {
      for (const index of [catalogue.searched, catalogue.words, catalogue.characters]) await index.refresh();
      const all = await catalogue.select(columns);
      for (const wanted of ['SCHÖN', '국', '𠀀 1', 's3', 'zebra', '1\n']) {
        const { n } = await catalogue.list.selection([{ field: 'search', op: '~', values: [wanted] }]);
        const holds = ({ id, text, speaker }) =>
          fold([id, text, speaker].filter(Boolean).join('\n')).includes(fold(wanted));
        expect([...n].join(), wanted).toBe(
          all
            .filter(holds)
            .map((row) => row.n)
            .join(),
        );
      }

      for (const text of [
        'text~S3',
        'speaker~S3',
        'text!~ö',
        'id~99 text~the',
        'word=the',
        'word=The',
        'word=a',
        'word=ettle',
        'word!=KETTLE',
        'word=Schön duration>2',
        'word=한국어 text~the',
        'word="the KETTLE"',
        'word=100%',
        'char=ö',
        'char!=𠀀',
        'char=k',
        'char=TT',
      ]) {
        const filter = parseFilter(text);
        const scanned = await catalogue.select(['n'], filter);
        expect([...(await catalogue.list.selection(filter)).n].join(), text).toBe(scanned.map(({ n }) => n).join());
      }

      const filter = parseFilter('text~e duration>1');
      const listed = (await catalogue.select(columns, filter)).sort((a, b) => b.duration - a.duration);
      const sort = { field: 'duration', descending: true };
      for (const offset of [0, 500, listed.length - 50]) {
        const { total, rows } = await catalogue.list.page(filter, sort, offset, 200);
        expect([total, rows.map(({ id }) => id)]).toEqual([
          listed.length,
          listed.slice(offset, offset + 200).map(({ id }) => id),
        ]);
      }
      expect(await catalogue.list.locate(listed[3000].id, filter, sort)).toBe(3000);

      for (const order of [
        { field: 'text', descending: false },
        { field: 'speaker', descending: true },
      ]) {
        for (const offset of [700, 9999, LARGE_CLIPS - 20]) {
          const [{ id }] = (await catalogue.list.page([], order, offset, 1)).rows;
          expect(await catalogue.list.locate(id, [], order)).toBe(offset);
        }
      }

      const counted = await catalogue.select(columns, [NOT_EXCLUDED]);
      const overview = await overviewOf(catalogue, []);
      const table = (rows) =>
        Object.fromEntries(
          rows.map((row) => [row.text ?? row.label, [row.occurrences, row.clips, Math.round(row.seconds * 100)]]),
        );
      expect(table(overview.characters)).toEqual(table(await tallyText('characters', [counted])));
      let wordCount = 0;
      for (const { text } of counted) forEachWord(text ?? '', () => wordCount++);
      const median = await catalogue.database.one('SELECT median(duration) AS seconds FROM clips WHERE NOT excluded');
      expect([overview.words, overview.duration.median]).toEqual([wordCount, median.seconds]);
    }
    await compare();
    await editor.edit(idOf(5000), { text: 'A zebra, bathe the a' });
    await editor.edit(idOf(9), { excluded: true });
    await compare();
  });
});

test('characters are tallied in a block with more kinds of entry than two bytes can number', async () => {
  const characters = Array.from({ length: 40_000 }, (_, at) => String.fromCodePoint(0x20000 + at));
  const texts = [characters.join(''), 'left out', characters.join('').repeat(2)];
  const blocks = [characterCounts.make([0, 1, 2], texts)];
  const tally = await tallyCharacters(blocks, Float64Array.of(1.5, -1, 2), 0);
  expect(tally.characters).toEqual(characters.map((text) => ({ text, occurrences: 3, clips: 2, seconds: 3.5 })));
});

test.each([
  ['ENOENT', true],
  ['EIO', false],
])('a reading in which a file gave %s may be kept: %s', async (code, stands) => {
  async function* reader() {
    yield whyUnreadable(Object.assign(new Error(code), { code }));
  }
  const looks = new Map();
  for await (const reason of notingLooks(reader(), looks)) expect(reason).toMatch(/\.$/);
  expect(answersStand(looks)).toBe(stands);
});

test('what a reader looked at no longer stands once it would read something else', async () => {
  const folder = scratch();
  writeFile(join(folder, 'set', 'one', 'a.wav'), wav(160));
  const manifest = writeFile(join(folder, 'lists', 'train.jsonl'), '{"audio_filepath": "clips/a.wav"}\n');
  const elsewhere = scratch();
  mkdirSync(join(elsewhere, 'clips'));
  const changes = [
    ['folder', 'set', () => writeFile(join(folder, 'set', 'one', 'a.txt'), 'one')],
    ['folder', 'set', () => writeFile(join(folder, 'set', 'one', 'a.txt'), 'three')],
    ['folder', 'set', () => renameSync(join(folder, 'set', 'one'), join(folder, 'set', 'two'))],
    ['nemo', 'lists/train.jsonl', () => mkdirSync(join(folder, 'clips'))],
    ['nemo', 'lists/train.jsonl', () => rmSync(join(folder, 'clips'), { recursive: true })],
    ['nemo', 'lists/train.jsonl', () => process.chdir(elsewhere)],
    ['nemo', 'lists/train.jsonl', () => appendFileSync(manifest, '{"audio_filepath": "b.wav"}\n')],
  ];
  const before = process.cwd();
  onTestFinished(() => process.chdir(before));
  for (const [format, name, change] of changes) {
    const read = async (looks) => {
      const batches = [];
      for await (const batch of notingLooks(readSource({ format, path: join(folder, name) }), looks))
        batches.push(batch);
      return batches;
    };
    const looks = new Map();
    const first = await read(looks);
    expect(answersStand(looks)).toBe(true);
    change();
    expect(await read(new Map())).not.toEqual(first);
    expect(answersStand(looks), String(change)).toBe(false);
  }
});

test('a manifest past the limit is refused before its rows are read', async () => {
  const path = writeFile(join(scratch(), 'metadata.csv'), Buffer.alloc(4 * (MOST_CLIPS + 1000), 'a|b\n'));
  writeFile(join(path, '../wavs/a.wav'), wav(160));
  await expect(Dataset.open(runtimeIn(scratch()), [path])).rejects.toThrow(
    /more than 12,000,000 lines.*divide the dataset/,
  );
});
