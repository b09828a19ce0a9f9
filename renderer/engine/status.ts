import { useQuery } from '@tanstack/react-query';
import { createContext, use } from 'react';
import type { DatasetStatus, Responses } from '../../src/api/responses.ts';
import type { JobStatus } from '../../src/jobs/job-board.ts';
import { api, queryClient } from './client.ts';

const queryKey = ['status'];
const BUSY_POLL_MS = 200;
const IDLE_POLL_MS = 1000;

export function currentDataset(): DatasetStatus | null {
  return queryClient.getQueryData<Responses['status']>(queryKey)?.dataset ?? null;
}

/** The engine's state is the truth: the desktop host and the command line change it too. */
export function useStatus() {
  return useQuery({
    queryKey,
    queryFn: ({ signal }) => api('status', {}, signal),
    refetchInterval({ state: { data, error } }) {
      const busy = data && (data.jobs.length > 0 || (data.dataset && data.dataset.phase !== 'ready'));
      return busy && !error ? BUSY_POLL_MS : IDLE_POLL_MS;
    },
    refetchOnWindowFocus: 'always',
  });
}

export function refreshStatus(): Promise<void> {
  return queryClient.refetchQueries({ queryKey });
}

export const DatasetContext = createContext<DatasetStatus | null>(null);
export const JobsContext = createContext<JobStatus[]>([]);

export const useJobs = () => use(JobsContext);

/** The open dataset. Only for components inside the shell. */
export function useDataset(): DatasetStatus {
  return use(DatasetContext)!;
}
