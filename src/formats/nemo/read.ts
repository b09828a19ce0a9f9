import { splitOfManifest } from '../file-names.ts';
import { type JsonFormat, readJsonClips } from '../json-clips.ts';
import { rewriteJson } from '../json-rewrite.ts';
import type { Row } from '../json-rows.ts';
import { ManifestPaths } from '../manifest-paths.ts';
import { BadRow, readHead, tryRow } from '../manifest.ts';
import type { Reader } from '../reader.ts';
import { placeInTime } from '../segments.ts';
import { blankClip, type SourceBatch, type SourceClip } from '../source.ts';
import { attachTranscripts, type PendingTranscript } from '../transcript-files.ts';
import { quote, readId, readName, readText } from '../values.ts';

/** NVIDIA NeMo's manifest: a JSON object for each clip, with `audio_filepath`, `duration` and `text`. */
export const nemo: Reader = {
  recognise: ({ lines }) =>
    lines.some(({ text }) => /^\s*[[{]/.test(text)) &&
    lines.some(({ text }) => /["']audio_file(path|name)["']\s*:/.test(text)),
  read: readNemo,
  rewrite: ({ path }, corrections, folder) => rewriteJson(path, nemoRows(path), corrections, folder),
};

async function* readNemo(path: string): AsyncGenerator<SourceBatch> {
  const textPaths = new ManifestPaths(path);
  for await (const batch of readJsonClips(await readHead(path), nemoRows(path))) {
    const pending: PendingTranscript[] = [];
    for (const clip of batch.clips) {
      const textFile = clip.extra?.text_filepath;
      if (clip.text !== null || typeof textFile !== 'string') continue;
      tryRow(batch, path, clip.line!, () => pending.push({ clip, files: [textPaths.locate(textFile).path] }));
    }
    batch.problems.push(...(await attachTranscripts(pending)));
    yield batch;
  }
}

function nemoRows(path: string): JsonFormat {
  const audioPaths = new ManifestPaths(path);
  const textPaths = new ManifestPaths(path);
  const split = splitOfManifest(path);
  return {
    toClip: (row) => toClip(row, audioPaths, split),
    textField: ['text'],
    pathsOf(row, clip) {
      const field = row.audio_filepath ? 'audio_filepath' : 'audio_filename';
      const paths = [{ field: [field], written: readAudioPath(row), path: clip.audio! }];
      const written = row.text_filepath;
      if (typeof written !== 'string') return paths;
      try {
        return [...paths, { field: ['text_filepath'], written, path: textPaths.locate(written).path }];
      } catch (error) {
        if (error instanceof BadRow) return paths;
        throw error;
      }
    },
  };
}

export function toClip(row: Row, paths: Pick<ManifestPaths, 'locate'>, split: string | null): SourceClip {
  const { id, path } = paths.locate(readAudioPath(row));
  const clip = blankClip(id, path);
  placeInTime(clip, { offset: row.offset, duration: row.duration });
  clip.id = readId(row.clip_id) ?? readId(row.id) ?? clip.id;
  clip.text = readText(row.text) ?? (typeof row.text_filepath === 'string' ? null : readText(row.normalized_text));
  clip.speaker = readName(row.speaker ?? row.speaker_id);
  clip.split = readName(row.split) ?? split;
  clip.label = readName(row.label);
  clip.extra = otherFields(row);
  return clip;
}

function readAudioPath(row: Row): string {
  const value = row.audio_filepath ?? row.audio_filename;
  if (value === undefined)
    throw new BadRow(`This row has no audio_filepath. Its fields are ${quote(Object.keys(row))}.`);
  const paths: unknown[] = Array.isArray(value) ? value : [value];
  if (paths.length > 1) throw new BadRow(`The audio_filepath lists ${paths.length} files. A clip must be in one.`);
  if (typeof paths[0] !== 'string') throw new BadRow(`The audio_filepath is ${quote(value)}, which is not a path.`);
  return paths[0];
}

const clipFields = new Set([
  'audio_filepath',
  'audio_filename',
  'clip_id',
  'offset',
  'duration',
  'text',
  'speaker',
  'split',
  'label',
]);

/** A speaker, split or label that is a list or an object is kept here too, since a clip has no place for it. */
function otherFields(row: Row): Row | null {
  const isStructured = (key: string) => key !== 'audio_filepath' && typeof row[key] === 'object' && row[key] !== null;
  const keys = Object.keys(row).filter((key) => !clipFields.has(key) || isStructured(key));
  return keys.length > 0 ? Object.fromEntries(keys.map((key) => [key, row[key]])) : null;
}
