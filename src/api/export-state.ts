import { filesOf } from '../export/report.ts';
import type { ExportResult } from '../export/run.ts';
import { groupLeftOut } from '../recipes/left-out.ts';
import type { ExportState } from './responses.ts';

/** A finished export, cut down to what the page shows. */
export function doneState(
  folder: string,
  { report: whole, snippets, reusedShards }: Omit<ExportResult, 'removedFiles'>,
  elapsedSeconds: number,
): Extract<ExportState, { state: 'done' }> {
  const { leftOut, files, renamed, modelLabelled, ...report } = whole;
  const bytes = filesOf(whole).reduce((sum, file) => sum + file.bytes, 0);
  return {
    state: 'done',
    folder,
    elapsedSeconds,
    report: { ...report, files: files.slice(0, 100), renamed: renamed.slice(0, 100) },
    totals: { files: files.length, bytes, renamed: renamed.length, drafts: modelLabelled.length, reusedShards },
    snippets,
    leftOut: groupLeftOut(leftOut),
  };
}
