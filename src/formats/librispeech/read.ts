import { dirname, join } from 'node:path';
import { existsSync } from '../disk.ts';
import { isAudioFolderName, isAudioName } from '../file-names.ts';
import { listFolder, type Listing, walkFolders } from '../folder/walk.ts';
import type { Reader } from '../reader.ts';
import type { SourceBatch } from '../source.ts';
import { readSideFile } from '../text-file.ts';
import { isTranscriptName, readChapter } from './chapters.ts';
import { type Edition, librispeechEdition, librittsEdition } from './editions.ts';
import { rewriteChapters } from './rewrite.ts';

/** Subset, speaker and chapter. */
const levels = 3;
const foldersToProbe = 3;

export const librispeech = readerOf(librispeechEdition);
export const libritts = readerOf(librittsEdition);

function readerOf(edition: Edition): Reader {
  const { format } = edition;
  return {
    find: async (folder) => ((await leadsToChapter(folder, edition, levels)) ? [{ format, path: folder.path }] : []),
    claim: (file) => Promise.resolve(isTranscriptName(file, edition) ? { format, path: dirname(file) } : null),
    read: (path) => readCorpus(path, edition),
    rewrite: ({ path }, corrections) => rewriteChapters(path, edition, corrections),
  };
}

async function leadsToChapter(
  { path, files, folders }: Listing,
  edition: Edition,
  depthLeft: number,
): Promise<boolean> {
  const endings = [edition.ending, ...edition.sidecars];
  if (files.some((name) => endings.some((ending) => name.toLowerCase().endsWith(ending)))) return true;
  if (depthLeft === 0 || files.some(isAudioName)) return false;
  for (const name of folders.filter((folder) => !isAudioFolderName(folder)).slice(0, foldersToProbe)) {
    if (await leadsToChapter(await listFolder(join(path, name)), edition, depthLeft - 1)) return true;
  }
  return false;
}

async function* readCorpus(root: string, edition: Edition): AsyncGenerator<SourceBatch> {
  const speakers = await readSpeakers(root);
  for await (const folder of walkFolders(root)) {
    const batch = await readChapter(folder, edition);
    for (const clip of batch.clips) {
      const about = speakers.get(clip.speaker ?? '');
      if (about) clip.extra = { ...clip.extra, ...about };
    }
    yield batch;
  }
}

/** From `SPEAKERS.TXT`: `id | sex | subset | minutes | name`, where a name may hold pipes. */
async function readSpeakers(opened: string): Promise<Map<string, Record<string, string>>> {
  const folders = Array.from({ length: levels + 1 }, (_, up) => join(opened, '../'.repeat(up)));
  const file = folders
    .flatMap((folder) => [join(folder, 'SPEAKERS.TXT'), join(folder, 'SPEAKERS.txt')])
    .find(existsSync);
  const rows = (file ? await readSideFile(file) : [])
    .map((line) => line.split('|'))
    .filter((cells) => cells.length >= 5);
  return new Map(
    rows.map(([id, sex, , , ...name]) => [id!.trim(), { sex: sex!.trim(), speaker_name: name.join('|').trim() }]),
  );
}
