import { createHash } from 'node:crypto';
import type { Texts } from '../batching/lengths.ts';
import { inTurns } from '../jobs/in-turns.ts';
import { hashText } from '../random.ts';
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

/** The positions of plain ids that an earlier one equals in another letter case. Hashes spare holding every id. */
async function caseRepeatsAmong(ids: Texts): Promise<Set<number>> {
  const hashes = new Int32Array(ids.length);
  await inTurns(ids.length, (at) => (hashes[at] = hashText(ids.at(at)!.toLowerCase(), 0)));
  const shared = new Set(
    hashes
      .slice()
      .sort()
      .filter((hash, at, sorted) => hash === sorted[at + 1]),
  );
  const [taken, repeats] = [new Set<string>(), new Set<number>()];
  hashes.forEach((hash, at) => {
    const id = shared.has(hash) ? ids.at(at)! : '';
    if (isPlainKey(id) && taken.size === taken.add(id.toLowerCase()).size) repeats.add(at);
  });
  return repeats;
}

/**
 * Returns a function that gives the clip at a position its key (see `ClipOrder`). An id that cannot be one keeps what is
 * readable, and a hash of itself, so its key does not depend on the other clips.
 */
export async function clipKeyer(ids: Texts): Promise<(at: number) => string> {
  const repeats = await caseRepeatsAmong(ids);
  return (at) => {
    const id = ids.at(at)!;
    if (isPlainKey(id) && !repeats.has(at)) return id;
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
