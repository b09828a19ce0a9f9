import { basename, dirname } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { isManifestFolderName, splitNamed } from './file-names.ts';
import { readers } from './registry.ts';
import type { Source, SourceBatch } from './source.ts';

const rowsPerBatch = 5000;
const maxWaitMs = 500;

/** Streams a source's clips and problems. The first rows come as soon as they are read, the rest in thousands. */
export async function* readSource(source: Source): AsyncGenerator<SourceBatch> {
  let batch: SourceBatch = { clips: [], problems: [] };
  let dueAt = 0;
  for await (const { clips, problems } of readers[source.format].read(source.path, source)) {
    for (const clip of clips) {
      clip.split ??= source.split ?? null;
      batch.clips.push(clip);
    }
    for (const problem of problems) batch.problems.push(problem);
    const rows = batch.clips.length + batch.problems.length;
    if (rows >= rowsPerBatch || (rows > 0 && performance.now() >= dueAt)) {
      yield batch;
      batch = { clips: [], problems: [] };
      await setImmediate();
      dueAt = performance.now() + maxWaitMs;
    }
  }
  if (batch.clips.length + batch.problems.length > 0) yield batch;
  else if (dueAt === 0)
    yield { clips: [], problems: [{ file: source.path, line: null, message: 'It holds no clips.' }] };
}

const plainStem = /^(manifest|metadata|data|dataset|esc50|transcripts?(\.v[\d.]+)?)$/i;
const fileEnding =
  /(\.(jsonl?|ndjson|manifest|[ctp]sv|txt|list|tfrecords?(-\d+-of-\d+)?|tar|tgz|parquet|sdb|npz|gz))+$/i;

/** What to call a source: "LJSpeech-1.1", or "an4 / train" where the manifest's name tells something. */
export function sourceName({ format, path }: Source): string {
  const name = basename(path);
  const stem = name.replace(fileEnding, '');
  if (format === 'folder' || (stem === name && !splitNamed(name))) return name || path;
  const parent = dirname(path);
  const folder = basename(isManifestFolderName(basename(parent)) ? dirname(parent) : parent);
  if (folder === '') return stem;
  return plainStem.test(stem) || stem.toLowerCase() === folder.toLowerCase() ? folder : `${folder} / ${stem}`;
}
