// Places inside Kaldi's archives, which script files write as `all.ark:12345`.
import { embeddedPath } from '../../audio/embedded.ts';
import { closeSync, openSync, readSync, statSync } from '../disk.ts';
import type { ManifestPaths } from '../manifest-paths.ts';
import { BadRow } from '../manifest.ts';
import type { StoredFeatures } from '../source.ts';
import { whyUnreadable } from '../text-file.ts';

/** Remembers the sizes of archives, since thousands of rows name each one. */
export class ArchiveFiles {
  private readonly sizes = new Map<string, number | null>();

  /** Null if it is not a file that is there. */
  sizeOf(file: string): number | null {
    if (!this.sizes.has(file)) this.sizes.set(file, sizeOfFile(file));
    return this.sizes.get(file)!;
  }
}

function sizeOfFile(file: string): number | null {
  try {
    const stats = statSync(file);
    return stats.isFile() ? stats.size : null;
  } catch {
    return null;
  }
}

/** A value of `feats.scp`: a file, then perhaps an offset, then perhaps a range of rows like `[10:49]`. */
export function matrixAt(written: string, paths: ManifestPaths, archives: ArchiveFiles): StoredFeatures {
  const [, name = '', offset, range] = /^(.*?)(?::(\d+))?(?:\[([\d:,]*)\])?$/s.exec(written)!;
  const file = paths.locate(name).path;
  const offsetBytes = Number(offset ?? 0);
  // A matrix tells its own size, so the rest of the archive is named, and nothing is opened until it is shown.
  const sizeBytes = Math.max(0, (archives.sizeOf(file) ?? 0) - offsetBytes);
  const path = offset ? embeddedPath(file, { offsetBytes, sizeBytes, sampleRateHz: null }) : file;
  if (range === undefined || range === ':') return { path, encoding: 'kaldi' };

  const [, first, last] = /^(\d+):(\d+)(?:,:)?$/.exec(range) ?? [];
  if (!(Number(first) <= Number(last))) throw new BadRow(`The range [${range}] is not one of rows, like [0:99].`);
  return { path, encoding: 'kaldi', frameRange: [Number(first), Number(last) + 1] };
}

/** The audio file at an offset: a WAV, as Kaldi stores it, or any codec after the word AUDIO, as ESPnet does. */
export function audioAt(file: string, offset: number, archives: ArchiveFiles): string {
  const place = `offset ${offset} of ${file}`;
  const fileBytes = archives.sizeOf(file);
  if (fileBytes === null) throw new BadRow(`The archive ${file} is not there.`);
  if (offset >= fileBytes) throw new BadRow(`There is no ${place}, which holds ${fileBytes} bytes.`);
  const head = readBytes(file, offset, 12);
  const word = head.toString('latin1', 0, 5);
  const within = (offsetBytes: number, claimed: number) =>
    embeddedPath(file, {
      offsetBytes,
      sizeBytes: Math.max(0, Math.min(claimed, fileBytes - offsetBytes)),
      sampleRateHz: null,
    });

  if (word.startsWith('RIFF')) return within(offset, 8 + head.readUInt32LE(4));
  const lengthBytes = head[5]!;
  if (word === 'AUDIO' && lengthBytes >= 1 && lengthBytes <= 6)
    return within(offset + 6 + lengthBytes, head.readUIntLE(6, lengthBytes));
  throw new BadRow(`No WAV file starts at ${place}.`);
}

function readBytes(file: string, offset: number, count: number): Buffer {
  const bytes = Buffer.alloc(count);
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, 'r');
    readSync(descriptor, bytes, 0, count, offset);
    return bytes;
  } catch (error) {
    throw new BadRow(`The archive ${file} cannot be opened. ${whyUnreadable(error)}`);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
