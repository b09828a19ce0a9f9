// PLACEHOLDER
import type { Overview } from '../project/overview.ts';
import type { Finding } from './finding.ts';
import type { AuditSummary } from './summary.ts';

export interface ReportContents {
  datasetName: string;
  recipeName: string;
  where: string;
  /** ISO 8601. */
  madeAt: string;
  summary: AuditSummary;
  overview: Overview;
  /** Beside `summary.groups`: each one's worst open findings, at most 500. `file` is only a file's name. */
  findings: (Finding & { text: string | null; seconds: number | null })[][];
}

/** One self-contained HTML page. */
export function renderReport(contents: ReportContents): string {
  return contents.datasetName;
}
