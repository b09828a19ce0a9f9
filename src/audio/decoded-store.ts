// Segments that were decoded in one pass over their recording, and wait in a file as float32.
import { closeSync, openSync, readSync, writeFileSync } from 'node:fs';
import { bytesAt, floatsAt } from '../kernels/memory.ts';
import { stampOf } from '../project/stamp.ts';
import { decodeMono, type AudioSpan } from './decode.ts';
import { unlessBadAudio } from './errors.ts';
import { decodedSamples } from './pcm.ts';
import type { MonoAudio } from './source.ts';

/** Opus at a low bitrate remembers the past for seconds. After this long, it gives what a decode from the start gives. */
const SETTLING_SECONDS = 10;

export interface StoredSpan extends Omit<MonoAudio, 'samples'> {
  file: string;
  offsetBytes: number;
  sampleCount: number;
  /** The recording's, from before it was read. */
  stamp: string | null;
}

/** `spans` are of one recording, in the order of time. Null for one that failed, which its own decode will explain. */
export async function storeSpans({
  spans,
  file,
}: {
  spans: AudioSpan[];
  file: string;
}): Promise<(StoredSpan | null)[]> {
  const { path, startSeconds: firstSeconds } = spans[0]!;
  const stamp = stampOf(path);
  const lead = { path, startSeconds: Math.max(0, firstSeconds - SETTLING_SECONDS), durationSeconds: 0.001 };
  await decodeMono(lead).catch(unlessBadAudio);
  const stored: (StoredSpan | null)[] = [];
  const descriptor = openSync(file, 'w');
  try {
    let offsetBytes = 0;
    for (const { startSeconds, durationSeconds, channel } of spans) {
      const audio = await decodeMono({ path, startSeconds, durationSeconds, channel, readsOn: true }).catch(
        unlessBadAudio,
      );
      if (!audio) {
        stored.push(null);
        continue;
      }
      const { samples, ...facts } = audio;
      writeFileSync(descriptor, bytesAt(samples.byteOffset, samples.byteLength));
      stored.push({ ...facts, file, offsetBytes, sampleCount: samples.length, stamp });
      offsetBytes += samples.byteLength;
    }
  } finally {
    closeSync(descriptor);
  }
  return stored;
}

/** Null if the recording at `path` has changed since. */
export function readStored(
  path: string,
  { file, offsetBytes, sampleCount, stamp, ...facts }: StoredSpan,
): MonoAudio | null {
  if (stamp !== stampOf(path)) return null;
  const [descriptor, bytes] = [openSync(file, 'r'), sampleCount * 4];
  try {
    const target = decodedSamples.reserve(bytes);
    const isComplete = readSync(descriptor, bytesAt(target, bytes), 0, bytes, offsetBytes) === bytes;
    return isComplete ? { ...facts, samples: floatsAt(target, sampleCount) } : null;
  } finally {
    closeSync(descriptor);
  }
}
