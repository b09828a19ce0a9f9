import { useEffect, useState } from 'react';
import type { RecordingView } from '../../src/api/split-methods.ts';
import { PEAK_SCALE, Scan } from '../../src/vad/scan.ts';
import type { DetectorChoice } from '../../src/vad/scanner.ts';
import { api } from '../engine/client.ts';
import { refreshStatus, useDataset } from '../engine/status.ts';
import { createDatasetStore } from '../state/dataset-store.ts';

/** Each arrival redraws the view, so blocks are left to gather for a moment. */
const GATHER_MS = 500;

/** A scan grows in place. This wrapper is new whenever it has. */
export interface ScanSoFar {
  scan: Scan;
  /** The largest magnitude so far. */
  peak: number;
}

/** The last scan is kept while another view is shown. */
const useLatest = createDatasetStore<{ key: string; soFar: ScanSoFar | null; error: Error | null }>({
  key: '',
  soFar: null,
  error: null,
});

function peakOf({ arrays: { peaks } }: Scan): number {
  let peak = 0;
  for (let at = 0; at < peaks.length; at++) peak = Math.max(peak, Math.abs(peaks[at]!));
  return peak / PEAK_SCALE;
}

/** Follows the detector through a recording. While `choice` is null, it waits. */
export function useScan({ id, seconds, channel }: RecordingView, choice: DetectorChoice | null) {
  const { key: dataset, readRevision } = useDataset();
  const [attempt, setAttempt] = useState(0);
  const { vad, model = null } = choice ?? {};
  const key = JSON.stringify([id, seconds, channel, vad, model, readRevision]);

  useEffect(() => {
    if (!vad) return;
    const stop = new AbortController();
    const { signal } = stop;
    const latest = useLatest.getState();
    const kept = latest.key === key && !latest.error ? latest.soFar : null;
    const scan = kept?.scan ?? new Scan({ vad, hasPicture: true }, seconds);
    useLatest.setState({ key, soFar: kept ?? { scan, peak: 0 }, error: null });
    async function follow() {
      while (!scan.isComplete) {
        const fromBlock = scan.blocks;
        const { data } = await api('recordingScan', { dataset, id, vad: vad!, model, fromBlock }, signal);
        signal.throwIfAborted();
        scan.append(data);
        useLatest.setState({ soFar: { scan, peak: peakOf(scan) } });
        if (fromBlock === 0) void refreshStatus();
        if (scan.blocks - fromBlock < 100) await new Promise((resolve) => setTimeout(resolve, GATHER_MS));
      }
    }
    follow().catch((error: Error) => signal.aborted || useLatest.setState({ error }));
    return () => stop.abort();
  }, [dataset, id, seconds, vad, model, key, attempt]);

  const latest = useLatest();
  const { soFar, error } = latest.key === key ? latest : { soFar: null, error: null };
  return { soFar, error, retry: () => setAttempt(attempt + 1) };
}
