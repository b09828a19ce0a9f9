import { bytesAt, floatsAt } from '../kernels/memory.ts';
import { secondsToSamples } from '../units.ts';
import { AudioError } from './errors.ts';
import type { FfmpegDecoder } from './ffmpeg-decoder.ts';
import { convertToMono, pcmEncodings, storedSamples, type MonoTarget, type PcmEncoding } from './pcm.ts';
import { cutShort, noSamples } from './source.ts';
import { checkSampleRate, spanChannel } from './span.ts';

/** By AVSampleFormat: five interleaved formats, then the same five as planes. */
const sampleFormats: readonly PcmEncoding[] = ['pcm_u8', 'pcm_s16le', 'pcm_s32le', 'pcm_f32le', 'pcm_f64le'];

/** FFmpeg stamps a short Vorbis block that follows a long one late, by less than this. A larger step is lost audio. */
const TIMESTAMP_JITTER_SAMPLES = 2048;

/** Gives decoded frames their place in samples, and notices where audio is missing. It starts on the first frame. */
export class FrameCursor {
  readonly decoder: FfmpegDecoder;
  readonly sampleRateHz: number;
  readonly channels: number;
  /** The length that the container states, if it does. */
  readonly statedSamples: number | null;
  /** How much to decode ahead of the wanted samples after a seek. Null where timestamps cannot place a sample. */
  readonly preRollSamples: number | null;
  /** The current frame covers samples [start, end). */
  start = 0;
  end = 0;

  readonly #samplesPerTick: number;
  readonly #firstTick: number;
  /** Where the frame's own samples begin. From `start` to here is silence. */
  #soundStart = 0;

  constructor(decoder: FfmpegDecoder) {
    this.decoder = decoder;
    const { stream, frame, container, encoding } = decoder;
    // The first frame tells the rate and channels, which spares FFmpeg's own, much slower, analysis of the stream.
    const hasFrame = decoder.receive();
    this.sampleRateHz = hasFrame ? frame.sampleRate : stream.codecpar.sampleRate;
    this.#samplesPerTick = (this.sampleRateHz * stream.timeBase.num) / stream.timeBase.den;
    this.statedSamples = stream.duration > 0n ? this.#toSamples(Number(stream.duration)) : null;
    if (!hasFrame) {
      this.#checkEnding();
      throw decoder.rejection ? this.#damage(decoder.rejection) : noSamples();
    }
    checkSampleRate(this.sampleRateHz);
    this.channels = frame.channels;
    this.end = frame.nbSamples;
    this.#firstTick = decoder.frameTick;

    const preRollSeconds = this.#hasSteadyClock() ? container.preRollSeconds?.[encoding] : undefined;
    this.preRollSamples = preRollSeconds === undefined ? null : secondsToSamples(preRollSeconds, this.sampleRateHz);
  }

  /** Moves to the next frame. False at the end of the audio, where `end` is its length. */
  advance(): boolean {
    const { decoder } = this;
    this.start = this.end;
    // Padding after the last frame reaches the decoder as bad packets, so a rejection counts only within the audio.
    if (!decoder.receive()) {
      this.#checkEnding();
      return false;
    }
    if (decoder.rejection) throw this.#damage(decoder.rejection);
    if (decoder.frame.sampleRate !== this.sampleRateHz) {
      const change = `from ${this.sampleRateHz} Hz to ${decoder.frame.sampleRate} Hz`;
      throw new AudioError('undecodable', `The sample rate changes ${change} at ${this.#time(this.end)}.`);
    }
    const gapSamples = this.preRollSamples === null ? 0 : this.#stampedStart() - this.start;
    // At the seam of joined MP3s, tags take a frame's place in the timestamps. Silence takes it in the samples, so that
    // a seek agrees with decoding from the start.
    const isSeam = gapSamples > 0 && decoder.container.name === 'mp3';
    if (!isSeam && gapSamples >= TIMESTAMP_JITTER_SAMPLES) throw this.#damage(`(${this.#time(gapSamples)} is missing)`);
    this.#soundStart = isSeam ? this.start + gapSamples : this.start;
    this.end = this.#soundStart + decoder.frame.nbSamples;
    return true;
  }

