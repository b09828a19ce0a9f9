// Files of the cache that carry checksums, so that damage is noticed.
import { open, writeFile, type FileHandle } from 'node:fs/promises';
import { crc32 } from '@node-rs/crc32';
import { replaceCacheFile } from './cache-files.ts';
import type { Block } from './rows/text-blocks.ts';

type Blocks = (Block<Int32Array> | undefined)[];
type Entry = [digest: string, bytes: number, checksum: number];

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

/** `owner` names the rows that the blocks were made from. */
export function writeBlocks(path: string, owner: string, blocks: Blocks): Promise<boolean> {
  const contents = Array.from(blocks, (block) => bytesOf(block?.value ?? new Int32Array()));
  const entries = contents.map((bytes, at): Entry => [blocks[at]?.digest ?? '', bytes.length, crc32(bytes)]);
  const header = framed(Buffer.from(JSON.stringify([owner, entries])));
  return replaceCacheFile(path, (temporary) => writeFile(temporary, [...header, ...contents]));
}

/** Leaves out what is damaged, and everything if the file has another owner. */
export function readBlocks(path: string, owner: string): Promise<Blocks> {
  return withFile(path, async (file) => {
    const [writtenBy, entries] = JSON.parse((await readFrame(file)).toString()) as [string, Entry[]];
    const blocks: Blocks = [];
    for (const [digest, bytes, checksum] of writtenBy === owner ? entries : []) {
      const value = new Int32Array(bytes / 4);
      await readInto(file, bytesOf(value));
      blocks.push(crc32(bytesOf(value)) === checksum ? { digest, value } : undefined);
    }
    return blocks;
  }).catch(() => []);
}
