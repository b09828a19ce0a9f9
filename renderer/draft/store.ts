import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import type { DraftResponses } from '../../src/api/draft-methods.ts';
import type { RequestOf } from '../../src/api/requests.ts';
import { formatCount } from '../../src/units.ts';
import { api } from '../engine/client.ts';
import { fixClip } from '../engine/edits.ts';
import { currentDataset, refreshStatus } from '../engine/status.ts';
import { isCancelled } from '../engine/use-engine.ts';
import { createDatasetStore } from '../state/dataset-store.ts';
import { useNavigation } from '../state/navigation.ts';
import { notify, notifyError } from '../state/notices.ts';

interface Models {
  /** Which kind drafts. */
  kind: 'whisper' | 'ctc';
  /** Each kind's folder or name on the hub. Null is the usual one. */
  whisper: string | null;
  ctc: string | null;
}

/** These outlast the dataset. */
export const useModels = create<Models>()(
  persist((): Models => ({ kind: 'whisper', whisper: null, ctc: null }), { name: 'earmark-draft' }),
);

interface Drafting {
  /** Empty lets each clip's own decide. */
  language: string;
  isRunning: boolean;
  /** Of the last run. */
  report: DraftResponses['draft'] | null;
  error: Error | null;
}

export const useDrafting = createDatasetStore<Drafting>({ language: '', isRunning: false, report: null, error: null });

/** The run goes on when its dialog is closed, and then ends with a notice. */
export async function startDrafting(request: RequestOf<'draft'>): Promise<void> {
  useDrafting.setState({ isRunning: true, report: null, error: null });
  setTimeout(() => void refreshStatus(), 100);
  const { report, error } = await api('draft', request).then(
    (report) => ({ report, error: null }),
    (error: Error) => ({ report: null, error: isCancelled(error) ? null : error }),
  );
  await refreshStatus();
  if (currentDataset()?.key !== request.dataset) return;
  useDrafting.setState({ isRunning: false, report, error });
  if (useNavigation.getState().dialog === 'draft') return;
  if (report) notify(`Drafted ${formatCount(report.drafted, 'clip')}`);
  else if (error) notifyError(error);
}

export const acceptDraft = (dataset: string, id: string) => fixClip(dataset, id, { kind: 'accept-drafts' });
