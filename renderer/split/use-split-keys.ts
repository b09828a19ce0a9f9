import { useEffect, useEffectEvent } from 'react';
import type { RecordingView } from '../../src/api/split-methods.ts';
import {
  clearSelection,
  nudge,
  panBy,
  playSpan,
  seek,
  togglePlay,
  useTimeline,
  zoomIn,
  zoomOut,
  zoomToClip,
} from '../clips/timeline/store.ts';
import { framing, spanOf, timeAt } from '../clips/timeline/time-range.ts';
import { takeHistorySteps } from '../engine/edits.ts';
import { isControl, isTaken } from '../ui/keyboard.ts';
import { lengthOf, type Region } from './regions.ts';
import { stepDraft } from './store.ts';
import { select, type Editing } from './use-editing.ts';

/** A region that takes less of the view than this is zoomed in on. */
const LEAST_SHARE = 0.02;

/** Selects a region, puts the playhead at its start, and brings it into view. */
export function goTo(region: Region | undefined): void {
  if (!region) return;
  const { range, seconds, player } = useTimeline.getState();
  const length = lengthOf(region);
  if (length < spanOf(range) * LEAST_SHARE || length > spanOf(range))
    useTimeline.setState({
      range: framing({ start: region.start - 2 * length, end: region.end + 2 * length }, seconds, 0),
    });
  else if (region.start < range.start || region.end > range.end) panBy(timeAt(0.5, region) - timeAt(0.5, range));
  player?.pause();
  clearSelection();
  select(region);
  seek(region.start);
}

export function step({ regions, selected }: Editing, by: 1 | -1): void {
  const { playhead } = useTimeline.getState();
  const near =
    by === 1 ? regions.find(({ end }) => end > playhead) : regions.findLast(({ start }) => start <= playhead);
  goTo(selected ? regions[regions.indexOf(selected) + by] : near);
}

/** The keys of the Split view. They are taken before the window's own, so that Ctrl+Z can undo a change to the draft. */
export function useSplitKeys({ id, seconds }: RecordingView, editing: Editing): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const key = event.key.toLowerCase();
    if (isTaken(event) || event.altKey) return;
    if (event.ctrlKey || event.metaKey) {
      const direction = key === 'y' || event.shiftKey ? 'redo' : 'undo';
      if (key === 'enter') void editing.accept();
      if (key === 'enter' || (editing.mode === 'detected' && 'zy'.includes(key) && stepDraft(id, direction)))
        event.preventDefault();
      return;
    }
    if ((key === ' ' || key === 'enter') && isControl(event.target)) return;
    const { selected } = editing;
    const { playhead, range, selection, leastSpan } = useTimeline.getState();
    const framed = selection ?? selected;
    const once = (act: () => unknown) => () => event.repeat || act();
    const actions: Record<string, () => unknown> = {
      ' ': once(() => togglePlay(id)),
      enter: once(() => selected && playSpan(selected.start, selected.end)),
      arrowdown: () => step(editing, 1),
      arrowup: () => step(editing, -1),
      arrowleft: () => nudge(-1, event.shiftKey),
      arrowright: () => nudge(1, event.shiftKey),
      pagedown: () => panBy(spanOf(range) * 0.9),
      pageup: () => panBy(-spanOf(range) * 0.9),
      home: () => seek(0),
      end: () => seek(seconds),
      s: once(editing.split),
      m: once(() => editing.merge(event.shiftKey ? 'previous' : 'next')),
      c: once(editing.add),
      delete: once(editing.remove),
      backspace: once(editing.remove),
      i: once(() => selected && editing.move(selected, { start: playhead })),
      o: once(() => selected && editing.move(selected, { end: playhead })),
      '+': zoomIn,
      '=': zoomIn,
      '-': zoomOut,
      '0': zoomToClip,
      z: () => framed && useTimeline.setState({ range: framing(framed, seconds, leastSpan) }),
      escape: () => (selection ? clearSelection() : select(null)),
    };
    if (!actions[key]) return;
    event.preventDefault();
    actions[key]();
  });

  // An undone trim is seen here, and must not lead to Clips.
  useEffect(() => takeHistorySteps((take) => void take()), []);
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKeyDown(event);
    document.addEventListener('keydown', listener);
    return () => document.removeEventListener('keydown', listener);
  }, []);
}
