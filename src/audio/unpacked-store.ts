// Clips that were taken out of a compressed shard in one pass, and wait in a file as they are.
import { closeSync, openSync, writeFileSync } from 'node:fs';
import { stampOf } from '../project/stamp.ts';
import { embeddedPath, readPathBytes } from './embedded.ts';
import { unlessBadAudio } from './errors.ts';

export interface UnpackedClip {
  path: string;
  /** The shard's, from before it was read. */
  stamp: string | null;
}

/** `paths` are packed in one shard, in its order. Null for one that failed, which its own decode will explain. */
export async function storeUnpacked({ paths, file }: { paths: string[]; file: string }) {
  const stamp = stampOf(paths[0]!);
  const clips: (UnpackedClip | null)[] = [];
  const descriptor = openSync(file, 'w');
  let offsetBytes = 0;
  try {
    for (const path of paths) {
      const bytes = await readPathBytes(path).catch(unlessBadAudio);
      clips.push(
        bytes && { path: embeddedPath(file, { offsetBytes, sizeBytes: bytes.length, sampleRateHz: null }), stamp },
      );
      if (bytes) writeFileSync(descriptor, bytes);
      offsetBytes += bytes?.length ?? 0;
    }
  } finally {
    closeSync(descriptor);
  }
  return { clips, sizeBytes: offsetBytes };
}

/** Where to read a span: its unpacked copy, unless the shard has changed since. */
export function pathToRead({ path, unpacked }: { path: string; unpacked?: UnpackedClip }): string {
  return unpacked && unpacked.stamp === stampOf(path) ? unpacked.path : path;
}
