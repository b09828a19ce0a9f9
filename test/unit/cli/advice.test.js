import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { listFolder } from '../../../src/api/browse.ts';
import { cliIn, manifest, scratch, wav, writeFile } from '../../support/fixtures.js';

function antiphaseSpeech() {
  const mono = readFileSync(resolve(import.meta.dirname, '../../fixtures/audio/speech.wav')).subarray(44);
  const file = wav(mono.length, { sample: (n) => (mono.readInt16LE(n - (n % 2)) >> 1) * (n % 2 ? -1 : 1) });
  // Two channels, and four bytes a frame.
  file.writeUInt16LE(2, 22);
  file.writeUInt16LE(4, 32);
  return file;
}

test('split says when channels cancel, and excludes nothing for it', () => {
  const [earmark, folder] = [cliIn(scratch()), scratch()];
  const path = writeFile(join(folder, 'a.wav'), antiphaseSpeech());
  expect(earmark('split', path).stderr).toContain('channels cancel');
  expect(earmark('split', folder, '--max-seconds', '0.5', '--save').stderr).toMatch(
    /channels cancel.*Nothing changed/s,
  );
  earmark('fix', folder, '--channel', 'left');
  expect(earmark('split', folder, '--json').json()).toHaveLength(1);
});

test("split refuses the other detector's setting", () => {
  const { status, stderr } = cliIn(scratch())('split', 'a.wav', '--threshold', '0.5');
  expect([status, stderr]).toEqual([2, expect.stringContaining('--threshold is a setting of --vad silero')]);
});

test('augment says that a held-out clip gets no copies, and the picker lists audio', async () => {
  const [earmark, folder] = [cliIn(scratch()), scratch()];
  const path = manifest(
    folder,
    ['train', 'test'].map((split) => ({ name: `${split}.wav`, seconds: 0.5, text: 'a', split })),
  );
  expect((await listFolder(folder)).audio.map(({ name }) => name)).toEqual(['test.wav', 'train.wav']);
  const notes = (id) =>
    earmark('augment', path, '--clip', id, '--augment', 'volume', '-o', join(folder, 'o.wav')).stderr;
  expect(notes('test.wav')).toContain('makes no copies');
  expect(notes('train.wav')).toMatch(/^Wrote/);
});
