export type Texts = Pick<readonly string[], 'length' | 'at'>;

/** All that batching needs to know about a set of clips. Each array has `count` entries, in source order. */
export interface Lengths {
  count: number;
  /** At `sampleRateHz`. */
  samples: Int32Array;
  /** The length of the model's input: feature frames, or samples under a recipe of waveforms. */
  frames: Int32Array;
  /** The length of the target: text tokens, or frame labels. */
  tokens: Int32Array;
  /** Which of the project's sources lists the clip. */
  source: Uint16Array;
  ids: Texts;
  paths: Texts;
  sampleRateHz: number;
  /** Values in a frame; 1 for waveforms. */
  frameWidth: number;
  vocabularySize: number;
}
