// The API of the audit, the bulk fixes and the history.
import * as z from 'zod';
import type { ShownFinding } from '../audit/audit.ts';
import { severities, type Finding } from '../audit/finding.ts';
import type { AuditSummary } from '../audit/summary.ts';
import { tableOrders, tableUnits } from '../audit/text-table.ts';
import type { TextTableRow } from '../audit/text/tables.ts';
import type { FixPreview } from '../fixes/preview.ts';
import type { Replay } from '../fixes/replay.ts';
import { fixSchema } from '../fixes/schema.ts';
import type { EditResult } from '../project/editor.ts';
import type { HistoryEntry } from '../project/journal/history.ts';
import { count, filter, inDataset, oneClip, path } from './arguments.ts';

const page = { offset: count, limit: count.max(1000) };
const group = { code: z.string(), severity: z.enum(severities) };
/** A fix applies to the clips that pass the filter. Excluded ones are left alone, unless it is 'include'. */
const fixRequest = inDataset.extend({ filter, fix: fixSchema });
export const reviewPlaceSchema = z.object({ ...group, id: z.string().nullable(), index: count });

export const auditRequests = {
  audit: inDataset.extend({ filter }),
  /** With `locate`, the answer also says where that clip's finding is. */
  findings: inDataset.extend({ filter, ...group, accepted: z.boolean(), ...page, locate: z.string().optional() }),
  clipFindings: oneClip,
  /** Null goes back to the automatic value. */
  setThreshold: inDataset.extend({ name: z.string(), value: z.number().nullable() }),
  reviewPlace: inDataset,
  setReviewPlace: inDataset.extend({ place: reviewPlaceSchema }),
  /** Replaces only an earlier report. */
  saveReport: inDataset.extend({ filter, path }),
  textTable: inDataset.extend({
    filter,
    unit: z.enum(tableUnits),
    search: z.string(),
    order: z.enum(tableOrders),
    ...page,
  }),

  previewFix: fixRequest,
  applyFix: fixRequest,
  /** Makes the bulk fixes of another dataset, project or journal here, each as an edit of its own. */
  replayFixes: inDataset.extend({ path, isTrial: z.boolean() }),
  history: inDataset.extend(page),
  revert: inDataset.extend({ edit: z.string() }),
  restore: inDataset.extend({ edit: z.string() }),
};

export interface AuditResponses {
  /** The first call decodes every clip, as a job that can be cancelled. Later ones are quick, and always up to date. */
  audit: AuditSummary;
  /** The worst first. */
  findings: {
    total: number;
    findings: ShownFinding[];
    located: number | null;
  };
  /** Null until the dataset has been audited: this starts no audit. Accepted findings are among them. */
  clipFindings: (Finding & { title: string })[] | null;
  setThreshold: null;
  /** It is kept in the project, so it outlasts the window. */
  reviewPlace: z.output<typeof reviewPlaceSchema> | null;
  setReviewPlace: null;
  saveReport: { path: string };
  /** The filter `char=` or `word=` selects a row's clips. */
  textTable: { total: number; rows: TextTableRow[] };

  previewFix: FixPreview;
  applyFix: EditResult;
  /** `skipped` counts the edits that were made to single clips. In a trial, each count is for the dataset as it is now. */
  replayFixes: Replay;
  /** The newest first. */
  history: { total: number; entries: HistoryEntry[] };
  revert: EditResult;
  restore: EditResult;
}
