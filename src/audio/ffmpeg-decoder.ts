import type { CodecContext, FormatContext, Frame, Packet, Stream } from 'node-av/lib';
import type { AudioFile } from './audio-file.ts';
import { containerOfDemuxer, type Container } from './containers.ts';
import { AudioError } from './errors.ts';
import { FfmpegReader } from './ffmpeg-reader.ts';
import type { Ffmpeg } from './ffmpeg.ts';

/** An MP3 may start with padding or junk that hides its signature, so FFmpeg may search unknown files for these. */
const SEARCHED_DEMUXERS = 'mp3,aac';

/** Where MP3 files were joined end to end, their tags lie between frames. */
const TAG_SIGNATURE = /^(ID3|TAG|APETAGEX)/;

/** Holds every frame of 19 hours of MP3. FFmpeg's own limit is 1 MB. */
const ROAMING_INDEX_BYTES = 2 ** 26;

/** FFmpeg's demuxer and decoder for the first audio stream of a file. Its owner must `close` it. */
export class FfmpegDecoder {
  /** Audio inside a shard is read through this, so a decoder that outlives it must be given the same audio, open again. */
  file: AudioFile;
  readonly container: Container;
  readonly encoding: string;
  readonly stream: Stream;
  /** Filled by `receive`. */
  readonly frame: Frame;
  /** FFmpeg's words for a packet that the last `receive` could not decode, and went past. */
  rejection: string | null = null;
  /** FFmpeg's words for why the file could not be read to its end. */
  readFailure: string | null = null;

  readonly #ffmpeg: Ffmpeg;
  readonly #input: FormatContext;
  readonly #packet: Packet;
  readonly #streamIndex: number;
  #codec: CodecContext | undefined;
  #reader: FfmpegReader | undefined;

  /** `roams`: it will seek back and forth. */
  constructor(ffmpeg: Ffmpeg, file: AudioFile, container: Container | null, roams = false) {
    const { library, constants } = ffmpeg;
    this.file = file;
    this.#ffmpeg = ffmpeg;
    this.#input = new library.FormatContext();
    this.#packet = new library.Packet();
    this.frame = new library.Frame();
    this.#packet.alloc();
    this.frame.alloc();
    try {
      this.container = this.#openInput(container, roams);
      const stream = this.#input.streams.find(({ codecpar }) => codecpar.codecType === constants.AVMEDIA_TYPE_AUDIO);
      if (!stream) throw new AudioError('undecodable', `The ${this.container.name} file has no audio stream.`);
      this.stream = stream;
      this.#streamIndex = stream.index;
      this.encoding = library.avGetCodecName(stream.codecpar.codecId) ?? 'unknown';
      this.#openCodec();
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** Decodes the next frame; false when there are no more. */
  receive(): boolean {
    const { AVERROR_EAGAIN, AVERROR_EOF } = this.#ffmpeg.constants;
    const codec = this.#codec!;
    this.rejection = null;
    for (let draining = false; ;) {
      const received = codec.receiveFrameSync(this.frame);
      if (received >= 0) return true;
      if (received === AVERROR_EOF || draining) return false;
      if (received !== AVERROR_EAGAIN) this.rejection = this.#explain(received);

      const read = this.#input.readFrameSync(this.#packet);
      if (read >= 0) {
        this.#sendPacket();
      } else {
        if (read !== AVERROR_EOF) this.readFailure = this.#explain(read);
        codec.sendPacketSync(null);
        draining = true;
      }
    }
  }

  /** Moves to about `tick`, or to the last packet if that is past the end. False if the file does not allow it. */
  seek(tick: number): boolean {
    const { AVSEEK_FLAG_BACKWARD } = this.#ffmpeg.constants;
    if (this.#input.seekFrameSync(this.#streamIndex, BigInt(tick), AVSEEK_FLAG_BACKWARD) < 0) return false;
    // Flushing would keep some state (AAC's noise generator), and make samples depend on what was read before.
    this.#openCodec();
    return true;
  }

  /** The current frame's timestamp, or NaN if it has none. */
  get frameTick(): number {
    const { pts } = this.frame;
    return pts === this.#ffmpeg.constants.AV_NOPTS_VALUE ? NaN : Number(pts);
  }

  close(): void {
    this.#codec?.freeContext();
    this.frame.free();
    this.#packet.free();
    this.#input.closeInputSync();
    this.#reader?.release();
    this.#reader = undefined;
  }

  #sendPacket(): void {
    const packet = this.#packet;
    const sent = packet.streamIndex === this.#streamIndex ? this.#codec!.sendPacketSync(packet) : 0;
    if (sent < 0 && !TAG_SIGNATURE.test(packet.data?.toString('latin1', 0, 8) ?? '')) {
      this.rejection = this.#explain(sent);
    }
    packet.unref();
  }

  #openInput(container: Container | null, roams: boolean): Container {
    const { Dictionary, InputFormat } = this.#ffmpeg.library;
    const { isPlain, path } = this.file;
    if (!isPlain) {
      this.#reader = FfmpegReader.take(this.#ffmpeg, () => this.file);
      this.#input.allocContext();
      this.#input.pb = this.#reader.context;
    }
    const options = Dictionary.fromObject({
      protocol_whitelist: isPlain ? 'file' : 'none',
      format_whitelist: container?.demuxer ?? SEARCHED_DEMUXERS,
      ...(roams && { indexmem: String(ROAMING_INDEX_BYTES) }),
    });
    const format = container && InputFormat.findInputFormat(container.demuxer);
    const status = this.#input.openInputSync(isPlain ? `file:${path}` : '', format, options);
    options.free();
    if (status >= 0) return container ?? containerOfDemuxer(this.#input.iformat!.name!);
    if (!container) throw new AudioError('undecodable', 'The content of the file is not a known audio format.');
    throw new AudioError(
      'undecodable',
      `The ${container.name} file is damaged or incomplete ${this.#explain(status)}.`,
    );
  }

  #openCodec(): void {
    const { Codec, CodecContext } = this.#ffmpeg.library;
    const parameters = this.stream.codecpar;
    const implementation = Codec.findDecoder(parameters.codecId);
    if (!implementation) throw new AudioError('undecodable', `The encoding "${this.encoding}" cannot be read.`);

    this.#codec?.freeContext();
    const codec = (this.#codec = new CodecContext());
    codec.allocContext3(implementation);
    codec.parametersToContext(parameters);
    codec.pktTimebase = this.stream.timeBase;
    codec.threadCount = 1;
    // Not passed to open2Sync, which frees its dictionary twice in node-av 6.1.
    if (this.encoding === 'flac') codec.setOption('err_detect', 'crccheck+explode');
    const status = codec.open2Sync(implementation);
    if (status < 0) {
      throw new AudioError('undecodable', `The ${this.encoding} header is damaged ${this.#explain(status)}.`);
    }
  }

  #explain(status: number): string {
    return `(FFmpeg: ${this.#ffmpeg.library.FFmpegError.strerror(status)})`;
  }
}
