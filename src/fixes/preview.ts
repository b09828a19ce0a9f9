import type { SplitPlan } from './splits.ts';

/** What a fix would do. Nothing is saved. */
export interface FixPreview {
  /** What the history would call it. */
  title: string;
  /** The clips that pass the filter, those of them that would change, and the length of those. */
  matched: number;
  changed: number;
  seconds: number;
  /** The first two hundred. For a fix of the text, `before` and `after` are the transcripts; otherwise a few words each. */
  examples: { id: string; before: string; after: string }[];
  isText: boolean;
  /** Sentences about clips that it could not change, or changed only in part. */
  notes: string[];
  splits: SplitPlan | null;
}
