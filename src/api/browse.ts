import { readdir, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { UserError } from '../errors.ts';
import { isAudioName, isManifestName } from '../formats/file-names.ts';
import { whyUnreadable } from '../formats/text-file.ts';

const MOST_ENTRIES = 2000;

export interface FolderListing {
  path: string;
  parent: string | null;
  /** Folders first, then files that could be manifests or recipes. */
  entries: { name: string; path: string; isFolder: boolean }[];
  /** The first of the folder's `audioFiles`. */
  audio: FolderListing['entries'];
  audioFiles: number;
}

/** A path typed into the page has not been through a shell. */
export function expandHome(path: string): string {
  return resolve(path.replace(/^~(?=$|[\\/])/, () => homedir()));
}

/** Lists a folder for the page's own picker, which a browser needs because its dialogs hide paths. */
export async function listFolder(typed: string | null): Promise<FolderListing> {
  const path = expandHome(typed ?? '.');
  const found = await readdir(path, { withFileTypes: true }).catch((error: unknown) => {
    throw new UserError('bad-request', `${path} cannot be listed: ${whyUnreadable(error)}`);
  });
  const entries: FolderListing['entries'] = [];
  const audio: string[] = [];
  for (const entry of found.filter(({ name }) => !name.startsWith('.'))) {
    const { name } = entry;
    if (isAudioName(name) && !entry.isDirectory()) audio.push(name);
    else {
      const target = entry.isSymbolicLink() ? await stat(join(path, name)).catch(() => entry) : entry;
      if (target.isDirectory() || isManifestName(name))
        entries.push({ name, path: join(path, name), isFolder: target.isDirectory() });
    }
  }
  const byName = new Intl.Collator('en', { numeric: true });
  entries.sort((a, b) => Number(b.isFolder) - Number(a.isFolder) || byName.compare(a.name, b.name));
  return {
    path,
    parent: dirname(path) === path ? null : dirname(path),
    entries: entries.slice(0, MOST_ENTRIES),
    audio: audio
      .slice(0, MOST_ENTRIES)
      .sort(byName.compare)
      .map((name) => ({ name, path: join(path, name), isFolder: false })),
    audioFiles: audio.length,
  };
}
