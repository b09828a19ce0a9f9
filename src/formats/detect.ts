import { realpath, stat } from 'node:fs/promises';
import { basename, dirname, join, relative } from 'node:path';
import { UserError } from '../errors.ts';
import { isAudioName, isManifestFolderName, isManifestName, isTfrecordName, stemOf } from './file-names.ts';
import { listFolder, type Listing, walkFolders } from './folder/walk.ts';
import { type ManifestHead, readHead } from './manifest.ts';
import { readers } from './registry.ts';
import { type Source, type SourceFormat, sourceFormats } from './source.ts';
import { TextFileError, whyUnreadable } from './text-file.ts';
import { quote } from './values.ts';

/** A folder may hold a text file for each of a million clips, and only so many are tried as its manifest. */
const maxCandidates = 200;

/** Recognises the dataset at a path by its content. A folder and its manifest give the same Source. */
export async function detectSource(path: string): Promise<Source> {
  const stats = await stat(path).catch((error: unknown) => refuse(path, whyUnreadable(error)));
  if (stats.isDirectory()) return detectFolder(await realpath(path));
  if (!stats.isFile()) refuse(path, 'It is a pipe or a device. Save its content to a file, and open that.');
  if (isTfrecordName(path)) return { format: 'tfrecord', path: await realpath(path) };
  if (isAudioName(path)) refuse(path, 'This is one audio file, not a dataset. Open the folder that holds it.');

  const head = await readHead(await realManifestPath(path));
  if (head.lines.length === 0) refuse(path, 'The file is empty.');
  return recognise(head, true) ?? refuse(path, whyUnrecognised(head));
}

async function detectFolder(root: string): Promise<Source> {
  const listing = await listFolder(root);
  const unreadable = listing.problems.find(({ file }) => file === root);
  if (unreadable) refuse(root, unreadable.message);

  const manifests = await findManifests(listing);
  if (manifests.length > 1) {
    const names = manifests.map(({ path }) => relative(root, path));
    const shown = names.length > 12 ? `${names.slice(0, 12).join(', ')}, …` : names.join(', ');
    refuse(root, `It holds ${names.length} manifests: ${shown}. Open one of them, or open several together.`);
  }
  if (manifests[0]) return manifests[0];
  if (listing.files.some(isTfrecordName)) return { format: 'tfrecord', path: root };

  for await (const { files } of walkFolders(root)) if (files.some(isAudioName)) return { format: 'folder', path: root };
  refuse(root, `It holds no audio files, and no manifest that Earmark reads (${manifestFormatNames()}).`);
}

/** The manifests in a folder; failing that, in its folder of manifests, or in the one folder that an archive unpacked. */
async function findManifests({ path, files, folders }: Listing, depthLeft = 2): Promise<Source[]> {
  const found = new Map<string, Source>();
  for (const name of candidatesAmong(files)) {
    const head = await readHead(await realManifestPath(join(path, name))).catch((error: unknown) => {
      if (error instanceof TextFileError) return null;
      throw error;
    });
    const source = head && recognise(head, false);
    if (source) found.set(source.path, source);
  }
  if (found.size > 0 || depthLeft === 0) return [...found.values()];

  const isWrapper = folders.length === 1 && !files.some(isAudioName);
  const inner = isWrapper ? folders : folders.filter(isManifestFolderName);
  const below = inner.map(async (name) => findManifests(await listFolder(join(path, name)), depthLeft - 1));
  return (await Promise.all(below)).flat();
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

/** Download caches link each file to a nameless blob, from where no relative path leads anywhere. Such a link is kept. */
async function realManifestPath(path: string): Promise<string> {
  const real = await realpath(path);
  return isManifestName(real) ? real : join(await realpath(dirname(path)), basename(path));
}

function recognise(head: ManifestHead, named: boolean): Source | null {
  if (isBinary(head)) return null;
  const format = (Object.keys(readers) as SourceFormat[]).find((name) => readers[name].recognise?.(head, named));
  return format ? { format, path: head.path } : null;
}

/** A crash can leave zeros in a good manifest, so one such line is not enough. */
function isBinary({ lines }: ManifestHead): boolean {
  const withZeros = lines.filter(({ text, fault }) => text.includes('\0') && (fault ?? /\0.*\0/s.test(text)));
  return withZeros.length * 4 > lines.length;
}

function whyUnrecognised(head: ManifestHead): string {
  if (/\.(xlsx?|ods|numbers)$/i.test(head.path))
    return 'This is a spreadsheet. Save it as CSV in UTF-8, and open that.';
  if (/\.(zip|tar|tgz|gz|bz2|xz|zst|7z)$/i.test(head.path))
    return 'This is an archive. Unpack it, and open the result.';
  if (isBinary(head)) return 'It is not a text file. A manifest is text in UTF-8, or in UTF-16 with a byte-order mark.';
  const first = head.lines[0]!;
  if (first.fault) throw new TextFileError(head.path, first.number, first.fault);
  const expected = /^\s*[[{]/.test(first.text)
    ? 'A JSON manifest needs an "audio_filepath" in each row.'
    : 'A table needs the header wav_filename,wav_filesize,transcript or PATH,DURATION,TRANSCRIPT, or rows like id|text.';
  return `It is not a manifest that Earmark reads (${manifestFormatNames()}). It begins ${quote(first.text)}. ${expected}`;
}

function manifestFormatNames(): string {
  const formats = (Object.keys(sourceFormats) as SourceFormat[]).filter((format) => 'recognise' in readers[format]);
  return formats.map((format) => sourceFormats[format]).join(', ');
}

function refuse(path: string, reason: string): never {
  throw new UserError('bad-source', `Cannot open ${path}. ${reason}`);
}
