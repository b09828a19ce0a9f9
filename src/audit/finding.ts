import type { FixInput } from '../fixes/schema.ts';

/** An error would crash or poison the trainer, and an export leaves its clip out. Nothing else drops a clip. */
export const severities = ['error', 'warning', 'info'] as const;
export type Severity = (typeof severities)[number];

/** What a code means. */
export interface Check {
  title: string;
  severity: Severity;
  /** One sentence each: why it harms training, and what to do. */
  harm: string;
  advice: string;
  /** The bulk fix that usually settles it. Any clip can also be excluded. */
  fix?: FixInput;
}

/** A run of words in a comparison of a transcript with what a model heard. One side is empty for a missing or extra run. */
export interface DiffRun {
  text: string;
  heard: string;
  isSame: boolean;
}

/** What a check saw in one clip. */
export interface Observation<Code extends string = string> {
  code: Code;
  /** A sentence that holds both of the next two. */
  message: string;
  /** Short and with their units, such as "−41.2 LUFS" and "−31 to −15 LUFS". */
  observed: string;
  expected: string;
  /** Orders the findings of one code: the highest is the worst. */
  weight?: number;
  /** Seconds into the clip. */
  span?: { startSeconds: number; endSeconds: number };
  /** UTF-16 offsets into the transcript. The end is not included. */
  range?: { start: number; end: number };
  diff?: DiffRun[];
  /** The ids of a few other clips that it concerns. */
  related?: string[];
  /** Milder than the code's own, where the dataset as a whole shows that it is usual there. */
  severity?: 'info';
  /** Fits this clip better than the code's own. */
  fix?: FixInput;
}

export interface Finding extends Omit<Observation, 'severity' | 'weight'> {
  /** Null for a row that never became a clip, and for what concerns the whole dataset. */
  id: string | null;
  severity: Severity;
  isAccepted: boolean;
  /** Where the source lists it. */
  file: string;
  line: number | null;
}

/** A number that users can set in place of the one that the dataset's spread or a default gives. */
export interface Threshold {
  title: string;
  unit: string;
  /** The codes that it decides. */
  codes: string[];
}
