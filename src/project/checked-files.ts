// Files of the cache that carry checksums, so that damage is noticed.
import { open, writeFile, type FileHandle } from 'node:fs/promises';
import { crc32 } from '@node-rs/crc32';
import { replaceCacheFile } from './cache-files.ts';

const bytesOf = ({ buffer, byteOffset, byteLength }: Int32Array) => Buffer.from(buffer, byteOffset, byteLength);

async function withFile<T>(path: string, use: (file: FileHandle) => Promise<T>): Promise<T> {
  const file = await open(path);
  return use(file).finally(() => file.close());
}

/** Reads on, and gives the number of bytes. Without a length, Node 18 reads none. */
const readInto = async (file: FileHandle, buffer: Buffer) => (await file.read(buffer, 0, buffer.length)).bytesRead;

export function checksumOf(path: string): Promise<number> {
  return withFile(path, async (file) => {
    const buffer = Buffer.allocUnsafe(2 ** 20);
    let checksum = 0;
    for (let bytes; (bytes = await readInto(file, buffer)) > 0;) checksum = crc32(buffer.subarray(0, bytes), checksum);
    return checksum;
  });
}

/** The content, after its length and its CRC-32. */
function framed(content: Buffer): Buffer[] {
  return [bytesOf(Int32Array.of(content.length, crc32(content))), content];
}

async function readFrame(file: FileHandle): Promise<Buffer> {
  const frame = new Int32Array(2);
  await readInto(file, bytesOf(frame));
  const content = Buffer.alloc(Math.min(frame[0]!, (await file.stat()).size));
  await readInto(file, content);
  if (content.length === 0 || (crc32(content) | 0) !== frame[1]) throw new Error('A file of the cache is damaged.');
  return content;
}

export function writeChecked(path: string, content: Buffer): Promise<boolean> {
  return replaceCacheFile(path, (temporary) => writeFile(temporary, framed(content)));
}

export const readChecked = (path: string) => withFile(path, readFrame);
