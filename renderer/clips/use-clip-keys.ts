import { acceptDraft } from '../draft/store.ts';
import { rowToStepFrom } from '../check/actions.ts';
import { toggleExcluded } from '../engine/edits.ts';
import { useDataset } from '../engine/status.ts';
import { fixListed } from '../fixes/request.ts';
import { moveCursor, useClipList } from '../state/clip-list.ts';
import { clampRow, rowAfterKey } from '../ui/long-table.tsx';
import { focusTable, focusTranscript, TABLE_ID } from './focus.ts';
import { useInspectorKeys } from './inspector/use-inspector-keys.ts';
import { togglePlay } from './timeline/store.ts';

export function useClipKeys(total: number): void {
  const { key: dataset } = useDataset();
  useInspectorKeys(({ key, repeat, shiftKey }) => {
    const { cursor } = useClipList.getState();
    const wanted = rowAfterKey(key, rowToStepFrom(cursor, key), TABLE_ID);
    if (wanted !== undefined) {
      return () => {
        const row = clampRow(wanted, total);
        moveCursor(row === cursor.row ? cursor : { row, id: null });
        focusTable();
      };
    }
    return {
      enter: () => onceResolved(focusTranscript),
      x: () => repeat || onceResolved((id) => toggleExcluded(dataset, id)),
      a: () => repeat || onceResolved((id) => acceptDraft(dataset, id)),
      ' ': () => repeat || onceResolved(togglePlay),
      f: () => shiftKey && fixListed(),
    }[key.toLowerCase()];
  });
}

/** Acts on the clip under the cursor. Just after a jump its row is still loading, and the key press waits for it. */
function onceResolved(act: (id: string) => void): void {
  const { cursor } = useClipList.getState();
  if (cursor.id !== null) return act(cursor.id);
  const unsubscribe = useClipList.subscribe(({ cursor: { id, row } }) => {
    unsubscribe();
    if (id !== null && row === cursor.row) setTimeout(() => act(id));
  });
}
