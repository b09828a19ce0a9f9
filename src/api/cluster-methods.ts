// The API of exporting through Slurm, for a window that is served from a login node.
import * as z from 'zod';
import type { ClusterStatus } from '../cluster/status.ts';
import { path } from './arguments.ts';
import { exportRequest } from './export-request.ts';
import type { ExportState } from './responses.ts';

export const clusterRequests = {
  submitExport: exportRequest.extend({
    slurm: z.object({
      parts: z.int().positive().nullable(),
      partition: z.string().nullable(),
      time: z.string().nullable(),
      sbatch: z.array(z.string()),
    }),
  }),
  clusterStatus: z.object({ folder: z.string() }),
  cancelSubmission: z.object({ folder: path }),
};

export interface ClusterView {
  hasSlurm: boolean;
  status: ClusterStatus | null;
  /** Once the jobs have finished the export. */
  done: Extract<ExportState, { state: 'done' }> | null;
}

export interface ClusterResponses {
  /** Answers once the plan is frozen and the jobs are in the queue. They need nothing more of this process. */
  submitExport: ClusterView;
  clusterStatus: ClusterView;
  cancelSubmission: ClusterView;
}
