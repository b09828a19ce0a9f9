import type { CodecContext, FormatContext, Frame, Packet, Stream } from 'node-av/lib';
import type { Address } from '../kernels/kernels.ts';
import { bytesAt } from '../kernels/memory.ts';
import { containers, type Container } from './containers.ts';
import { AudioError } from './errors.ts';
import type { Ffmpeg } from './ffmpeg.ts';
import { convertToMono, pcmEncodings, storedSamples, type PcmEncoding } from './pcm.ts';
import { cutShort, noSamples } from './source.ts';
import { checkSampleRate } from './span.ts';

/** By AVSampleFormat: five interleaved formats, then the same five as planes. */
const sampleFormats: readonly PcmEncoding[] = ['pcm_u8', 'pcm_s16le', 'pcm_s32le', 'pcm_f32le', 'pcm_f64le'];

/** An MP3 may start with padding or junk that hides its signature, so FFmpeg may search unknown files for these. */
const SEARCHED_DEMUXERS = 'mp3,aac';

/** A cursor over the decoded frames of a file's audio. It starts on the first frame; its owner must `close` it. */
export class FfmpegStream {
  readonly container: Container;
  readonly encoding: string;
  readonly sampleRateHz: number;
  readonly channels: number;
  /** The length that the container states, if it does. */
  readonly statedSamples: number | null;
  /** The current frame covers samples [frameStart, frameEnd). */
  frameStart = 0;
  frameEnd = 0;

  readonly #ffmpeg: Ffmpeg;
  readonly #input: FormatContext;
  readonly #packet: Packet;
  readonly #frame: Frame;
  readonly #stream: Stream;
  readonly #streamIndex: number;
  readonly #secondsPerTick: number;
  readonly #firstTick: number;
  #decoder: CodecContext | undefined;
  /** The error of a packet that was rejected since the last good frame. */
  #rejection = 0;

