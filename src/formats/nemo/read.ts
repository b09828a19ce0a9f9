import { splitOfManifest } from '../file-names.ts';
import { readJsonRows } from '../json-rows.ts';
import { ManifestPaths } from '../manifest-paths.ts';
import { BadRow, readHead, tryRow } from '../manifest.ts';
import type { Reader } from '../reader.ts';
import type { SourceBatch, SourceClip } from '../source.ts';
import { attachTranscripts, type PendingTranscript } from '../transcript-files.ts';
import { quote, readName, readSeconds, readStatedSeconds } from '../values.ts';

type Row = Record<string, unknown>;

/** NVIDIA NeMo's manifest: a JSON object for each clip, with `audio_filepath`, `duration` and `text`. */
export const nemo: Reader = {
  recognise: ({ lines }) =>
    lines.some(({ text }) => /^\s*[[{]/.test(text)) &&
    lines.some(({ text }) => /["']audio_file(path|name)["']\s*:/.test(text)),
  read: readNemo,
};

async function* readNemo(path: string): AsyncGenerator<SourceBatch> {
  const audioPaths = new ManifestPaths(path);
  const textPaths = new ManifestPaths(path);
  const split = splitOfManifest(path);

  for await (const rows of readJsonRows(await readHead(path))) {
    const batch: SourceBatch = { clips: [], problems: [] };
    const pending: PendingTranscript[] = [];
    for (const row of rows) {
      tryRow(batch, path, row.line, () => {
        if ('fault' in row) throw new BadRow(row.fault);
        const clip = toClip(asRow(row.value), row.line, audioPaths);
        const textFile = clip.extra?.text_filepath;
        if (clip.text === null && typeof textFile === 'string')
          pending.push({ clip, files: [textPaths.locate(textFile).path] });
        else clip.text ??= readText(clip.extra?.normalized_text);
        clip.split ??= split;
        batch.clips.push(clip);
      });
    }
    batch.problems.push(...(await attachTranscripts(pending)));
    yield batch;
  }
}

function asRow(value: unknown): Row {
  if (typeof value === 'object' && value !== null && !Array.isArray(value)) return value as Row;
  throw new BadRow(`${quote(value)} is not a JSON object.`);
}

function toClip(row: Row, line: number, paths: ManifestPaths): SourceClip {
  const { id, path } = paths.locate(readAudioPath(row));
  const segment = readSegment(row);
  return {
    id: segment ? segmentId(id, segment) : id,
    audio: path,
    startSeconds: segment?.start ?? 0,
    durationSeconds: segment?.duration ?? null,
    statedSeconds: readStatedSeconds(row.duration),
    text: readText(row.text),
    speaker: readName(row.speaker ?? row.speaker_id),
    split: readName(row.split),
    label: readName(row.label),
    line,
    extra: otherFields(row),
  };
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

interface Segment {
  start: number;
  duration: number | null;
}

/** Only an offset makes a row a segment. Without one, its duration is a claim about the whole file. */
function readSegment(row: Row): Segment | null {
  const start = readBoundary(row.offset, 'offset');
  if (start === null) return null;
  const duration = readBoundary(row.duration, 'duration');
  if (start < 0) throw new BadRow(`The offset is ${start}, which is before the start of the audio.`);
  if (duration !== null && duration <= 0)
    throw new BadRow(`The segment's duration is ${duration}; it must be above 0.`);
  return start === 0 && duration === null ? null : { start, duration };
}

/** A segment's times choose its audio, so one that can be read in two ways is refused. */
function readBoundary(value: unknown, field: string): number | null {
  if (typeof value === 'string' && /^[1-9]\d{0,2},\d{3}$/.test(value.trim())) {
    const readings = `${value.replace(',', '.')} or ${value.replace(',', '')}`;
    throw new BadRow(`The ${field} ${quote(value)} may mean ${readings} seconds. Write it as one of these.`);
  }
  return readSeconds(value, field);
}

function segmentId(pathId: string, { start, duration }: Segment): string {
  const tidy = (seconds: number) => Number(seconds.toFixed(6));
  return `${pathId}@${tidy(start)}-${duration === null ? 'end' : tidy(start + duration)}`;
}

function readText(value: unknown): string | null {
  if (value === undefined || value === null) return null;
  if (typeof value === 'string' || typeof value === 'number') return String(value);
  throw new BadRow(`The text is ${quote(value)}, which is not a string.`);
}

const clipFields = new Set([
  'audio_filepath',
  'audio_filename',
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
