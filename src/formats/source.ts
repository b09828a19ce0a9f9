export const sourceFormats = {
  folder: 'Folder of audio',
  nemo: 'NeMo manifest',
  ljspeech: 'LJSpeech',
  kss: 'KSS',
  'coqui-csv': 'Coqui STT CSV',
  'tensorflow-asr': 'TensorFlowASR TSV',
  esc50: 'ESC-50',
  librispeech: 'LibriSpeech',
  libritts: 'LibriTTS',
  'common-voice': 'Common Voice',
  vctk: 'VCTK',
  kaldi: 'Kaldi data directory',
  lhotse: 'Lhotse manifests',
  audiofolder: 'Hugging Face audiofolder',
  table: 'Table with mapped columns',
  tfrecord: 'TFRecord shards',
  webdataset: 'WebDataset shards',
  'nemo-tarred': 'NeMo tarred',
  shar: 'Lhotse Shar',
  parquet: 'Parquet',
  sdb: 'Coqui SDB',
  npz: 'npz batches',
} as const;

export type SourceFormat = keyof typeof sourceFormats;

/** A dataset on disk. `path` is the real path of its manifest, or of its folder where it has none. */
export interface Source {
  format: SourceFormat;
  path: string;
  /** For clips that state none, as when the source is one of several folders named after their splits. */
  split?: string;
  /** For the format 'table'. */
  mapping?: ColumnMapping;
}

export const mappedFields = ['audio', 'text', 'id', 'speaker', 'split', 'label', 'start', 'end', 'duration'] as const;
export const timeUnits = ['seconds', 'milliseconds'] as const;

/** Which column holds each field. A table with no header has the columns "1", "2" and so on. */
export type ColumnMapping = Partial<Record<(typeof mappedFields)[number], string | null>> & {
  timeUnit?: (typeof timeUnits)[number];
};

/** A matrix of features that a dataset holds, time first. */
export interface StoredFeatures {
  /** A file, or a part of one, written as an audio path is (see `audio/embedded.ts`). */
  path: string;
  /** 'float32' is bare values, and needs `width`. 'kaldi' starts at the bytes 00 42, and tells its own size. */
  encoding: 'npy' | 'kaldi' | 'float32';
  width?: number;
  /** The values are stored band by band instead. */
  transposed?: boolean;
  /** The frames that are the clip's, where the matrix holds more. The end is not included. */
  frameRange?: [first: number, end: number];
  /** Where the dataset says. */
  hopSeconds?: number;
}

/** The field of a record that names the model whose draft its text is. */
export const DRAFT_FIELD = 'model_labelled_by';

/** One clip as its source describes it, before any edit or measurement. */
export interface SourceClip {
  /** Survives re-ordering the manifest and moving the dataset. Rows that name the same audio span share one. */
  id: string;
  /** Absolute path, which may lead into a shard (see `audio/embedded.ts`). Null where only features are stored. */
  audio: string | null;
  /** The one channel to use, from 0. Without it, all are mixed. */
  channel?: number;
  features?: StoredFeatures;
  startSeconds: number;
  /** Null when the clip runs to the end of the file. */
  durationSeconds: number | null;
  /** The length that the manifest claims. Never trusted. */
  statedSeconds: number | null;
  /** Null when the source has no transcript for the clip. */
  text: string | null;
  speaker: string | null;
  split: string | null;
  label: string | null;
  /** The manifest or shard that lists the clip, where that is not the source's own path. */
  file?: string;
  /** The line of the manifest, or the record of the shard, from 1. */
  line: number | null;
  /** The source's other fields. */
  extra: Record<string, unknown> | null;
}

/** A whole file of which nothing else is known yet. */
export function blankClip(id: string, audio: string): SourceClip {
  return {
    id,
    audio,
    startSeconds: 0,
    durationSeconds: null,
    statedSeconds: null,
    text: null,
    speaker: null,
    split: null,
    label: null,
    line: null,
    extra: null,
  };
}

/** A row or file that did not become a clip. */
export interface SourceProblem {
  file: string;
  line: number | null;
  message: string;
  /** The row became a clip all the same, so it is not counted as left out. */
  hasClip?: true;
}

/** Readers yield a few thousand rows at a time, so that the first appear at once. */
export interface SourceBatch {
  clips: SourceClip[];
  problems: SourceProblem[];
}

/** What the user has changed about one clip, which is given as its reader yielded it. */
export interface Correction extends Pick<SourceClip, 'id' | 'audio' | 'file' | 'line'> {
  /** Null when the transcript is unchanged. */
  text: string | null;
  excluded: boolean;
  /** The row is marked as a draft, and its words are now a person's. */
  unmarks?: boolean;
}
