// Audio fixes. Each becomes an instruction on the clip, which is carried out whenever the clip is decoded.
import type { Audit } from '../audit/audit.ts';
import type { SignalMeasures } from '../audit/signal/measures.ts';
import type { Change, ClipEdits } from '../project/changes.ts';
import { trimChanges } from '../project/cuts.ts';
import { formatDuration } from '../units.ts';
import type { ClipToFix, Outcome } from './outcome.ts';
import type { AudioFix } from './schema.ts';

/** Resampling and lossy codecs overshoot a little, so a gain stops short of full scale. */
const CEILING_DBFS = -1;
/** Changes smaller than these are not worth an edit, which also makes a second run of a fix do nothing. */
const LEAST_GAIN_DB = 0.1;
const LEAST_TRIM_SECONDS = 0.05;
const LEAST_OFFSET = 1e-4;

const UNUSABLE: Outcome = { remark: 'left alone, because the audio has an error' };
const decibels = (ratio: number) => 20 * Math.log10(ratio);
const lufs = (value: number) => `${value.toFixed(1)} LUFS`;
const channelName = (channel: number | null) => (channel === null ? 'all channels mixed' : `channel ${channel}`);

export const needsMeasures = (fix: AudioFix) =>
  fix.kind === 'channel' ? fix.channel === 'loudest' : fix.kind !== 'real-duration' && fix.kind !== 'reset-audio';

/** `audit` is there if `needsMeasures`. */
export function fixAudio(fix: AudioFix, clip: ClipToFix, edits: ClipEdits, audit: Audit | null): Outcome {
  if (fix.kind === 'reset-audio') return reset(clip, edits);
  if (fix.kind === 'real-duration') return takeRealDuration(clip);
  const measures = audit?.clips.get(clip.n)?.analysis?.measures;
  if (fix.kind === 'channel')
    return pickChannel(clip, edits, fix.channel === 'loudest' ? measures?.loudestChannel : fix.channel);
  if (!measures) return UNUSABLE;
  if (fix.kind === 'remove-offset') return removeOffset(clip, measures);
  if (fix.kind === 'loudness') return normalise(clip, measures, fix.targetLufs ?? audit.norms.signal.medianLufs);
  // New ends would hide that the audio is shorter than its transcript was written for.
  const isCutShort = audit.of(clip.n).some(({ observation }) => observation.code === 'duration-mismatch');
  return isCutShort ? UNUSABLE : trim(clip, measures, fix.keepSeconds);
}

function trim(clip: ClipToFix, { sound }: SignalMeasures, keepSeconds: number): Outcome {
  if (!sound) return { remark: 'left alone, because no sound stands out from the background' };
  const seconds = clip.duration!;
  const worthCutting = (length: number) => (length < LEAST_TRIM_SECONDS ? 0 : length);
  const [head, tail] = [
    worthCutting(sound.startSeconds - keepSeconds),
    worthCutting(seconds - sound.endSeconds - keepSeconds),
  ];
  if (head + tail === 0) return null;
  return {
    changes: trimChanges(clip, { startSeconds: clip.start + head, endSeconds: clip.start + seconds - tail }),
    before: formatDuration(seconds),
    after: `${formatDuration(seconds - head - tail)}, less ${head.toFixed(2)} s at the start and ${tail.toFixed(2)} s at the end`,
  };
}

function normalise(clip: ClipToFix, measures: SignalMeasures, targetLufs: number | null): Outcome {
  if (measures.lufs === null || targetLufs === null) return { remark: 'left alone, being silent' };
  const wantedDb = targetLufs - measures.lufs;
  const peakDbfs = decibels(measures.peak);
  // A clip that is already between the ceiling and full scale is not made quieter for that alone.
  const roomDb = peakDbfs > 0 ? CEILING_DBFS - peakDbfs : Math.max(0, CEILING_DBFS - peakDbfs);
  const stepDb = Math.min(wantedDb, roomDb);
  const remark =
    wantedDb - stepDb >= LEAST_GAIN_DB
      ? `kept under the target, so that no peak passes ${CEILING_DBFS} dBFS`
      : undefined;
  if (Math.abs(stepDb) < LEAST_GAIN_DB) return { remark };
  const from = clip.gainDb ?? 0;
  return {
    changes: [{ clip: clip.key, field: 'gainDb', from, to: Number((from + stepDb).toFixed(2)) }],
    before: lufs(measures.lufs),
    after: lufs(measures.lufs + stepDb),
    remark,
  };
}

function removeOffset(clip: ClipToFix, { dcOffset }: SignalMeasures): Outcome {
  if (Math.abs(dcOffset) < LEAST_OFFSET) return null;
  // It was measured after the gain, and is taken off before it.
  const from = clip.dcOffset ?? 0;
  const to = Number((from + dcOffset / 10 ** ((clip.gainDb ?? 0) / 20)).toPrecision(6));
  return {
    changes: [{ clip: clip.key, field: 'dcOffset', from, to }],
    before: `offset ${dcOffset.toFixed(4)}`,
    after: 'none',
  };
}

function pickChannel(clip: ClipToFix, edits: ClipEdits, to: number | 'mix' | undefined): Outcome {
  if (clip.channels === 1 && clip.channel === null) return null;
  if (to === undefined || clip.channels === null) return UNUSABLE;
  const channel = to === 'mix' ? null : to;
  if (channel === clip.channel) return null;
  if ((channel ?? 0) >= clip.channels) return { remark: `left alone, having no channel ${channel}` };
  // A gain and an offset were measured on the other channel, where the same gain may have been safe and here is not.
  const levels = levelResets(clip);
  return {
    changes: [{ clip: clip.key, field: 'channel', from: edits.channel ?? null, to }, ...levels],
    before: channelName(clip.channel),
    after: channelName(channel),
    remark: levels.length > 0 ? 'put back to the level of the file, since the gain was for another channel' : undefined,
  };
}

function takeRealDuration(clip: ClipToFix): Outcome {
  const { statedSeconds, spanSeconds, duration, start } = clip;
  if (
    !statedSeconds ||
    spanSeconds !== null ||
    duration === null ||
    Math.abs(duration - statedSeconds) < LEAST_TRIM_SECONDS
  )
    return null;
  return {
    changes: [{ clip: clip.key, field: 'span', from: { start, seconds: statedSeconds }, to: { start, seconds: null } }],
    before: formatDuration(statedSeconds),
    after: formatDuration(duration),
  };
}

function levelResets(clip: ClipToFix): Change[] {
  return (['gainDb', 'dcOffset'] as const).flatMap((field) =>
    clip[field] ? [{ clip: clip.key, field, from: clip[field], to: 0 }] : [],
  );
}

function reset(clip: ClipToFix, { span, channel, cutOf }: ClipEdits): Outcome {
  const changes = levelResets(clip);
  if (channel !== undefined) changes.push({ clip: clip.key, field: 'channel', from: channel, to: null });
  // A piece is nothing but its span.
  if (span && !cutOf) changes.push({ clip: clip.key, field: 'span', from: span, to: null });
  if (changes.length === 0) return null;
  const names: Record<string, string> = { gainDb: 'gain', dcOffset: 'offset', channel: 'channel', span: 'trim' };
  return { changes, before: changes.map(({ field }) => names[field]).join(', '), after: 'as in the source' };
}
