// Starts a bundle from V8's compiled form of it, kept from an earlier run, which halves the time of a short command.
// Node's own compile cache needs Node 22.
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';
import envPaths from 'env-paths';

const DIGEST_BYTES = 32;

/** Code restored from a cache cannot use `import()`, so the build has it call `importOutside`. */
type Bundle = (
  require: NodeJS.Require,
  __filename: string,
  __dirname: string,
  importOutside: (name: string) => Promise<unknown>,
) => void;

/** V8 checks neither that a cache is whole nor that it came from this source. */
const digestOf = (source: Buffer, code: Buffer) => createHash('sha256').update(source).update(code).digest();

function readCode(cacheFile: string, source: Buffer): Buffer | undefined {
  try {
    const stored = readFileSync(cacheFile);
    const code = stored.subarray(DIGEST_BYTES);
    return digestOf(source, code).equals(stored.subarray(0, DIGEST_BYTES)) ? code : undefined;
  } catch {
    return undefined;
  }
}

/** Returns a function that keeps all that has been compiled so far under `cacheName`, unless it came from there. */
export function runBundle(fileName: string, cacheName: string): () => void {
  const filename = join(import.meta.dirname, fileName);
  // A cluster's machines may share a home folder, and not a kind of processor.
  const compiler = `${process.versions.v8}-${process.arch}`;
  const cacheFile = join(envPaths('earmark', { suffix: '' }).cache, 'code', `${cacheName}-${compiler}`);
  const source = readFileSync(filename);
  const cachedData = readCode(cacheFile, source);
  const script = new Script(`(function (require, __filename, __dirname, importOutside) {${source.toString()}\n})`, {
    filename,
    cachedData,
  });
  (script.runInThisContext() as Bundle)(require, filename, import.meta.dirname, (name) => import(name));

  return () => {
    if (cachedData && !script.cachedDataRejected) return;
    const code = script.createCachedData();
    try {
      mkdirSync(dirname(cacheFile), { recursive: true, mode: 0o700 });
      writeFileSync(cacheFile, Buffer.concat([digestOf(source, code), code]));
    } catch {
      // With nowhere to keep it, the next run compiles again.
    }
  };
}
