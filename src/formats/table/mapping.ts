// PLACEHOLDER
import type { ColumnMapping, SourceClip, SourceProblem } from '../source.ts';

export interface MappingPreview {
  columns: string[];
  /** The first few, cell by cell. */
  rows: string[][];
  /** Complete, as used. */
  mapping: ColumnMapping;
  clips: SourceClip[];
  problems: SourceProblem[];
  /** Why the file cannot be opened with this mapping. */
  fault: string | null;
}

export function previewMapping(path: string, mapping: ColumnMapping = {}): Promise<MappingPreview> {
  return Promise.resolve({ columns: [], rows: [], mapping, clips: [], problems: [], fault: path });
}
