import { floatsAt } from '../kernels/memory.ts';
import type { AudioFile } from './audio-file.ts';
import type { Container } from './containers.ts';
import { FfmpegDecoder } from './ffmpeg-decoder.ts';
import type { Ffmpeg } from './ffmpeg.ts';
import { FrameCursor } from './frame-cursor.ts';
import { decodedSamples } from './pcm.ts';
import type { AudioInfo, AudioSource, ChannelWatcher, MonoAudio } from './source.ts';
import { checkSpanLength, spanSamples, type ChannelSpan } from './span.ts';

/** Up to here, decoding from the start costs no more than seeking. */
const MIN_SEEK_SECONDS = 1;
/** To find where a file really ends, decoding starts this far before its stated end. */
const TAIL_SAMPLES = 8192;
/** Past the end of any file. Seeking there walks the packets of an MP3 that states no length, without decoding them. */
const FAR_SAMPLE = 2 ** 40;
/** A longer gap between segments is skipped by seeking. */
const READ_ON_SECONDS = 30;
/** Opus at its lowest rate. Room for more than this is made as it arrives, whatever a header claims. */
const SAMPLES_PER_BYTE = 64;
const PARKED_MS = 1000;
/** A cursor that is this far into a file took long to get there, and waits for someone who is looking and listening. */
const DEEP_SECONDS = 600;
const DEEP_PARKED_MS = 60_000;

/**
 * The cursor that served the last segment stays open for a moment, because the next segment is usually from the same
 * recording. FFmpeg then keeps its seek index, which for an MP3 takes a pass over the file to build.
 */
let parked: { key: string; cursor: FrameCursor; timer: NodeJS.Timeout } | undefined;

/** Hands over the parked cursor if it is for `key`, and closes it otherwise. */
function unpark(key?: string): FrameCursor | undefined {
  const previous = parked;
  parked = undefined;
  if (!previous) return undefined;
  clearTimeout(previous.timer);
  if (previous.key === key) return previous.cursor;
  previous.cursor.decoder.close();
  return undefined;
}

export class FfmpegSource implements AudioSource {
  readonly #openDecoder: () => FfmpegDecoder;
  readonly #file: AudioFile;
  readonly #key: string;
  /** The decoder that the current call has to close. */
  #decoder: FfmpegDecoder | undefined;

  #roams = false;

  /** `path` is the whole audio path that `file` was opened by. */
  constructor(ffmpeg: Ffmpeg, path: string, file: AudioFile, container: Container | null) {
    this.#file = file;
    this.#openDecoder = () => new FfmpegDecoder(ffmpeg, file, container, this.#roams);
    this.#key = `${file.sizeBytes} ${file.modifiedMs} ${path}`;
  }

  measure(): AudioInfo {
    try {
      let cursor = this.#rewind();
      const { sampleRateHz, channels, statedSamples, preRollSamples } = cursor;
      const { container, encoding } = cursor.decoder;
      if (preRollSamples !== null) {
        if (statedSamples !== null) cursor = this.#moveBefore(cursor, statedSamples - TAIL_SAMPLES);
        else if (container.name === 'mp3') cursor = this.#moveBefore(cursor, FAR_SAMPLE);
      }
      while (cursor.advance());
      return { container: container.name, encoding, sampleRateHz, channels, sampleCount: cursor.end };
    } finally {
      this.#decoder?.close();
    }
  }

  decode(span: ChannelSpan, watch?: ChannelWatcher): MonoAudio {
    try {
      this.#roams = span.roams ?? false;
      let cursor = unpark(this.#key) ?? this.#rewind();
      this.#decoder = cursor.decoder;
      cursor.decoder.file = this.#file;
      const { sampleRateHz, channels, statedSamples } = cursor;
      // The true length is known only on reaching the end, so the span is checked against it there.
      const { startSample, sampleCount } = spanSamples(span, { sampleRateHz, sampleCount: Infinity });
      const expectedCount = Math.max(0, Math.min(sampleCount, (statedSamples ?? 0) - startSample));
      checkSpanLength(expectedCount, sampleRateHz, span.mostSamples);
      const isNear = cursor.start <= startSample && startSample - cursor.start < READ_ON_SECONDS * sampleRateHz;
      if (!(span.readsOn && isNear)) cursor = this.#moveBefore(cursor, startSample);

      let target = decodedSamples.reserve(Math.min(expectedCount, this.#file.sizeBytes * SAMPLES_PER_BYTE) * 4);
      let count = 0;
      const channel = span.channel ?? null;
      do {
        const end = Math.min(cursor.end, startSample + sampleCount);
        if (end <= startSample + count) continue;
        checkSpanLength(end - startSample, sampleRateHz, span.mostSamples);
        target = decodedSamples.extend((end - startSample) * 4);
        cursor.copyMono(startSample + count, end, { address: target, done: count, sampleRateHz, channel, watch });
        count = end - startSample;
      } while (count < sampleCount && cursor.advance());

      if (count < sampleCount) {
        spanSamples(span, { sampleRateHz, sampleCount: cursor.end });
      } else {
        const parkedMs = cursor.end > DEEP_SECONDS * sampleRateHz ? DEEP_PARKED_MS : PARKED_MS;
        parked = { key: this.#key, cursor, timer: setTimeout(unpark, parkedMs).unref() };
        this.#decoder = undefined;
      }
      const isWhole = startSample === 0 && (count < sampleCount || (count === cursor.end && count === statedSamples));
      return { samples: floatsAt(target, count), sampleRateHz, channels, encoding: cursor.decoder.encoding, isWhole };
    } finally {
      this.#decoder?.close();
    }
  }

  #rewind(): FrameCursor {
    this.#decoder?.close();
    this.#decoder = undefined;
    this.#decoder = this.#openDecoder();
    return new FrameCursor(this.#decoder);
  }

  /** A cursor at or before `sample`. What it decodes from there never depends on earlier calls. */
  #moveBefore(cursor: FrameCursor, sample: number): FrameCursor {
    const { preRollSamples } = cursor;
    if (preRollSamples === null) return cursor.start <= sample ? cursor : this.#rewind();
    const target = sample - preRollSamples;
    if (target < MIN_SEEK_SECONDS * cursor.sampleRateHz) return cursor.start === 0 ? cursor : this.#rewind();
    let hasLanded = cursor.seek(target);
    // FFmpeg thins the early part of an MP3's index as it reads on. A new index is far quicker than decoding the hours between.
    if (
      hasLanded &&
      target - cursor.start > READ_ON_SECONDS * cursor.sampleRateHz &&
      cursor.decoder.container.name === 'mp3'
    ) {
      cursor = this.#rewind();
      hasLanded = cursor.seek(target);
    }
    return hasLanded && cursor.start <= sample - preRollSamples / 2 ? cursor : this.#rewind();
  }
}
