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

/** `leastSpan` is for an axis whose waveform comes in tiles, and so is not limited by the peaks. */
function allowedSpan(span: number, seconds: number, leastSpan?: number): number {
  leastSpan ??= Math.max(LEAST_SPAN_SECONDS, (seconds / PEAK_COLUMNS) * FEWEST_VISIBLE_PEAKS);
  return Math.min(seconds, Math.max(span, leastSpan));
}

function placed(start: number, span: number, seconds: number): TimeRange {
  const inside = Math.max(0, Math.min(start, seconds - span));
  return { start: inside, end: Math.min(seconds, inside + span) };
}

/** Magnifies by `factor`, keeping the time `anchor` where it is on screen. */
export function zoomed(
  range: TimeRange,
  factor: number,
  anchor: number,
  seconds: number,
  leastSpan?: number,
): TimeRange {
  const span = allowedSpan(spanOf(range) / factor, seconds, leastSpan);
  return placed(anchor - shareAt(anchor, range) * span, span, seconds);
}

export function panned(range: TimeRange, bySeconds: number, seconds: number): TimeRange {
  return placed(range.start + bySeconds, spanOf(range), seconds);
}

/** The view that shows `wanted` with a little room on each side. */
export function framing(wanted: TimeRange, seconds: number, leastSpan?: number): TimeRange {
  const span = allowedSpan(spanOf(wanted) * 1.1, seconds, leastSpan);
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

/** From this length on, an axis shows minutes and hours. */
export const CLOCK_FROM_SECONDS = 180;

/** "2:05.30", "1:02:05". */
export function formatClock(time: number, decimals: number): string {
  const [whole, fraction] = time.toFixed(decimals).split('.');
  const [hours, minutes, seconds] = [Math.floor(+whole! / 3600), Math.floor(+whole! / 60) % 60, +whole! % 60];
  const two = (value: number) => String(value).padStart(2, '0');
  return `${hours > 0 ? `${hours}:${two(minutes)}` : minutes}:${two(seconds)}${fraction ? `.${fraction}` : ''}`;
}

/** Reads "125.3", "2:05.3" or "1:02:05". */
export function parseClock(text: string): number | undefined {
  if (!/^(\d+:){0,2}(\d+\.?\d*|\.\d+)$/.test(text.trim())) return undefined;
  return text.split(':').reduce((sum, part) => sum * 60 + Number(part), 0);
}

const CLOCK_STEPS = [10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200];

/** About `count` round times in the range, and the decimals that tell them apart. */
export function clockTicks(range: TimeRange, count: number): { times: number[]; decimals: number } {
  const least = spanOf(range) / count;
  const power = least > 7200 ? 3600 * 10 ** Math.floor(Math.log10(least / 3600)) : 10 ** Math.floor(Math.log10(least));
  const steps = least > 10 && least <= 7200 ? CLOCK_STEPS : [1, 2, 5, 10].map((factor) => factor * power);
  const step = steps.find((each) => each >= least)!;
  const first = Math.ceil(range.start / step);
  const times = Array.from({ length: Math.floor(range.end / step) - first + 1 }, (_, at) => (first + at) * step);
  return { times, decimals: Math.max(0, -Math.floor(Math.log10(step) + 1e-9)) };
}
