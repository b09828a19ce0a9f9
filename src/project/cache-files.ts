import { randomUUID } from 'node:crypto';
import { mkdir, readdir, rename, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';

const ABANDONED_MS = 3_600_000;

/** The name of a file that is being written, or of the log that DuckDB keeps beside it. */
export const HALF_WRITTEN = /\.[\da-f-]{36}(\.wal)?$/;

/** Has `write` make the file under another name, then puts it in place. A cache that cannot be written only makes the next open slower. */
export async function replaceCacheFile(file: string, write: (temporary: string) => Promise<unknown>): Promise<boolean> {
  const temporary = `${file}.${randomUUID()}`;
  try {
    await mkdir(dirname(file), { recursive: true });
    await write(temporary);
    await rename(temporary, file);
    return true;
  } catch {
    await rm(temporary, { force: true }).catch(() => {});
    return false;
  }
}

/** Removes what killed processes left in a folder: whatever has such a name, and has not been written for an hour. */
export async function removeAbandoned(folder: string, names: RegExp): Promise<void> {
  for (const name of await readdir(folder).catch(() => [])) {
    if (!names.test(name)) continue;
    const path = join(folder, name);
    const { mtimeMs } = await stat(path).catch(() => ({ mtimeMs: Infinity }));
    if (Date.now() - mtimeMs > ABANDONED_MS) await rm(path, { recursive: true }).catch(() => {});
  }
}
