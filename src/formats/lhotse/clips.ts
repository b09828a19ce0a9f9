// Lhotse's cuts and supervisions as clips.
import { asRow, type Row } from '../json-rows.ts';
import { BadRow, tryRow } from '../manifest.ts';
import type { SourceBatch, SourceClip, StoredFeatures } from '../source.ts';
import { quote, readName, readSeconds, readText } from '../values.ts';
import { audioOf, type Media } from './media.ts';
import { listOf, stringOf } from './rows.ts';

export type { Media };

/** Lhotse's own allowance for rounding. */
const toleranceSeconds = 0.001;

/** What a supervision lies on. */
export interface Ground {
  recording?: Row;
  features?: Row;
  /** The time in the recording from which the supervision's start counts. */
  startSeconds: number;
  channel?: unknown;
  custom?: Row;
}

/** Adds a clip for each supervision of a cut, or one for a cut that has none. Throws a BadRow if the cut is unusable. */
export function addCut(batch: SourceBatch, file: string, line: number, row: Row, media: Media): void {
  const cut = withoutPadding(row);
  const ground: Ground = {
    recording: cut.recording ? asRow(cut.recording) : undefined,
    features: cut.features ? asRow(cut.features) : undefined,
    startSeconds: timeOf(cut, 'start'),
    channel: cut.channel,
    custom: cut.custom ? asRow(cut.custom) : undefined,
  };
  const supervisions = listOf(cut.supervisions, 'supervisions');
  for (const supervision of supervisions.length > 0
    ? supervisions
    : [{ id: row.id, start: 0, duration: cut.duration }]) {
    tryRow(batch, file, line, () => batch.clips.push(clipOf(asRow(supervision), ground, line, media)));
  }
}

/** Padding a cut makes it a mix with silence. The speech in such a mix is still just what its file holds. */
export function withoutPadding(cut: Row, depth = 0): Row {
  if (cut.type === 'PaddingCut') throw new BadRow(`The cut ${quote(cut.id)} is only padding, with no audio.`);
  if (cut.type !== 'MixedCut') return cut;
  const tracks = listOf(cut.tracks, 'tracks').map(asRow);
  const [track, ...others] = tracks.filter(
    (one) => !one.mute && (asRow(one.cut ?? null).type ?? one.type) !== 'PaddingCut',
  );
  if (
    !track ||
    others.length > 0 ||
    typeof track.snr === 'number' ||
    listOf(cut.transforms, 'transforms').length > 0 ||
    depth > 8
  )
    throw new BadRow(`The cut ${quote(cut.id)} is a mix, which no file holds. Save it with Lhotse's save_audios.`);
  return withoutPadding(asRow(track.cut), depth + 1);
}

/** The id of a supervision's clip. An export keeps the clip's own in `custom`. */
export function idOf(supervision: Row): string {
  const own = supervision.custom ? asRow(supervision.custom).clip_id : undefined;
  const id = stringOf(own ?? supervision.id, 'id');
  if (id === '') throw new BadRow('The id is empty.');
  return id;
}

export function clipOf(supervision: Row, ground: Ground, line: number, media: Media): SourceClip {
  const { recording, features } = ground;
  const id = idOf(supervision);
  const start = Number((ground.startSeconds + timeOf(supervision, 'start')).toFixed(9));
  const duration = timeOf(supervision, 'duration');
  if (start < -toleranceSeconds) throw new BadRow(`${quote(id)} starts at ${start} s, before its audio does.`);
  if (duration <= 0) throw new BadRow(`The duration of ${quote(id)} is ${duration}; it must be above 0.`);

  const audio = recording && audioOf(recording, [supervision.channel ?? ground.channel ?? 0].flat(), media);
  const stored = features && featuresOf(features, start, duration, media);
  if (!audio && !stored) {
    const storage = features
      ? `its features are stored as ${quote(features.storage_type ?? null)}, which Earmark does not read`
      : 'no features';
    throw new BadRow(`${quote(id)} has no recording, and ${storage}.`);
  }

  // The length of a whole recording is only a claim, to be checked against its file.
  const isWhole = !recording || (start <= 0 && Math.abs(duration - Number(recording.duration)) < 1e-5);
  const { split, label, ...custom }: Row = { ...ground.custom, ...asRow(supervision.custom ?? {}), clip_id: null };
  const { text, language, gender, alignment } = supervision;
  const extra = Object.entries({ language, gender, alignment, ...custom }).filter(
    ([, value]) => (value ?? null) !== null,
  );
  return {
    id,
    audio: audio?.path ?? null,
    ...(audio?.channel !== undefined && { channel: audio.channel }),
    ...(stored && { features: stored }),
    startSeconds: isWhole ? 0 : Math.max(0, start),
    durationSeconds: isWhole ? null : duration,
    statedSeconds: duration,
    text: readText(text),
    speaker: readName(supervision.speaker),
    split: readName(split),
    label: readName(label),
    line,
    extra: extra.length > 0 ? Object.fromEntries(extra) : null,
  };
}

/** The frames of a stored matrix that lie in a span of its recording. Null if the span is not all within it. */
function featuresOf(features: Row, start: number, duration: number, media: Media): StoredFeatures | null {
  const stored = media.features(features);
  if (!stored) return null;
  const hopSeconds = timeOf(features, 'frame_shift');
  const lead = start - timeOf(features, 'start');
  const tail = timeOf(features, 'duration') - lead - duration;
  if (hopSeconds <= 0 || lead < -toleranceSeconds || tail < -hopSeconds) return null;
  if (lead < toleranceSeconds && tail < toleranceSeconds) return { ...stored, hopSeconds };
  // Halves round up, as in Lhotse, whatever the division leaves in the last digit.
  const frames = (seconds: number) => Math.round(seconds / hopSeconds + 1e-6);
  const first = (stored.frameRange?.[0] ?? 0) + frames(lead);
  return { ...stored, hopSeconds, frameRange: [first, first + frames(duration)] };
}

function timeOf(row: Row, field: string): number {
  const seconds = readSeconds(row[field], field);
  if (seconds === null) throw new BadRow(`${quote(row.id ?? row.type ?? 'It')} has no ${field}.`);
  return seconds;
}
