import { dirname, join } from 'node:path';
import { existsSync } from '../disk.ts';
import { isAudioName } from '../file-names.ts';
import { type Located, ManifestPaths } from '../manifest-paths.ts';
import { BadRow } from '../manifest.ts';

const extensions = ['.wav', '.WAV', '.flac', '.mp3', '.ogg', '.opus', '.m4a'];

/** The extension under which the first of these ids to have a file has it. `homes` are as in ManifestPaths. */
export function findExtension(manifest: string, homes: string[], ids: string[]): string | null {
  const folders = [...homes, '.'].map((home) => join(dirname(manifest), home)).filter(existsSync);
  for (const id of ids) {
    const found = extensions.find((extension) => folders.some((folder) => existsSync(join(folder, id + extension))));
    if (found) return found;
  }
  return null;
}

/** Finds audio by a file's name, or by an id that is that name without its extension. */
export function locatorOfIds(manifest: string, homes: string[], extension: string): (cell: string) => Located {
  const paths = new ManifestPaths(manifest, homes);
  return (cell) => {
    if (isAudioName(cell) || extension === '') return paths.locate(cell);
    if (cell === '') throw new BadRow('The id is empty.');
    return { id: cell, path: paths.locate(cell + extension).path };
  };
}
