// Samples returned here are views of kernel memory, valid until the next decode; `slice()` them to keep them.
// A process therefore awaits one call at a time.
import { kernels } from '../kernels/kernels.ts';
import { addressOf, Scratch } from '../kernels/memory.ts';
import type { AudioFile } from './audio-file.ts';
import { identifyContainer } from './containers.ts';
import { readStored, type StoredSpan } from './decoded-store.ts';
import { openAudioFile } from './embedded.ts';
import { FfmpegSource } from './ffmpeg-source.ts';
import { loadFfmpeg } from './ffmpeg.ts';
import { flacSource, readFlacLayout } from './flac-source.ts';
import { readMp3Layout } from './mp3-layout.ts';
import { mp3Source } from './mp3-source.ts';
import { readOpusHead } from './ogg-opus.ts';
import { pcmSource } from './pcm-source.ts';
import { resampleInto } from './resample.ts';
import { IrregularAudio, type AudioInfo, type AudioSource, type ChannelWatcher, type MonoAudio } from './source.ts';
import type { ChannelSpan } from './span.ts';
import { readSphereHeader } from './sphere-header.ts';
import { pathToRead, type UnpackedClip } from './unpacked-store.ts';
import { readWavHeader } from './wav-header.ts';

export type { AudioInfo, MonoAudio };

export interface AudioSpan extends ChannelSpan {
  path: string;
  /** Instructions from a fix: the offset is subtracted, and then the gain is applied. */
  gainDb?: number;
  dcOffset?: number;
  /** Where an export has already put the span's samples. */
  stored?: StoredSpan;
  /** Where an export has already put the file, out of its compressed shard. */
  unpacked?: UnpackedClip;
}

export interface LoadedClip {
  samples: Float32Array;
  /** Before resampling. */
  decoded: MonoAudio;
  /**
   * The file is the clip, unchanged, if it has the wanted rate and one channel, and is whole. For Ogg Opus the rate is
   * the one in its header, at which trainers' readers decode it.
   */
  source: Omit<MonoAudio, 'samples' | 'encoding'>;
}

const resampled = new Scratch();

async function withSource<T>(path: string, use: (source: AudioSource, file: AudioFile) => T): Promise<T> {
  const file = await openAudioFile(path);
  try {
    const sampleRateHz = file.embedded?.sampleRateHz;
    if (sampleRateHz) {
      const bare = { container: 'raw', encoding: 'pcm_f32le', channels: 1, dataOffsetBytes: 0 } as const;
      return use(pcmSource(file, { ...bare, sampleRateHz, sampleCount: Math.floor(file.sizeBytes / 4) }), file);
    }
    const container = identifyContainer(file);
    const layout =
      container?.name === 'wav' ? readWavHeader(file) : container?.name === 'sphere' ? readSphereHeader(file) : null;
    if (layout) return use(pcmSource(file, layout), file);

    const flac = container?.name === 'flac' ? readFlacLayout(file) : null;
    const mp3 = container?.name === 'mp3' ? readMp3Layout(file) : null;
    try {
      if (flac) return use(flacSource(file, flac), file);
      if (mp3) return use(mp3Source(mp3), file);
    } catch (error) {
      if (!(error instanceof IrregularAudio)) throw error;
    }
    return use(new FfmpegSource(await loadFfmpeg(), path, file, container), file);
  } finally {
    file.close();
  }
}

function adjusted(audio: MonoAudio, { gainDb = 0, dcOffset = 0 }: AudioSpan): MonoAudio {
  if (gainDb === 0 && dcOffset === 0) return audio;
  const { samples } = audio;
  kernels().clampScale(addressOf(samples), samples.length, -dcOffset, 10 ** (gainDb / 20), -Infinity, Infinity);
  return { ...audio, isWhole: false };
}

/** Reads the header of PCM, and the first and last frames of anything that can seek. Damage between them shows on decoding. */
export function measureAudio(path: string): Promise<AudioInfo> {
  return withSource(path, (source) => source.measure());
}

/** A span at the file's own rate, as one channel with full scale at 1. */
export function decodeMono(span: AudioSpan, watch?: ChannelWatcher): Promise<MonoAudio> {
  return withSource(pathToRead(span), (source) => adjusted(source.decode(span, watch), span));
}

/** A span as mono at `sampleRateHz`. */
export function loadClip(span: AudioSpan, sampleRateHz: number, watch?: ChannelWatcher): Promise<LoadedClip> {
  return withSource(pathToRead(span), (reader, file) => {
    const stored = span.stored && !watch ? readStored(span.path, span.stored) : null;
    const decoded = adjusted(stored ?? reader.decode(span, watch), span);
    const { samples, sampleRateHz: decodedHz, channels, isWhole } = decoded;
    return {
      samples: decodedHz === sampleRateHz ? samples : resampleInto(resampled, samples, decodedHz, sampleRateHz),
      decoded,
      source: { channels, isWhole, sampleRateHz: readOpusHead(file)?.inputRateHz || decodedHz },
    };
  });
}