  constructor(ffmpeg: Ffmpeg, path: string, container: Container | null) {
    const { library, constants } = ffmpeg;
    this.#ffmpeg = ffmpeg;
    this.#input = new library.FormatContext();
    this.#packet = new library.Packet();
    this.#frame = new library.Frame();
    this.#packet.alloc();
    this.#frame.alloc();
    try {
      this.container = this.#openInput(path, container);
      const findAudio = () => this.#input.streams.find((s) => s.codecpar.codecType === constants.AVMEDIA_TYPE_AUDIO);
      const stream = findAudio();
      if (!stream) throw new AudioError('undecodable', `The ${this.container.name} file has no audio stream.`);
      this.#stream = stream;
      this.#streamIndex = stream.index;
      this.#openDecoder();
      this.encoding = library.avGetCodecName(stream.codecpar.codecId) ?? 'unknown';

      // The first frame tells the rate and channels, which spares FFmpeg's own, much slower, analysis of the stream.
      const hasFrame = this.#receive();
      this.sampleRateHz = hasFrame ? this.#frame.sampleRate : stream.codecpar.sampleRate;
      this.#secondsPerTick = stream.timeBase.num / stream.timeBase.den;
      this.statedSamples = stream.duration > 0n ? this.#toSamples(Number(stream.duration)) : null;
      if (!hasFrame) {
        if (this.statedSamples) throw cutShort(this.statedSamples, 0, 'samples');
        throw this.#rejection ? this.#failure('The audio cannot be decoded', this.#rejection) : noSamples();
      }
      checkSampleRate(this.sampleRateHz);
      this.channels = this.#frame.channels;
      this.frameEnd = this.#frame.nbSamples;
      this.#firstTick = Number(this.#frame.pts);
      this.#rejection = 0;
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** Moves to the next frame. False at the end of the audio, where `frameEnd` is its length. */
  advance(): boolean {
    this.frameStart = this.frameEnd;
    // Tags and padding after the last frame reach the decoder as bad packets; only damage within the audio counts.
    if (!this.#receive()) return false;
    if (this.#rejection) throw this.#failure(`The audio is damaged near ${this.#time()}`, this.#rejection);
    if (this.#frame.sampleRate !== this.sampleRateHz) {
      const change = `from ${this.sampleRateHz} Hz to ${this.#frame.sampleRate} Hz`;
      throw new AudioError('undecodable', `The sample rate changes ${change} at ${this.#time()}.`);
    }
    this.frameEnd += this.#frame.nbSamples;
    return true;
  }

  /** Moves to a frame near or before `sample`, by timestamp. After false, the stream can only be closed. */
  seek(sample: number): boolean {
    const { AVSEEK_FLAG_BACKWARD, AV_NOPTS_VALUE } = this.#ffmpeg.constants;
    const tick = Math.floor(this.#firstTick + sample / this.sampleRateHz / this.#secondsPerTick);
    if (!Number.isSafeInteger(tick)) return false;
    if (this.#input.seekFrameSync(this.#streamIndex, BigInt(tick), AVSEEK_FLAG_BACKWARD) < 0) return false;
    // Flushing would keep some state (AAC's noise generator), and make samples depend on what was read before.
    this.#openDecoder();
    if (!this.#receive() || this.#frame.pts === AV_NOPTS_VALUE) return false;
    this.#rejection = 0;
    this.frameStart = this.#toSamples(Number(this.#frame.pts) - this.#firstTick);
    this.frameEnd = this.frameStart + this.#frame.nbSamples;
    return true;
  }

  /** Writes samples [start, end), which lie in the current frame, to `target` as mono float32. */
  copyMono(start: number, end: number, target: Address): void {
    const { format, channels } = this.#frame;
    if (format >= 2 * sampleFormats.length) throw new AudioError('undecodable', '64-bit integer audio cannot be read.');
    const encoding = sampleFormats[format % sampleFormats.length]!;
    const planar = format >= sampleFormats.length;
    const planeCount = planar ? channels : 1;
    const strideBytes = (pcmEncodings[encoding] * channels) / planeCount;
    const planeBytes = (end - start) * strideBytes;
    const offset = (start - this.frameStart) * strideBytes;

    const stored = storedSamples.reserve(planeBytes * planeCount);
    const planes = this.#frame.extendedData!;
    for (let plane = 0; plane < planeCount; plane++) {
      bytesAt(stored + plane * planeBytes, planeBytes).set(planes[plane]!.subarray(offset, offset + planeBytes));
    }
    convertToMono({ encoding, channels, planar }, stored, end - start, target);
  }

  close(): void {
    this.#decoder?.freeContext();
    this.#frame.free();
    this.#packet.free();
    this.#input.closeInputSync();
  }

  #openInput(path: string, container: Container | null): Container {
    const { Dictionary, InputFormat } = this.#ffmpeg.library;
    const options = Dictionary.fromObject({
      protocol_whitelist: 'file',
      format_whitelist: container?.demuxer ?? SEARCHED_DEMUXERS,
    });
    const format = container && InputFormat.findInputFormat(container.demuxer);
    const status = this.#input.openInputSync(`file:${path}`, format, options);
    options.free();
    if (status >= 0) return container ?? containers.find(({ demuxer }) => demuxer === this.#input.iformat?.name)!;
    if (!container) throw new AudioError('undecodable', 'The content of the file is not a known audio format.');
    throw this.#failure(`The ${container.name} file is damaged or incomplete`, status);
  }

  #openDecoder(): void {
    const { Codec, CodecContext, avGetCodecName } = this.#ffmpeg.library;
    const parameters = this.#stream.codecpar;
    const codec = Codec.findDecoder(parameters.codecId);
    if (!codec)
      throw new AudioError('undecodable', `The encoding "${avGetCodecName(parameters.codecId)}" cannot be read.`);

    this.#decoder?.freeContext();
    const decoder = (this.#decoder = new CodecContext());
    decoder.allocContext3(codec);
    decoder.parametersToContext(parameters);
    decoder.pktTimebase = this.#stream.timeBase;
    decoder.threadCount = 1;
    // Not passed to open2Sync, which frees its dictionary twice in node-av 6.1.
    if (codec.name === 'flac') decoder.setOption('err_detect', 'crccheck+explode');
    const status = decoder.open2Sync(codec);
    if (status < 0) throw this.#failure(`The ${codec.name} header is damaged or incomplete`, status);
  }

  /** Decodes until there is a frame; false when there are no more. */
  #receive(): boolean {
    const { AVERROR_EAGAIN, AVERROR_EOF } = this.#ffmpeg.constants;
    const decoder = this.#decoder!;
    for (let draining = false; ;) {
      const status = decoder.receiveFrameSync(this.#frame);
      if (status >= 0) return true;
      if (status === AVERROR_EOF || draining) return false;
      if (status !== AVERROR_EAGAIN) this.#rejection = status;

      draining = this.#input.readFrameSync(this.#packet) < 0;
      if (draining) {
        decoder.sendPacketSync(null);
        continue;
      }
      if (this.#packet.streamIndex === this.#streamIndex) {
        const sent = decoder.sendPacketSync(this.#packet);
        if (sent < 0) this.#rejection = sent;
      }
      this.#packet.unref();
    }
  }

  #toSamples(ticks: number): number {
    return Math.round(ticks * this.#secondsPerTick * this.sampleRateHz);
  }

  #time(): string {
    return `${(this.frameEnd / this.sampleRateHz).toFixed(2)} s`;
  }

  #failure(what: string, status: number): AudioError {
    return new AudioError('undecodable', `${what} (FFmpeg: ${this.#ffmpeg.library.FFmpegError.strerror(status)}).`);
  }
}
