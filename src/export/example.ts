import type { AudioSpan } from '../audio/decode.ts';
import type { CopyOf } from '../augment/copy.ts';
import type { Matrix } from '../recipes/prepare.ts';
import type { Targets } from '../recipes/targets.ts';
import type { Piece } from './byte-sink.ts';

/** All that a worker needs to know about a clip. */
export interface ClipOrder extends Targets {
  id: string;
  /** Stands for the id in file names: 1 to 80 ASCII letters, digits, "_" and "-", unique in the export in any letter case. It is the id, where that is such a name. */
  key: string;
  span: AudioSpan;
  /** Of the span, as measured. */
  seconds: number;
  /** As measured, such as "wav/pcm_s16le". */
  encoding: string;
  /** These four are empty where they are not set. */
  text: string;
  speaker: string;
  split: string;
  label: string;
  /** The model whose draft the text is. Empty for any other text, and absent from an export without drafts. */
  draftBy?: string;
  /** Set for an augmented copy, whose `span` is its original's. */
  copy?: CopyOf;
  /** Numbers from the manifest that the recipe collates, by field name. */
  fields?: Record<string, { values: number[]; shape: number[]; isInteger: boolean }>;
}

/** One clip, ready to be stored. Whatever the export does not hold is null. */
export interface Example {
  clip: ClipOrder;
  sampleRateHz: number;
  sampleCount: number;
  /** Also null where a file is copied without being decoded, which `plainWav` rules out. */
  samples: Float32Array | null;
  /** A whole audio file in the export's codec: the source's own bytes, where nothing had to change. Use it at once. */
  audio: (() => Promise<Piece>) | null;
  features: Matrix | null;
  secondFeatures: Matrix | null;
}
