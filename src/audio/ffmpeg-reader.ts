import type { IOContext } from 'node-av/lib';
import type { AudioFile } from './audio-file.ts';
import type { Ffmpeg } from './ffmpeg.ts';

const READ_BYTES = 32_768;

/** node-av 6.1 never frees an IOContext's buffer, so readers are used again instead. At most two are in use at once. */
const idle: FfmpegReader[] = [];
/** A context keeps the process alive, so those that stay idle this long are closed. */
const IDLE_MS = 200;
let idleTimer: NodeJS.Timeout | undefined;

function closeIdle(): void {
  for (const reader of idle.splice(0)) reader.context.freeContext();
}

/** Shows FFmpeg audio inside a shard as if it were all of a file. */
export class FfmpegReader {
  readonly context: IOContext;
  #currentFile: (() => AudioFile) | undefined;
  #position = 0;

  /** Its owner must `release` it. */
  static take(ffmpeg: Ffmpeg, currentFile: () => AudioFile): FfmpegReader {
    const reader = idle.pop() ?? new FfmpegReader(ffmpeg);
    reader.#currentFile = currentFile;
    // A direct seek discards what is buffered from the last file.
    reader.context.direct = 1;
    reader.context.seekSync(0n, ffmpeg.constants.AVSEEK_SET);
    reader.context.direct = 0;
    return reader;
  }

  private constructor({ library, constants }: Ffmpeg) {
    const read = (count: number) => {
      try {
        const bytes = this.#currentFile!().bytes(this.#position, count);
        this.#position += bytes.length;
        return bytes.length > 0 ? bytes : null;
      } catch {
        return constants.AVERROR_EIO;
      }
    };
    const seek = (offset: bigint, whence: number) => {
      const { sizeBytes } = this.#currentFile!();
      if (whence & constants.AVSEEK_SIZE) return BigInt(sizeBytes);
      const origin = whence === constants.AVSEEK_END ? sizeBytes : whence === constants.AVSEEK_CUR ? this.#position : 0;
      const target = origin + Number(offset);
      return BigInt(target < 0 ? constants.AVERROR_EIO : (this.#position = target));
    };
    this.context = new library.IOContext();
    this.context.allocContextWithCallbacks(READ_BYTES, 0, read, null, seek);
  }

  release(): void {
    this.#currentFile = undefined;
    // An error would stay with the context, and be reported for the next file.
    if (this.context.error) this.context.freeContext();
    else idle.push(this);
    clearTimeout(idleTimer);
    idleTimer = setTimeout(closeIdle, IDLE_MS);
  }
}
