import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { ClusterView } from '../../src/api/cluster-methods.ts';
import { api, queryClient } from '../engine/client.ts';
import type { SlurmChoices } from './choices.ts';

/** Each poll runs squeue, which a whole cluster shares. */
const POLL_MS = 5000;

const keyOf = (folder: string) => ['clusterStatus', folder];

export const isQueued = (view?: ClusterView) => ['queued', 'writing', 'finishing'].includes(view?.status?.state ?? '');

/** The command line's words for these choices. */
export function slurmWords(choices: SlurmChoices): string[] {
  return [
    '--slurm',
    ...Object.entries(choices).flatMap(([name, value]) => (value ? [`--${name}`, String(value)] : [])),
  ];
}

export function showCluster(folder: string, view: ClusterView): void {
  queryClient.setQueryData(keyOf(folder), view);
}

/** What Slurm is doing for this folder. The jobs outlive the window, so this is asked of the folder and not remembered. */
export function useCluster(folder: string) {
  return useQuery({
    queryKey: keyOf(folder),
    queryFn: () => api('clusterStatus', { folder }),
    placeholderData: keepPreviousData,
    staleTime: 0,
    refetchInterval: ({ state }) => isQueued(state.data) && POLL_MS,
  });
}
