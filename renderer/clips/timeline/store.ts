import { create } from 'zustand';
import { notifyError } from '../../state/notices.ts';
import { between, following, framing, panned, spanOf, timeAt, zoomed, type TimeRange } from './time-range.ts';

/** The part of wavesurfer.js that the timeline needs. A long recording is played by another. */
export interface Player {
  play(from: number, to?: number): Promise<void>;
  pause(): void;
  isPlaying(): boolean;
  setTime(time: number): void;
}

/** The one time axis that every lane shares. */
interface Timeline {
  /** The clip that the axis measures, and its length. */
  id: string | null;
  seconds: number;
  /** How far it zooms in, where that is not set by the clip's peaks. */
  leastSpan?: number;
  range: TimeRange;
  selection: TimeRange | null;
  playhead: number;
  playing: boolean;
  /** Null until the clip's audio has loaded. */
  player: Player | null;
  /** A clip that was asked to play before its audio had loaded. */
  pendingPlay: string | null;
  /** The time under the pointer, and what the lane there holds. */
  pointer: number | null;
  reading: string | null;
}

const ZOOM_STEP = 2;

const startOf = (id: string | null, seconds: number) => ({
  id,
  seconds,
  range: { start: 0, end: seconds },
  selection: null,
  playhead: 0,
  playing: false,
  player: null,
  pointer: null,
  reading: null,
});

export const useTimeline = create<Timeline>(() => ({ ...startOf(null, 1), pendingPlay: null }));
const { getState, setState } = useTimeline;

export function startClip(id: string | null, seconds = 1, leastSpan?: number): void {
  getState().player?.pause();
  setState({ ...startOf(id, seconds), leastSpan });
}

export function stopPlaying(): void {
  getState().player?.pause();
  setState({ pendingPlay: null });
}

export function attachPlayer(id: string, player: Player, playAtOnce: boolean): void {
  if (getState().id !== id) return;
  const wanted = playAtOnce || getState().pendingPlay === id;
  setState({ player });
  if (wanted) togglePlay(id);
}

/** Plays the selection if there is one, and otherwise from the playhead. */
export function togglePlay(clipId: string): void {
  const { id, player, selection, playhead, seconds } = getState();
  if (!player || id !== clipId) return setState({ pendingPlay: clipId });
  setState({ pendingPlay: null });
  if (player.isPlaying()) return player.pause();
  const { start, end } = selection ?? { start: 0, end: seconds };
  const from = playhead >= start && playhead < end - 0.02 ? playhead : start;
  playSpan(from, selection?.end);
}

/** Without `to`, plays to the end. */
export function playSpan(from: number, to?: number): void {
  getState()
    .player?.play(from, to)
    .catch((error: Error) => {
      // A browser refuses to play before the first click or key press, which only play-on-select can run into.
      if (error.name !== 'NotAllowedError') notifyError(`The audio could not be played: ${error.message}`);
    });
}

export function followPlayback(playhead: number): void {
  const { range, seconds, playing } = getState();
  setState({ playhead, range: playing ? following(range, Math.min(playhead, seconds), seconds) : range });
}

export function seek(time: number): void {
  const { player, range, seconds } = getState();
  const playhead = Math.max(0, Math.min(time, seconds));
  setState({ playhead, range: following(range, playhead, seconds) });
  player?.setTime(playhead);
}

/** Moves the playhead by a fortieth of the view, and with `extend` drags the selection's end along. */
export function nudge(direction: 1 | -1, extend: boolean): void {
  const { playhead, range, selection } = getState();
  const anchor = !selection ? playhead : playhead < timeAt(0.5, selection) ? selection.end : selection.start;
  seek(playhead + (direction * spanOf(range)) / 40);
  const swept = between(anchor, getState().playhead);
  setState({ selection: extend && spanOf(swept) > 1e-6 ? swept : null });
}

/** Without an anchor, zooms on the selection, or on the playhead once it has been placed, or on the middle. */
export function zoomBy(factor: number, anchor?: number): void {
  const { range, seconds, selection, playhead, leastSpan } = getState();
  const focus = selection ? timeAt(0.5, selection) : playhead;
  anchor ??= focus > range.start && focus < range.end ? focus : timeAt(0.5, range);
  setState({ range: zoomed(range, factor, anchor, seconds, leastSpan) });
}

export const zoomIn = () => zoomBy(ZOOM_STEP);
export const zoomOut = () => zoomBy(1 / ZOOM_STEP);
export const zoomToClip = () => setState(({ seconds }) => ({ range: { start: 0, end: seconds } }));
export const clearSelection = () => setState({ selection: null });

export function zoomToSelection(): void {
  const { selection, seconds, leastSpan } = getState();
  if (selection) setState({ range: framing(selection, seconds, leastSpan) });
}

export function panBy(bySeconds: number): void {
  setState(({ range, seconds }) => ({ range: panned(range, bySeconds, seconds) }));
}
