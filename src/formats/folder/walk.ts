import { join, sep } from 'node:path';
import { readdir, realpath, stat } from '../disk.ts';
import { exportReportName, isAudioName, isLitter } from '../file-names.ts';
import type { SourceProblem } from '../source.ts';
import { whyUnreadable } from '../text-file.ts';

/** What one folder holds. Names are sorted by code unit, which is the same on every machine. */
export interface Listing {
  path: string;
  files: string[];
  folders: string[];
  problems: SourceProblem[];
}

/** Lists a folder without its litter and hidden folders. A link counts as what it leads to. */
export async function listFolder(path: string): Promise<Listing> {
  const listing: Listing = { path, files: [], folders: [], problems: [] };
  const report = (file: string, message: string) => listing.problems.push({ file, line: null, message });
  const entries = await readdir(path, { withFileTypes: true }).catch((error: unknown) => {
    report(path, whyUnreadable(error));
    return [];
  });
  for (const entry of entries) {
    const { name } = entry;
    if (isLitter(name)) continue;
    const kind = entry.isSymbolicLink() ? await stat(join(path, name)).catch(() => null) : entry;
    if (kind?.isDirectory()) {
      if (!name.startsWith('.')) listing.folders.push(name);
    } else if (kind?.isFile() || (!kind && isAudioName(name))) listing.files.push(name);
    else if (!kind) report(join(path, name), 'This link leads nowhere.');
    else if (isAudioName(name)) report(join(path, name), 'It is a pipe or a device, not a file.');
  }
  listing.files.sort();
  listing.folders.sort();
  return listing;
}

/** Lists a folder and then, depth first, those under it. `trail` is the folder names from the root. */
export async function* walkFolders(root: string): AsyncGenerator<Listing & { trail: string[] }> {
  const realRoot = await realpath(root).catch(() => root);
  const visited = new Set([realRoot]);

  async function* walk(trail: string[]): AsyncGenerator<Listing & { trail: string[] }> {
    const listing = await listFolder(join(root, ...trail));
    // An export that was saved inside its dataset is no part of it.
    if (trail.length > 0 && listing.files.includes(exportReportName)) return;
    yield { ...listing, trail };
    for (const name of listing.folders) {
      const direct = join(realRoot, ...trail, name);
      const real = await realpath(direct).catch(() => direct);
      // A link into the dataset shows files that are listed under their own names; one to a folder above it is a loop.
      const isAlias = real !== direct && (isListedUnder(realRoot, real) || contains(real, realRoot));
      if (isAlias || visited.has(real)) continue;
      visited.add(real);
      yield* walk([...trail, name]);
    }
  }
  yield* walk([]);
}

export async function holdsAudio(root: string): Promise<boolean> {
  for await (const { files } of walkFolders(root)) if (files.some(isAudioName)) return true;
  return false;
}

function contains(folder: string, path: string): boolean {
  return join(path, sep).startsWith(join(folder, sep));
}

function isListedUnder(root: string, folder: string): boolean {
  return contains(root, folder) && !folder.slice(root.length).includes(`${sep}.`);
}
