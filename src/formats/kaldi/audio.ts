import type { ManifestPaths } from '../manifest-paths.ts';
import { type ArchiveFiles, audioAt } from './archive.ts';
import { readPipe } from './pipe.ts';

export interface LocatedAudio {
  path: string;
  /** The one channel that a command takes from the file. */
  channel?: number;
  /** The command, as written. */
  command?: string;
  /** The command leaves one channel, whether by choosing or by mixing. */
  isMono?: boolean;
}

/** The audio that a value of `wav.scp` stands for: a file, a place in an archive, or a command that only decodes. */
export function locateAudio(written: string, paths: ManifestPaths, archives: ArchiveFiles): LocatedAudio {
  if (written.endsWith('|')) {
    const { file, ...choice } = readPipe(written.slice(0, -1));
    return { path: paths.locate(file).path, ...choice, command: written };
  }
  const [, name, offset] = /^(.+):(\d+)$/s.exec(written) ?? [];
  const { path } = paths.locate(name ?? written);
  return { path: name ? audioAt(path, Number(offset), archives) : path };
}
