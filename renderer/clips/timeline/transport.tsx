import { ListMusic, Maximize2, Pause, Play, ScanSearch, ZoomIn, ZoomOut } from 'lucide-react';
import { usePreferences } from '../../state/preferences.ts';
import { IconButton } from '../../ui/controls.tsx';
import { togglePlay, useTimeline, zoomIn, zoomOut, zoomToClip, zoomToSelection } from './store.ts';
import { spanOf } from './time-range.ts';

function Clock() {
  const playhead = useTimeline((timeline) => timeline.playhead.toFixed(2));
  const seconds = useTimeline((timeline) => (timeline.id === null ? 0 : timeline.seconds).toFixed(2));
  return (
    <span className="number" role="timer" aria-label="Playhead">
      {playhead} <span className="faint">/ {seconds} s</span>
    </span>
  );
}

function Readout() {
  const text = useTimeline(({ pointer, reading, selection }) => {
    if (pointer !== null) return `${pointer.toFixed(3)} s${reading ? ` · ${reading}` : ''}`;
    if (!selection) return '';
    return `${selection.start.toFixed(3)} to ${selection.end.toFixed(3)} · ${spanOf(selection).toFixed(3)} s selected`;
  });
  return <span className="readout number truncate muted">{text}</span>;
}

/** Without an `id` there is nothing to play, and only the zoom is offered. */
export function Transport({ id }: { id: string | null }) {
  const playing = useTimeline((timeline) => timeline.playing);
  const selected = useTimeline((timeline) => timeline.selection !== null);
  const zoomedIn = useTimeline(({ range, seconds }) => spanOf(range) < seconds);
  const playOnSelect = usePreferences((preferences) => preferences.playOnSelect);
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
      {id !== null && (
        <IconButton
          icon={ListMusic}
          label="Play each clip when it is selected"
          aria-pressed={playOnSelect}
          onClick={() => usePreferences.setState({ playOnSelect: !playOnSelect })}
        />
      )}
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
