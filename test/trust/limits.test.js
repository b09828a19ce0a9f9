// Inputs that are too large or too particular for the fuzzer to make.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { gzipSync } from 'node:zlib';
import { parquetHeader } from 'hyparquet/src/column.js';
import { expect, test } from 'vitest';
import { measureAudio } from '../../src/audio/decode.ts';
import { readScriptFile } from '../../src/draft/long/hear.ts';
import { checksumFiles } from '../../src/export/checksum.ts';
import { parseSubtitles } from '../../src/formats/folder/subtitles.ts';
import { parseTextGrid } from '../../src/formats/folder/textgrid.ts';
import { readPipe } from '../../src/formats/kaldi/pipe.ts';
import { checkPages } from '../../src/formats/parquet/limits.ts';
import { readerOf } from '../../src/formats/parquet/runs.ts';
import { parseShallowJson } from '../../src/formats/shallow-json.ts';
import { readLines } from '../../src/formats/text-file.ts';
import { readModelJson } from '../../src/models/settings-file.ts';
import { readAlphabetFile } from '../../src/text/alphabet-file.ts';
import { LabelFile } from '../../src/text/label-file.ts';
import { scratch, writeFile } from '../support/fixtures.js';
import { openAll } from '../unit/formats/opened.js';
import { textGrid, twoUtterances } from '../unit/formats/timed-text.js';

const file = (name, content) => writeFile(join(scratch(), name), content);

test('a small gzip file that unpacks to ten gigabytes is refused near its start', async () => {
  const member = gzipSync(Buffer.alloc(10e6, `${'x'.repeat(999)}\n`));
  const lines = readLines(file('bomb.jsonl.gz', Buffer.concat(Array(1000).fill(member))));
  let count = 0;
  const readAll = async () => {
    for await (const block of lines) count += block.length;
  };
  await expect(readAll()).rejects.toThrow(/bomb.jsonl.gz: It unpacks to over 250 times its size/);
  expect(count).toBeLessThan(200_000);
});

test.each([
  ['SNAPPY', { compressed_page_size: 100, uncompressed_page_size: 9e8 }, /damaged/],
  ['GZIP', { compressed_page_size: 1e7, uncompressed_page_size: 6e8 }, /the limit is 1(\.0+)? GB/],
  ['GZIP', { compressed_page_size: -20, uncompressed_page_size: 10 }, /damaged/],
  ['ZSTD', { compressed_page_size: 9, uncompressed_page_size: 9, data_page_header: { num_values: 1e9 } }, /damaged/],
])('Parquet pages in %s that claim %j are refused unread', (codec, header, message) => {
  expect(() => checkPages([header, header], { codec, num_values: 10n })).toThrow(message);
});

test('a Parquet run of two billion values is refused before it is written out', async () => {
  const bytes = readFileSync(resolve(import.meta.dirname, '../fixtures/parquet/lz4.parquet'));
  const reader = readerOf(bytes);
  // The first page is a dictionary, and the levels of the second follow its header.
  reader.offset = 4;
  const { compressed_page_size: dictionaryBytes } = parquetHeader(reader);
  reader.offset += dictionaryBytes;
  parquetHeader(reader);
  bytes.set([0xfe, 0xff, 0xff, 0xff, 0x0f], reader.offset);
  const { clips } = await openAll(file('a.parquet', bytes));
  await expect(measureAudio(clips[0].audio)).rejects.toThrow('more values than it states');
});

test('vocabularies and label lines past their limits are refused', async () => {
  const path = file('huge.txt', Buffer.alloc(21e6, '1 '));
  await expect(readAlphabetFile(path, 'auto')).rejects.toThrow(/the limit is 20/);
  await expect(LabelFile.open(path)).rejects.toThrow(/longer than the limit of 16/);
});

test('a table of 11,000 columns is refused, and a cue with 300,000 dashes is read', async () => {
  const row = (prefix) => `${Array.from({ length: 11_000 }, (_, at) => prefix + at).join()}\n`;
  await expect(openAll(file('wide.csv', row('c') + row('')))).rejects.toThrow('over 10,000 columns');
  expect(parseSubtitles(`00:01.0 --> 00:02.0 ${'-'.repeat(300_000)}\nHi`).utterances).toMatchObject([{ text: 'Hi' }]);
});

test('a Kaldi command of 100,000 words is refused', () => {
  expect(() => readPipe(`sph2pipe${' a'.repeat(100_000)}`)).toThrow('over the limit of 8192 characters');
});

test('JSON may nest 500 levels, and no more', () => {
  const nested = (pairs) => `${'{"a":['.repeat(pairs)}${']}'.repeat(pairs)}`;
  expect(parseShallowJson(nested(250))).toHaveProperty('a');
  expect(() => parseShallowJson(`[${nested(250)}]`)).toThrow('more than 500 levels');
});

test('any number of comments may stand in a TextGrid', () => {
  const grid = textGrid({ Mira: twoUtterances }) + '! note\n'.repeat(50_000);
  expect(parseTextGrid(grid)).toMatchObject({ utterances: { length: 2 }, problems: [] });
});

test('a text to cut by may be one long line, but may not hold zero bytes', async () => {
  const text = `Start${'.'.repeat(200_000)}a ${'他来了。'.repeat(20_000)}`;
  const words = await readScriptFile(file('book.txt', text));
  expect(words.map((word) => word.text).join('')).toBe(text.replace(' ', ''));
  await expect(readScriptFile(file('wide.txt', Buffer.from('One.', 'utf16le')))).rejects.toThrow(/line 1: .*zero/);
});

test.runIf(process.platform !== 'win32')('a pipe in an export or a model is not waited for', () => {
  const pipe = join(scratch(), 'pipe');
  execFileSync('mkfifo', [pipe]);
  expect(checksumFiles([pipe])).toEqual([null]);
  expect(() => readModelJson(pipe)).toThrow(/not a file/);
});
