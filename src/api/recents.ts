import { existsSync } from 'node:fs';
import { mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import * as z from 'zod';

const MOST_RECENTS = 12;

/** `paths` is what to pass to `open`; `openedAt` is ISO 8601. */
const storedSchema = z.object({
  name: z.string(),
  paths: z.array(z.string()),
  format: z.string(),
  openedAt: z.string(),
});
type Stored = z.output<typeof storedSchema>;
export type Recent = Stored & { exists: boolean };

const fileIn = (home: string) => join(home, 'recents.json');

/** The list is a convenience, so one that is missing or damaged is empty. */
async function readStored(home: string): Promise<Stored[]> {
  try {
    return z.array(storedSchema).parse(JSON.parse(await readFile(fileIn(home), 'utf8')));
  } catch {
    return [];
  }
}

/** Newest first. */
export async function listRecents(home: string): Promise<Recent[]> {
  return (await readStored(home)).map((recent) => ({
    ...recent,
    exists: recent.paths.every((path) => existsSync(path)),
  }));
}

export async function rememberRecent(home: string, opened: Omit<Stored, 'openedAt'>): Promise<void> {
  const others = (await readStored(home)).filter(({ paths }) => paths.join('\0') !== opened.paths.join('\0'));
  const recents = [{ ...opened, openedAt: new Date().toISOString() }, ...others].slice(0, MOST_RECENTS);
  await mkdir(home, { recursive: true });
  await writeFileAtomic(fileIn(home), JSON.stringify(recents, null, 2), { fsync: false });
}
