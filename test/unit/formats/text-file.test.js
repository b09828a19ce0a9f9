import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { maxLineBytes, readLines, readTextFile } from '../../../src/formats/text-file.ts';
import { encoders, makeFolder, seeded } from './dataset.js';

const fileOf = (content) => join(makeFolder({ 'file.txt': content }), 'file.txt');

async function linesOf(path) {
  const blocks = [];
  for await (const block of readLines(path)) blocks.push(block);
  return blocks.flat();
}

describe('readTextFile', () => {
  test.each(Object.keys(encoders))('reads %s', async (name) => {
    expect(await readTextFile(fileOf(encoders[name]('schön 한\r\n😀')))).toBe('schön 한\r\n😀');
  });

  test('names the file and the line of an invalid byte', async () => {
    const path = fileOf(Buffer.from('a\r\nb\rsch\xf6n\n', 'latin1'));
    await expect(readTextFile(path)).rejects.toThrow(`${path}, line 3: This line is not valid UTF-8`);
  });

  test('refuses a missing file, a folder and a file over the limit', async () => {
    const root = makeFolder({ big: 'x'.repeat(2000) });
    await expect(readTextFile(join(root, 'none'))).rejects.toThrow('There is no such file');
    await expect(readTextFile(root)).rejects.toThrow('It is a folder');
    await expect(readTextFile(join(root, 'big'), 1000)).rejects.toThrow('the limit is 1.0 kB');
  });
});

describe('readLines', () => {
  test('gives back any lines, in any encoding, wherever a chunk ends', async () => {
    const path = fileOf('');
    // U+0A0D and U+010A hold the bytes of CR and LF in UTF-16.
    const unit = fc.constantFrom('a', 'ö', '한', '😀', '\u2028', '\u0085', '\ufffd', '\u0a0d', '\u010a');
    const lines = fc.array(fc.string({ unit, maxLength: 3 }), { minLength: 1, maxLength: 8 });
    const lineEnd = fc.constantFrom('\n', '\r\n', '\r');
    const encoding = fc.constantFrom(...Object.keys(encoders));
    await fc.assert(
      fc.asyncProperty(lines, lineEnd, encoding, fc.nat(16), fc.boolean(), async (some, end, name, slack, closed) => {
        const toChunkEnd = (name.startsWith('UTF-16') ? 32_768 : 65_536) - slack;
        const texts = ['x'.repeat(toChunkEnd), ...some, 'last'];
        writeFileSync(path, encoders[name](texts.join(end) + (closed ? end : '')));
        expect(await linesOf(path)).toEqual(texts.map((text, index) => ({ number: index + 1, text })));
      }),
      seeded,
    );
  });

  test('confines invalid bytes to their line', async () => {
    const lines = await linesOf(fileOf(Buffer.from('one\r\n\r\ntw\xe9\nthree', 'latin1')));
    expect(lines.map(({ number, fault, text }) => [number, fault ?? text])).toEqual([
      [1, 'one'],
      [2, ''],
      [3, expect.stringContaining('not valid UTF-8')],
      [4, 'three'],
    ]);
  });

  test('reports UTF-16 that was cut in the middle of a character', async () => {
    const lines = await linesOf(fileOf(encoders['UTF-16LE']('one\ntwo').subarray(0, -1)));
    expect(lines).toMatchObject([{ text: 'one' }, { number: 2, fault: expect.stringContaining('UTF-16LE') }]);
  });

  test.each(['UTF-8', 'UTF-16BE'])('passes over a line that is too long, in %s', async (name) => {
    const lines = await linesOf(fileOf(encoders[name](`one\r\n${'x'.repeat(maxLineBytes * 1.5)}\r\nthree\r\n`)));
    expect(lines.map(({ number, fault, text }) => [number, fault ?? text])).toEqual([
      [1, 'one'],
      [2, 'This line is longer than the limit of 4.0 MB.'],
      [3, 'three'],
    ]);
  });
});
