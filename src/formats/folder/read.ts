import { basename, dirname, join } from 'node:path';
import { stat } from '../disk.ts';
import { isAudioFolderName, splitNamed, splitOfManifest, stemOf } from '../file-names.ts';
import type { Reader } from '../reader.ts';
import { blankClip, type SourceBatch, type SourceClip } from '../source.ts';
import { attachTranscripts, type PendingTranscript } from '../transcript-files.ts';
import { readUtterances } from './recordings.ts';
import { rewriteSidecars } from './rewrite.ts';
import { pairSidecars, type Sidecars } from './sidecars.ts';
import { listFolder, walkFolders } from './walk.ts';

const filesPerBlock = 250;

/** Every audio file under a folder, or one alone, with the transcript, subtitles or TextGrid that lies beside it. */
export const audioTree: Reader = {
  read: readFolder,
  rewrite: async ({ path }, corrections) => rewriteSidecars((await isFile(path)) ? dirname(path) : path, corrections),
};

const isFile = async (path: string) => (await stat(path).catch(() => null))?.isFile() ?? false;

async function readFile(path: string): Promise<SourceBatch> {
  const [folder, name] = [dirname(path), basename(path)];
  const sidecars = pairSidecars((await listFolder(folder)).files).sidecarsOf.get(name) ?? { plain: [], timed: [] };
  return readBlock(folder, [{ clip: blankClip(name.normalize(), path), sidecars }]);
}

async function* readFolder(root: string): AsyncGenerator<SourceBatch> {
  if (await isFile(root)) {
    yield await readFile(root);
    return;
  }
  for await (const { path, trail, files, problems } of walkFolders(root)) {
    const { sidecarsOf, orphans } = pairSidecars(files);
    const nearestFirst = [...trail].reverse();
    const speaker = nearestFirst.find((name) => !splitNamed(name) && !isAudioFolderName(name))?.normalize() ?? null;
    const split = nearestFirst.map(splitNamed).find((name) => name !== null) ?? null;

    const recordings = [...sidecarsOf];
    for (let start = 0; start < recordings.length; start += filesPerBlock) {
      const block = recordings.slice(start, start + filesPerBlock).map(([name, sidecars]) => {
        const clip = blankClip([...trail, name].join('/').normalize(), join(path, name));
        return { clip: Object.assign(clip, { speaker, split }), sidecars };
      });
      yield await readBlock(path, block);
    }

    const report = (name: string, message: string) => problems.push({ file: join(path, name), line: null, message });
    for (const name of orphans) report(name, 'This transcript has no audio file of the same name beside it.');
    // Whisper writes a table beside each subtitle file.
    const subtitled = new Set(recordings.flatMap(([, { timed }]) => timed.map(stemOf)));
    for (const name of files.filter((other) => looksLikeManifest(other) && !subtitled.has(stemOf(other)))) {
      report(name, 'This may be a manifest, but the folder was opened without it. Open the file itself to use it.');
    }
    yield { clips: [], problems };
  }
}

async function readBlock(folder: string, block: { clip: SourceClip; sidecars: Sidecars }[]): Promise<SourceBatch> {
  const parts: SourceBatch[] = [];
  const pending: PendingTranscript[] = [];
  for (const { clip, sidecars } of block) {
    const [timed, ...others] = sidecars.timed;
    const part = timed
      ? await readUtterances(clip, join(folder, timed), sidecars.plain.length > 0)
      : { clips: [], problems: [] };
    for (const name of others.filter((other) => stemOf(other) !== stemOf(timed!))) {
      part.problems.push({
        file: join(folder, name),
        line: null,
        message: `This file was not used, since ${timed} was.`,
      });
    }
    if (part.clips.length === 0) {
      part.clips.push(clip);
      for (const problem of part.problems) problem.hasClip = true;
      pending.push({ clip, files: sidecars.plain.map((name) => join(folder, name)) });
    }
    parts.push(part);
  }
  const problems = [...parts.flatMap((part) => part.problems), ...(await attachTranscripts(pending))];
  return { clips: parts.flatMap((part) => part.clips), problems };
}

function looksLikeManifest(name: string): boolean {
  if (/\.json$/i.test(name)) return /manifest/i.test(name) || splitOfManifest(name) !== null;
  return /\.(jsonl|[ctp]sv)$/i.test(name);
}
