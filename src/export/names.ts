import { createHash } from 'node:crypto';
import type { Recipe } from '../recipes/schema.ts';
import type { Shard } from './writer.ts';

/** Returns a function that gives each split a name of its own for files. */
export function seriesNamer({ shards }: Recipe, hasSplits = false): (split: string | null) => string {
  const taken = new Set<string>();
  return (split) => {
    // Beside named splits, clips that have none must not pass for the training set.
    const base = split?.replace(/[^\w-]+/g, '_').slice(0, 60) || (hasSplits ? 'shard' : shards.defaultSplit);
    let name = base;
    for (let number = 2; taken.has(name.toLowerCase()); number++) name = `${base}_${number}x`;
    taken.add(name.toLowerCase());
    return name;
  };
}

/** NeMo takes "-sub" and a number for a segment of another file, and Windows reserves the names of its devices. */
const isPlainKey = (id: string) =>
  /^[A-Za-z0-9][\w-]{0,79}$/.test(id) && !/-sub|^(con|prn|aux|nul|com\d|lpt\d)$/i.test(id);

/**
 * Returns a function that gives each clip its key (see `ClipOrder`). An id that cannot be one keeps what is readable,
 * and a hash of itself, so its key does not depend on the other clips.
 */
export function clipKeyer(): (id: string) => string {
  const taken = new Set<string>();
  return (id) => {
    if (isPlainKey(id) && taken.size < taken.add(id.toLowerCase()).size) return id;
    const readable = id
      .replace(/\.[a-z0-9]{2,4}$/i, '')
      .replace(/[^A-Za-z0-9]+/g, '-')
      .slice(-56)
      .replace(/-(?=sub)/gi, '_')
      .replace(/^[-_]|-$/g, '');
    return `${readable || 'clip'}_${createHash('sha256').update(id).digest('hex').slice(0, 12)}`;
  };
}

/** A shard's file, by the recipe's pattern. */
export function shardFile({ shards }: Recipe, { series, index }: Shard, extension: string): string {
  const parts: Record<string, string> = {
    split: series.name,
    index: String(index).padStart(5, '0'),
    number: String(index + 1),
  };
  return `${shards.fileName.replace(/\{(\w+)\}/g, (_, part: string) => parts[part]!)}.${extension}`;
}

/** Matches every name that `shardFile` could give, so that readers' wildcards find no strangers either. */
export function shardFilePattern({ shards }: Recipe, extension: string): RegExp {
  const name = shards.fileName.replaceAll('{split}', '[\\w-]+').replace(/\{(index|number)\}/g, '\\d+');
  return new RegExp(`^${name}\\.${extension}$`, 'i');
}

/** Python for the list of one series' shards, in order. */
export function pythonShardList(recipe: Recipe, series: Shard['series'], folder: string, extension: string): string {
  const name = recipe.shards.fileName
    .replaceAll('{split}', series.name)
    .replaceAll('{index}', '{n:05}')
    .replaceAll('{number}', '{n + 1}');
  return `[${JSON.stringify(`${folder}/`)} + f"${name}.${extension}" for n in range(${series.shardCount})]`;
}
