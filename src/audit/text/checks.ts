// PLACEHOLDER
import type { TextSettings } from '../../text/settings.ts';
import type { Check, Observation, Threshold } from '../finding.ts';
import type { Distribution } from '../summary.ts';

export const textChecks = {} satisfies Record<string, Check>;
export const textThresholds = {} satisfies Record<string, Threshold>;

export interface TextClip {
  /** Not blank. */
  text: string;
  /** The clip's length, and the part of it from the first sound to the last. Null where the audio is unusable. */
  seconds: number | null;
  soundSeconds: number | null;
  speaker: string | null;
  /** The manifest's `pred_text`. */
  prediction: string | null;
}

export interface TextNorms {
  /** A value for every name in `textThresholds`. */
  thresholds: Record<string, number>;
  distributions: Distribution[];
}

/** `settings` are the recipe's. */
export function textNorms(clips: TextClip[], set: Record<string, number>, settings: TextSettings | null): TextNorms {
  void [clips, settings];
  return { thresholds: set, distributions: [] };
}

/** At most one observation of each code. The clip may have been edited since the norms were made. */
export function checkText(clip: TextClip, norms: TextNorms): Observation[] {
  void [clip, norms];
  return [];
}
