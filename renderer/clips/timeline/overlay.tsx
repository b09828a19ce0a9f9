import { scaleLinear } from 'd3-scale';
import type { ModelInput } from '../../../src/api/responses.ts';
import { useScale } from '../../ui/scale.ts';
import { useTimeline } from './store.ts';
import {
  CLOCK_FROM_SECONDS,
  clockTicks,
  extentOf,
  formatClock,
  shareAt,
  spanOf,
  type TimeRange,
} from './time-range.ts';

const TICK_GAP_PX = 76;
const CLOCK_GAP_PX = 100;

function Line({ of }: { of: 'playhead' | 'pointer' }) {
  const share = useTimeline((timeline) => (timeline[of] === null ? -1 : shareAt(timeline[of], timeline.range)));
  return share >= 0 && share <= 1 && <div className={of} style={{ left: `${share * 100}%` }} />;
}

function Span({ className, part }: { className: string; part: TimeRange }) {
  const range = useTimeline((timeline) => timeline.range);
  const extent = extentOf(part, range);
  return extent && <div className={className} style={extent} />;
}

/** What runs across every lane: the audio that the recipe cuts off, the selection, the playhead and the pointer. */
export function Overlay({ kept }: { kept: ModelInput['kept'] }) {
  const seconds = useTimeline((timeline) => timeline.seconds);
  const selection = useTimeline((timeline) => timeline.selection);
  return (
    <>
      {kept && <Span className="cut" part={{ start: 0, end: kept.startSeconds }} />}
      {kept && <Span className="cut" part={{ start: kept.endSeconds, end: seconds }} />}
      {selection && <Span className="unselected" part={{ start: 0, end: selection.start }} />}
      {selection && <Span className="unselected" part={{ start: selection.end, end: seconds }} />}
      {selection && <Span className="selection" part={selection} />}
      <Line of="pointer" />
      <Line of="playhead" />
    </>
  );
}

export function TimeAxis({ width }: { width: number }) {
  const range = useTimeline((timeline) => timeline.range);
  const seconds = useTimeline((timeline) => timeline.seconds);
  const known = useTimeline((timeline) => timeline.id !== null);
  const scale = scaleLinear([range.start, range.end], [0, width]);
  const room = width / useScale();
  const count = Math.max(2, room / TICK_GAP_PX);
  const format = scale.tickFormat(count);
  const clock = seconds >= CLOCK_FROM_SECONDS && clockTicks(range, Math.max(2, room / CLOCK_GAP_PX));
  const zoomedIn = spanOf(range) < seconds;
  return (
    <div className="time-axis" role="img" aria-label={`From ${range.start.toFixed(2)} to ${range.end.toFixed(2)} s`}>
      {known &&
        (clock ? clock.times : scale.ticks(count)).map((time) => (
          <span key={time} style={{ left: scale(time) }}>
            {clock ? formatClock(time, clock.decimals) : `${format(time)} s`}
          </span>
        ))}
      {zoomedIn && <div className="view-position" style={extentOf(range, { start: 0, end: seconds })!} />}
    </div>
  );
}
