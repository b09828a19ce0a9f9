import { formatDuration, formatNumber, secondsToSamples } from '../units.ts';
import { AudioError } from './errors.ts';

/** How far a segment may run past its recording and count as rounding. It covers the padding of a few MP3 frames. */
export const SEGMENT_TOLERANCE_SECONDS = 0.1;

/** The most samples that one span may hold, before or after resampling: 512 MiB of float32, or 2.3 h at 16 kHz. */
export const MAX_SPAN_SAMPLES = 2 ** 27;

export const MIN_SAMPLE_RATE_HZ = 1000;
export const MAX_SAMPLE_RATE_HZ = 768_000;

export interface TimeSpan {
  startSeconds: number;
  /** Null runs to the end of the recording. */
  durationSeconds: number | null;
}

export interface ChannelSpan extends TimeSpan {
  /** The one channel to use, from 0. Without it, all are averaged. */
  channel?: number | null;
  /** Decodes on from the last span of this file, if that ended shortly before this one, instead of seeking. */
  readsOn?: boolean;
  /** Other spans of the file will follow in any order, so a full seek index is worth its memory. */
  roams?: boolean;
  /** A lower limit than MAX_SPAN_SAMPLES. */
  mostSamples?: number;
}

/** The channel that a span asks for, or null for the average of all. */
export function spanChannel({ channel = null }: Pick<ChannelSpan, 'channel'>, channels: number): number | null {
  if (channel === null || (Number.isInteger(channel) && channel >= 0 && channel < channels)) return channel;
  const present = channels === 1 ? 'only channel 0' : `channels 0 to ${channels - 1}`;
  throw new AudioError('segment-out-of-range', `The clip is on channel ${channel}, but the audio has ${present}.`);
}

const seconds = (value: number) => `${value.toFixed(3)} s`;

/** The samples that a span covers: always at least one, and never past the end. */
export function spanSamples(
  { startSeconds, durationSeconds }: TimeSpan,
  info: { sampleRateHz: number; sampleCount: number },
): { startSample: number; sampleCount: number } {
  const refuse = (message: string) => new AudioError('segment-out-of-range', message);
  const length = () => seconds(info.sampleCount / info.sampleRateHz);
  const startSample = secondsToSamples(startSeconds, info.sampleRateHz);
  if (!(startSample >= 0 && startSample < info.sampleCount)) {
    throw refuse(`The segment starts at ${seconds(startSeconds)}, outside the audio, which lasts ${length()}.`);
  }
  const available = info.sampleCount - startSample;
  if (durationSeconds === null) return { startSample, sampleCount: available };

  const wanted = secondsToSamples(durationSeconds, info.sampleRateHz);
  if (!(wanted > 0)) throw refuse(`The segment lasts ${seconds(durationSeconds)}, which is less than one sample.`);
  if (wanted - available > secondsToSamples(SEGMENT_TOLERANCE_SECONDS, info.sampleRateHz)) {
    throw refuse(`The segment ends at ${seconds(startSeconds + durationSeconds)}, but the audio lasts ${length()}.`);
  }
  return { startSample, sampleCount: Math.min(wanted, available) };
}

export function resampledCount(count: number, fromHz: number, toHz: number): number {
  return Math.ceil((count * toHz) / fromHz);
}

export function checkSpanLength(sampleCount: number, sampleRateHz: number, mostSamples = MAX_SPAN_SAMPLES): void {
  if (sampleCount <= mostSamples) return;
  throw new AudioError(
    'too-long',
    `The clip lasts ${formatDuration(sampleCount / sampleRateHz)} or more, but at ${formatNumber(sampleRateHz)} Hz ` +
      `the limit is ${formatDuration(mostSamples / sampleRateHz)}. Split it into segments.`,
  );
}

export function checkSampleRate(sampleRateHz: number): void {
  if (Number.isInteger(sampleRateHz) && sampleRateHz >= MIN_SAMPLE_RATE_HZ && sampleRateHz <= MAX_SAMPLE_RATE_HZ)
    return;
  throw new AudioError(
    'undecodable',
    `The file states a sample rate of ${formatNumber(sampleRateHz)} Hz; rates from ` +
      `${formatNumber(MIN_SAMPLE_RATE_HZ)} to ${formatNumber(MAX_SAMPLE_RATE_HZ)} Hz can be read.`,
  );
}
