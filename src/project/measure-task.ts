import { measureAudio } from '../audio/decode.ts';
import { AudioError } from '../audio/errors.ts';
import type { ClipProblemCode } from './clip.ts';
import { stampDigestOf } from './stamp.ts';

/** `stamp` stands for the file's size and times when it was measured; null means that the result must not be kept. */
export type FileMeasurement =
  | { stamp: number | null; sampleRate: number; channels: number; encoding: string; fileSamples: number }
  | { stamp: null; problemCode: ClipProblemCode; problem: string };

/** Runs in a worker. A null result means that the file still has the stamp that was passed in. */
export async function measureFiles(files: {
  paths: string[];
  stamps: (number | null)[];
}): Promise<(FileMeasurement | null)[]> {
  const results: (FileMeasurement | null)[] = [];
  const startedMs = performance.now();
  for (const [index, path] of files.paths.entries()) {
    const stamp = stampDigestOf(path);
    results.push(stamp !== null && stamp === files.stamps[index] ? null : await measureFile(path, stamp));
    // Slow files are handed back early, which keeps progress moving and cancelling quick.
    if (performance.now() - startedMs > 250) break;
  }
  return results;
}

async function measureFile(path: string, stamp: number | null): Promise<FileMeasurement> {
  try {
    const { sampleRateHz, channels, container, encoding, sampleCount } = await measureAudio(path);
    const format = container === encoding ? container : `${container}/${encoding}`;
    return { stamp, sampleRate: sampleRateHz, channels, encoding: format, fileSamples: sampleCount };
  } catch (error) {
    if (!(error instanceof AudioError)) throw error;
    return { stamp: null, problemCode: error.code, problem: error.message };
  }
}
