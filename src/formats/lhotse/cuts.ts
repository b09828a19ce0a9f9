// Lhotse's JSON for a clip that is the whole of its own mono recording.
import { gzipSync } from 'node:zlib';
import type { ClipOrder } from '../../export/example.ts';
import { identityOf, linesOf } from '../clip-files.ts';
import { secondsOfWord, type TimedWord } from '../word-times/words.ts';

export interface CutFacts {
  clip: ClipOrder;
  sampleCount: number;
  sampleRateHz: number;
  words?: TimedWord[];
}

/** `{type: 'file', source: path}`, or Shar's placeholder `{type: 'shar', source: ''}`. */
export interface AudioSource {
  type: 'file' | 'shar';
  source: string;
}

export function recordingOf({ clip, sampleCount, sampleRateHz }: CutFacts, { type, source }: AudioSource) {
  return {
    id: clip.key,
    sources: [{ type, channels: [0], source }],
    sampling_rate: sampleRateHz,
    num_samples: sampleCount,
    duration: sampleCount / sampleRateHz,
    channel_ids: [0],
  };
}

/** Lhotse refuses keys that it does not know, so the clip's own id, split, label and tokens go in `custom`. */
export function supervisionOf({ clip, sampleCount, sampleRateHz, words }: CutFacts) {
  const { speaker, ...custom } = identityOf(clip);
  const duration = sampleCount / sampleRateHz;
  // Each item is a symbol, a start, a duration and a score.
  const alignment = words && { word: words.map((word) => [word.text, word.startSeconds, secondsOfWord(word), null]) };
  return {
    id: clip.key,
    recording_id: clip.key,
    start: 0,
    duration,
    channel: 0,
    text: clip.text,
    speaker,
    custom,
    alignment,
  };
}

/** `media` holds the cut's `recording`, its `features` or both, and any `custom` fields. */
export function cutOf(facts: CutFacts, media: { recording?: object; features?: object; custom?: object }) {
  const supervision = supervisionOf(facts);
  const { id, duration } = supervision;
  return { id, start: 0, duration, channel: 0, supervisions: [supervision], ...media, type: 'MonoCut' };
}

/** Node writes no time into the header, so the bytes repeat. Manifests shrink nearly as well at this level, in a third of the time. */
export function gzip(bytes: Uint8Array): Uint8Array {
  return gzipSync(bytes, { level: 3 });
}

export function gzipJsonLines(rows: object[]): Uint8Array {
  return gzip(linesOf(rows, (row) => JSON.stringify(row)));
}
