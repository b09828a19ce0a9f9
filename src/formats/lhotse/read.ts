import type { Row } from '../json-rows.ts';
import { ManifestPaths } from '../manifest-paths.ts';
import { BadRow, tryRow } from '../manifest.ts';
import type { Reader } from '../reader.ts';
import type { SourceBatch } from '../source.ts';
import { TextFileError } from '../text-file.ts';
import { quote } from '../values.ts';
import { addCut, clipOf } from './clips.ts';
import { claimManifest, findManifests, kindOf, siblingOf } from './manifests.ts';
import { channelsOf, type Media, mediaOnDisk } from './media.ts';
import { rewriteLhotse } from './rewrite.ts';
import { readRows, rowOf, stringOf } from './rows.ts';

/** Lhotse's manifests. The source's path is a part's cuts, or else its supervisions, or else its recordings. */
export const lhotse: Reader = {
  find: findManifests,
  claim: claimManifest,
  read: readLhotse,
  rewrite: rewriteLhotse,
};

async function* readLhotse(path: string): AsyncGenerator<SourceBatch> {
  const media = mediaOnDisk(new ManifestPaths(path));
  const kind = await kindOf(path);
  if (kind === 'supervisions') yield* readPair(path, media);
  else if (kind === 'recordings')
    yield* eachRow(path, (batch, row, line) => batch.clips.push(wholeOf(row, line, media)));
  else yield* eachRow(path, (batch, row, line) => addCut(batch, path, line, row, media));
}

async function* eachRow(path: string, use: (batch: SourceBatch, row: Row, line: number) => void) {
  for await (const rows of readRows(path)) {
    const batch: SourceBatch = { clips: [], problems: [] };
    for (const row of rows) tryRow(batch, path, row.line, () => use(batch, rowOf(row), row.line));
    yield batch;
  }
}

/** A recording that nothing describes is a clip with no transcript. */
function wholeOf(recording: Row, line: number, media: Media) {
  const whole = { id: recording.id, start: 0, duration: recording.duration, channel: channelsOf(recording) };
  return clipOf(whole, { recording, startSeconds: 0 }, line, media);
}

async function* readPair(path: string, media: Media): AsyncGenerator<SourceBatch> {
  const file = siblingOf(path, 'recordings');
  if (!file || file === path) {
    const remedy = 'They belong beside it, under the same name with "recordings" for "supervisions".';
    throw new TextFileError(path, null, `It holds supervisions, and their recordings were not found. ${remedy}`);
  }

  const recordings = new Map<string, { recording: Row; line: number; isUsed: boolean }>();
  yield* eachRow(file, (_, recording, line) => {
    const id = stringOf(recording.id, 'id');
    const first = recordings.get(id);
    if (first) throw new BadRow(`${quote(id)} is also on line ${first.line}, which was used.`);
    recordings.set(id, { recording, line, isUsed: false });
  });

  yield* eachRow(path, (batch, supervision, line) => {
    const found = recordings.get(stringOf(supervision.recording_id, 'recording_id'));
    if (!found) throw new BadRow(`The recording ${quote(supervision.recording_id)} is not in ${file}.`);
    found.isUsed = true;
    batch.clips.push(clipOf(supervision, { recording: found.recording, startSeconds: 0 }, line, media));
  });

  for (const { recording, line, isUsed } of recordings.values()) {
    if (isUsed) continue;
    const batch: SourceBatch = { clips: [], problems: [] };
    tryRow(batch, file, line, () => batch.clips.push({ ...wholeOf(recording, line, media), file }));
    yield batch;
  }
}
