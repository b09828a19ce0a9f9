// A compressed TFRecord file is one deflate stream, so a record is reached only by inflating all that comes before it.
import { Readable } from 'node:stream';
import { constants, createUnzip } from 'node:zlib';
import { hasCode } from '../../errors.ts';
import { oneAtATime } from '../../jobs/one-at-a-time.ts';
import { BadRow } from '../manifest.ts';
import { checkPartSize, withShard, type Extent } from '../shards/shard-file.ts';

const BLOCK_BYTES = 1 << 18;
/** Kept behind the last read, since a clip is opened more than once and neighbours are not asked for in strict order. */
const HISTORY_BYTES = 4_000_000;
const MAX_OPEN_STREAMS = 8;

/** A ZLIB or GZIP file's content, read forwards. It holds no file open between reads. */
export class Inflated {
  /** Where `blocks[0]` lies in the content. Nothing before it can be read. */
  startBytes = 0;
  private endBytes = 0;
  private readonly blocks: Buffer[] = [];
  private readonly stream: AsyncIterator<Buffer>;

  constructor(path: string) {
    // A stream that is cut off ends early instead of failing, so that every whole record before the cut is read.
    const unzip = createUnzip({ chunkSize: BLOCK_BYTES, finishFlush: constants.Z_SYNC_FLUSH });
    Readable.from(blocksOf(path), { highWaterMark: 1 })
      .on('error', (error) => unzip.destroy(error))
      .pipe(unzip);
    // The iterator reports it. Without a listener, a fault met while reading ahead would end the process.
    this.stream = unzip.on('error', () => {})[Symbol.asyncIterator]() as AsyncIterator<Buffer>;
  }

  /** Fewer bytes where the content ends. */
  async peek(offsetBytes: number, sizeBytes: number): Promise<Buffer> {
    checkPartSize(sizeBytes);
    while (this.endBytes < offsetBytes + sizeBytes && (await this.advance())) {
      while (this.startBytes + this.blocks[0]!.length < offsetBytes - HISTORY_BYTES && this.blocks.length > 1)
        this.startBytes += this.blocks.shift()!.length;
    }
    let at = this.startBytes - offsetBytes;
    const parts = [];
    for (const block of this.blocks) {
      if (at + block.length > 0 && at < sizeBytes) parts.push(block.subarray(Math.max(0, -at), sizeBytes - at));
      at += block.length;
    }
    return Buffer.concat(parts);
  }

  async close(): Promise<void> {
    await this.stream.return?.();
  }

  private async advance(): Promise<boolean> {
    const next = await this.stream.next().catch((error: unknown) => {
      if (!hasCode(error, 'Z_DATA_ERROR', 'Z_NEED_DICT')) throw error;
      throw new BadRow('The compressed data is damaged, so the rest of the file cannot be read.');
    });
    if (next.done) return false;
    this.blocks.push(next.value);
    this.endBytes += next.value.length;
    return true;
  }
}

async function* blocksOf(path: string): AsyncGenerator<Buffer> {
  for (let at = 0; ; at += BLOCK_BYTES) {
    const block = await withShard(path, (file) => file.peek(at, BLOCK_BYTES));
    if (block.length > 0) yield block;
    if (block.length < BLOCK_BYTES) return;
  }
}

/** Most recently used first. */
let cursors: { version: string; stream: Inflated }[] = [];
const inTurn = oneAtATime();

/**
 * Carries on from the nearest earlier read of this file. A stream that is ahead is kept for later, so records in order
 * inflate the file once, and a few runs of them that take turns inflate it once each.
 */
export function inflateExtent(path: string, { offsetBytes, sizeBytes }: Extent): Promise<Buffer> {
  return inTurn(async () => {
    const version = await withShard(path, (file) => file.version);
    const usable = cursors.filter((one) => one.version === version && one.stream.startBytes <= offsetBytes);
    const [cursor = { version, stream: new Inflated(path) }] = usable.sort(
      (a, b) => b.stream.startBytes - a.stream.startBytes,
    );
    // One that fails is not put back.
    cursors = cursors.filter((one) => one !== cursor);
    const bytes = await cursor.stream.peek(offsetBytes, sizeBytes);
    if (cursors.unshift(cursor) > MAX_OPEN_STREAMS) await cursors.pop()!.stream.close();
    if (bytes.length < sizeBytes) throw new BadRow('The file ends in the middle of this record.');
    return bytes;
  });
}
