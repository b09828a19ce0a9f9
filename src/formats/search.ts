import { basename, dirname, join } from 'node:path';
import { existsSync } from './disk.ts';
import {
  exportReportName,
  isAudioFolderName,
  isAudioName,
  isExportPaperwork,
  isManifestFolderName,
  isManifestName,
  splitNamed,
  splitOfManifest,
  stemOf,
} from './file-names.ts';
import { holdsAudio, listFolder, type Listing } from './folder/walk.ts';
import { isBinary, type ManifestHead, readHead, realManifestPath } from './manifest.ts';
import { formatsInOrder, readers } from './registry.ts';
import type { Source } from './source.ts';
import { TextFileError } from './text-file.ts';

/** A folder may hold a text file for each of a million clips, and only so many are tried as its manifest. */
const maxCandidates = 200;
const maxDepth = 3;
/** What an export calls its files and folders for clips that have no split. */
const unsplitName = /^(shard|manifest|metadata)$/;

export interface Found {
  sources: Source[];
  /** False for rival manifests, which may list the same clips. */
  belongTogether: boolean;
}

const nothing: Found = { sources: [], belongTogether: true };

export function recognise(head: ManifestHead, named: boolean): Source | null {
  if (isBinary(head)) return null;
  const format = formatsInOrder.find((name) => readers[name].recognise?.(head, named));
  return format ? { format, path: head.path } : null;
}

/** The sources that a folder is, or else those that its subfolders are. A plain folder of audio has none. */
export async function searchFolder(whole: Listing, depth = 0, inExport = false): Promise<Found> {
  const listing = { ...whole, files: whole.files.filter((name) => !isExportPaperwork(name)) };
  const isExport = inExport || whole.files.includes(exportReportName);

  let manifests: Source[] | undefined;
  for (const format of formatsInOrder) {
    const reader = readers[format];
    const sources = (await reader.find?.(listing)) ?? [];
    if (sources.length > 0) return { sources, belongTogether: true };
    if (!reader.recognise) continue;
    manifests ??= await findManifests(listing);
    if (manifests.some((source) => source.format === format)) return asSplits(manifests, isExport);
  }
  return depth < maxDepth ? searchSubfolders(listing, depth + 1, isExport) : nothing;
}

async function searchSubfolders(
  { path, files, folders: all }: Listing,
  depth: number,
  isExport: boolean,
): Promise<Found> {
  // An export that was saved inside its dataset is no part of it.
  const plain = all.filter((name) => !existsSync(join(path, name, exportReportName)));
  const hasOwnAudio =
    plain.length < all.length && (await Promise.all(plain.map((name) => holdsAudio(join(path, name))))).includes(true);
  const folders = hasOwnAudio ? plain : all;
  const search = async (name: string) => searchFolder(await listFolder(join(path, name)), depth, isExport);
  const listed = merge(await Promise.all(folders.filter(isManifestFolderName).map(search)));
  if (listed.sources.length > 0) return listed;
  if (files.some(isAudioName)) return nothing;

  const holders = new Map<string, Found>();
  for (const name of folders) {
    const found = await search(name);
    if (found.sources.length > 0) holders.set(name, found);
    // Opening only the other subfolders would lose this one's audio unseen.
    else if (!isExport && !isAudioFolderName(name) && (await holdsAudio(join(path, name)))) return nothing;
  }
  const parts = [...holders].map(([name, found]) => {
    // A lone subfolder is more often what an archive unpacked to than a split.
    const isSplit = (isExport || holders.size > 1) && !isAudioFolderName(name) && !unsplitName.test(name);
    const split = isSplit ? name.normalize() : splitNamed(name);
    const place = (source: Source) =>
      split && source.split === undefined && !splitOfManifest(source.path) ? { ...source, split } : source;
    return { ...found, sources: found.sources.map(place) };
  });
  return merge(parts);
}

function merge(parts: Found[]): Found {
  const sources = [...new Map(parts.flatMap((part) => part.sources).map((source) => [keyOf(source), source])).values()];
  const oneFormat = new Set(sources.map(({ format }) => format)).size <= 1;
  return { sources, belongTogether: oneFormat && parts.every((part) => part.belongTogether) };
}

function keyOf({ path, split }: Source): string {
  return `${path}\0${split}`;
}

/** Manifests belong together when each is named after another split: `train.csv`, or `an4_train.json` beside `an4_test.json`. */
function asSplits(manifests: Source[], isExport: boolean): Found {
  const words = manifests.map(({ path }) => stemOf(path).split(/[-_. ]/));
  const sources = manifests.map((source, index) => {
    if (splitOfManifest(source.path)) return source;
    const stem = stemOf(source.path).replace(/[-_.]manifest$/, '');
    const ownWords = words[index]!.filter((word) => !words.every((others) => others.includes(word)));
    const split = isExport && !unsplitName.test(stem) ? stem : splitNamed(ownWords.join('-'));
    return split ? { ...source, split } : source;
  });
  const splits = new Set(sources.map(({ path, split }) => split ?? splitOfManifest(path)));
  const belongTogether = isExport || sources.length === 1 || (splits.size === sources.length && !splits.has(null));
  return { sources, belongTogether };
}

/** Sources that were named together take their splits from what tells them apart: their own names, or their folders'. */
export function withSplitsFromNames(sources: Source[]): Source[] {
  if (sources.length < 2) return sources;
  return asSplits(sources, false).sources.map((source, index) => {
    const split =
      sources[index]!.split ??
      source.split ??
      splitOfManifest(source.path) ??
      splitNamed(basename(dirname(source.path)));
    return split ? { ...source, split } : source;
  });
}

async function findManifests({ path, files }: Listing): Promise<Source[]> {
  const found = new Map<string, Source>();
  for (const name of candidatesAmong(files)) {
    const head = await readHead(await realManifestPath(join(path, name))).catch((error: unknown) => {
      if (error instanceof TextFileError) return null;
      throw error;
    });
    const source = head && recognise(head, false);
    if (source) found.set(source.path, source);
  }
  return [...found.values()];
}

/** A `.txt` named after an audio file is its transcript. Other files so named are unlikely manifests, and come last. */
function candidatesAmong(files: string[]): string[] {
  const audioStems = new Set(files.filter(isAudioName).map(stemOf));
  const tiers: string[][] = [[], [], []];
  for (const name of files.filter(isManifestName)) {
    const isText = /\.txt$/i.test(name);
    if (!audioStems.has(stemOf(name))) tiers[isText && !/^(metadata|transcript)/i.test(name) ? 1 : 0]!.push(name);
    else if (!isText) tiers[2]!.push(name);
  }
  return tiers.flat().slice(0, maxCandidates);
}
