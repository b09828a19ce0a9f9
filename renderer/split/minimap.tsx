import { useCallback, type ComponentProps, type PointerEvent } from 'react';
import type { RecordingView } from '../../src/api/split-methods.ts';
import { panBy, seek, useTimeline } from '../clips/timeline/store.ts';
import { extentOf, spanOf, timeAt } from '../clips/timeline/time-range.ts';
import { ceilingFor } from '../clips/timeline/waveform-geometry.ts';
import { drawBands, drawWaveform } from './drawing.ts';
import { Plot } from './plot.tsx';
import type { Region } from './regions.ts';
import type { ScanSoFar } from './use-scan.ts';

/** A click on the whole of a recording this long also zooms in, to this much. */
const FIRST_ZOOM_SECONDS = 120;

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
export function Minimap({ recording: { seconds, sampleRateHz }, soFar, regions }: MinimapProps) {
  const draw = useCallback<ComponentProps<typeof Plot>['draw']>(
    (context, paintWith) => {
      const range = { start: 0, end: seconds };
      paintWith('--line-strong');
      drawWaveform(context, { range, sampleRateHz, scan: soFar?.scan }, ceilingFor(soFar?.peak ?? 1));
      paintWith('--accent');
      drawBands(context, range, regions, context.canvas.height - 3 * devicePixelRatio);
    },
    [seconds, sampleRateHz, soFar, regions],
  );

  function timeOf({ clientX, currentTarget }: PointerEvent): number {
    const { left, width } = currentTarget.getBoundingClientRect();
    return Math.max(0, Math.min(1, (clientX - left) / width)) * seconds;
  }
  function onPointer(event: PointerEvent) {
    const { type, currentTarget, pointerId } = event;
    if (type === 'pointerdown' && event.button === 0) {
      currentTarget.setPointerCapture(pointerId);
      if (seconds > FIRST_ZOOM_SECONDS && spanOf(useTimeline.getState().range) >= seconds)
        useTimeline.setState({ range: { start: 0, end: FIRST_ZOOM_SECONDS } });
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
