// PLACEHOLDER
import type { FixOf } from './schema.ts';

export interface SplitClip {
  id: string;
  seconds: number;
  speaker: string | null;
  /** From `sentenceKey`. Null without a transcript. */
  sentence: string | null;
  label: string | null;
  /** Clips that share any of these always stay together: their recording, and their group of duplicates. */
  ties: string[];
}

export const madeSplits = ['train', 'dev', 'test'] as const;

export interface SplitPlan {
  splits: {
    name: (typeof madeSplits)[number];
    wantedSeconds: number | null;
    clips: number;
    seconds: number;
    speakers: number;
    sentences: number;
  }[];
  /** What keeping things apart costs: the clips that fit no split. They are excluded. */
  dropped: { clips: number; seconds: number };
  /** Sentences for the user: why a target was missed, or what another choice would cost. */
  notes: string[];
}

/** `splitOf` runs beside `clips`, and is null for a dropped one. The result does not depend on the clips' order. */
export function planSplits(
  clips: SplitClip[],
  fix: FixOf<'splits'>,
): { splitOf: ((typeof madeSplits)[number] | null)[]; plan: SplitPlan } {
  void fix;
  return { splitOf: clips.map(() => 'train'), plan: { splits: [], dropped: { clips: 0, seconds: 0 }, notes: [] } };
}
