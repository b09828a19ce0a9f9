import { useQuery } from '@tanstack/react-query';
import type { ExportState } from '../../src/api/responses.ts';
import { formatCount } from '../../src/units.ts';
import { api, queryClient } from '../engine/client.ts';
import { useDataset } from '../engine/status.ts';
import { useNavigation } from '../state/navigation.ts';
import { notify, notifyError } from '../state/notices.ts';

const POLL_MS = 250;

export const lastExportKey = (dataset: string) => ['dataset', dataset, 'lastExport'];

function announce(ended: ExportState | null): void {
  if (ended?.state === 'done') notify(`Exported ${formatCount(ended.report.clips.written, 'clip')} to ${ended.folder}`);
  if (ended?.state === 'failed') notifyError(`The export failed: ${ended.message}`);
}

/** Follows a running export, and announces its end to someone who has gone on to another view. */
export function useLastExport(): ExportState | null {
  const { key: dataset } = useDataset();
  const queryKey = lastExportKey(dataset);
  const { data } = useQuery({
    queryKey,
    async queryFn() {
      const wasRunning = queryClient.getQueryData<ExportState | null>(queryKey)?.state === 'running';
      const now = await api('lastExport', { dataset });
      if (wasRunning && useNavigation.getState().view !== 'export') announce(now);
      return now;
    },
    staleTime: 0,
    refetchInterval: ({ state }) => state.data?.state === 'running' && POLL_MS,
  });
  return data ?? null;
}
