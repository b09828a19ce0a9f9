import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { auditorOf } from '../audit/auditor.ts';
import { checkOf } from '../audit/checks.ts';
import { saveReport } from '../audit/save-report.ts';
import { setThresholds } from '../audit/set-thresholds.ts';
import { arrangeRows } from '../audit/text-table.ts';
import { applyFix, previewFix } from '../fixes/apply.ts';
import { replayFixes } from '../fixes/replay.ts';
import type { HandlersOf } from './arguments.ts';
import { reviewPlaceSchema, type auditRequests, type AuditResponses } from './audit-methods.ts';
import { expandHome } from './browse.ts';
import type { Engine } from './engine.ts';

export function auditHandlers(engine: Engine): HandlersOf<typeof auditRequests, AuditResponses> {
  const datasetOf = (request: { dataset: string }) => engine.require(request).dataset;
  const auditOf = (request: { dataset: string }) => auditorOf(datasetOf(request)).current();
  const placeFile = (request: { dataset: string }) => join(datasetOf(request).projects[0].folder, 'review.json');

  return {
    audit: async (request) => (await auditOf(request)).summary(request.filter),
    async findings({ filter, accepted, offset, limit, locate, ...request }) {
      const audit = await auditOf(request);
      const entries = (await audit.groupedWithin(filter)).tally.entriesOf(request, accepted);
      const located = locate === undefined ? -1 : entries.findIndex(({ clip }) => clip?.row.id === locate);
      const findings = entries.slice(offset, offset + limit).map((entry) => audit.present(entry));
      return { total: entries.length, findings, located: located < 0 ? null : located };
    },
    async clipFindings(request) {
      if (!auditorOf(datasetOf(request)).last) return null;
      const audit = await auditOf(request);
      const { n } = await datasetOf(request).catalogue.get(request.id);
      return audit.of(n).map((entry) => ({ ...audit.present(entry), title: checkOf(entry.observation.code).title }));
    },
    setThreshold: (request) => setThresholds(datasetOf(request), { [request.name]: request.value }).then(() => null),
    // A place that was never saved, or cannot be read, only means starting from the top.
    reviewPlace: (request) =>
      readFile(placeFile(request), 'utf8')
        .then((text) => reviewPlaceSchema.parse(JSON.parse(text)))
        .catch(() => null),
    setReviewPlace: (request) =>
      writeFileAtomic(placeFile(request), JSON.stringify(request.place), { fsync: false }).then(() => null),
    saveReport: async (request) => ({
      path: await saveReport(datasetOf(request), await auditOf(request), request.filter, expandHome(request.path)),
    }),
    async textTable(request) {
      const rows = arrangeRows(await engine.require(request).textTable(request.unit, request.filter), request);
      return { total: rows.length, rows: rows.slice(request.offset, request.offset + request.limit) };
    },

    previewFix: (request) => previewFix(datasetOf(request), request),
    async applyFix(request) {
      const { description, count, ids } = await applyFix(datasetOf(request), request);
      return { description, count, ids };
    },
    replayFixes: (request) => replayFixes(datasetOf(request), expandHome(request.path), request.isTrial),
    history({ offset, limit, ...request }) {
      const entries = datasetOf(request).editor.history().reverse();
      return { total: entries.length, entries: entries.slice(offset, offset + limit) };
    },
    revert: (request) => datasetOf(request).editor.revisit('undo', request.edit),
    restore: (request) => datasetOf(request).editor.revisit('redo', request.edit),
  };
}
