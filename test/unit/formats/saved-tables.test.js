import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { splitCells } from '../../../src/formats/table/cells.ts';
import { encoders, makeFolder, open, seeded } from './dataset.js';

const textOf = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 6 });
const inQuotes = (cell) => `"${cell.replaceAll('"', '""')}"`;

/** The ways in which people and spreadsheets save the same table. */
const habits = fc.record({
  separator: fc.constantFrom(',', ';', '\t'),
  lineEnd: fc.constantFrom('\n', '\r\n', '\r'),
  encoding: fc.constantFrom(...Object.keys(encoders)),
  heading: fc.constantFrom(
    (name) => name,
    (name) => name.toUpperCase(),
    (name) => ` ${name.replace('_', ' ')} `,
  ),
  quoteAll: fc.boolean(),
  decimalCommas: fc.boolean(),
  hint: fc.boolean(),
  title: fc.boolean(),
  blankRows: fc.boolean(),
  emptyColumns: fc.nat(2),
  headerTwice: fc.boolean(),
  backwards: fc.boolean(),
});

function save(header, rows, habit) {
  const { separator } = habit;
  const cell = (value) => {
    const text = typeof value === 'number' && habit.decimalCommas ? `${value}`.replace('.', ',') : `${value}`;
    return habit.quoteAll || /["\n]/.test(text) || text.includes(separator) ? inQuotes(text) : text;
  };
  const line = (values) =>
    (habit.backwards ? values.toReversed() : values).map(cell).join(separator) + separator.repeat(habit.emptyColumns);
  const headerLine = line(header.map(habit.heading));
  const lines = [
    ...(habit.hint ? [`sep=${separator}`] : []),
    ...(habit.title ? [`Recordings, spring${separator}`, ''] : []),
    headerLine,
    ...rows.flatMap((row, index) => [
      ...(habit.headerTwice && index === 1 ? [headerLine] : []),
      line(row),
      ...(habit.blankRows ? ['', separator.repeat(2)] : []),
    ]),
  ];
  return encoders[habit.encoding](lines.join(habit.lineEnd));
}

test.each([
  ['coqui-csv', ['wav_filename', 'wav_filesize', 'transcript'], 32044, { extra: { wav_filesize: 32044 } }],
  ['tensorflow-asr', ['PATH', 'DURATION', 'TRANSCRIPT'], 1.25, { statedSeconds: 1.25 }],
  ['table', ['clip', 'start_time', 'sentence'], 1.25, { startSeconds: 1.25 }],
])('%s gives the same clips however it was saved', async (format, header, number, fields) => {
  const path = join(makeFolder(), 'table.csv');
  const transcript = textOf('a', 'null', '007', 'ö', ' b', ',', ';', '"', '|', '\u2028', '\nc').map(
    (text) => `x${text}`,
  );
  await fc.assert(
    fc.asyncProperty(fc.array(transcript, { minLength: 1 }), habits, async (texts, habit) => {
      const rows = texts.map((text, index) => [`clips/${index}.wav`, number, text]);
      writeFileSync(path, save(header, rows, habit));
      const clips = rows.map(([name, , text]) => ({ audio: join(dirname(path), name), text, ...fields }));
      expect(await open(path)).toMatchObject({ format, clips, problems: [] });
    }),
    seeded,
  );
});

test.each([
  ['table.csv', 'wav_filename,wav_filesize,transcript', (id, text) => `${id}.wav,44,${text}`],
  ['table.tsv', 'PATH\tDURATION\tTRANSCRIPT', (id, text) => `${id}.wav\t1.5\t${text}`],
  ['train.tsv', 'client_id\tpath\tsentence\tup_votes', (id, text) => `c\t${id}.mp3\t${text}\t2`],
  ['own.csv', 'who,clip,sentence', (id, text) => `ann,${id}.wav,${text}`],
  ['metadata.csv', 'id|text', (id, text) => `${id}|${text}`],
])('no row of %s vanishes, whatever its quotes and separators', async (name, header, row) => {
  const path = join(makeFolder(), name);
  await fc.assert(
    fc.asyncProperty(fc.array(textOf('a', ' ', '"', '"', ',', '\t', '|'), { minLength: 1 }), async (texts) => {
      writeFileSync(path, [header, ...texts.map((text, index) => row(`clip${index}`, text))].join('\n'));
      const { clips, problems } = await open(path);
      const lines = [...clips, ...problems].map(({ line }) => line).sort((a, b) => a - b);
      expect(lines).toEqual(texts.map((_, index) => index + 2));
    }),
    { ...seeded, numRuns: 100 },
  );
});

test('valid CSV splits as csv-parse splits it', () => {
  const cell = fc.tuple(textOf('a', ' ', ',', '"', '\n'), fc.boolean());
  fc.assert(
    fc.property(fc.array(cell, { minLength: 2 }), (cells) => {
      const record = cells.map(([text, always]) => (always || /[",\n]/.test(text) ? inQuotes(text) : text)).join(',');
      const dialect = { separator: ',', quoting: 'csv', padded: false };
      expect(splitCells(record, dialect)).toEqual({ cells: parse(record)[0], open: false });
    }),
    seeded,
  );
});
