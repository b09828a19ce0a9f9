export const sourceFormats = {
  folder: 'Folder of audio',
  nemo: 'NeMo manifest',
  ljspeech: 'LJSpeech',
  kss: 'KSS',
  'coqui-csv': 'Coqui STT CSV',
  'tensorflow-asr': 'TensorFlowASR TSV',
  esc50: 'ESC-50',
  tfrecord: 'TFRecord shards',
} as const;

export type SourceFormat = keyof typeof sourceFormats;

/** A dataset on disk. `path` is the real path of its manifest, or of its folder where it has none. */
export interface Source {
  format: SourceFormat;
  path: string;
}

/** One clip as its source describes it, before any edit or measurement. */
export interface SourceClip {
  /** Survives re-ordering the manifest and moving the dataset. Rows that name the same audio span share one. */
  id: string;
  /** Absolute path. */
  audio: string;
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
  /** The line of the manifest, from 1. */
  line: number | null;
  /** The source's other fields. */
  extra: Record<string, unknown> | null;
}

/** A row or file that did not become a clip. */
export interface SourceProblem {
  file: string;
  line: number | null;
  message: string;
}

/** Readers yield a few thousand rows at a time, so that the first appear at once. */
export interface SourceBatch {
  clips: SourceClip[];
  problems: SourceProblem[];
}
