// A recording is one channel of an audio file, or its mix, with the clips of one source that point into it.
import { UserError } from '../errors.ts';
import { NO_AUDIO, type Catalogue, type ClipRow } from '../project/catalogue.ts';
import { filterSql } from '../project/rows/filter-sql.ts';
import type { Condition } from '../project/filter.ts';
import type { ScannedAudio } from '../vad/scanner.ts';
import type { Segment } from '../vad/segmenter.ts';
import type { TranscriptRule } from '../vad/settings.ts';

const clipColumns = [
  ...(['n', 'place', 'source', 'id', 'key', 'audio', 'channel', 'start', 'spanSeconds', 'duration', 'text'] as const),
  ...(['speaker', 'label', 'split', 'excluded', 'problem', 'sampleRate', 'encoding', 'draftBy'] as const),
];
type Row = Pick<ClipRow, (typeof clipColumns)[number]> & {
  hidden: boolean;
  fileSamples: number | null;
  isChosen: boolean;
};

/** `isChosen`: it passes the filter that the recording was found by. */
export type RecordingClip = Row & Segment;

export interface Recording extends ScannedAudio {
  /** That of its first clip in the source. It goes on naming the recording after that clip has been cut. */
  id: string;
  source: number;
  sampleRateHz: number;
  sampleCount: number;
  /** Why the file cannot be read. */
  problem: string | null;
  /** In the order of time. */
  clips: RecordingClip[];
  /** The source's own clips, by their place, whether or not pieces stand for them. */
  wholes: Map<number, Segment>;
}

export interface RecordingSummary {
  id: string;
  path: string;
  channel: number | null;
  seconds: number;
  clips: number;
}

function recordingFrom(rows: Row[]): Recording {
  const [first] = rows.sort((a, b) => a.place - b.place || b.n - a.n) as [Row];
  const [sampleRateHz, sampleCount] = [first.sampleRate ?? 1, first.fileSamples ?? 0];
  const seconds = sampleCount / sampleRateHz;
  const clips = rows.map((row) => {
    const end = Math.min(seconds, row.start + (row.duration ?? row.spanSeconds ?? seconds));
    return Object.assign(row, { end });
  });
  return {
    id: first.id,
    source: first.source,
    path: first.audio!,
    channel: first.channel,
    encoding: first.encoding ?? '',
    sampleRateHz,
    sampleCount,
    seconds,
    problem: first.fileSamples === null ? first.problem : null,
    clips: clips.filter(({ hidden }) => !hidden).sort((a, b) => a.start - b.start || a.end - b.end),
    wholes: new Map(clips.filter(({ n }) => n >= 0).map((clip) => [clip.place, clip])),
  };
}

async function recordingsWhere({ database }: Catalogue, table: string, where: string, parameters: (string | number)[]) {
  const rows = await database.manyRows<Row>(
    [...clipColumns, 'hidden', 'fileSamples', 'isChosen'],
    `(WITH chosen AS (SELECT n, source, audio, channel FROM ${table} WHERE ${where})
      SELECT *, n IN (SELECT n FROM chosen) AS isChosen FROM listed SEMI JOIN chosen
        ON listed.source = chosen.source AND listed.audio = chosen.audio AND listed.channel IS NOT DISTINCT FROM chosen.channel
      WHERE n >= 0 OR NOT hidden OR n IN (SELECT n FROM chosen))`,
    parameters,
  );
  const groups = new Map<string, Row[]>();
  for (const row of rows.sort((a, b) => a.place - b.place)) {
    const key = `${row.source} ${row.channel} ${row.audio}`;
    if (!groups.get(key)?.push(row)) groups.set(key, [row]);
  }
  return [...groups.values()].map(recordingFrom);
}

/** Those with a clip that passes the filter, in the source's order. The dataset must have been measured. */
export function recordingsOf(catalogue: Catalogue, filter: Condition[]): Promise<Recording[]> {
  const { where, parameters } = filterSql(filter);
  return recordingsWhere(catalogue, 'clips', where, parameters);
}

/** The recording of the clip `id`, which may since have been cut. All of its clips count as chosen. */
export async function recordingOf(catalogue: Catalogue, id: string): Promise<Recording> {
  const [recording] = await recordingsWhere(catalogue, 'listed', 'id = $1', [id]);
  // An id that no clip has is refused there, with suggestions.
  if (!recording) await catalogue.get(id);
  if (!recording || recording.problem) throw new UserError('bad-clip', recording?.problem ?? NO_AUDIO);
  for (const clip of recording.clips) clip.isChosen = true;
  return recording;
}

/** The longest first. */
export async function listRecordings({ database }: Catalogue, filter: Condition[], limit: number) {
  const { where, parameters } = filterSql(filter);
  const rows = await database.all<RecordingSummary & { total: number }>(
    `SELECT arg_min(id, place) AS id, audio AS path, channel, any_value(fileSamples / sampleRate) AS seconds,
       count(*)::INTEGER AS clips, (count(*) OVER ())::INTEGER AS total
     FROM clips WHERE fileSamples IS NOT NULL AND ${where}
     GROUP BY source, audio, channel ORDER BY seconds DESC, min(place) LIMIT ${limit}`,
    parameters,
  );
  return { total: rows[0]?.total ?? 0, recordings: rows };
}

/** Why detection leaves a clip as it is. */
export function reasonToKeep(clip: RecordingClip, rule: TranscriptRule): 'excluded' | 'broken' | 'transcribed' | null {
  if (clip.excluded) return 'excluded';
  if (clip.problem !== null) return 'broken';
  return rule === 'keep' && clip.text?.trim() ? 'transcribed' : null;
}

/** Sorted segments, with those that overlap made one. */
function united(segments: Segment[]): Segment[] {
  const result: Segment[] = [];
  for (const { start, end } of segments) {
    const last = result.at(-1);
    if (last && start <= last.end + 1e-6) last.end = Math.max(last.end, end);
    else result.push({ start, end });
  }
  return result;
}

/** The parts of `whole` that none of the sorted `others` covers. */
function uncovered(whole: Segment, others: Segment[]): Segment[] {
  const parts: Segment[] = [];
  let from = whole.start;
  for (const { start, end } of [...others, { start: whole.end, end: whole.end }]) {
    if (Math.min(start, whole.end) > from) parts.push({ start: from, end: Math.min(start, whole.end) });
    from = Math.max(from, end);
  }
  return parts;
}

/** Clips that detection replaces together, and where it looks for their segments. */
export interface Target {
  clips: RecordingClip[];
  scopes: Segment[];
}

/**
 * A clip is cut within its own span. When all the pieces of a source's clip are chosen, detection starts over on that
 * clip's whole span, so that other settings can win back what an earlier split left out. Clips that stay are stepped around.
 */
export function targetsOf({ clips, wholes }: Recording, rule: TranscriptRule): Target[] {
  const families = new Map<number, RecordingClip[]>();
  for (const clip of clips)
    if (!reasonToKeep(clip, rule) && !families.get(clip.place)?.push(clip)) families.set(clip.place, [clip]);
  return [...families].flatMap(([place, family]): Target[] => {
    const whole = wholes.get(place);
    if (!whole || family[0]!.n >= 0 || !family.every(({ isChosen }) => isChosen))
      return family.filter(({ isChosen }) => isChosen).map((clip) => ({ clips: [clip], scopes: united([clip]) }));
    const members = new Set(family);
    const staying = clips.filter((clip) => !members.has(clip));
    const spans = united([whole, ...family].sort((a, b) => a.start - b.start));
    return [{ clips: family, scopes: spans.flatMap((span) => uncovered(span, staying)) }];
  });
}
