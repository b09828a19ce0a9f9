import { ListMusic, Maximize2, Pause, Play, ScanSearch, ZoomIn, ZoomOut } from 'lucide-react';
import type { ReactNode } from 'react';
import { usePreferences } from '../../state/preferences.ts';
import { IconButton } from '../../ui/controls.tsx';
import { togglePlay, useTimeline, zoomIn, zoomOut, zoomToClip, zoomToSelection } from './store.ts';
import { CLOCK_FROM_SECONDS, formatClock, spanOf } from './time-range.ts';

const isLong = (seconds: number) => seconds >= CLOCK_FROM_SECONDS;

function Clock() {
  const long = useTimeline(({ seconds }) => isLong(seconds));
  const playhead = useTimeline(({ playhead }) => (long ? formatClock(playhead, 2) : playhead.toFixed(2)));
  const length = useTimeline(({ id, seconds }) =>
    long ? formatClock(seconds, 0) : `${(id === null ? 0 : seconds).toFixed(2)} s`,
  );
  return (
    <span className="number" role="timer" aria-label="Playhead">
      {playhead} <span className="faint">/ {length}</span>
    </span>
  );
}

function Readout() {
  const text = useTimeline(({ pointer, reading, selection, seconds }) => {
    const at = (time: number, unit = '') => (isLong(seconds) ? formatClock(time, 3) : time.toFixed(3) + unit);
    if (pointer !== null) return `${at(pointer, ' s')}${reading ? ` · ${reading}` : ''}`;
    if (!selection) return '';
    return `${at(selection.start)} to ${at(selection.end)} · ${spanOf(selection).toFixed(3)} s selected`;
  });
  return <span className="readout number truncate muted">{text}</span>;
}

export function PlayOnSelect() {
  const playOnSelect = usePreferences((preferences) => preferences.playOnSelect);
  return (
    <IconButton
      icon={ListMusic}
      label="Play each clip when it is selected"
      aria-pressed={playOnSelect}
      onClick={() => usePreferences.setState({ playOnSelect: !playOnSelect })}
    />
  );
}

/** Without an `id` there is nothing to play, and only the zoom is offered. */
export function Transport({ id, children }: { id: string | null; children?: ReactNode }) {
  const playing = useTimeline((timeline) => timeline.playing);
  const selected = useTimeline((timeline) => timeline.selection !== null);
  const zoomedIn = useTimeline(({ range, seconds }) => spanOf(range) < seconds);
  return (
    <div className="transport row">
      {id !== null && (
        <IconButton
          kind="primary"
          icon={playing ? Pause : Play}
          label={playing ? 'Pause' : selected ? 'Play the selection' : 'Play'}
          keys="Space"
          onClick={() => togglePlay(id)}
        />
      )}
      <Clock />
      <Readout />
      {children}
      <IconButton icon={ZoomOut} label="Zoom out" keys="−" disabled={!zoomedIn} onClick={zoomOut} />
      <IconButton icon={ZoomIn} label="Zoom in" keys="+" onClick={zoomIn} />
      <IconButton
        icon={ScanSearch}
        label="Zoom to the selection"
        keys="Z"
        disabled={!selected}
        onClick={zoomToSelection}
      />
      <IconButton icon={Maximize2} label="Show the whole clip" keys="0" disabled={!zoomedIn} onClick={zoomToClip} />
    </div>
  );
}
