import { countText } from '../audit/text/tables.ts';
import type { Catalogue } from './catalogue.ts';
import { filterSql } from './filter-sql.ts';
import { NOT_EXCLUDED, type Condition, type FilterField } from './filter.ts';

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
const tally = 'count(*)::INTEGER AS clips, coalesce(sum(duration), 0) AS seconds';
type Tally = Pick<Bar, 'clips' | 'seconds'>;

/** A width of 1, 2 or 5 times a power of ten, in milliseconds. */
function binWidthMs(rangeSeconds: number): number {
  const rough = Math.max(1, (rangeSeconds * 1000) / TARGET_BINS);
  const power = 10 ** Math.floor(Math.log10(rough));
  return [1, 2, 5, 10].find((step) => step * power >= rough)! * power;
}

export async function overviewOf(catalogue: Catalogue, userFilter: Condition[]): Promise<Overview> {
  const { where, parameters } = filterSql([...userFilter, NOT_EXCLUDED]);
  const query = <Row>(sql: string) =>
    catalogue.database.all<Row>(`WITH chosen AS NOT MATERIALIZED (FROM clips WHERE ${where}) ${sql}`, parameters);

  const [summary] = await query<
    Tally & {
      excluded: number;
      min: number | null;
      median: number;
      mean: number;
      max: number;
      tail: number;
    }
  >(`
    SELECT ${tally}, min(duration) AS min,
      median(duration) AS median, avg(duration) AS mean, max(duration) AS max, quantile_disc(duration, 0.99) AS tail,
      (SELECT count(*) FROM clips WHERE excluded)::INTEGER AS excluded
    FROM chosen`);
  const { clips, seconds, min, median, mean, max, tail, excluded } = summary!;
  const barFilter = (...conditions: Condition[]) => (excluded > 0 ? [...conditions, NOT_EXCLUDED] : conditions);

  async function durations(shortest: number): Promise<Overview['durations']> {
    // A few very long clips must not squeeze all the others into one bar.
    const top = max > tail * 1.5 ? tail : max;
    const widthMs = binWidthMs(top - shortest);
    const edge = (bin: number) => (bin * widthMs) / 1000;
    // Rounding first puts a duration that lies on an edge in the bin that the edge's own filter selects.
    const binOf = (duration: number) => Math.floor(Math.round(duration * 1e9) / (widthMs * 1e6));
    const [first, overflow] = [binOf(shortest), binOf(top) + 1];
    const rows = await query<Tally & { bin: number }>(`
      SELECT least(floor(round(duration * 1e9) / ${widthMs * 1e6}), ${overflow})::DOUBLE AS bin, ${tally}
      FROM chosen WHERE duration IS NOT NULL GROUP BY bin`);
    return Array.from({ length: Math.max(...rows.map(({ bin }) => bin)) - first + 1 }, (_, index) => {
      const bin = first + index;
      const [from, to] = [edge(bin), bin === overflow ? null : edge(bin + 1)];
      const bounds: Condition[] = [{ field: 'duration', op: '>=', values: [String(from)] }];
      if (to !== null) bounds.push({ field: 'duration', op: '<', values: [String(to)] });
      const { clips = 0, seconds = 0 } = rows.find((row) => row.bin === bin) ?? {};
      return {
        label: to === null ? `${from} s and over` : `${from}–${to} s`,
        from,
        to,
        clips,
        seconds,
        filter: barFilter(...bounds),
      };
    });
  }

  async function breakdown(field: FilterField, format = (value: string) => value): Promise<Breakdown> {
    const rows = await query<Tally & { value: string; distinct: number }>(`
      SELECT coalesce("${field}"::VARCHAR, '') AS value, ${tally}, (count(*) FILTER (value <> '') OVER ())::INTEGER AS "distinct"
      FROM chosen GROUP BY value ORDER BY clips DESC, value LIMIT ${MOST_BARS}`);
    const bars = rows.map(({ value, clips, seconds }) => ({
      label: value && format(value),
      clips,
      seconds,
      filter: barFilter({ field, op: '=', values: [value] }),
    }));
    return { distinct: rows[0]?.distinct ?? 0, bars };
  }

  const { words, characters } = await countText(catalogue.scan(['text', 'duration'], [...userFilter, NOT_EXCLUDED]));

  return {
    clips,
    seconds,
    words,
    duration: min === null ? null : { min, median, mean, max },
    durations: min === null ? [] : await durations(min),
    speakers: await breakdown('speaker'),
    splits: await breakdown('split'),
    labels: await breakdown('label'),
    sampleRates: await breakdown('sampleRate', (rate) => `${Number(rate) / 1000} kHz`),
    channels: await breakdown('channels', (count) => ({ 1: 'Mono', 2: 'Stereo' })[count] ?? `${count} channels`),
    encodings: await breakdown('encoding'),
    characters: characters.map(({ text, ...counts }) => ({
      label: text,
      ...counts,
      filter: barFilter({ field: 'char', op: '=', values: [text] }),
    })),
  };
}
