import { unpack } from '../formats/unpack.ts';
import { formatBytes } from '../units.ts';
import { AudioFile } from './audio-file.ts';
import { AudioError } from './errors.ts';

/** Audio that lies inside a shard. With a rate it is bare mono float32; without, a whole audio file. */
export interface Embedded {
  offsetBytes: number;
  sizeBytes: number;
  sampleRateHz: number | null;
}

/** A whole file that a shard holds in some other form, such as compressed. `unpack` gives its bytes. */
export interface Packed {
  kind: string;
  locator: string;
}

/** Electron ends the process on one allocation of about 2 GiB. */
const MAX_READ_BYTES = 2 ** 30;

/** Such audio has a path of its own, `train.tfrecord#1024+160000@16000`, so the rest of Earmark treats it as a file. */
export function embeddedPath(file: string, { offsetBytes, sizeBytes, sampleRateHz }: Embedded): string {
  return `${file}#${offsetBytes}+${sizeBytes}${sampleRateHz === null ? '' : `@${sampleRateHz}`}`;
}

/** For example `train.parquet#!parquet:0,12`. `kind` is lower-case letters, digits and "-"; `locator` is any text. */
export function packedPath(file: string, kind: string, locator: string): string {
  return `${file}#!${kind}:${locator.replace(/[%#/\\]/g, encodeURIComponent)}`;
}

export function parseAudioPath(path: string): { file: string; embedded: Embedded | null; packed: Packed | null } {
  const match = /#(?:(\d+)\+(\d+)(?:@(\d+))?|!([a-z0-9-]+):([^#/\\]*))$/.exec(path);
  if (!match) return { file: path, embedded: null, packed: null };
  const file = path.slice(0, match.index);
  const [, offset, size, rate, kind, locator] = match;
  if (kind) {
    return { file, embedded: null, packed: { kind, locator: locator!.replace(/%(25|23|2F|5C)/g, decodeURIComponent) } };
  }
  const embedded = { offsetBytes: Number(offset), sizeBytes: Number(size), sampleRateHz: rate ? Number(rate) : null };
  return { file, embedded, packed: null };
}

async function unpackAudio(file: string, { kind, locator }: Packed): Promise<Uint8Array> {
  try {
    return await unpack(file, kind, locator);
  } catch (error) {
    if (error instanceof AudioError) throw error;
    throw new AudioError('undecodable', `The clip cannot be taken out of its shard: ${(error as Error).message}`);
  }
}

/** Opens a plain, embedded or packed path. The caller must `close` it. */
export async function openAudioFile(path: string): Promise<AudioFile> {
  const { file, embedded, packed } = parseAudioPath(path);
  if (!packed) return new AudioFile(file, embedded);
  // Opening the shard first reports a missing or unreadable one as for any other file.
  const shard = new AudioFile(file, null);
  shard.close();
  return new AudioFile(shard.path, await unpackAudio(shard.path, packed));
}

/** The bytes of a plain, embedded or packed path. With `maxBytes`, at most that many from its start. */
export async function readPathBytes(path: string, maxBytes = Infinity): Promise<Uint8Array> {
  const file = await openAudioFile(path);
  try {
    const count = Math.min(file.sizeBytes, maxBytes);
    if (count <= MAX_READ_BYTES) return file.bytes(0, count);
    throw new AudioError('too-long', `It takes ${formatBytes(count)}; the limit is ${formatBytes(MAX_READ_BYTES)}.`);
  } finally {
    file.close();
  }
}
