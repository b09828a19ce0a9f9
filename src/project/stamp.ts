import { statSync } from 'node:fs';
import { parseAudioPath } from '../audio/embedded.ts';

/** A file's size and times, which change when it does, also when another of the same size and age takes its name. Null if it is not there. */
export function stampOf(path: string): string | null {
  try {
    const { size, mtimeMs, ctimeMs } = statSync(parseAudioPath(path).file);
    return `${size} ${mtimeMs} ${ctimeMs}`;
  } catch {
    return null;
  }
}
