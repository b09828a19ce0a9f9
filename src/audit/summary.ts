import type { Check, Severity, Threshold } from './finding.ts';

export const families = ['Files', 'Signal', 'Text', 'Recipe', 'Across the set'] as const;
export type Family = (typeof families)[number];

/** The findings of one code at one severity. */
export interface FindingGroup extends Check {
  code: string;
  family: Family;
  /** How many are open, and the length of their clips. A clip has at most one finding of a code. */
  open: number;
  seconds: number;
  accepted: number;
  /** False where the findings name no clip, so that no filter or bulk fix reaches them. */
  hasClips: boolean;
}

/** How a measure is spread over the clips, in equal bins from `from` to `to`. The outer bins hold the tails too. */
export interface Distribution {
  title: string;
  unit: string;
  from: number;
  to: number;
  counts: number[];
  /** The names of the thresholds that lie on this axis. */
  thresholds: string[];
}

/** Covers the clips that pass the filter and are not excluded. Thresholds come from the whole dataset. */
export interface AuditSummary {
  clips: number;
  seconds: number;
  /** Open findings, and the clips whose worst open finding has that severity. */
  totals: Record<Severity, { findings: number; clips: number; seconds: number }>;
  accepted: number;
  /** Errors first, then by count. */
  groups: FindingGroup[];
  thresholds: (Threshold & { name: string; value: number; isSet: boolean })[];
  distributions: Distribution[];
}
