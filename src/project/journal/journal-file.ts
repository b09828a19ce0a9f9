// The journal's bytes: reading on from where the last read stopped, and appending.
import { closeSync, fstatSync, fsync, openSync, readSync, writeSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { promisify } from 'node:util';
import { crc32 } from '@node-rs/crc32';

const NEWLINE = 0x0a;
const TAIL_BYTES = 256;
/** Other work gets a turn after each read. It grows to hold a few of the longest lines. */
const READ_BYTES = 1 << 17;
/** A longer line is taken in pieces, which count as damaged. */
const LONGEST_LINE_BYTES = 1 << 28;

/** Holds a part of a large edit. New memory for each would cost more than reading or writing it. */
const SPARE_BYTES = 1 << 22;

let spare: Buffer | null = null;

/** At least `bytes` long. Hand it to `giveBack` after use. */
function borrow(bytes: number): Buffer {
  if (bytes > SPARE_BYTES) return Buffer.allocUnsafe(bytes);
  const buffer = spare ?? Buffer.allocUnsafe(SPARE_BYTES);
  spare = null;
  return buffer;
}

function giveBack(buffer: Buffer): void {
  if (buffer.length === SPARE_BYTES) spare = buffer;
}

/** A place in the file, with the CRC-32 of all that comes before it. */
export interface Mark {
  bytes: number;
  checksum: number;
}

export class LineReader {
  bytes = 0;
  /** The number of the line that is being read. */
  line = 1;
  private checksum = 0;
  private tail = Buffer.alloc(0);

  constructor(private readonly path: string) {}

  get mark(): Mark {
    return { bytes: this.bytes, checksum: this.checksum };
  }

  /** False if the file has been written over, which its inode and size need not show. */
  get endsAsRead(): boolean {
    const { length } = this.tail;
    return length === 0 || readBytes(this.path, this.bytes - length, length).equals(this.tail);
  }

  /**
   * Gives `take` each line up to `size`, as a view that holds until it returns. A last line without its newline may still be
   * being written, so it stays unread unless `take` returns true.
   */
  async readTo(size: number, take: (line: Buffer, offset: number, isEnded: boolean) => boolean): Promise<void> {
    if (size <= this.bytes) return;
    const file = await open(this.path, 'r');
    const borrowed = borrow(SPARE_BYTES);
    try {
      // What one append has added is read at once.
      let buffer = size - this.bytes < SPARE_BYTES ? borrowed : borrowed.subarray(0, READ_BYTES);
      while (this.bytes < size) {
        const wanted = Math.min(buffer.length, size - this.bytes);
        const { bytesRead } = await file.read(buffer, 0, wanted, this.bytes);
        const chunk = buffer.subarray(0, bytesRead);
        const isLast = bytesRead < wanted || this.bytes + bytesRead === size;
        let start = 0;
        for (let end; (end = chunk.indexOf(NEWLINE, start)) >= 0; start = end + 1, this.line++)
          take(chunk.subarray(start, end), this.bytes + start, true);
        const isTooLong = start === 0 && bytesRead >= LONGEST_LINE_BYTES;
        if (start < bytesRead && (isLast || isTooLong))
          if (take(chunk.subarray(start), this.bytes + start, isTooLong) || isTooLong) start = bytesRead;
        this.checksum = crc32(chunk.subarray(0, start), this.checksum);
        this.tail = Buffer.concat([this.tail, chunk.subarray(Math.max(0, start - TAIL_BYTES), start)]).subarray(
          -TAIL_BYTES,
        );
        this.bytes += start;
        if (isLast) break;
        if (start < bytesRead * 0.75 && buffer.length < LONGEST_LINE_BYTES)
          buffer = Buffer.allocUnsafe(buffer.length * 2);
      }
    } finally {
      giveBack(borrowed);
      await file.close();
    }
  }
}

export function readBytes(path: string, offset: number, length: number): Buffer {
  const file = openSync(path, 'r');
  try {
    const buffer = Buffer.allocUnsafe(length);
    return buffer.subarray(0, readSync(file, buffer, 0, length, offset));
  } finally {
    closeSync(file);
  }
}

/** It is one write, so that no other process's line can land inside it. A torn line before it is ended first. */
export async function appendLine(path: string, line: Uint8Array[], { sync }: { sync: boolean }): Promise<void> {
  const file = openSync(path, 'a+');
  try {
    const last = Buffer.of(NEWLINE);
    readSync(file, last, 0, 1, Math.max(0, fstatSync(file).size - 1));
    const pieces = [Buffer.from(last[0] === NEWLINE ? '' : '\n'), ...line, Buffer.of(NEWLINE)];
    const length = pieces.reduce((sum, piece) => sum + piece.length, 0);
    const bytes = borrow(length);
    pieces.reduce((at, piece) => (bytes.set(piece, at), at + piece.length), 0);
    const written = writeSync(file, bytes, 0, length);
    giveBack(bytes);
    if (written < length) throw new Error('there is no space left on its disk.');
    if (sync) await promisify(fsync)(file);
  } finally {
    closeSync(file);
  }
}
