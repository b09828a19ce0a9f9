import { floatsAt } from '../kernels/memory.ts';
import { secondsToSamples } from '../units.ts';
import type { AudioFile } from './audio-file.ts';
import { checkOggEnding, type Container } from './containers.ts';
import { FfmpegStream } from './ffmpeg-stream.ts';
import type { Ffmpeg } from './ffmpeg.ts';
import { decodedSamples } from './pcm.ts';
import { cutShort, type AudioInfo, type AudioSource, type MonoAudio } from './source.ts';
import { checkSpanLength, spanSamples, type TimeSpan } from './span.ts';

/** Up to here, decoding from the start costs no more than seeking. */
const MIN_SEEK_SECONDS = 2;
/** To find where a file really ends, decoding starts this far before its stated end. */
const TAIL_SAMPLES = 8192;
const PARKED_MS = 1000;

/**
 * The stream that served the last segment stays open for a moment, because the next segment is usually from the same
 * recording. FFmpeg then keeps its seek index, which for an MP3 takes a pass over the file to build.
 */
let parked: { key: string; stream: FfmpegStream; timer: NodeJS.Timeout } | undefined;

function unpark(key?: string): FfmpegStream | undefined {
  const previous = parked;
  parked = undefined;
  if (!previous) return undefined;
  clearTimeout(previous.timer);
  if (previous.key === key) return previous.stream;
  previous.stream.close();
  return undefined;
}

export class FfmpegSource implements AudioSource {
  readonly #open: () => FfmpegStream;
  readonly #key: string;
  #stream: FfmpegStream | undefined;

  constructor(ffmpeg: Ffmpeg, file: AudioFile, container: Container | null) {
    if (container?.name === 'ogg') checkOggEnding(file);
    this.#open = () => new FfmpegStream(ffmpeg, file.path, container);
    this.#key = `${file.sizeBytes} ${file.modifiedMs} ${file.path}`;
  }

  measure(): AudioInfo {
    try {
      let stream = this.#reopen();
      if (stream.statedSamples !== null) stream = this.#moveBefore(stream, stream.statedSamples - TAIL_SAMPLES, 0);
      while (stream.advance());
      const { container, encoding, sampleRateHz, channels } = stream;
      return { container: container.name, encoding, sampleRateHz, channels, sampleCount: checkedLength(stream) };
    } finally {
      this.#stream?.close();
    }
  }

  decode(span: TimeSpan): MonoAudio {
    try {
      let stream = (this.#stream = unpark(this.#key) ?? this.#open());
      const { sampleRateHz, channels, statedSamples } = stream;
      // The true length is known only on reaching the end, so the span is checked against it there.
      const { startSample, sampleCount } = spanSamples(span, { sampleRateHz, sampleCount: Infinity });
      const expectedCount = Math.min(sampleCount, (statedSamples ?? 0) - startSample);
      checkSpanLength(expectedCount, sampleRateHz);
      const preRollSamples = secondsToSamples(stream.container.preRollSeconds ?? 0, sampleRateHz);
      stream = this.#moveBefore(stream, startSample, preRollSamples);

      let target = decodedSamples.reserve(Math.max(0, expectedCount) * 4);
      let count = 0;
      do {
        const end = Math.min(stream.frameEnd, startSample + sampleCount);
        if (end <= startSample + count) continue;
        checkSpanLength(end - startSample, sampleRateHz);
        target = decodedSamples.extend((end - startSample) * 4);
        stream.copyMono(startSample + count, end, target + count * 4);
        count = end - startSample;
      } while (count < sampleCount && stream.advance());

      if (count < sampleCount) {
        spanSamples(span, { sampleRateHz, sampleCount: checkedLength(stream) });
      } else {
        parked = { key: this.#key, stream, timer: setTimeout(unpark, PARKED_MS).unref() };
        this.#stream = undefined;
      }
      return { samples: floatsAt(target, count), sampleRateHz, channels };
    } finally {
      this.#stream?.close();
    }
  }

  #reopen(): FfmpegStream {
    this.#stream?.close();
    this.#stream = undefined;
    return (this.#stream = this.#open());
  }

  /** A stream whose frame starts at or before `sample`. What it decodes from there never depends on earlier calls. */
  #moveBefore(stream: FfmpegStream, sample: number, preRollSamples: number): FfmpegStream {
    const target = sample - preRollSamples;
    if (stream.container.preRollSeconds === undefined) return stream.frameStart <= sample ? stream : this.#reopen();
    if (target < MIN_SEEK_SECONDS * stream.sampleRateHz) return stream.frameStart === 0 ? stream : this.#reopen();
    return stream.seek(target) && stream.frameStart <= sample ? stream : this.#reopen();
  }
}

/** The length of a stream that has reached its end. */
function checkedLength({ container, statedSamples, frameEnd }: FfmpegStream): number {
  if (statedSamples !== null && statedSamples - frameEnd > (container.shortfallSamples ?? Infinity)) {
    throw cutShort(statedSamples, frameEnd, 'samples');
  }
  return frameEnd;
}
