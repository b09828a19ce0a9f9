import type { Address } from '../kernels/kernels.ts';
import { formatNumber } from '../units.ts';
import { AudioError } from './errors.ts';
import type { ChannelSpan } from './span.ts';

export interface AudioInfo {
  /** Found from the content, never from the name: 'wav', 'sphere', 'flac', 'mp3', 'ogg', 'mp4', ... */
  container: string;
  /** FFmpeg's name for the codec: 'pcm_s16le', 'pcm_mulaw', 'flac', 'opus', ... */
  encoding: string;
  sampleRateHz: number;
  channels: number;
  /** Per channel, and what decoding gives rather than what a header claims. */
  sampleCount: number;
}

export interface MonoAudio {
  samples: Float32Array;
  sampleRateHz: number;
  /** How many the file has. */
  channels: number;
  /** As in `AudioInfo`. */
  encoding: string;
  /** True if the span is known to have covered every sample. */
  isWhole: boolean;
}

/** Sees a file of several channels before they are mixed, a run at a time: where each one's float32 samples start. */
export type ChannelWatcher = (channels: Address[], strideBytes: number, count: number) => void;

/** A recognised file. Usable while its `AudioFile` is open. */
export interface AudioSource {
  measure(): AudioInfo;
  decode(span: ChannelSpan, watch?: ChannelWatcher): MonoAudio;
}

/** A frame that the kernels do not take: damaged, out of place or of a rare kind. FFmpeg reads the file instead. */
export class IrregularAudio extends Error {}

export function noSamples(): AudioError {
  return new AudioError('no-samples', 'The audio file has a header but no samples.');
}

export function cutShort(promised: number, present: number, unit: 'samples' | 'bytes of audio'): AudioError {
  return new AudioError(
    'truncated',
    `The file is cut short: its header promises ${formatNumber(promised)} ${unit}, but it holds ${formatNumber(present)}.`,
  );
}

export function headerCutShort(sizeBytes: number): AudioError {
  return new AudioError('truncated', `The file ends inside its header, after ${formatNumber(sizeBytes)} bytes.`);
}
