// Samples returned here are views of kernel memory, valid until the next decode; `slice()` them to keep them.
// A process therefore awaits one call at a time.
import { Scratch } from '../kernels/memory.ts';
import { identifyContainer } from './containers.ts';
import { openAudioFile } from './embedded.ts';
import { AudioError } from './errors.ts';
import { FfmpegSource } from './ffmpeg-source.ts';
import { loadFfmpeg } from './ffmpeg.ts';
import { pcmSource } from './pcm-source.ts';
import { resampleInto } from './resample.ts';
import type { AudioInfo, AudioSource, MonoAudio } from './source.ts';
import type { TimeSpan } from './span.ts';
import { readSphereHeader } from './sphere-header.ts';
import { readWavHeader } from './wav-header.ts';

export type { AudioInfo, MonoAudio };

export interface AudioSpan extends TimeSpan {
  path: string;
  /** The one channel to use, from 0. Without it, all are averaged. */
  channel?: number | null;
}

export interface LoadedClip {
  samples: Float32Array;
  source: { sampleRateHz: number; channels: number };
}

const resampled = new Scratch();

async function withSource<T>(path: string, use: (source: AudioSource) => T): Promise<T> {
  const file = await openAudioFile(path);
  try {
    const sampleRateHz = file.embedded?.sampleRateHz;
    if (sampleRateHz) {
      const bare = { container: 'raw', encoding: 'pcm_f32le', channels: 1, dataOffsetBytes: 0 } as const;
      return use(pcmSource(file, { ...bare, sampleRateHz, sampleCount: Math.floor(file.sizeBytes / 4) }));
    }
    const container = identifyContainer(file);
    const layout =
      container?.name === 'wav' ? readWavHeader(file) : container?.name === 'sphere' ? readSphereHeader(file) : null;
    if (file.embedded && !layout) throw new AudioError('undecodable', 'Audio inside a shard must be PCM WAV.');
    return use(layout ? pcmSource(file, layout) : new FfmpegSource(await loadFfmpeg(), file, container));
  } finally {
    file.close();
  }
}

/** Reads the header of PCM, and the first and last frames of anything that can seek. Damage between them shows on decoding. */
export function measureAudio(path: string): Promise<AudioInfo> {
  return withSource(path, (source) => source.measure());
}

/** A span at the file's own rate, with its channels averaged and full scale at 1. */
export function decodeMono(span: AudioSpan): Promise<MonoAudio> {
  return withSource(span.path, (source) => source.decode(span));
}

/** A span as mono at `sampleRateHz`. */
export async function loadClip(span: AudioSpan, sampleRateHz: number): Promise<LoadedClip> {
  const { samples, ...source } = await decodeMono(span);
  if (source.sampleRateHz === sampleRateHz) return { samples, source };
  return { samples: resampleInto(resampled, samples, source.sampleRateHz, sampleRateHz), source };
}
