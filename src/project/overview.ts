import type { Catalogue } from './catalogue.ts';
import { tallyCharacters } from './rows/character-counts.ts';
import { NOT_EXCLUDED, type Condition } from './filter.ts';
import type { Selection } from './rows/selection.ts';

/** One bar of a chart. `filter` selects exactly the clips that it counts. */
export interface Bar {
  label: string;
  clips: number;
  seconds: number;
  filter: Condition[];
}

export interface Breakdown {
  /** How many values there are. `bars` holds the largest 200; a label is empty where the value is not set. */
  distinct: number;
  bars: Bar[];
}

/** Covers the clips that pass the filter and are not excluded. */
export interface Overview {
  clips: number;
  seconds: number;
  words: number;
  /** Null until something has been measured. */
  duration: { min: number; median: number; mean: number; max: number } | null;
  /** Equal bins, `from` included and `to` not. A last bin with `to` null holds a long tail. */
  durations: (Bar & { from: number; to: number | null })[];
  speakers: Breakdown;
  splits: Breakdown;
  labels: Breakdown;
  sampleRates: Breakdown;
  channels: Breakdown;
  encodings: Breakdown;
  /** Every code point in the transcripts, commonest first. `label` is the character. */
  characters: (Bar & { occurrences: number })[];
}

const MOST_BARS = 200;
const TARGET_BINS = 40;
const brokenDown = ['speaker', 'split', 'label', 'sampleRate', 'channels', 'encoding'] as const;
type Group = Pick<Bar, 'clips' | 'seconds'> & { field: string; value: string; distinct: number };

/** A width of 1, 2 or 5 times a power of ten, in milliseconds. */
function binWidthMs(rangeSeconds: number): number {
  const rough = Math.max(1, (rangeSeconds * 1000) / TARGET_BINS);
  const power = 10 ** Math.floor(Math.log10(rough));
  return [1, 2, 5, 10].find((step) => step * power >= rough)! * power;
}

/** The value at `rank` in sorted order. It leaves none larger before that place, and none smaller after it. */
function select(values: Float64Array, rank: number): number {
  for (let low = 0, high = values.length - 1; low < high;) {
    const pivot = values[low + Math.floor(Math.random() * (high - low + 1))]!;
    let left = low;
    let right = high;
    while (left <= right) {
      while (values[left]! < pivot) left++;
      while (values[right]! > pivot) right--;
      if (left > right) break;
      const held = values[left]!;
      values[left++] = values[right]!;
      values[right--] = held;
    }
    if (rank <= right) high = right;
    else low = rank >= left ? left : high;
  }
  return values[rank]!;
}

function extentOf(seconds: Float64Array): { min: number; max: number; sum: number } {
  const extent = { min: Infinity, max: 0, sum: 0 };
  for (let at = 0; at < seconds.length; at++) {
    const length = seconds[at]!;
    if (length < extent.min) extent.min = length;
    if (length > extent.max) extent.max = length;
    extent.sum += length;
  }
  return extent;
}

/** Rounding first puts a duration that lies on an edge in the bin that the edge's own filter selects. */
const binOf = (seconds: number, widthMs: number) => Math.floor(Math.floor(seconds * 1e9 + 0.5) / (widthMs * 1e6));

/** The last of `bins` takes all that is longer. */
function fillBins(seconds: Float64Array, widthMs: number, first: number, bins: number) {
  const filled = { clipsIn: new Int32Array(bins), secondsIn: new Float64Array(bins) };
  for (let at = 0; at < seconds.length; at++) {
    const index = Math.min(binOf(seconds[at]!, widthMs) - first, bins - 1) | 0;
    filled.clipsIn[index]!++;
    filled.secondsIn[index]! += seconds[at]!;
  }
  return filled;
}

/** Reorders `seconds`, of which there must be at least one. The bars' filters hold only their bounds. */
function describeDurations(seconds: Float64Array): Pick<Overview, 'duration' | 'durations'> {
  const count = seconds.length;
  const { min, max, sum } = extentOf(seconds);
  const lowerMiddle = (count - 1) >> 1;
  const middle = select(seconds, lowerMiddle);
  const upperHalf = seconds.subarray(lowerMiddle);
  const tail = select(upperHalf, Math.ceil(count * 0.99) - 1 - lowerMiddle);
  const median = count % 2 === 1 ? middle : (middle + select(upperHalf, 1)) / 2;

  // A few very long clips must not squeeze all the others into one bar.
  const top = max > tail * 1.5 ? tail : max;
  const widthMs = binWidthMs(top - min);
  const edge = (bin: number) => (bin * widthMs) / 1000;
  const [first, overflow] = [binOf(min, widthMs), binOf(top, widthMs) + 1];
  const { clipsIn, secondsIn } = fillBins(seconds, widthMs, first, Math.min(binOf(max, widthMs), overflow) - first + 1);
  const durations = Array.from(clipsIn, (clips, index) => {
    const bin = first + index;
    const [from, to] = [edge(bin), bin === overflow ? null : edge(bin + 1)];
    const filter: Condition[] = [{ field: 'duration', op: '>=', values: [String(from)] }];
    if (to !== null) filter.push({ field: 'duration', op: '<', values: [String(to)] });
    const label = to === null ? `${from} s and over` : `${from}–${to} s`;
    return { label, from, to, clips, seconds: secondsIn[index]!, filter };
  });
  return { duration: { min, median, mean: sum / count, max }, durations };
}

