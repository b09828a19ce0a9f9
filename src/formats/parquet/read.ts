import type { Reader } from '../reader.ts';
import { shardReader } from '../shards/reader.ts';

/** Hugging Face's audio sets. The Parquet library is loaded only when one is met. */
export const parquet: Reader = shardReader({
  format: 'parquet',
  isShardName: (name) => /\.parquet$/i.test(name),
  looksRight: async (file) => (await import('./rows.ts')).holdsClips(file),
  async *readShard(file) {
    yield* (await import('./rows.ts')).readRows(file);
  },
});
