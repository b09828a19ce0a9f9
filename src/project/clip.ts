import type { AudioErrorCode } from '../audio/errors.ts';

/** 'crashed': the decoder took its process down, twice. 'audio-changed': another file has taken the place of one that was edited. */
export type ClipProblemCode = AudioErrorCode | 'crashed' | 'audio-changed';

/** A clip with its edits applied. Measurements are null until they are made, or when the audio has a problem. */
export interface Clip {
  id: string;
  /** Absolute path, which may lead into a shard. Null where the dataset holds only features. */
  audio: string | null;
  /** The one channel that is used, from 0. Null when all are mixed. */
  channel: number | null;
  /** What a fix adds to the level, and first subtracts from every sample. Null for none. */
  gainDb: number | null;
  dcOffset: number | null;
  /** An edit has changed more than its transcript: its audio, speaker, label or split. */
  adjusted: boolean;
  hasStoredFeatures: boolean;
  /** Seconds into the audio file. */
  start: number;
  /** Seconds that the audio really holds. */
  duration: number | null;
  sampleRate: number | null;
  channels: number | null;
  /** Container and codec: "flac", "wav/pcm_s16le", "ogg/opus". */
  encoding: string | null;
  text: string | null;
  speaker: string | null;
  split: string | null;
  label: string | null;
  excluded: boolean;
  /** The source's transcript, which differs from `text` after an edit. */
  sourceText: string | null;
  /** The source's transcript has changed since this clip's was edited. The edit still applies. */
  conflict: boolean;
  /** The model that wrote its transcript, until a person accepts or changes it. */
  draftBy: string | null;
  /** How much a speech model doubts its transcript. Null until it has been checked. */
  doubt: number | null;
  /** Why the audio cannot be used. */
  problem: string | null;
  problemCode: ClipProblemCode | null;
  /** The manifest and line that list the clip. */
  file: string;
  line: number | null;
  /** The source's other fields. */
  extra: Record<string, unknown> | null;
}

export interface ClipTotals {
  clips: number;
  seconds: number;
  excluded: number;
  edited: number;
  /** Clips whose audio cannot be used. */
  broken: number;
  conflicts: number;
}
