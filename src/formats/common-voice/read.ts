import { basename, dirname, join } from 'node:path';
import { stat } from '../disk.ts';
import type { Listing } from '../folder/walk.ts';
import { readHead, realManifestPath } from '../manifest.ts';
import type { Reader } from '../reader.ts';
import type { Source, SourceBatch } from '../source.ts';
import { readLines, TextFileError } from '../text-file.ts';
import { commonVoiceTable, splitOfFirstRelease } from './table.ts';

/** The split of the validated clips that are in none of train, dev and test. They may share speakers with any of those. */
const validatedOnly = 'validated-only';

const splitFiles = ['train.tsv', 'dev.tsv', 'test.tsv'];
/** Side files above this size would hold up the first clips. */
const maxQuickBytes = 16_000_000;

/** Mozilla's Common Voice. Its lists overlap, so a locale's folder opens as those that together name each clip once. */
export const commonVoice: Reader = { ...commonVoiceTable, find, read };

async function find({ path, files }: Listing): Promise<Source[]> {
  const lists = async (names: string[]) => {
    const sources: Source[] = [];
    for (const name of names.filter((wanted) => files.includes(wanted))) {
      const file = await realManifestPath(join(path, name));
      if (await isClipList(file)) sources.push({ format: 'common-voice', path: file });
    }
    return sources;
  };
  const splits = await lists(splitFiles);
  const validated = await lists(['validated.tsv']);
  if (splits.length > 0) {
    const rest = validated[0] && { ...validated[0], split: validatedOnly };
    return rest && (await mayHoldClips(rest)) ? [...splits, rest] : splits;
  }
  if (validated.length > 0) return validated;
  const spontaneous = files.filter((name) => /^ss-corpus-.*\.tsv$/.test(name));
  return lists(['cv-valid-train.csv', 'cv-valid-dev.csv', 'cv-valid-test.csv', ...spontaneous]);
}

async function isClipList(file: string): Promise<boolean> {
  try {
    return commonVoiceTable.recognise(await readHead(file), true);
  } catch (error) {
    if (error instanceof TextFileError) return false;
    throw error;
  }
}

/** In a small locale the three splits may use up the validated clips. */
async function mayHoldClips(source: Source): Promise<boolean> {
  if (!(await isQuick(source.path))) return true;
  for await (const { clips, problems } of read(source.path, source))
    if (clips.length + problems.length > 0) return true;
  return false;
}

async function* read(path: string, source: Source): AsyncGenerator<SourceBatch> {
  const taken = source.split === validatedOnly ? await idsInSplits(dirname(path)) : null;
  const milliseconds = await readDurations(dirname(path));
  const split = splitOfFirstRelease(path);
  for await (const batch of commonVoiceTable.read(path, source)) {
    const clips = taken ? batch.clips.filter(({ id }) => !taken.has(id)) : batch.clips;
    for (const clip of clips) {
      const stated = milliseconds.get(basename(clip.audio!));
      if (stated !== undefined) clip.statedSeconds = stated / 1000;
      clip.split ??= split;
    }
    yield { clips, problems: batch.problems };
  }
}

async function idsInSplits(folder: string): Promise<Set<string>> {
  const ids = new Set<string>();
  for (const path of splitFiles.map((name) => join(folder, name))) {
    if (!(await isClipList(path))) continue;
    for await (const { clips } of commonVoiceTable.read(path, { format: 'common-voice', path })) {
      // An id is a slice that would keep its whole block of the file alive.
      for (const id of structuredClone(clips.map((clip) => clip.id))) ids.add(id);
    }
  }
  return ids;
}

async function readDurations(folder: string): Promise<Map<string, number>> {
  const milliseconds = new Map<string, number>();
  for (const path of ['times.txt', 'clip_durations.tsv'].map((name) => join(folder, name))) {
    if (!(await isQuick(path))) continue;
    for await (const lines of readLines(path)) {
      for (const { text } of lines) {
        const [, name, time] = /([^\s/`"=,;]+)[\s`"=,;]+(\d+)"?\s*$/.exec(text.slice(-200)) ?? [];
        if (name) milliseconds.set(name, Number(time));
      }
    }
  }
  return milliseconds;
}

async function isQuick(path: string): Promise<boolean> {
  const stats = await stat(path).catch(() => null);
  return stats !== null && stats.isFile() && stats.size <= maxQuickBytes;
}
