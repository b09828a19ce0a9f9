import { useEffect } from 'react';
import { clearSelection, seek, useTimeline, zoomToSelection } from '../clips/timeline/store.ts';
import { shownId } from './actions.ts';
import type { Cursor } from './review.ts';

/** A few clipped samples cannot be heard without what is around them. */
const LEAST_SECONDS = 0.4;
/** A selection narrower than this share of the clip is zoomed to. */
const LEAST_SHARE = 0.03;

/** Selects the finding's moment on the timeline once that shows its clip, so that Space plays it. */
export function useMoment(cursor: Cursor | null): void {
  const id = shownId(cursor);
  const seconds = useTimeline((timeline) => (id !== null && timeline.id === id ? timeline.seconds : null));
  const span = cursor && !cursor.isSettled && !cursor.related ? cursor.finding.span : undefined;
  const [from, to] = [span?.startSeconds, span?.endSeconds];
  useEffect(() => {
    if (seconds === null || from === undefined || to === undefined || from > seconds) return;
    const length = Math.min(seconds, Math.max(to - from, LEAST_SECONDS));
    const start = Math.max(0, Math.min((from + to - length) / 2, seconds - length));
    useTimeline.setState({ selection: { start, end: start + length } });
    seek(start);
    if (length < LEAST_SHARE * seconds) zoomToSelection();
    return clearSelection;
  }, [id, seconds, from, to]);
}
