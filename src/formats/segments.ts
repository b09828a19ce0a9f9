import { BadRow } from './manifest.ts';
import type { ColumnMapping, SourceClip } from './source.ts';
import { parseClock, quote, readSeconds, tidySeconds } from './values.ts';

/** A row's times as it gives them: numbers, text, or null. One that its format does not have is undefined. */
export interface Times {
  offset?: unknown;
  end?: unknown;
  duration?: unknown;
}

/**
 * Sets a clip's times, and adds a segment's to its id. Only an offset or an end makes a row a segment. Without them,
 * its duration is a claim about the whole file.
 */
export function placeInTime(clip: SourceClip, times: Times, unit: ColumnMapping['timeUnit'] = 'seconds'): void {
  const read = (field: keyof Times, isBoundary = true) => readTime(times[field], field, unit, isBoundary);
  const end = read('end');
  const start = read('offset') ?? (end !== null && times.offset === undefined ? 0 : null);
  if (start === null && end !== null) throw new BadRow('The segment has an end but no start.');
  const stated = read('duration', start !== null && end === null);
  // Scripts write -1 where they do not know a length.
  clip.statedSeconds = stated !== null && stated >= 0 ? stated : null;
  if (start === null) return;

  if (start < 0) throw new BadRow(`The offset is ${start}, which is before the start of the audio.`);
  if (end !== null && end <= start) throw new BadRow(`The segment starts at ${start} s and ends at ${end} s.`);
  const duration = end === null ? stated : tidySeconds(end - start);
  if (duration !== null && duration <= 0)
    throw new BadRow(`The segment's duration is ${duration}; it must be above 0.`);
  if (start === 0 && duration === null) return;
  if (duration === null && times.end !== undefined) throw new BadRow('The segment has a start but no end.');
  clip.id += `@${tidySeconds(start)}-${duration === null ? 'end' : tidySeconds(start + duration)}`;
  clip.startSeconds = start;
  clip.durationSeconds = clip.statedSeconds = duration;
}

/** A segment's boundaries choose its audio, so one that can be read in two ways is refused. */
function readTime(value: unknown, field: string, unit: ColumnMapping['timeUnit'], isBoundary: boolean): number | null {
  if (typeof value === 'string') {
    const clock = value.includes(':') ? parseClock(value) : null;
    if (clock !== null) return clock;
    if (isBoundary && /^[1-9]\d{0,2},\d{3}$/.test(value.trim())) {
      const readings = `${value.replace(',', '.')} or ${value.replace(',', '')}`;
      throw new BadRow(`The ${field} ${quote(value)} may mean ${readings} ${unit}. Write it as one of these.`);
    }
  }
  const time = readSeconds(value, field);
  return time !== null && unit === 'milliseconds' ? time / 1000 : time;
}
