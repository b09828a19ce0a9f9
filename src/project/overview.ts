import type { Condition } from './filter.ts';

/** One bar of a chart. `filter` selects exactly the clips that it counts. */
export interface Bar {
  label: string;
  clips: number;
  seconds: number;
  filter: Condition[];
}

export interface Breakdown {
  /** How many values there are. `bars` holds the largest 200; a label is empty where the value is not set. */
  distinct: number;
  bars: Bar[];
}

/** Covers the clips that pass the filter and are not excluded. */
export interface Overview {
  clips: number;
  seconds: number;
  words: number;
  /** Null until something has been measured. */
  duration: { min: number; median: number; mean: number; max: number } | null;
  /** Equal bins, `from` included and `to` not. A last bin with `to` null holds a long tail. */
  durations: (Bar & { from: number; to: number | null })[];
  speakers: Breakdown;
  splits: Breakdown;
  labels: Breakdown;
  sampleRates: Breakdown;
  channels: Breakdown;
  encodings: Breakdown;
  /** Every code point in the transcripts, commonest first. `label` is the character. */
  characters: (Bar & { occurrences: number })[];
}
