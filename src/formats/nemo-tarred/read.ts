import { basename, dirname, join } from 'node:path';
import { formatCount } from '../../units.ts';
import { isLitter } from '../file-names.ts';
import { listFolder, type Listing } from '../folder/walk.ts';
import { readRows, rowOf } from '../lhotse/rows.ts';
import { BadRow, tryRow } from '../manifest.ts';
import { toClip } from '../nemo/read.ts';
import type { Reader } from '../reader.ts';
import { byNumber, shardsIn } from '../shards/find.ts';
import { failure } from '../shards/reader.ts';
import type { Source, SourceBatch, SourceProblem } from '../source.ts';
import { listTar, memberPath } from '../tar/list.ts';
import type { Member } from '../tar/read.ts';
import { quote, readName } from '../values.ts';
import { SHARDED_FOLDER } from './write.ts';

const isWholeManifest = (name: string) => /^tarred_audio_manifest(_version_\d+)?\.jsonl?$/.test(name);
const isShardManifest = (name: string) => /^manifest_\d+\.jsonl?$/.test(name);
const isTar = (name: string) => /\.tar$/i.test(name);
const isBucket = (name: string) => /^bucket\d+$/.test(name);
const numberOf = (path: string) => /(\d+)\.\w+$/.exec(path)?.[1]?.replace(/^0+\B/, '');

/** Tars of bare audio with NeMo manifests, or a folder of `bucket1`, `bucket2` and so on that are such sets. */
export const nemoTarred: Reader = {
  find: async (folder) => ((await setsIn(folder)).length > 0 ? [sourceAt(folder.path)] : []),

  async claim(file) {
    const name = basename(file);
    const isSharded = isShardManifest(name) && basename(dirname(file)) === SHARDED_FOLDER;
    if (!isSharded && !isWholeManifest(name) && !isTar(name)) return null;
    const folder = await listFolder(isSharded ? dirname(dirname(file)) : dirname(file));
    return isSet(folder) ? sourceAt(folder.path) : null;
  },

  async *read(path) {
    for (const set of await setsIn(await listFolder(path))) yield* readSet(set);
  },
};

function sourceAt(path: string): Source {
  return { format: 'nemo-tarred', path };
}

function isSet({ files, folders }: Listing): boolean {
  return files.some(isWholeManifest) || (folders.includes(SHARDED_FOLDER) && files.some(isTar));
}

async function setsIn(folder: Listing): Promise<Listing[]> {
  if (isSet(folder)) return [folder];
  const buckets = folder.folders.filter(isBucket).sort(byNumber);
  return (await Promise.all(buckets.map((name) => listFolder(join(folder.path, name))))).filter(isSet);
}

/** Appending to a set writes a new version of its manifest, which lists every clip. */
async function manifestsOf(set: Listing): Promise<string[]> {
  const version = (path: string) => Number(numberOf(path) ?? -1);
  const whole = shardsIn(set, isWholeManifest).sort((a, b) => version(b) - version(a));
  return whole[0] ? [whole[0]] : shardsIn(await listFolder(join(set.path, SHARDED_FOLDER)), isShardManifest);
}

async function* readSet(set: Listing): AsyncGenerator<SourceBatch> {
  const tars = new Tars(shardsIn(set, isTar));
  for (const file of await manifestsOf(set)) {
    const ownShard = isShardManifest(basename(file)) ? numberOf(file) : undefined;
    try {
      for await (const rows of readRows(file)) {
        const batch: SourceBatch = { clips: [], problems: [] };
        for (const json of rows) {
          tryRow(batch, file, json.line, () => {
            const { shard_id: shard, ...row } = rowOf(json);
            const locate = (name: string) => tars.locate(name, readName(shard) ?? ownShard);
            batch.clips.push({ ...toClip(row, { locate }, null), file, line: json.line });
          });
        }
        yield batch;
      }
    } catch (error) {
      yield failure(file, error);
    }
  }
  yield { clips: [], problems: tars.problems() };
}

interface Index {
  members: Map<string, Member>;
  unused: Set<string>;
  problems: SourceProblem[];
}

/** A set's tars, each listed when a row first needs it. */
class Tars {
  private readonly indexes = new Map<string, Index>();
  private readonly byShard: Map<string | undefined, string>;
  /** For the manifests of older sets, whose rows do not name their shard. */
  private holders?: Map<string, string>;

  constructor(private readonly paths: string[]) {
    this.byShard = new Map(paths.map((path) => [numberOf(path), path]));
  }

  /** Further segments of one file are listed as `name-sub1.wav` and so on, and the tar holds only `name.wav`. */
  locate(written: string, shard: string | undefined): { id: string; path: string } {
    if (shard !== undefined && !this.byShard.has(shard)) throw new BadRow(`Its shard, audio_${shard}.tar, is missing.`);
    for (const id of [written, written.replace(/-sub\d+(?=\.\w+$|$)/, '')]) {
      const tar = shard === undefined ? this.holderOf(id) : this.byShard.get(shard);
      const member = tar && this.indexOf(tar).members.get(id);
      if (!member) continue;
      this.indexOf(tar).unused.delete(id);
      return { id, path: memberPath(tar, member) };
    }
    const where = shard === undefined ? 'any tar beside the manifest' : basename(this.byShard.get(shard)!);
    throw new BadRow(`${quote(written)} is not in ${where}.`);
  }

  /** Once every row has been read: damaged tars, and audio that no row names. */
  problems(): SourceProblem[] {
    return this.paths.flatMap((file) => {
      const { unused, problems } = this.indexOf(file);
      const [first] = unused;
      if (first === undefined) return problems;
      const message = `It holds ${formatCount(unused.size, 'file')} that no row of the manifest names, such as ${quote(first)}.`;
      return [...problems, { file, line: null, message }];
    });
  }

  private holderOf(name: string): string | undefined {
    this.holders ??= new Map(
      this.paths.flatMap((tar) => [...this.indexOf(tar).members.keys()].map((held) => [held, tar])),
    );
    return this.holders.get(name);
  }

  private indexOf(tar: string): Index {
    if (!this.indexes.has(tar)) {
      const { members, problems } = listTar(tar);
      const named = new Map(members.filter(({ name }) => !isLitter(name)).map((member) => [member.name, member]));
      this.indexes.set(tar, { members: named, unused: new Set(named.keys()), problems });
    }
    return this.indexes.get(tar)!;
  }
}
