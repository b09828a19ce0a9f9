import { UserError } from '../../errors.ts';
import { isBinary, readHead, realManifestPath } from '../manifest.ts';
import type { ColumnMapping, SourceClip, SourceProblem } from '../source.ts';
import { planMapping } from './plan.ts';

const previewRows = 8;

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

/** How the first rows of any table or JSON Lines file would be read. What `mapping` leaves out is guessed. */
export async function previewMapping(path: string, mapping: ColumnMapping = {}): Promise<MappingPreview> {
  const head = await readHead(await realManifestPath(path).catch(() => path));
  if (isBinary(head)) throw new UserError('bad-source', `${path} is not a text file, so it has no columns to map.`);
  const plan = await planMapping(head, mapping);
  const clips: SourceClip[] = [];
  const problems: SourceProblem[] = [];
  for await (const batch of plan.reader?.read() ?? []) {
    clips.push(...batch.clips.slice(0, previewRows - clips.length));
    const lastLine = clips[previewRows - 1]?.line ?? Infinity;
    problems.push(
      ...batch.problems.filter(({ line }) => (line ?? 0) <= lastLine).slice(0, previewRows - problems.length),
    );
    if (clips.length === previewRows || problems.length === previewRows) break;
  }
  const rows = plan.rows.slice(0, previewRows).map((cells) => plan.columns.map((_, index) => cells[index] ?? ''));
  return { columns: plan.columns, rows, mapping: plan.mapping, clips, problems, fault: plan.fault };
}
