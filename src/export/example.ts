import type { AudioSpan } from '../audio/decode.ts';
import { wav16Bytes, writeWav16 } from '../audio/encode-wav.ts';
import type { Matrix } from '../recipes/prepare.ts';
import type { Targets } from '../recipes/targets.ts';
import type { Piece } from './byte-sink.ts';

/** All that a worker needs to know about a clip. */
export interface ClipOrder extends Targets {
  id: string;
  span: AudioSpan;
  text: string;
  speaker: string;
  split: string;
  label: string;
  /** Numbers from the manifest that the recipe collates, by field name. */
  fields?: Record<string, { values: number[]; shape: number[]; isInteger: boolean }>;
}

/** One clip, ready to be stored. Whatever the export does not hold is null. */
export interface Example {
  clip: ClipOrder;
  sampleRateHz: number;
  sampleCount: number;
  samples: Float32Array | null;
  features: Matrix | null;
  secondFeatures: Matrix | null;
}

export function wavPiece(samples: Float32Array, sampleRateHz: number): Piece {
  return {
    byteLength: wav16Bytes(samples.length),
    writeTo: (target, offset) => writeWav16(samples, sampleRateHz, target, offset),
  };
}
