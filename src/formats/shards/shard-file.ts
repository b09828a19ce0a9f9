import { formatBytes } from '../../units.ts';
import { closeSync, openSync, readSync, statSync } from '../disk.ts';
import { BadRow } from '../manifest.ts';

/** Electron ends the process on one allocation of about 2 GiB. */
export const MAX_PART_BYTES = 1e9;

/** A run of bytes in a shard. */
export interface Extent {
  offsetBytes: number;
  sizeBytes: number;
}

/** Listing a shard is many tiny reads, which are several times faster without a trip through the thread pool. */
export class ShardFile {
  readonly sizeBytes: number;
  /** Changes when the file does. */
  readonly version: string;
  private readonly descriptor: number;

  constructor(readonly path: string) {
    const stats = statSync(path);
    // Opening a pipe would wait for ever.
    if (!stats.isFile()) throw new BadRow('It is not a file.');
    this.sizeBytes = stats.size;
    this.version = `${path}\0${stats.ino}\0${stats.size}\0${stats.mtimeMs}`;
    this.descriptor = openSync(path, 'r');
  }

  /** Exactly these bytes, in memory of their own. */
  read(offsetBytes: number, sizeBytes: number): Buffer<ArrayBuffer> {
    this.check({ offsetBytes, sizeBytes });
    checkPartSize(sizeBytes);
    const bytes = Buffer.allocUnsafeSlow(sizeBytes);
    for (let done = 0; done < sizeBytes;) {
      const count = readSync(this.descriptor, bytes, done, sizeBytes - done, offsetBytes + done);
      if (count === 0) throw new BadRow('The file became shorter while it was being read.');
      done += count;
    }
    return bytes;
  }

  /** Fewer bytes where the file ends. */
  peek(offsetBytes: number, maxBytes: number): Buffer<ArrayBuffer> {
    return this.read(offsetBytes, Math.max(0, Math.min(maxBytes, this.sizeBytes - offsetBytes)));
  }

  check({ offsetBytes, sizeBytes }: Extent): void {
    if (!(offsetBytes >= 0 && sizeBytes >= 0 && offsetBytes + sizeBytes <= this.sizeBytes))
      throw new BadRow('The file is cut short or damaged: it points to data past its own end.');
  }

  close(): void {
    closeSync(this.descriptor);
  }
}

export function checkPartSize(sizeBytes: number): void {
  if (sizeBytes > MAX_PART_BYTES)
    throw new BadRow(`One part of it is ${formatBytes(sizeBytes)}, and the limit is ${formatBytes(MAX_PART_BYTES)}.`);
}

export async function withShard<Result>(path: string, use: (file: ShardFile) => Result): Promise<Awaited<Result>> {
  const file = new ShardFile(path);
  try {
    return await use(file);
  } finally {
    file.close();
  }
}
