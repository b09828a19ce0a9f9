import { withAccepted } from '../../src/align/accept.ts';
import type { CheckOutcome, ClipScore, Difference } from '../../src/align/results.ts';
import { formatCount } from '../../src/units.ts';
import { focusTable } from '../clips/focus.ts';
import { playSpan, useTimeline } from '../clips/timeline/store.ts';
import { useModels } from '../draft/store.ts';
import { api } from '../engine/client.ts';
import { inTurn, saveTranscript } from '../engine/edits.ts';
import { currentDataset, refreshStatus } from '../engine/status.ts';
import { isCancelled } from '../engine/use-engine.ts';
import {
  conditionsOf,
  moveCursor,
  pickedChip,
  setSort,
  showClips,
  useClipList,
  type Cursor,
} from '../state/clip-list.ts';
import { createDatasetStore } from '../state/dataset-store.ts';
import { usePreferences } from '../state/preferences.ts';
import { notify, notifyError } from '../state/notices.ts';

/** A model marks each letter with a spike, somewhat late, so a word is played with a little on each side. */
const MARGIN_SECONDS = { before: 0.08, after: 0.12 };

interface CheckState {
  /** The model that the user has named. Null is the last check's, or else the one that last cut or drafted. */
  source: string | null;
  isChoosing: boolean;
  isRunning: boolean;
  failure: Error | null;
  leftOut: CheckOutcome['leftOut'];
  /** The difference that Y accepts, where the user has picked one. */
  picked: { score: string; index: number } | null;
}

export const useCheck = createDatasetStore<CheckState>({
  source: null,
  isChoosing: false,
  isRunning: false,
  failure: null,
  leftOut: [],
  picked: null,
});

export const sortByDoubt = () => setSort({ field: 'doubt', descending: true });

/** Checks the listed clips. The table is sorted at once, so the review can start while the model is still listening. */
export async function startCheck(anyLanguage = false): Promise<void> {
  const dataset = currentDataset()?.key;
  if (dataset === undefined) return;
  const { chips, typed } = useClipList.getState();
  // Clips have no doubt until they are checked, so a condition on it would leave none to check.
  const filter = conditionsOf(chips, typed).filter(({ field }) => field !== 'doubt');
  const settle = (state: Partial<CheckState>) =>
    currentDataset()?.key === dataset && useCheck.setState({ ...state, isRunning: false });
  useCheck.setState({ isRunning: true, isChoosing: false, failure: null, leftOut: [] });
  sortByDoubt();
  focusTable();
  const { reveals } = useClipList.getState();
  setTimeout(() => void refreshStatus(), 100);
  try {
    const { checkDevice: device } = usePreferences.getState();
    const { model } = await api('checkSummary', { dataset });
    const source = useCheck.getState().source ?? (model ? null : useModels.getState().ctc);
    const { leftOut } = await api('check', { dataset, filter, source, anyLanguage, device });
    await refreshStatus();
    settle({ leftOut });
    // Whoever has not moved since pressing the button is taken to the worst clip.
    if (useClipList.getState().reveals === reveals && !document.activeElement?.matches('textarea')) {
      const { chips, typed, sort } = useClipList.getState();
      const { clips } = await api('clips', { dataset, filter: conditionsOf(chips, typed), sort, offset: 0, limit: 1 });
      if (clips[0] && useClipList.getState().reveals === reveals)
        moveCursor({ id: clips[0].id, row: 0, listed: clips[0] });
    }
  } catch (error) {
    settle(isCancelled(error as Error) ? {} : { failure: error as Error, isChoosing: true });
  }
}

export function playWords({ startSeconds, endSeconds }: Pick<Difference, 'startSeconds' | 'endSeconds'>): void {
  const { seconds } = useTimeline.getState();
  playSpan(Math.max(0, startSeconds - MARGIN_SECONDS.before), Math.min(seconds, endSeconds + MARGIN_SECONDS.after));
}

/** Does nothing if the transcript has changed since it was scored, as it has after a key is pressed twice. */
export function acceptHeard(dataset: string, id: string, { text }: ClipScore, differences: Difference[]): void {
  inTurn(() => api('clip', { dataset, id }))
    .then((clip) =>
      clip.text === text ? saveTranscript(dataset, id, withAccepted(text, differences), true) : undefined,
    )
    .catch(notifyError);
}

export function keepTranscript(dataset: string, id: string, keeps: boolean): void {
  inTurn(() => api('keepTranscript', { dataset, id, keeps })).catch(notifyError);
}

/** Clips that keep their digits are then listed, to be typed by hand. */
export function spellNumbers(dataset: string): void {
  inTurn(() => api('spellNumbers', { dataset, filter: [] })).then(({ description, left, leftIds }) => {
    notify(left === 0 ? description : `${description}. The reading is unclear in ${formatCount(left, 'clip')}.`);
    if (left > 0) showClips(pickedChip('Still with digits', leftIds), { alone: true });
  }, notifyError);
}

let arrival: Cursor | null = null;
useClipList.subscribe(({ cursor, reveals }, before) => {
  if (reveals !== before.reveals || cursor.id !== before.cursor.id || useCheck.getState().isRunning) arrival = cursor;
});

/** A corrected clip sinks in a list that is sorted by doubt. The arrows then go on from the place that it left. */
export function rowToStepFrom({ row }: Cursor, key: string): number {
  const left = arrival?.row ?? null;
  if (row === null || left === null || row <= left || useClipList.getState().sort?.field !== 'doubt') return row ?? -1;
  return key.endsWith('Down') ? left - 1 : left;
}
