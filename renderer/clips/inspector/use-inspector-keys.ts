import { useEffect, useEffectEvent } from 'react';
import { isControl, isTaken } from '../../ui/keyboard.ts';
import { clearSelection, nudge, zoomIn, zoomOut, zoomToClip, zoomToSelection } from '../timeline/store.ts';

type Action = (() => unknown) | undefined;

function timelineAction({ key, shiftKey }: KeyboardEvent): Action {
  return {
    arrowleft: () => nudge(-1, shiftKey),
    arrowright: () => nudge(1, shiftKey),
    '+': zoomIn,
    '=': zoomIn,
    '-': zoomOut,
    '0': zoomToClip,
    z: zoomToSelection,
    escape: clearSelection,
  }[key.toLowerCase()];
}

/**
 * The keys of a view that has the inspector: its own, and then the timeline's. They work wherever the focus is,
 * unless it is on something with a use for them. A panel adds its own keys `alone`.
 */
export function useInspectorKeys(ownAction: (event: KeyboardEvent) => Action, alone?: 'alone'): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (isTaken(event) || event.ctrlKey || event.metaKey || event.altKey) return;
    if ((event.key === ' ' || event.key === 'Enter') && isControl(event.target)) return;
    const action = ownAction(event) ?? (alone ? undefined : timelineAction(event));
    if (!action) return;
    event.preventDefault();
    action();
  });

  useEffect(() => {
    // On the document, these come before the keys that work anywhere.
    const listener = (event: KeyboardEvent) => onKeyDown(event);
    document.addEventListener('keydown', listener);
    return () => document.removeEventListener('keydown', listener);
  }, []);
}
