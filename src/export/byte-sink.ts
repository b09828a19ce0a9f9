import { copyBytes } from '../kernels/memory.ts';

/** A buffer that records are encoded straight into. It keeps its memory when cleared. */
export class ByteSink {
  buffer: Buffer;
  length = 0;

  constructor(capacityBytes = 1 << 16) {
    this.buffer = Buffer.allocUnsafeSlow(capacityBytes);
  }

  /** Adds `bytes` bytes of unspecified content, and returns where they start. `buffer` may be replaced. */
  claim(bytes: number): number {
    const start = this.length;
    this.length += bytes;
    if (this.length > this.buffer.length) {
      const larger = Buffer.allocUnsafeSlow(Math.max(this.length, Math.ceil(this.buffer.length * 1.5)));
      this.buffer.copy(larger, 0, 0, start);
      this.buffer = larger;
    }
    return start;
  }

  append(piece: Piece): void {
    const start = this.claim(piece.byteLength);
    if ('writeTo' in piece) piece.writeTo(this.buffer, start);
    else copyBytes(piece, this.buffer.subarray(start, this.length));
  }
}

/** Bytes, or a way to produce a known number of them in place. Every platform that Earmark runs on is little-endian. */
export type Piece = ArrayBufferView | { byteLength: number; writeTo(target: Buffer, offset: number): void };

export function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}

export function totalBytes(pieces: Piece[]): number {
  return pieces.reduce((sum, piece) => sum + piece.byteLength, 0);
}
