// An index's blocks, a file each. They are read again for every use, which the system's cache makes as quick as copying
// them, so an index takes no memory of the process's own.
import { createHash } from 'node:crypto';
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { crc32 } from '@node-rs/crc32';
import { bytesAt, Scratch } from '../../kernels/memory.ts';
import { replaceCacheFile } from '../cache-files.ts';
import { stampOfStats } from '../stamp.ts';
import { isUnedited } from './text-blocks.ts';

/** A file starts with the block's name, then the CRC-32 of the rest. */
const NAME_BYTES = 28;
const HEAD_BYTES = 32;

const scratch = new Scratch();

export class BlockFiles {
  /** For each block, the size and times that its file had when its checksum was last found right. */
  private readonly checked: string[] = [];

  /** `owner` names the rows that the blocks are made from. */
  constructor(
    private readonly folder: string,
    private readonly owner: string,
  ) {}

  /** False if it could not be written. */
  write(index: number, digest: string, block: Int32Array): Promise<boolean> {
    const content = Buffer.from(block.buffer, block.byteOffset, block.byteLength);
    const head = Buffer.concat([this.nameOf(index, digest)], HEAD_BYTES);
    head.writeUInt32LE(crc32(content), NAME_BYTES);
    return replaceCacheFile(this.pathOf(index, digest), (temporary) => writeFile(temporary, [head, content]));
  }

  /** Looks only at the start of the file. */
  has(index: number, digest: string): boolean {
    return this.readBytes(index, digest, HEAD_BYTES) !== null;
  }

  /** A view of kernel memory that holds until the next call. Null if the file is missing, damaged or of another block. */
  read(index: number, digest: string): Int32Array | null {
    const { bytes, stamp } = this.readBytes(index, digest, Infinity) ?? {};
    if (!bytes) return null;
    if (stamp !== this.checked[index] && crc32(bytes.subarray(HEAD_BYTES)) !== bytes.readUInt32LE(NAME_BYTES))
      return null;
    this.checked[index] = stamp!;
    return new Int32Array(bytes.buffer, bytes.byteOffset + HEAD_BYTES, (bytes.length - HEAD_BYTES) / 4);
  }

  /** An edit leaves the block that it replaces, for when it is undone. */
  private pathOf(index: number, digest: string): string {
    return join(this.folder, isUnedited(digest) ? String(index) : `${index}-edited`);
  }

  private nameOf(index: number, digest: string): Buffer {
    return createHash('sha224').update(`${this.owner} ${index} ${digest}`).digest();
  }

  private readBytes(index: number, digest: string, most: number): { bytes: Buffer; stamp: string } | null {
    let file: number | undefined;
    try {
      file = openSync(this.pathOf(index, digest), 'r');
      const stats = fstatSync(file);
      const size = Math.min(most, stats.size);
      const { buffer, byteOffset } = bytesAt(scratch.reserve(size), size);
      const bytes = Buffer.from(buffer, byteOffset, size);
      const isWhole = size >= HEAD_BYTES && readSync(file, bytes, 0, size, 0) === size;
      if (!isWhole || !this.nameOf(index, digest).equals(bytes.subarray(0, NAME_BYTES))) return null;
      return { bytes, stamp: `${digest} ${stampOfStats(stats)}` };
    } catch {
      return null;
    } finally {
      if (file !== undefined) closeSync(file);
    }
  }
}
