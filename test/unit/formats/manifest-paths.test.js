import { symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ManifestPaths } from '../../../src/formats/manifest-paths.ts';
import { makeFolder, onWindows, seeded } from './dataset.js';

const pathsOf = (root, manifest = 'set/lists/m.json') => new ManifestPaths(join(root, manifest));

test.each([
  ['a/x.wav', 'set/lists/a/x.wav', 'a/x.wav'],
  ['.\\a\\x.wav', 'set/lists/a/x.wav', 'a/x.wav'],
  ['a//b/../x.wav', 'set/lists/a/x.wav', 'a/x.wav'],
  ['../audio/x.wav', 'set/audio/x.wav', 'audio/x.wav'],
  ['audio/x.wav', 'set/audio/x.wav', 'audio/x.wav'],
  ['set/audio/x.wav', 'set/audio/x.wav', 'set/audio/x.wav'],
  ['top.wav', 'top.wav', 'top.wav'],
  ['../top.wav', 'top.wav', 'top.wav'],
  ['audio/gone.wav', 'set/audio/gone.wav', 'audio/gone.wav'],
  ['gone/x.wav', 'set/lists/gone/x.wav', 'gone/x.wav'],
])('%s is at %s, with the id %s', (written, place, id) => {
  const root = makeFolder({ 'set/lists/a/x.wav': '', 'set/a/x.wav': '', 'set/audio/x.wav': '', 'top.wav': '' });
  expect(pathsOf(root).locate(written)).toEqual({ id, path: join(root, place) });
});

test('tries the working directory last', () => {
  const elsewhere = makeFolder({ 'corpus/x.wav': '' });
  const cwd = vi.spyOn(process, 'cwd').mockReturnValue(elsewhere);
  onTestFinished(() => cwd.mockRestore());
  expect(pathsOf(makeFolder()).locate('corpus/x.wav').path).toBe(join(elsewhere, 'corpus/x.wav'));
  const root = makeFolder({ 'corpus/x.wav': '' });
  expect(pathsOf(root).locate('corpus/x.wav').path).toBe(join(root, 'corpus/x.wav'));
});

test('is not misled by a missing first file, or by a nearer folder of the same name', () => {
  const root = makeFolder({ 'set/lists/audio/other.wav': '', 'set/audio/x.wav': '' });
  const paths = pathsOf(root);
  paths.locate('audio/gone.wav');
  expect(paths.locate('audio/x.wav').path).toBe(join(root, 'set/audio/x.wav'));
});

test('makes an id relative only for an absolute path inside the folder', () => {
  const root = makeFolder();
  const outside = join(root, 'set/lists-old/x.wav');
  const paths = pathsOf(root);
  expect(paths.locate(join(root, 'set/lists/a/x.wav')).id).toBe('a/x.wav');
  expect(paths.locate(outside)).toEqual({ id: outside.replaceAll('\\', '/'), path: outside });
  expect(paths.locate('C:\\corpus\\x.wav').id).toBe('C:/corpus/x.wav');
  expect(paths.locate('~/corpus/x.wav')).toEqual({ id: '~/corpus/x.wav', path: join(homedir(), 'corpus/x.wav') });
});

test.skipIf(onWindows)('knows its own folder behind a link', () => {
  const root = makeFolder({ 'set/lists/a/x.wav': '' });
  symlinkSync('set', join(root, 'link'));
  expect(pathsOf(root).locate(join(root, 'link/lists/a/x.wav')).id).toBe('a/x.wav');
});

test.each([
  ['NFC', 'NFD'],
  ['NFD', 'NFC'],
])('finds a name written in %s and stored in %s', (written, stored) => {
  const name = 'zoë/plain/été.wav';
  const root = makeFolder({ [name.normalize(stored)]: '' });
  const found = pathsOf(root).locate(name.normalize(written));
  expect(found).toEqual({ id: name.normalize('NFC'), path: join(root, name.normalize(stored)) });
});

test('gives ids that survive re-ordering and moving', () => {
  const [here, there] = [makeFolder({ 'set/a/x.wav': '' }), makeFolder()];
  const path = fc.array(fc.constantFrom('a', 'b c', '..', '.', 'é')).map((folders) => [...folders, 'x.wav'].join('/'));
  fc.assert(
    fc.property(fc.array(path), (written) => {
      const idsOf = (paths, list) => list.map((one) => paths.locate(one).id);
      const ids = idsOf(pathsOf(here), written);
      expect(idsOf(pathsOf(there, 'm.json'), written.toReversed()).reverse()).toEqual(ids);
      for (const id of ids) expect(id).not.toMatch(/(^|\/)\.*\//);
    }),
    seeded,
  );
});
