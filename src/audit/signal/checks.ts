// PLACEHOLDER
import type { Check, Observation, Threshold } from '../finding.ts';
import type { Distribution } from '../summary.ts';
import type { SignalMeasures } from './measures.ts';

export const signalChecks = {} satisfies Record<string, Check>;
export const signalThresholds = {} satisfies Record<string, Threshold>;

export interface SignalClip {
  measures: SignalMeasures;
  seconds: number;
  speaker: string | null;
}

export interface SignalNorms {
  /** A value for every name in `signalThresholds`. */
  thresholds: Record<string, number>;
  medianLufs: number | null;
  distributions: Distribution[];
}

/** `isSpeech` is false for a set of labelled sounds with no transcripts. */
export function signalNorms(clips: SignalClip[], set: Record<string, number>, isSpeech: boolean): SignalNorms {
  void [clips, isSpeech];
  return { thresholds: set, medianLufs: -20, distributions: [] };
}

export function checkSignal(clip: SignalClip, norms: SignalNorms): Observation[] {
  void [clip, norms];
  return [];
}
