import type { LeftOut } from '../recipes/left-out.ts';
import type { Recipe } from '../recipes/schema.ts';
import type { ExportFormat, Store } from './options.ts';

export const REPORT_FILE = 'earmark-report.json';

export interface ShardSummary {
  /** Relative to the export's folder. */
  file: string;
  clips: number;
  bytes: number;
}

/** `clips.total` is always `clips.written + clips.leftOut`. */
export interface ExportReport {
  earmarkExport: 1;
  format: ExportFormat;
  store: Store;
  device: 'cpu';
  sources: string[];
  /** The filter that chose the clips, or an empty string. */
  where: string;
  /** With the recipe's seed, these fix random crops and the order of batches. */
  epoch: number;
  evaluation: boolean;
  recipe: Recipe;
  clips: { total: number; written: number; leftOut: number };
  /** Seconds of audio written. */
  seconds: number;
  shards: ShardSummary[];
  /** Files beside the shards, such as the alphabet. */
  files: string[];
  /** The SHA-256 of each of those. */
  checksums: Record<string, string>;
  leftOut: LeftOut[];
}
