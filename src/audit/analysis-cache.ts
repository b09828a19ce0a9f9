// A log on disk of keyed values, the last of a key being the one that counts. It is a run of batches, each a length, a
// checksum and a serialised list, and each added by one append, so processes can share it without a lock. The cache is
// disposable: what cannot be read is not there, and what cannot be written only makes the next audit slower.
import { createHash, randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { installPaths } from '../install-paths.ts';

const CHECKSUM_BYTES = 20;
const HEADER_BYTES = 4 + CHECKSUM_BYTES;
const BATCH_ENTRIES = 4096;
/** The log is rewritten when it holds this many times the dataset, to hold the last of these. */
const GROWTH = { afterAudit: 4, afterEdit: 16, kept: 2 };
const SPARE_ENTRIES = 256;

interface Batch<Value> {
  entries: [string, Value][];
  /** The most keys that were ever asked for at once, which is the size of the dataset. */
  demand: number;
}

let build: Buffer | undefined;

/** It covers the code that made the results, so that another build's results count as damage. */
function checksumOf(bytes: Uint8Array): Buffer {
  build ??= createHash('sha1')
    .update(readFileSync(installPaths.worker))
    .update(readFileSync(installPaths.kernels))
    .digest();
  return createHash('sha1').update(build).update(bytes).digest();
}

function appendBatch<Value>(file: string, batch: Batch<Value>): void {
  const body = serialize(batch);
  const length = Buffer.alloc(4);
  length.writeUInt32LE(body.length);
  mkdirSync(dirname(file), { recursive: true });
  appendFileSync(file, Buffer.concat([length, checksumOf(body), body]));
}

export class AnalysisCache<Value> {
  /** Oldest first. */
  private values = new Map<string, Value>();
  private logged = 0;
  private demand = 0;

  private constructor(private readonly file: string) {}

  static async open<Value>(file: string): Promise<AnalysisCache<Value>> {
    const cache = new AnalysisCache<Value>(file);
    // Nothing after a damaged batch can be found, so the log is made anew from what came before it.
    if (!(await cache.read().catch(() => false))) cache.rewrite();
    return cache;
  }

  get(key: string): Value | undefined {
    return this.values.get(key);
  }

  add(entries: [string, Value][]): void {
    if (entries.length === 0) return;
    this.take(entries);
    try {
      appendBatch(this.file, { entries, demand: this.demand });
    } catch {
      return;
    }
  }

  /** Says which keys are wanted now. If the log has outgrown the dataset, the oldest of the others are dropped. */
  want(keys: string[]): void {
    this.demand = Math.max(this.demand, keys.length);
    // After an edit only one key is wanted, which says nothing about which of the others still are.
    const growth = 2 * keys.length >= this.demand ? GROWTH.afterAudit : GROWTH.afterEdit;
    if (this.logged <= growth * this.demand + SPARE_ENTRIES) return;
    this.take(keys.flatMap((key) => (this.values.has(key) ? [[key, this.values.get(key)!]] : [])));
    this.values = new Map([...this.values].slice(-GROWTH.kept * this.demand));
    this.rewrite();
  }

  private take(entries: [string, Value][]): void {
    for (const [key, value] of entries) {
      this.values.delete(key);
      this.values.set(key, value);
    }
    this.logged += entries.length;
  }

  /** False if it stopped short of the end. */
  private async read(): Promise<boolean> {
    const handle = await open(this.file);
    try {
      const { size } = await handle.stat();
      const bytesAt = async (position: number, count: number) =>
        (await handle.read(Buffer.allocUnsafeSlow(count), 0, count, position)).buffer;
      let header = await bytesAt(0, HEADER_BYTES);
      for (let position = 0; position < size;) {
        const length = header.readUInt32LE();
        position += HEADER_BYTES + length;
        if (position > size || length >= 2 ** 30) return false;
        const bodyAndNext = await bytesAt(position - length, length + HEADER_BYTES);
        const body = bodyAndNext.subarray(0, length);
        if (!checksumOf(body).equals(header.subarray(4))) return false;
        const { entries, demand } = deserialize(body) as Batch<Value>;
        this.take(entries);
        this.demand = Math.max(this.demand, demand);
        header = bodyAndNext.subarray(length);
      }
      return true;
    } finally {
      await handle.close();
    }
  }

  private rewrite(): void {
    const entries = [...this.values];
    const temporary = `${this.file}.${randomUUID()}`;
    this.logged = entries.length;
    try {
      if (entries.length === 0) return rmSync(this.file, { force: true });
      try {
        for (let start = 0; start < entries.length; start += BATCH_ENTRIES)
          appendBatch(temporary, { entries: entries.slice(start, start + BATCH_ENTRIES), demand: this.demand });
        renameSync(temporary, this.file);
      } finally {
        rmSync(temporary, { force: true });
      }
    } catch {
      return;
    }
  }
}
