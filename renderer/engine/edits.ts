import type { FixInput } from '../../src/fixes/schema.ts';
import type { Condition } from '../../src/project/filter.ts';
import { showClip } from '../state/clip-list.ts';
import { useNavigation } from '../state/navigation.ts';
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
export function saveTranscript(dataset: string, id: string, text: string, keepsDraft = false): Promise<void> {
  return inTurn(async () => {
    await api('edit', { dataset, id, text, keepsDraft });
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

/** Makes an undo or a redo, and resolves to the clip that it changed, if it changed just one. */
export type HistoryStep = () => Promise<string | null>;

function showInClips(step: HistoryStep): void {
  void step().then((id) => id !== null && useNavigation.getState().dialog === null && showClip(id));
}

let takeStep = showInClips;

/** For a view that takes those steps among its own keys, and shows their clips itself. Returns the way to stop. */
export function takeHistorySteps(take: (step: HistoryStep) => void): () => void {
  takeStep = take;
  return () => void (takeStep = showInClips);
}

export function stepHistory(direction: 'undo' | 'redo'): void {
  const dataset = currentDataset()?.key;
  if (dataset === undefined) return;
  takeStep(async () => {
    const result = await inTurn(() => api(direction, { dataset })).catch(notifyError);
    if (!result) return null;
    const done = `${direction === 'undo' ? 'Undone' : 'Redone'}: ${result.description}`;
    notify(result.count === 0 ? `Nothing to ${direction}` : done);
    return result.count === 1 ? (result.ids[0] ?? null) : null;
  });
}

export const onlyClips = (...ids: string[]): Condition[] => [{ field: 'id', op: '=', values: ids }];

export function fixClip(dataset: string, id: string, fix: FixInput): void {
  inTurn(() => api('applyFix', { dataset, filter: onlyClips(id), fix })).then(
    ({ description }) => notify(description),
    notifyError,
  );
}