  /** Moves to a frame near `sample`. After false, the cursor cannot be used. */
  seek(sample: number): boolean {
    const { decoder } = this;
    const tick = Math.floor(this.#firstTick + sample / this.#samplesPerTick);
    if (!Number.isSafeInteger(tick) || !decoder.seek(tick)) return false;
    // A Vorbis timestamp is trusted once the frame before it agrees: two in a row are never both late.
    for (let previousEnd = NaN; decoder.receive(); previousEnd = this.end) {
      this.start = this.#soundStart = this.#stampedStart();
      this.end = this.start + decoder.frame.nbSamples;
      if (this.start === previousEnd || decoder.encoding !== 'vorbis') return !Number.isNaN(this.start);
    }
    return false;
  }

  /** Writes samples [start, end), which lie in the current frame, to `target` as mono float32. */
  copyMono(start: number, end: number, target: MonoTarget): void {
    const silentCount = Math.max(0, Math.min(end, this.#soundStart) - start);
    if (silentCount > 0) floatsAt(target.address + target.done * 4, silentCount).fill(0);
    const count = end - start - silentCount;
    if (count === 0) return;

    const { frame } = this.decoder;
    const { format, channels } = frame;
    spanChannel(target, channels);
    if (format >= 2 * sampleFormats.length) throw new AudioError('undecodable', '64-bit integer audio cannot be read.');
    const encoding = sampleFormats[format % sampleFormats.length]!;
    const planar = format >= sampleFormats.length;
    const planeCount = planar ? channels : 1;
    const strideBytes = (pcmEncodings[encoding] * channels) / planeCount;
    const planeBytes = count * strideBytes;
    const offset = (end - count - this.#soundStart) * strideBytes;

    const stored = storedSamples.reserve(planeBytes * planeCount);
    const planes = frame.extendedData!;
    for (let plane = 0; plane < planeCount; plane++) {
      bytesAt(stored + plane * planeBytes, planeBytes).set(planes[plane]!.subarray(offset, offset + planeBytes));
    }
    convertToMono({ encoding, channels, planar }, stored, count, { ...target, done: target.done + silentCount });
  }

  /** Live recordings in MP4 are stamped by a clock that drifts from the samples, whose frames are a power of two long. */
  #hasSteadyClock(): boolean {
    if (this.#samplesPerTick > 1 || Number.isNaN(this.#firstTick)) return false;
    const frames = Number(this.decoder.stream.nbFrames);
    if (this.decoder.container.name !== 'mp4' || this.statedSamples === null) return true;
    const frameSamples = 2 ** Math.round(Math.log2(this.statedSamples / frames));
    return Math.abs(frames * frameSamples - this.statedSamples) <= 4 * frameSamples;
  }

  #checkEnding(): void {
    const { container, readFailure } = this.decoder;
    if (this.statedSamples !== null && this.statedSamples - this.end > (container.shortfallSamples ?? Infinity)) {
      throw cutShort(this.statedSamples, this.end, 'samples');
    }
    if (readFailure) throw this.#damage(readFailure);
  }

  #stampedStart(): number {
    return this.#toSamples(this.decoder.frameTick - this.#firstTick);
  }

  #toSamples(ticks: number): number {
    return Math.round(ticks * this.#samplesPerTick);
  }

  #time(samples: number): string {
    return `${(samples / this.sampleRateHz).toFixed(2)} s`;
  }

  #damage(detail: string): AudioError {
    return new AudioError(
      'undecodable',
      `The audio is damaged at ${this.end ? this.#time(this.end) : 'its start'} ${detail}.`,
    );
  }
}
