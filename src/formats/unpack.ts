import { floatWav } from './shards/float-wav.ts';
import { withShard } from './shards/shard-file.ts';

type Unpacker = (file: string, ...numbers: number[]) => Promise<Uint8Array>;

/** By the kind of a packed path, whose locator is these numbers with commas between. Few datasets need any of them. */
const unpackers: Record<string, Unpacker> = {
  /** Part of the content of a ZLIB or GZIP file. With a rate above 0, it is bare float32 samples. */
  async deflated(file, offsetBytes, sizeBytes, sampleRateHz) {
    const { inflateExtent } = await import('./tfrecord/inflate.ts');
    const bytes = await inflateExtent(file, { offsetBytes, sizeBytes });
    return sampleRateHz ? floatWav(bytes, sampleRateHz) : bytes;
  },

  /** Coqui's bare Opus packets, as an Ogg file. */
  async 'sdb-opus'(file, offsetBytes, sizeBytes) {
    const { oggOfBlob } = await import('./sdb/opus-blob.ts');
    return withShard(file, (shard) => oggOfBlob(shard.read(offsetBytes, sizeBytes)));
  },

  /** One value of a Parquet column: a file, a matrix as `.npy`, or samples at the given rate. */
  async parquet(file, group, column, row, sampleRateHz) {
    const { unpackValue } = await import('./parquet/chunks.ts');
    return withShard(file, (shard) => unpackValue(shard, { group, column, row }, sampleRateHz));
  },
};

/** The bytes that a packed path names (see `audio/embedded.ts`). They may be shared with a cache: do not change them. */
export async function unpack(file: string, kind: string, locator: string): Promise<Uint8Array> {
  if (!Object.hasOwn(unpackers, kind) || !/^\d+(,\d+)*$/.test(locator))
    throw new Error(`"${kind}:${locator}" names no part of a shard.`);
  return unpackers[kind]!(file, ...locator.split(',').map(Number));
}
