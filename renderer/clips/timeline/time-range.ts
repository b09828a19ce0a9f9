/** Seconds into the clip. */
export interface TimeRange {
  start: number;
  end: number;
}

/** How finely the waveform's peaks are asked for, which is also how far the axis can zoom. */
export const PEAK_COLUMNS = 64_000;
const FEWEST_VISIBLE_PEAKS = 400;
const LEAST_SPAN_SECONDS = 0.02;

export const spanOf = ({ start, end }: TimeRange) => end - start;
export const timeAt = (share: number, range: TimeRange) => range.start + share * spanOf(range);
/** 0 at the left edge and 1 at the right. */
export const shareAt = (time: number, range: TimeRange) => (time - range.start) / spanOf(range);
export const between = (a: number, b: number): TimeRange => ({ start: Math.min(a, b), end: Math.max(a, b) });

function allowedSpan(span: number, seconds: number): number {
  return Math.min(seconds, Math.max(span, LEAST_SPAN_SECONDS, (seconds / PEAK_COLUMNS) * FEWEST_VISIBLE_PEAKS));
}

function placed(start: number, span: number, seconds: number): TimeRange {
  const inside = Math.max(0, Math.min(start, seconds - span));
  return { start: inside, end: Math.min(seconds, inside + span) };
}

/** Magnifies by `factor`, keeping the time `anchor` where it is on screen. */
export function zoomed(range: TimeRange, factor: number, anchor: number, seconds: number): TimeRange {
  const span = allowedSpan(spanOf(range) / factor, seconds);
  return placed(anchor - shareAt(anchor, range) * span, span, seconds);
}

export function panned(range: TimeRange, bySeconds: number, seconds: number): TimeRange {
  return placed(range.start + bySeconds, spanOf(range), seconds);
}

/** The view that shows `wanted` with a little room on each side. */
export function framing(wanted: TimeRange, seconds: number): TimeRange {
  const span = allowedSpan(spanOf(wanted) * 1.1, seconds);
  return placed(timeAt(0.5, wanted) - span / 2, span, seconds);
}

/** The same view if `time` is in it, and otherwise the view turned like a page to show it. */
export function following(range: TimeRange, time: number, seconds: number): TimeRange {
  if (time >= range.start && time <= range.end) return range;
  return placed(time - spanOf(range) * (time > range.end ? 0.05 : 0.95), spanOf(range), seconds);
}

/** CSS that places the visible part of `part` within `range`, or null when none of it shows. */
export function extentOf(part: TimeRange, range: TimeRange): { left: string; width: string } | null {
  const left = Math.max(0, shareAt(part.start, range));
  const right = Math.min(1, shareAt(part.end, range));
  return right > left ? { left: `${left * 100}%`, width: `${(right - left) * 100}%` } : null;
}
