// What the formats that write an audio file for each clip have in common.
import { join, sep } from 'node:path';
import type { ClipOrder, Example } from '../export/example.ts';
import type { Entry, ExportSettings, FinishedShard, RecordOutput, Series } from '../export/writer.ts';
import { describeCharacter } from '../text/characters.ts';
import { DRAFT_FIELD } from './source.ts';

/** A clip's audio file. */
export interface ClipFile {
  /** Relative to the export's folder, with forward slashes. */
  name: string;
  bytes: number;
  sampleRateHz: number;
}

export const AUDIO_FOLDER = 'audio';

export function audioName(clip: Pick<ClipOrder, 'key'>, series: Series, { codec }: ExportSettings): string {
  return `${AUDIO_FOLDER}/${series.name}/${clip.key}.${codec}`;
}

export async function writeClipFile(output: RecordOutput, example: Example, name: string): Promise<ClipFile> {
  const audio = await example.audio!();
  output.file(name).append(audio);
  return { name, bytes: audio.byteLength, sampleRateHz: example.sampleRateHz };
}

/** A Writer's `encode`, for audio in `audio/<series>/`. */
export function encodeClipFile(
  output: RecordOutput,
  example: Example,
  { series }: { series: Series },
  settings: ExportSettings,
): Promise<ClipFile> {
  return writeClipFile(output, example, audioName(example.clip, series, settings));
}

/** A manifest with a line for each entry, a shard at a time. */
export function* manifestPieces<Note>(
  shards: FinishedShard<Note>[],
  line: (entry: Entry<Note>) => string,
  header?: string,
): Generator<Buffer> {
  if (header !== undefined) yield Buffer.from(`${header}\n`);
  for (const { entries } of shards) yield linesOf(entries, line);
}

export function secondsOf({ sampleCount, note }: Entry<{ sampleRateHz: number }>): number {
  return sampleCount / note.sampleRateHz;
}

/** With forward slashes, which every reader takes on every system. */
export function absolutePath({ folder }: ExportSettings, name: string): string {
  return join(folder, name).replaceAll(sep, '/');
}

export function* linePieces<Item>(items: Item[], line: (item: Item) => string): Generator<Buffer> {
  for (let start = 0; start < items.length; start += 4096) {
    const lines = items.slice(start, start + 4096).map((item) => `${line(item)}\n`);
    yield Buffer.from(lines.join(''));
  }
}

/** Lines as bytes, since a large manifest is longer than a string can be. */
export function linesOf<Item>(items: Item[], line: (item: Item) => string): Buffer {
  return Buffer.concat([...linePieces(items, line)]);
}

/** A clip's own fields as JSON holds them. Those that it does not have are undefined, and so are left out. */
export function identityOf({ id, speaker, split, label, tokens, draftBy }: ClipOrder) {
  return {
    clip_id: id,
    speaker: speaker || undefined,
    split: split || undefined,
    label: label || undefined,
    [DRAFT_FIELD]: draftBy || undefined,
    tokens: tokens.length > 0 ? Array.from(tokens) : undefined,
  };
}

/** Says which character of a text a format cannot hold. None can hold half of a surrogate pair, which has no UTF-8. */
export function whyForbidden(
  text: string,
  forbidden: RegExp | null,
  format: string,
  field = 'transcript',
): string | null {
  const found = (forbidden?.exec(text) ?? /\p{Cs}/u.exec(text))?.[0];
  if (!found) return null;
  const { codePoint, name } = describeCharacter(found);
  return `The ${field} holds ${name ? `${codePoint} (${name})` : `"${found}"`}, which ${format} cannot hold.`;
}

/** For formats whose readers strip each line. */
export function whyPadded(text: string, format: string): string | null {
  return text === text.trim() ? null : `The transcript starts or ends with white space, which ${format} cannot hold.`;
}

/** The same, for a format that also stores the clip's id, speaker, split and label. */
export function whyAnyForbidden(clip: ClipOrder, forbidden: RegExp | null, format: string): string | null {
  const { text: transcript, id, speaker, split, label } = clip;
  for (const [field, value] of Object.entries({ transcript, id, speaker, split, label })) {
    const reason = whyForbidden(value, forbidden, format, field);
    if (reason) return reason;
  }
  return null;
}

/** What Python's `splitlines` breaks at. */
export const pythonLineBreaks = '\\n\\v\\f\\r\\x1c-\\x1e\\x85\\u2028\\u2029';

/** The territory of a format with one manifest for each split, named `<series>.<extension>`, beside `audio/`. */
export function manifestTerritory(series: Series[], extension: string) {
  return {
    folders: [AUDIO_FOLDER],
    files: new RegExp(`^(${series.map(({ name }) => name).join('|')})\\.${extension}$`),
  };
}
