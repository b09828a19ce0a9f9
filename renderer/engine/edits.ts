import { showClip } from '../state/clip-list.ts';
import { notify, notifyError } from '../state/notices.ts';
import { api, queryClient } from './client.ts';
import { currentDataset, refreshStatus } from './status.ts';

let queue: Promise<unknown> = Promise.resolve();

/** Runs changes in the order they were asked for, so that an undo never overtakes the edit it is meant for. */
export function inTurn<T>(change: () => Promise<T>): Promise<T> {
  const result = queue.then(change).finally(() => void refreshStatus());
  queue = result.catch(() => undefined);
  return result;
}

/** Resolves once the page's copy of the clip has the new text, so that the editor never flashes the old one. */
export function saveTranscript(dataset: string, id: string, text: string): Promise<void> {
  return inTurn(async () => {
    await api('edit', { dataset, id, text });
    await queryClient.invalidateQueries({ queryKey: ['dataset', dataset, 'clip', { id }] });
    // React Query tells its observers on a timer, and this one comes after it.
    await new Promise((resolve) => setTimeout(resolve));
  });
}

export function toggleExcluded(dataset: string, id: string): void {
  inTurn(async () => {
    // Read afresh: after two quick presses, the row on screen is one edit behind.
    const { excluded } = await api('clip', { dataset, id });
    await api('edit', { dataset, id, excluded: !excluded });
  }).catch(notifyError);
}

export function stepHistory(direction: 'undo' | 'redo'): void {
  const dataset = currentDataset()?.key;
  if (dataset === undefined) return;
  inTurn(() => api(direction, { dataset })).then(({ description, count, ids: [id] }) => {
    if (count === 0) return notify(`Nothing to ${direction}`);
    notify(`${direction === 'undo' ? 'Undone' : 'Redone'}: ${description}`);
    if (count === 1 && id !== undefined) showClip(id);
  }, notifyError);
}
