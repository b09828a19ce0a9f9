// The contract between the export and a format. The export plans the shards, decodes, places bytes, keeps checksums and
// resumes; a format says only what its bytes are. Every function must give the same result for the same input.
import type { Augmenting } from '../augment/copy.ts';
import type { GpuName } from '../devices/names.ts';
import type { TimedWord } from '../formats/word-times/words.ts';
import type { Recipe } from '../recipes/schema.ts';
import type { ByteSink } from './byte-sink.ts';
import type { ClipOrder, Example } from './example.ts';
import type { AudioCodec, ExportFormat, Store, WordTimeFormat } from './options.ts';

export interface ExportSettings {
  recipe: Recipe;
  format: ExportFormat;
  store: Store;
  /** Every clip of an export has the same one. It is also the audio's file extension. */
  codec: AudioCodec;
  blankId: number;
  /** Where the export ends up, for formats whose readers need absolute paths. */
  folder: string;
  /** Some transcripts are a model's drafts, so records get a field that says which. */
  hasDrafts?: boolean;
  wordTimes?: WordTimeFormat;
  /** Set when the export makes augmented copies. */
  augmenting?: Augmenting;
  /** Set when a GPU computes the features. */
  device?: GpuName;
}

/** One split of an export. */
export interface Series {
  /** Letters, digits, "_" and "-", and unlike any other series' in any letter case. */
  name: string;
  /** False when its clips have no split. `name` is then the recipe's `defaultSplit`, or "shard" beside other splits. */
  isSplit: boolean;
  /** The export has no other series. */
  isOnly: boolean;
  shardCount: number;
}

/** A format of loose files has shards too, unseen: they are the runs of clips by which an export resumes. */
export interface Shard {
  series: Series;
  /** From 0, within its series. */
  index: number;
}

/** A file that the records of one shard are laid into, end to end. */
export interface Stream {
  /** Relative to the export's folder, with forward slashes. */
  file: string;
  /** Room left at the start, for `finishShard` to fill. */
  headerBytes?: number;
}

/** A small file that is made in one piece, such as a manifest. */
export interface OutputFile {
  /** Relative to the export's folder, with forward slashes. */
  name: string;
  content: string | Uint8Array;
}

/** The same, or one too large for that, whose pieces are made as they are written. */
export type LongFile = OutputFile | { name: string; content: Iterable<Uint8Array> };

/** Bytes appended to a returned sink belong to that stream or file, until the next call. Each is opened once for a record. */
export interface RecordOutput {
  stream(name: string): ByteSink;
  /** A whole file of this record's own. */
  file(name: string): ByteSink;
}

/** A record that has been written. */
export interface Entry<Note> {
  clip: ClipOrder;
  /** For `FinishedShard.clipOf`. */
  member: number;
  /** At the recipe's rate. */
  sampleCount: number;
  /** Where it lies in each of the streams that it wrote to. */
  places: Record<string, { offset: number; bytes: number }>;
  /** In the exported audio. Absent unless they were asked for and are known. */
  words?: TimedWord[];
  /** What `encode` returned. It is kept as JSON. */
  note: Note;
}

export interface FinishedShard<Note> extends Shard {
  /** In order. Fewer than planned, or even none, if some audio turned out to be damaged. Read it once, and do not keep it. */
  entries: Entry<Note>[];
  entryCount: number;
  /** Makes the `clip` of any entry of the export again. */
  clipOf: (member: number) => ClipOrder;
}

export interface Writer<Note = unknown> {
  /** The top-level names that it may write: folders that it fills, and a pattern for files. Strangers there refuse the export. */
  territory(series: Series[], settings: ExportSettings): { folders?: string[]; files?: RegExp };
  /** Its readers need the same number of clips in every shard, so counts differ by at most one. */
  equalShards?: boolean;
  /** Its readers stumble on extra chunks, so a WAV file is given a fresh 44-byte header instead of being copied. */
  plainWav?: boolean;
  /** A sentence that names what the format cannot hold of this clip, which is then left out. */
  cannotHold?(clip: ClipOrder): string | null;
  /** The id under which the clip comes back when the export is opened. The report lists any that differ from their own. */
  storedId?(clip: ClipOrder, shard: Shard, settings: ExportSettings): string;
  /** What its files call the clip, where that is not the id, for shape files to match. */
  utteranceKey?(clip: ClipOrder): string;

  /** By name. */
  streams?(shard: Shard, settings: ExportSettings): Record<string, Stream>;
  /** Runs in a worker, for each clip. It cannot know its own offset. */
  encode(output: RecordOutput, example: Example, shard: Shard, settings: ExportSettings): Note | Promise<Note>;
  /** `headers` and `footers` are by stream, and `sizes` gives each stream's bytes so far, header included. */
  finishShard?(
    shard: FinishedShard<Note>,
    settings: ExportSettings,
    sizes: Record<string, number>,
  ): { headers?: Record<string, Uint8Array>; footers?: Record<string, Uint8Array>; files?: OutputFile[] };
  /** Files for each split, such as its manifest. */
  finishSeries?(
    series: Series,
    shards: FinishedShard<Note>[],
    settings: ExportSettings,
  ): LongFile[] | Promise<LongFile[]>;
  /** Files for the whole export. */
  finishExport?(series: Series[], settings: ExportSettings): OutputFile[];
  /**
   * A few lines of Python that load one split with the format's real consumer. They end with a loop over its clips whose
   * body sets `text`, and `audio` or `features` as stored, and whose last line is `    ...`, so that tests can run them.
   */
  snippet(series: Series, settings: ExportSettings): string;
}

/** A Python string literal. */
export function python(text: string): string {
  return JSON.stringify(text);
}
