// Fetches the default CTC model into Hugging Face's cache, lays it out as an ONNX repository, and prints that folder.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { build } from 'esbuild';

const converter = join(import.meta.dirname, '../../src/align/convert');
const version = readdirSync(converter)
  .reduce((hash, name) => hash.update(readFileSync(join(converter, name))), createHash('sha1'))
  .digest('hex');
const folder = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'earmark-test/wav2vec2-base-960h');
const stamp = join(folder, '.complete');

if (!existsSync(stamp) || readFileSync(stamp, 'utf8') !== version) {
  mkdirSync(folder, { recursive: true });
  const outfile = join(folder, '.convert.cjs');
  const entryPoints = [join(import.meta.dirname, 'ctc-convert.js')];
  await build({ entryPoints, outfile, bundle: true, platform: 'node', logLevel: 'error' });
  await createRequire(import.meta.url)(outfile).convertInto(folder);
  writeFileSync(stamp, version);
}
console.log(folder);
