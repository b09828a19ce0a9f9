import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import { copyBytes } from '../kernels/memory.ts';
import type { Embedded } from './embedded.ts';
import { AudioError } from './errors.ts';
import { cutShort } from './source.ts';

/** Enough for the header of nearly every file, in one read. */
const HEAD_BYTES = 1024;

function toAudioError(error: unknown): AudioError {
  const { code } = error as NodeJS.ErrnoException;
  if (code === 'ENOENT' || code === 'ENOTDIR') return new AudioError('missing', 'The audio file does not exist.');
  const reason = code === 'EACCES' || code === 'EPERM' ? 'permission was denied' : `the system reported ${code}`;
  return new AudioError('unreadable', `The audio file cannot be read: ${reason}.`);
}

/** Names that passed through macOS are often decomposed on disk and composed in the manifest, or the reverse. */
function openAnySpelling(path: string): { path: string; descriptor: number } {
  // Without O_NONBLOCK, opening a named pipe waits for a writer.
  const open = (path: string) => ({ path, descriptor: openSync(path, constants.O_RDONLY | constants.O_NONBLOCK) });
  try {
    return open(path);
  } catch (error) {
    const failure = toAudioError(error);
    if (failure.code !== 'missing') throw failure;
    // The folder often comes from the file system and only the rest from the manifest, so every tail is tried.
    const parts = path.split(/(?=[\\/])/);
    const spellings = parts.flatMap((_, index) =>
      ['NFC', 'NFD'].map((form) => parts.slice(0, index).join('') + parts.slice(index).join('').normalize(form)),
    );
    for (const spelling of new Set(spellings.filter((other) => other !== path))) {
      try {
        return open(spelling);
      } catch {
        continue;
      }
    }
    throw failure;
  }
}

/** An open, regular, non-empty file. Reads are synchronous: decoding runs in workers that have nothing else to do. */
export class AudioFile {
  /** The spelling under which the file was found. */
  readonly path: string;
  readonly sizeBytes: number;
  readonly modifiedMs: number;
  /** Set for audio inside a shard. Positions and `sizeBytes` then refer to that part alone. */
  readonly embedded: Embedded | null;
  /** Whether `path` names just these bytes, and not a shard that holds them. */
  readonly isPlain: boolean;
  readonly #descriptor: number;
  /** The first bytes, or all of what was unpacked. */
  readonly #head: Buffer = Buffer.alloc(0);

  /** `part` is a run of the file's bytes, or what was unpacked from it. */
  constructor(file: string, part: Embedded | Uint8Array | null) {
    const embedded = part instanceof Uint8Array ? null : part;
    this.embedded = embedded;
    this.isPlain = part === null;
    ({ path: this.path, descriptor: this.#descriptor } = openAnySpelling(file));
    try {
      const stats = fstatSync(this.#descriptor);
      if (!stats.isFile()) {
        const kind = stats.isDirectory() ? 'a folder' : 'a pipe or device';
        throw new AudioError('unreadable', `The path names ${kind}, not an audio file.`);
      }
      this.sizeBytes = part instanceof Uint8Array ? part.length : (part?.sizeBytes ?? stats.size);
      if (embedded && embedded.offsetBytes + embedded.sizeBytes > stats.size) {
        throw cutShort(embedded.sizeBytes, Math.max(0, stats.size - embedded.offsetBytes), 'bytes of audio');
      }
      if (this.sizeBytes === 0) throw new AudioError('empty-file', 'The audio file is empty (0 bytes).');
      this.modifiedMs = stats.mtimeMs;
      this.#head =
        part instanceof Uint8Array ? Buffer.from(part.buffer, part.byteOffset, part.length) : this.bytes(0, HEAD_BYTES);
    } catch (error) {
      this.close();
      throw error instanceof AudioError ? error : toAudioError(error);
    }
  }

  /** Up to `count` bytes from `position`; fewer where the file ends. */
  bytes(position: number, count: number): Buffer {
    if (Math.min(position + count, this.sizeBytes) <= this.#head.length)
      return this.#head.subarray(position, position + count);
    const buffer = Buffer.allocUnsafe(Math.max(0, Math.min(count, this.sizeBytes - position)));
    this.fill(buffer, position);
    return buffer;
  }

  fill(target: Uint8Array, position: number): void {
    if (position + target.length <= this.#head.length) {
      copyBytes(this.#head.subarray(position, position + target.length), target);
      return;
    }
    const start = position + (this.embedded?.offsetBytes ?? 0);
    for (let done = 0; done < target.length;) {
      let count: number;
      try {
        count = readSync(this.#descriptor, target, done, target.length - done, start + done);
      } catch (error) {
        throw toAudioError(error);
      }
      if (count === 0) throw new AudioError('truncated', 'The audio file became shorter while it was being read.');
      done += count;
    }
  }

  close(): void {
    closeSync(this.#descriptor);
  }
}
