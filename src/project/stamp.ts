import { statSync } from 'node:fs';
import { parseAudioPath } from '../audio/embedded.ts';

/** A file's size and time, which change when it does. Null if it is not there. */
export function stampOf(path: string): string | null {
  try {
    const { size, mtimeMs } = statSync(parseAudioPath(path).file);
    return `${size} ${mtimeMs}`;
  } catch {
    return null;
  }
}
