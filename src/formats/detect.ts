import { basename, dirname, relative } from 'node:path';
import { UserError } from '../errors.ts';
import { realpath, stat } from './disk.ts';
import { isAudioName, splitNamed } from './file-names.ts';
import { holdsAudio, listFolder } from './folder/walk.ts';
import { isBinary, type ManifestHead, readHead, realManifestPath } from './manifest.ts';
import { formatsInOrder, readers } from './registry.ts';
import { recognise, searchFolder } from './search.ts';
import type { Source } from './source.ts';
import { TextFileError, whyUnreadable } from './text-file.ts';
import { quote } from './values.ts';

/**
 * Recognises the dataset at a path by its content: one source, or one for each of a folder's splits. A folder and its
 * manifest give the same Source.
 */
export async function detectSources(path: string): Promise<Source[]> {
  const stats = await stat(path).catch((error: unknown) => refuse(path, whyUnreadable(error)));
  if (!stats.isDirectory() && !stats.isFile())
    refuse(path, 'It is a pipe or a device. Save its content to a file, and open that.');
  const sources = stats.isDirectory() ? await detectFolder(await realpath(path)) : [await detectFile(path)];
  return Promise.all(sources.map(withSplitOfFolder));
}

async function detectFile(path: string): Promise<Source> {
  const file = await realManifestPath(path);
  for (const format of formatsInOrder) {
    const source = await readers[format].claim?.(file);
    if (source) return source;
  }
  if (isAudioName(path)) return { format: 'folder', path: file };
  if (/\.(srt|vtt|textgrid)$/i.test(path))
    refuse(path, 'This is the text of one recording. Open the folder that holds both.');
  const head = await readHead(file);
  if (head.lines.length === 0) refuse(path, 'The file is empty.');
  return recognise(head, true) ?? refuse(path, whyUnrecognised(head));
}

async function detectFolder(root: string): Promise<Source[]> {
  const listing = await listFolder(root);
  const unreadable = listing.problems.find(({ file }) => file === root);
  if (unreadable) refuse(root, unreadable.message);

  const { sources, belongTogether } = await searchFolder(listing);
  if (!belongTogether) {
    const names = sources.map(({ path }) => relative(root, path));
    const shown = names.length > 12 ? `${names.slice(0, 12).join(', ')}, …` : names.join(', ');
    refuse(root, `It holds ${names.length} manifests: ${shown}. Open one of them, or open several together.`);
  }
  if (sources.length > 0) return sources;
  if (await holdsAudio(root)) return [{ format: 'folder', path: root }];
  refuse(root, 'It holds no audio files, shards or manifest that Earmark knows. To map a table, open the file itself.');
}

/** `data/train` has the same split whether it is opened alone or with its siblings. */
async function withSplitOfFolder(source: Source): Promise<Source> {
  if (source.split !== undefined || source.format === 'folder') return source;
  const isFolder = (await stat(source.path).catch(() => null))?.isDirectory();
  const split = splitNamed(basename(isFolder ? source.path : dirname(source.path)));
  return split ? { ...source, split } : source;
}

function whyUnrecognised(head: ManifestHead): string {
  if (/\.(xlsx?|ods|numbers)$/i.test(head.path))
    return 'This is a spreadsheet. Save it as CSV in UTF-8, and open that.';
  if (/\.(zip|tar|tgz|gz|bz2|xz|zst|7z)$/i.test(head.path))
    return 'This is an archive. Unpack it, and open the result.';
  if (isBinary(head)) return 'It is not a text file. A manifest is text in UTF-8, or in UTF-16 with a byte-order mark.';
  const first = head.lines[0]!;
  if (first.fault) throw new TextFileError(head.path, first.number, first.fault);
  const expected = 'A manifest has a JSON object in each line, or columns set off by commas, semicolons, tabs or pipes';
  return `It is not a manifest: it begins ${quote(first.text)}. ${expected}. If it is part of a dataset, open the folder.`;
}

function refuse(path: string, reason: string): never {
  throw new UserError('bad-source', `Cannot open ${path}. ${reason}`);
}
