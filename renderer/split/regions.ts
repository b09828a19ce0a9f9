// Regions as the view has them, and the arithmetic of changing them. Lists are in the order of time.
import type { Segment } from '../../src/vad/segmenter.ts';

/** A segment that is not saved yet has no `id`. */
export interface Region extends Segment {
  id?: string;
  text?: string | null;
  excluded?: boolean;
}

/** Nothing is made shorter by hand. */
export const LEAST_SECONDS = 0.01;

export const lengthOf = ({ start, end }: Segment) => end - start;
export const overlaps = (a: Segment, b: Segment) => a.start < b.end && b.start < a.end;
export const byStart = (a: Segment, b: Segment) => a.start - b.start;

/** Of the regions that overlap `place`, the most like it. */
export function regionLike(regions: Region[], place: Segment | null): Region | undefined {
  if (!place) return undefined;
  const distance = ({ start, end }: Segment) => Math.abs(start - place.start) + Math.abs(end - place.end);
  return regions.filter((region) => overlaps(region, place)).sort((a, b) => distance(a) - distance(b))[0];
}

/** The shortest that holds this time. */
export function regionAt(regions: Region[], time: number): Region | undefined {
  return regions.filter(({ start, end }) => start <= time && time < end).sort((a, b) => lengthOf(a) - lengthOf(b))[0];
}

/** How far `place` can grow before it meets another region. One that it already overlaps does not hold it back. */
export function roomAround(others: Segment[], place: Segment, seconds: number): Segment {
  const slack = 1e-6;
  return others.reduce(
    (room, { start, end }) => ({
      start: end <= place.start + slack ? Math.max(room.start, end) : room.start,
      end: start >= place.end - slack ? Math.min(room.end, start) : room.end,
    }),
    { start: 0, end: seconds },
  );
}

/** `region` with one end at the wanted time, or with both moved together, as far as `room` allows. */
export function movedWithin(region: Segment, wanted: Partial<Segment>, room: Segment): Segment {
  const clamp = (value: number, least: number, most: number) => Math.max(least, Math.min(value, most));
  if (wanted.start !== undefined && wanted.end !== undefined) {
    const start = clamp(wanted.start, room.start, room.end - lengthOf(region));
    return { start, end: start + lengthOf(region) };
  }
  return wanted.start === undefined
    ? { start: region.start, end: clamp(wanted.end!, region.start + LEAST_SECONDS, room.end) }
    : { start: clamp(wanted.start, room.start, region.end - LEAST_SECONDS), end: region.end };
}

/** The first part of `wanted` that no region covers. */
export function freePart(regions: Segment[], wanted: Segment): Segment | null {
  let start = wanted.start;
  for (const region of [...regions, { start: wanted.end, end: wanted.end }]) {
    const end = Math.min(region.start, wanted.end);
    if (end - start >= LEAST_SECONDS) return { start, end };
    start = Math.max(start, region.end);
  }
  return null;
}

/** About twenty equal bins from 0, of a round width, that hold every length. */
export function lengthBins(regions: Region[], mostSeconds: number): { width: number; bins: Region[][] } {
  const longest = regions.reduce((most, region) => Math.max(most, lengthOf(region)), mostSeconds);
  const power = 10 ** Math.floor(Math.log10(longest / 24));
  const width = [1, 2, 5, 10].map((factor) => factor * power).find((each) => each * 24 >= longest)!;
  const bins = Array.from({ length: Math.ceil(longest / width) }, (): Region[] => []);
  for (const region of regions) bins[Math.min(bins.length - 1, Math.floor(lengthOf(region) / width))]!.push(region);
  return { width, bins };
}
