import { AudioError } from '../../audio/errors.ts';
import { SEGMENT_TOLERANCE_SECONDS, spanSamples } from '../../audio/span.ts';
import { formatDuration } from '../../units.ts';
import type { Catalogue, ClipMeasurement, ClipRow } from '../catalogue.ts';

const clipColumns = ['audio', 'start', 'spanSeconds', 'statedSeconds', 'channel', 'editedSeconds'] as const;
type ClipToMeasure = Pick<ClipRow, 'n' | (typeof clipColumns)[number]>;

/** Measures the spans that edits have made or changed, from what is already known of their files. */
export async function measureEditedSpans(catalogue: Catalogue): Promise<void> {
  const ofFile = ['sampleRate', 'channels', 'encoding', 'fileSamples', 'problem', 'problemCode'] as const;
  const clips = await catalogue.database.manyRows<ClipToMeasure & Required<ClipMeasurement>>(
    ['n', ...clipColumns, ...ofFile],
    `(SELECT ${['n', ...clipColumns].map((name) => `clip.${name}`).join(', ')}, ${ofFile.map((name) => `whole.${name}`).join(', ')}
      FROM listed clip JOIN listed whole ON whole.n = clip.place WHERE clip.unmeasured AND clip.audio IS NOT NULL)`,
  );
  if (clips.length === 0) return;
  await catalogue.applyMeasurements(
    clips.map((clip) => {
      const { n, sampleRate, channels, encoding, fileSamples, problem, problemCode } = clip;
      return fileSamples === null
        ? { n, problem, problemCode }
        : measureSpan(clip, { n, sampleRate, channels, encoding, fileSamples });
    }),
  );
  await catalogue.database.all('UPDATE listed SET unmeasured = false WHERE unmeasured');
}

export type FileFormat = Required<Pick<ClipMeasurement, 'n' | 'sampleRate' | 'channels' | 'encoding' | 'fileSamples'>>;

export function measureSpan(clip: Omit<ClipToMeasure, 'audio'>, format: FileFormat): ClipMeasurement {
  const { sampleRate: sampleRateHz, channels, fileSamples: sampleCount } = format;
  const span = { startSeconds: clip.start, durationSeconds: clip.spanSeconds };
  if (
    clip.editedSeconds !== null &&
    Math.abs(sampleCount / sampleRateHz - clip.editedSeconds) > SEGMENT_TOLERANCE_SECONDS
  ) {
    const [then, now] = [clip.editedSeconds, sampleCount / sampleRateHz].map(formatDuration);
    return {
      ...format,
      problemCode: 'audio-changed',
      problem: `It was cut or levelled when its file lasted ${then}, and the file now lasts ${now}.`,
    };
  }
  if ((clip.channel ?? 0) >= channels) {
    return {
      ...format,
      problemCode: 'segment-out-of-range',
      problem: `It names channel ${clip.channel}, counted from 0, of a file that has ${channels}.`,
    };
  }
  try {
    const duration = spanSamples(span, { sampleRateHz, sampleCount }).sampleCount / sampleRateHz;
    return {
      n: format.n,
      sampleRate: sampleRateHz,
      channels,
      encoding: format.encoding,
      fileSamples: sampleCount,
      duration,
    };
  } catch (error) {
    if (!(error instanceof AudioError)) throw error;
    return { ...format, problemCode: error.code, problem: error.message };
  }
}
