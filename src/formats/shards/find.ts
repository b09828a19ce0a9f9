// Which of a folder's files are shards, and which split a shard's name stands for.
import { basename, join } from 'node:path';
import { stat } from '../disk.ts';
import { splitNamed } from '../file-names.ts';
import { listFolder, type Listing } from '../folder/walk.ts';

/** Made when first needed, because that takes a tenth of a small command's time. */
let collator: Intl.Collator | undefined;

/** Puts `audio_2.tar` before `audio_10.tar`. */
export function byNumber(a: string, b: string): number {
  return (collator ??= new Intl.Collator('en', { numeric: true })).compare(a, b);
}

export function shardsIn({ path, files }: Listing, isShardName: (name: string) => boolean): string[] {
  return files
    .filter(isShardName)
    .sort(byNumber)
    .map((name) => join(path, name));
}

/** The shards of a source, which is a folder or one of them. */
export async function shardsAt(path: string, isShardName: (name: string) => boolean): Promise<string[]> {
  return (await stat(path)).isDirectory() ? shardsIn(await listFolder(path), isShardName) : [path];
}

/** `train-clean-100-00003.tar`, `wav16_val.tfrecord` or `train.clean.100-00000-of-00002.parquet`. */
export function splitOfShard(path: string): string | null {
  const series = basename(path)
    .replace(/\.[a-z]+(-\d+-of-\d+)?(\.(gz|zlib))?$/i, '')
    .replace(/[-_.]\d+(-of-\d+(-[\da-f]+)?)?$/, '');
  if (splitNamed(series.replaceAll('.', '-'))) return series.toLowerCase();
  return (
    series
      .split(/[-_.]/)
      .find((word) => splitNamed(word) ?? /^fold\d+$/.test(word))
      ?.toLowerCase() ?? null
  );
}
