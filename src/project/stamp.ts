import { statSync, type Stats } from 'node:fs';
import { parseAudioPath } from '../audio/embedded.ts';

export const stampOfStats = ({ size, mtimeMs, ctimeMs }: Stats) => `${size} ${mtimeMs} ${ctimeMs}`;

/** A file's size and times, which change when it does, also when another of the same size and age takes its name. Null if it is not there. */
export function stampOfFile(file: string): string | null {
  try {
    // Throwing takes ten times as long as looking.
    const stats = statSync(file, { throwIfNoEntry: false });
    return stats ? stampOfStats(stats) : null;
  } catch {
    return null;
  }
}

/** The stamp of the file that an audio path leads to, or into. */
export function stampOf(path: string): string | null {
  return stampOfFile(parseAudioPath(path).file);
}

const stampValues = new Float64Array(3);
const stampWords = new Int32Array(stampValues.buffer);

/** The same as a 52-bit hash, for where there are millions. */
export function stampDigestOf(path: string): number | null {
  try {
    const { size, mtimeMs, ctimeMs } = statSync(parseAudioPath(path).file);
    stampValues.set([size, mtimeMs, ctimeMs]);
  } catch {
    return null;
  }
  let [low, high] = [0, 0];
  for (const word of stampWords) {
    low = Math.imul(low ^ word, 0x9e3779b1);
    low ^= low >>> 15;
    high = Math.imul(high + word, 0x85ebca6b);
    high ^= high >>> 13;
  }
  return (high >>> 12) * 2 ** 32 + (low >>> 0);
}
