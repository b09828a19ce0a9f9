import { useCallback, useLayoutEffect, type ComponentProps, type PointerEvent } from 'react';
import type { RecordingView } from '../../src/api/split-methods.ts';
import { panBy, seek, useTimeline } from '../clips/timeline/store.ts';
import { extentOf, spanOf, timeAt } from '../clips/timeline/time-range.ts';
import { drawActivity, drawBands } from './drawing.ts';
import { Plot } from './plot.tsx';
import type { Region } from './regions.ts';
import type { ScanSoFar } from './use-scan.ts';

/** A long recording opens on this much. When all of it is in view, a click on the minimap zooms back in. */
const FIRST_ZOOM_SECONDS = 120;

function zoomInFromWhole(): void {
  const { range, seconds } = useTimeline.getState();
  if (seconds > 2 * FIRST_ZOOM_SECONDS && spanOf(range) >= seconds)
    useTimeline.setState({ range: { start: 0, end: FIRST_ZOOM_SECONDS } });
}

function Marks({ seconds }: { seconds: number }) {
  const range = useTimeline((timeline) => timeline.range);
  const playhead = useTimeline((timeline) => timeline.playhead);
  return (
    <>
      <div className="minimap-window" style={extentOf(range, { start: 0, end: seconds }) ?? undefined} />
      <div className="minimap-playhead" style={{ left: `${(100 * playhead) / seconds}%` }} />
    </>
  );
}

interface MinimapProps {
  recording: RecordingView;
  soFar: ScanSoFar | null;
  regions: Region[];
}

/** The whole recording. A press or a drag brings the view there, and letting go seeks. */
export function Minimap({ recording: { id, seconds, sampleRateHz }, soFar, regions }: MinimapProps) {
  const draw = useCallback<ComponentProps<typeof Plot>['draw']>(
    (context, paintWith) => {
      const range = { start: 0, end: seconds };
      paintWith('--line-strong');
      drawActivity(context, { range, sampleRateHz, scan: soFar?.scan });
      paintWith('--accent');
      drawBands(context, range, regions, context.canvas.height - 3 * devicePixelRatio);
    },
    [seconds, sampleRateHz, soFar, regions],
  );

  const isOnAxis = useTimeline((timeline) => timeline.id === id);
  useLayoutEffect(() => void (isOnAxis && zoomInFromWhole()), [isOnAxis]);

  function timeOf({ clientX, currentTarget }: PointerEvent): number {
    const { left, width } = currentTarget.getBoundingClientRect();
    return Math.max(0, Math.min(1, (clientX - left) / width)) * seconds;
  }
  function onPointer(event: PointerEvent) {
    const { type, currentTarget, pointerId } = event;
    if (type === 'pointerdown' && event.button === 0) {
      currentTarget.setPointerCapture(pointerId);
      zoomInFromWhole();
    }
    if (!currentTarget.hasPointerCapture(pointerId)) return;
    panBy(timeOf(event) - timeAt(0.5, useTimeline.getState().range));
    if (type === 'pointerup') seek(timeOf(event));
  }
  return (
    <div className="minimap" onPointerDown={onPointer} onPointerMove={onPointer} onPointerUp={onPointer}>
      <Plot label="Whole recording" draw={draw} />
      <Marks seconds={seconds} />
    </div>
  );
}
