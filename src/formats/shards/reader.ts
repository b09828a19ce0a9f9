import { basename, dirname } from 'node:path';
import type { Recipe } from '../../recipes/schema.ts';
import { isAudioName } from '../file-names.ts';
import { BadRow } from '../manifest.ts';
import type { Reader } from '../reader.ts';
import type { SourceBatch, SourceFormat } from '../source.ts';
import { TextFileError, whyUnreadable } from '../text-file.ts';
import { exportedRecipe } from './export-recipe.ts';
import { shardsAt, shardsIn } from './find.ts';
import { hopSecondsOf } from './hop.ts';
import { ShardFile, withShard } from './shard-file.ts';

type Batches = Iterable<SourceBatch> | AsyncIterable<SourceBatch>;

/** A format whose every shard stands alone. */
interface ShardFormat {
  format: SourceFormat;
  isShardName: (name: string) => boolean;
  /** For a name that other files have too: whether a folder's first shard is of this format. */
  looksRight?: (file: ShardFile) => boolean | Promise<boolean>;
  /** A BadRow from it says why the rest of the shard cannot be read. */
  readShard: (file: ShardFile, loadRecipe: () => Promise<Recipe | null>) => Batches;
}

export function shardReader({
  format,
  isShardName,
  looksRight,
  readShard,
}: ShardFormat): Required<Pick<Reader, 'find' | 'claim' | 'read'>> {
  return {
    async find(folder) {
      // Shards that lie among audio files are not what the folder is about.
      const shards = folder.files.some(isAudioName) ? [] : shardsIn(folder, isShardName);
      // A damaged shard must not hide the good ones after it.
      for (const shard of shards.slice(0, 3)) {
        if (!looksRight || (await withShard(shard, looksRight).catch(() => false)))
          return [{ format, path: folder.path }];
      }
      return [];
    },

    claim: (path) => Promise.resolve(isShardName(basename(path)) ? { format, path } : null),

    async *read(path) {
      let recipe: Promise<Recipe | null> | undefined;
      for (const shard of await shardsAt(path, isShardName)) {
        const loadRecipe = () => (recipe ??= exportedRecipe(dirname(shard)));
        for await (const batch of readOneShard(shard, (file) => readShard(file, loadRecipe))) {
          for (const clip of batch.clips) {
            if (shard !== path) clip.file = shard;
            const exported = clip.features && (await loadRecipe());
            if (exported) clip.features!.hopSeconds = hopSecondsOf(exported);
          }
          yield batch;
        }
      }
    },
  };
}

/** Whatever stops one shard becomes its problem, so that the others still open. */
async function* readOneShard(path: string, read: (file: ShardFile) => Batches): AsyncGenerator<SourceBatch> {
  let file: ShardFile | undefined;
  try {
    yield* read((file = new ShardFile(path)));
  } catch (error) {
    yield failure(path, error);
  } finally {
    file?.close();
  }
}

export function failure(file: string, error: unknown): SourceBatch {
  if (error instanceof TextFileError) return problem(error.file, error.line, error.reason);
  return problem(file, null, error instanceof BadRow ? error.message : whyUnreadable(error));
}

export function problem(file: string, line: number | null, message: string): SourceBatch {
  return { clips: [], problems: [{ file, line, message }] };
}