/** The largest groups of each field. One pass over the clips serves them all. */
function groupsOf(catalogue: Catalogue, selection: Selection): Promise<Group[]> {
  const { where, parameters } = selection.sql();
  const largest = (field: string) => `(
    SELECT '${field}' AS field, coalesce("${field}"::VARCHAR, '') AS value, sum(members)::INTEGER AS clips,
      coalesce(sum(length), 0) AS seconds, (count(*) FILTER (value <> '') OVER ())::INTEGER AS "distinct"
    FROM alike GROUP BY value ORDER BY clips DESC, value LIMIT ${MOST_BARS})`;
  return catalogue.database.all(
    `WITH alike AS MATERIALIZED (
       SELECT ${brokenDown.join()}, count(*) AS members, sum(duration) AS length FROM clips WHERE NOT excluded AND ${where} GROUP BY ALL)
     FROM (${brokenDown.map(largest).join(' UNION ALL ')}) ORDER BY clips DESC, value`,
    parameters,
  );
}

/** `byNumber` is as `tallyCharacters` takes it, and `measured` has the lengths that are known. */
function withoutExcluded({ n, duration, excluded, least }: Selection, places: number) {
  const byNumber = new Float64Array(places - least).fill(-1);
  const measured = new Float64Array(n.length);
  let clips = 0;
  let known = 0;
  let seconds = 0;
  for (let at = 0; at < n.length; at++) {
    if (excluded[at] === 1) continue;
    const length = duration[at]!;
    clips++;
    byNumber[n[at]! - least] = length < 0 ? 0 : length;
    if (length >= 0) seconds += measured[known++] = length;
  }
  return { clips, seconds, least, byNumber, measured: measured.subarray(0, known) };
}

export async function overviewOf(catalogue: Catalogue, userFilter: Condition[]): Promise<Overview> {
  const [selection, { anyExcluded }] = await Promise.all([
    catalogue.list.selection(userFilter),
    catalogue.database.one<{ anyExcluded: boolean }>('SELECT count(*) > 0 AS anyExcluded FROM clips WHERE excluded'),
  ]);
  const barFilter = (...conditions: Condition[]) => (anyExcluded ? [...conditions, NOT_EXCLUDED] : conditions);

  // DuckDB groups on its own threads while the rest is summed here.
  const grouping = groupsOf(catalogue, selection);
  grouping.catch(() => {});
  await catalogue.database.underWay();
  const { clips, seconds, least, byNumber, measured } = withoutExcluded(selection, catalogue.count);
  const { words, characters } = await tallyCharacters(catalogue.characters, byNumber, least);
  const { duration, durations } = measured.length > 0 ? describeDurations(measured) : { duration: null, durations: [] };
  const groups = await grouping;

  function breakdown(field: (typeof brokenDown)[number], format = (value: string) => value): Breakdown {
    const rows = groups.filter((group) => group.field === field);
    const bars = rows.map(({ value, clips, seconds }) => ({
      label: value && format(value),
      clips,
      seconds,
      filter: barFilter({ field, op: '=', values: [value] }),
    }));
    return { distinct: rows[0]?.distinct ?? 0, bars };
  }

  return {
    clips,
    seconds,
    words,
    duration,
    durations: durations.map((bar) => ({ ...bar, filter: barFilter(...bar.filter) })),
    speakers: breakdown('speaker'),
    splits: breakdown('split'),
    labels: breakdown('label'),
    sampleRates: breakdown('sampleRate', (rate) => `${Number(rate) / 1000} kHz`),
    channels: breakdown('channels', (count) => ({ 1: 'Mono', 2: 'Stereo' })[count] ?? `${count} channels`),
    encodings: breakdown('encoding'),
    characters: characters.map(({ text, ...counts }) => ({
      label: text,
      ...counts,
      filter: barFilter({ field: 'char', op: '=', values: [text] }),
    })),
  };
}
