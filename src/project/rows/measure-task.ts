import { measureAudio, type AudioInfo } from '../../audio/decode.ts';
import { AudioError } from '../../audio/errors.ts';
import type { ClipProblemCode } from '../clip.ts';
import { stampDigestOf } from '../stamp.ts';

/** `stamp` stands for the file's size and times when it was measured; null means that the result must not be cached. */
export type FileMeasurement = { stamp: number | null } & (
  { info: AudioInfo } | { code: ClipProblemCode; message: string }
);

/** Runs in a worker. A null result means that the file still has the stamp that was passed in. */
export async function measureFiles(
  files: { path: string; stamp: number | null }[],
): Promise<(FileMeasurement | null)[]> {
  const results = [];
  const startedMs = performance.now();
  for (const { path, stamp: cachedStamp } of files) {
    const stamp = stampDigestOf(path);
    try {
      results.push(stamp !== null && stamp === cachedStamp ? null : { stamp, info: await measureAudio(path) });
    } catch (error) {
      if (!(error instanceof AudioError)) throw error;
      results.push({ stamp: null, code: error.code, message: error.message });
    }
    // Slow files are handed back early, which keeps progress moving and cancelling quick.
    if (performance.now() - startedMs > 250) break;
  }
  return results;
}
