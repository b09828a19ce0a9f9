import { appendFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { loadFrameLabels } from '../../../src/text/frame-labels.ts';
import { fileWith } from './support.js';

function load(content, tokens = null, clipIds) {
  const tokensFile = tokens === null ? null : fileWith(tokens, 'tokens.txt');
  return loadFrameLabels({ file: fileWith(content, 'text.km'), tokensFile }, clipIds);
}

const clustersOf = (labels, id) => labels.labelsOf(id) && Array.from(labels.labelsOf(id), (id) => +labels.tokens[id]);

test.each([
  ['plain', 'a 7 7 30 0\nb 30 7 5\n'],
  ['from Windows', '\ufeffa 7 7 30 0\r\nb 30 7 5\r\n\r\n'],
  ['loosely spaced', '\n a\t7  7 30 0 \n \nb 30\t7 5'],
])('ids go by falling frequency in a file that is %s', async (_, content) => {
  const labels = await load(content);
  expect(labels.size).toBe(6);
  expect(labels.files()).toEqual([{ name: 'tokens.txt', content: '7\n30\n0\n5\n<unk>\n<sos/eos>\n' }]);
  expect([labels.labelsOf('a'), labels.labelsOf('b')]).toEqual([Int32Array.of(0, 0, 1, 2), Int32Array.of(1, 0, 3)]);
});

test('a given token list sets the ids, with <unk> for the clusters that it lacks', async () => {
  expect((await load('a 7 30 5\n', '30\n<unk>\n7\n')).labelsOf('a')).toEqual(Int32Array.of(2, 0, 1));
});

test('a file of many read buffers comes back whole, also under its saved token list', async () => {
  const [lengths] = fc.sample(fc.array(fc.nat(4000), { minLength: 500, maxLength: 500 }), { seed: 1, numRuns: 1 });
  const rows = [...lengths, 600_000].map((length, row) => Array.from({ length }, (_, at) => (at * at + row) % 503));
  const content = rows.map((row, index) => `클립${index} ${row.join(' ')}\r\n`).join('');
  const labels = await load(content);
  const again = await load(content, labels.files()[0].content);
  rows.forEach((row, index) => {
    expect(clustersOf(labels, `클립${index}`).join()).toBe(row.join());
    expect(again.labelsOf(`클립${index}`).join()).toBe(labels.labelsOf(`클립${index}`).join());
  });
});

describe('a clip finds its line', () => {
  const content = 'x/a.wav 1\nx/a 2\nx/b 3\ny/b 4\n/data/c.flac 5\nutt.1 6\ne 7\n';

  test.each([
    ['x/a.wav', [1]],
    ['x/a.mp3', [2]],
    ['y/b.wav', [4]],
    ['z/b.wav', null],
    ['wavs/c.wav', [5]],
    ['wavs/utt.1.wav', [6]],
    ['utt.2', null],
    ['absent', null],
  ])('%s has %j', async (id, clusters) => {
    expect(clustersOf(await load(content), id)).toEqual(clusters);
  });

  test('but not by a base name that another clip shares', async () => {
    const ids = ['x/e.wav', 'y/e.wav', 'x/c.wav'];
    const labels = await load(content, null, ids);
    expect(ids.map((id) => clustersOf(labels, id))).toEqual([null, null, [5]]);
  });
});

test.each([
  ['a 1\nb 2\na 3\n', null, 'text.km, line 3: "a" is already on line 1'],
  ['a 1\nb 2,3\n', null, 'text.km, line 2: "2,3" is not a cluster number'],
  ['a 1 -1\n', null, '"-1" is not a cluster number'],
  ['a 1 99999999999\n', null, '"99999999999" is not a cluster number'],
  ['1 1\r2 2\r', null, 'line 1: "1\\r2" is not a cluster number'],
  [Buffer.from('\ufeffa 1\n', 'utf16le'), null, 'not UTF-8'],
  ['a\nb\n', null, 'no labels'],
  ['a 1 2\n', '1\n', 'Cluster 2 is not in'],
  ['a 1\n', '1\n\n2\n', 'tokens.txt, line 2: An empty line'],
  ['a 1\n', '1 500\n', 'tokens.txt, line 1: "1 500" is neither'],
])('%j with tokens %j is refused', async (content, tokens, message) => {
  const refusal = { code: 'bad-recipe', message: expect.stringContaining(message) };
  await expect(load(content, tokens)).rejects.toMatchObject(refusal);
});

test('a missing or changed file is reported, not misread', async () => {
  const file = fileWith('a 1\n', 'text.km');
  await expect(loadFrameLabels({ file: `${file}.gone`, tokensFile: null })).rejects.toThrow('no such file');
  const labels = await loadFrameLabels({ file, tokensFile: null });
  appendFileSync(file, 'b 2\n');
  expect(() => labels.labelsOf('a')).toThrow('has changed');
});
