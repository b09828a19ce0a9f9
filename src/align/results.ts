// What a check gives. The page uses this file too, so it imports nothing that runs.
import type { LeftOutGroup } from '../recipes/left-out.ts';

/** Doubt runs from 0 to 1. From here up, a word or a clip is marked. */
export const DOUBTFUL = 0.5;

interface Placed {
  /** UTF-16 offsets in the transcript. */
  start: number;
  end: number;
  /** From the clip's start. */
  startSeconds: number;
  endSeconds: number;
  doubt: number;
}

export interface TimedWord extends Placed {
  text: string;
  /** For a word with digits: the English reading that fits the sound best. */
  spoken?: string;
}

/** Where the model heard something else. The range is empty for a missing word, and `heard` for an extra one. */
export interface Difference extends Placed {
  heard: string;
}

export interface ClipScore {
  text: string;
  doubt: number;
  /** The model's own reading of the whole clip. */
  heard: string;
  words: TimedWord[];
  differences: Difference[];
  /** A person has kept this transcript as right, so it has no doubt and no differences. */
  isKept?: boolean;
}

export interface CheckSummary {
  /** Null until there has been a check. `provider` is ONNX Runtime's: "cpu", "cuda", "dml" or "coreml". */
  model: { name: string; provider: string } | null;
  /** Of the clips that are not excluded and have a transcript and audio. */
  checked: number;
  unchecked: number;
  doubtful: number;
  /** Checked clips with digits, under a model that knows how they are read. */
  withDigits: number;
  /** Said once, when the model and the dataset do not suit each other. */
  warning: string | null;
}

export interface CheckOutcome extends CheckSummary {
  /** How many clips the model had to listen to. */
  listened: number;
  leftOut: LeftOutGroup[];
}
