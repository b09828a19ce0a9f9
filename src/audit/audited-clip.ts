import { createHash } from 'node:crypto';
import type { Selected } from '../project/catalogue.ts';
import { chosenColumns } from '../recipes/training-set.ts';
import type { Reason } from '../recipes/left-out.ts';
import type { Analysis } from './analyses.ts';
import type { Observation } from './finding.ts';
import type { Family } from './summary.ts';

export const auditedColumns = [...chosenColumns, 'channels', 'conflict', 'sourceText', 'accepted', 'extra'] as const;
export type AuditedRow = Selected<(typeof auditedColumns)[number]>;

/** A clip that is not excluded, with what the audit knows of it. */
export interface AuditedClip {
  row: AuditedRow;
  /** Null where there is no audio to decode. `failure` says why decoding failed. */
  analysis: Analysis | null;
  failure: Reason | null;
  /** Of the manifest's other fields. Neither describes a piece that was cut from the clip. */
  prediction: string | null;
  statedBytes: number | null;
  /** From `sentenceKey`, made when first needed. */
  sentence?: string | null;
  /** What it shows by itself, without other clips to compare it with. */
  own: Observation[];
}

export const inSourceOrder = ({ row: a }: AuditedClip, { row: b }: AuditedClip) =>
  a.place - b.place || a.start - b.start || Math.abs(a.n) - Math.abs(b.n);

export function auditedClip(row: AuditedRow): AuditedClip {
  const { pred_text: prediction, wav_filesize: bytes } = JSON.parse((row.n >= 0 && row.extra) || '{}') as Record<
    string,
    unknown
  >;
  return {
    row: { ...row, extra: null },
    analysis: null,
    failure: null,
    prediction: typeof prediction === 'string' ? prediction : null,
    statedBytes: Number(bytes) > 0 ? Number(bytes) : null,
    own: [],
  };
}

/**
 * Changes when something does that a finding of this family depends on. It takes the audio's level and not its file's
 * time, so that copying a dataset keeps what was accepted.
 */
export function digestOf({ row, analysis }: AuditedClip, family: Family): string {
  const levels = analysis && [analysis.measures.rms, analysis.measures.peak].map((level) => level.toPrecision(4));
  const audio = [row.start, row.duration, row.channel, row.sampleRate, row.channels, row.encoding, levels];
  const parts = {
    Files: [audio, row.statedSeconds],
    Signal: audio,
    Text: [row.text, row.start, row.duration],
    Recipe: [audio, row.text],
    'Across the set': [audio, row.text, row.speaker, row.split, row.label],
  }[family];
  return digest(parts);
}

export function digest(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 12);
}

export function acceptedDigest({ row }: AuditedClip, code: string): string | undefined {
  return row.accepted === null ? undefined : (JSON.parse(row.accepted) as Record<string, string>)[code];
}

/** The commonest value first. */
export function countsOf<T>(values: Iterable<T | null>): Map<T, number> {
  const counts = new Map<T, number>();
  for (const value of values) if (value !== null) counts.set(value, (counts.get(value) ?? 0) + 1);
  return new Map([...counts].sort((a, b) => b[1] - a[1]));
}
