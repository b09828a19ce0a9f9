import { stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { hasSlurm } from '../cluster/slurm.ts';
import { readReport, REPORT_FILE } from '../export/report.ts';
import { realPath } from '../formats/real-path.ts';
import type { HandlersOf } from './arguments.ts';
import { expandHome } from './browse.ts';
import type { clusterRequests, ClusterResponses, ClusterView } from './cluster-methods.ts';
import type { Engine } from './engine.ts';
import { doneState } from './export-state.ts';

async function viewOf(typed: string): Promise<ClusterView> {
  const view: ClusterView = { hasSlurm: hasSlurm(), status: null, done: null };
  if (!view.hasSlurm || typed.trim() === '') return view;
  const folder = realPath(resolve(expandHome(typed)));
  const status = await (await import('../cluster/status.ts')).clusterStatus(folder);
  const report = status?.state === 'done' && (await readReport(join(folder, REPORT_FILE)));
  if (!report) return { ...view, status };
  const { snippets, reusedShards, submittedMs } = status.submission!;
  const seconds = Math.max(0, (await stat(join(folder, REPORT_FILE))).mtimeMs - submittedMs) / 1000;
  return { ...view, status, done: doneState(folder, { report, snippets, reusedShards }, seconds) };
}

export function clusterHandlers(engine: Engine): HandlersOf<typeof clusterRequests, ClusterResponses> {
  return {
    async submitExport({ slurm, ...request }) {
      const { dataset } = engine.require(request);
      const { submitExport } = await import('../cluster/submit.ts');
      const [folder, model] = [expandHome(request.folder), request.model && expandHome(request.model)];
      await dataset.run('Planning the export', 'clips', (job) =>
        submitExport(dataset, { ...request, folder, model, recipe: dataset.recipe }, slurm, job),
      );
      return viewOf(folder);
    },
    clusterStatus: ({ folder }) => viewOf(folder),
    async cancelSubmission({ folder }) {
      await (await import('../cluster/submission.ts')).cancelSubmission(expandHome(folder));
      return viewOf(folder);
    },
  };
}
