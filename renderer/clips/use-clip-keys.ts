import { useEffect, useEffectEvent } from 'react';
import { toggleExcluded } from '../engine/edits.ts';
import { useDataset } from '../engine/status.ts';
import { moveCursor, useClipList } from '../state/clip-list.ts';
import { isControl, isTaken } from '../ui/keyboard.ts';
import { focusTable, focusTranscript, TABLE_ID } from './focus.ts';
import { ROW_HEIGHT } from './table/scroll-geometry.ts';
import { clearSelection, nudge, togglePlay, zoomIn, zoomOut, zoomToClip, zoomToSelection } from './timeline/store.ts';

/** The keys of the Clips view. They work wherever the focus is, unless it is on something with a use for them. */
export function useClipKeys(total: number): void {
  const { key: dataset } = useDataset();
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (isTaken(event) || event.ctrlKey || event.metaKey || event.altKey) return;
    if ((event.key === ' ' || event.key === 'Enter') && isControl(event.target)) return;
    const { cursor } = useClipList.getState();
    const page = () => Math.max(1, Math.floor(document.getElementById(TABLE_ID)!.clientHeight / ROW_HEIGHT) - 2);
    const goTo = (wanted: number) => {
      const row = Math.max(0, Math.min(wanted, total - 1));
      moveCursor(row === cursor.row ? cursor : { row, id: null });
      focusTable();
    };
    const from = cursor.row ?? -1;
    const actions: Record<string, () => unknown> = {
      arrowdown: () => goTo(from + 1),
      arrowup: () => goTo(from - 1),
      pagedown: () => goTo(from + page()),
      pageup: () => goTo(from - page()),
      home: () => goTo(0),
      end: () => goTo(total - 1),
      enter: () => onceResolved(focusTranscript),
      x: () => event.repeat || onceResolved((id) => toggleExcluded(dataset, id)),
      ' ': () => event.repeat || onceResolved(togglePlay),
      arrowleft: () => nudge(-1, event.shiftKey),
      arrowright: () => nudge(1, event.shiftKey),
      '+': zoomIn,
      '=': zoomIn,
      '-': zoomOut,
      '0': zoomToClip,
      z: zoomToSelection,
      escape: clearSelection,
    };
    const action = actions[event.key.toLowerCase()];
    if (!action) return;
    event.preventDefault();
    action();
  });

  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKeyDown(event);
    window.addEventListener('keydown', listener);
    return () => window.removeEventListener('keydown', listener);
  }, []);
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
