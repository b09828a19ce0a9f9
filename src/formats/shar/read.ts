import { basename, dirname, join } from 'node:path';
import { formatCount } from '../../units.ts';
import { existsSync } from '../disk.ts';
import { listFolder, type Listing } from '../folder/walk.ts';
import { addCut } from '../lhotse/clips.ts';
import { mediaOnDisk, type Media } from '../lhotse/media.ts';
import { readRows, rowOf } from '../lhotse/rows.ts';
import { ManifestPaths } from '../manifest-paths.ts';
import { BadRow, tryRow } from '../manifest.ts';
import type { Reader } from '../reader.ts';
import { shardsIn } from '../shards/find.ts';
import { failure, problem } from '../shards/reader.ts';
import type { Source, SourceBatch, SourceProblem } from '../source.ts';
import { listTar, memberPath } from '../tar/list.ts';
import type { Member } from '../tar/read.ts';
import { quote } from '../values.ts';

/** Each gives its shard's number with the dot before it. A set that is not sharded has none. */
const cutsName = /^cuts(\.\d+|)\.jsonl(?:\.gz)?$/;
const tarName = /^(?:recording|features)(\.\d+|)\.tar$/;

/** Lhotse Shar: files of cuts, each with a tar of their recordings, of their features, or both. */
export const shar: Reader = {
  find: (folder) => Promise.resolve(sourcesOf(folder)),

  async claim(file) {
    if (!cutsName.test(basename(file)) && !tarName.test(basename(file))) return null;
    return sourcesOf(await listFolder(dirname(file)))[0] ?? null;
  },

  async *read(path) {
    const folder = await listFolder(path);
    const shards = new Map(
      shardsIn(folder, (name) => cutsName.test(name)).map((file) => [cutsName.exec(basename(file))![1]!, file]),
    );
    for (const [number, file] of shards) yield* readShard(file, number);
    for (const name of folder.files) {
      const number = tarName.exec(name)?.[1];
      if (number !== undefined && !shards.has(number))
        yield problem(join(path, name), null, `Its cuts, cuts${number}.jsonl.gz, are missing.`);
    }
  },
};

function sourcesOf({ path, files }: Listing): Source[] {
  const isShar = [cutsName, tarName].every((pattern) => files.some((name) => pattern.test(name)));
  return isShar ? [{ format: 'shar', path }] : [];
}

async function* readShard(file: string, number: string): AsyncGenerator<SourceBatch> {
  const recordings = new FieldTar(join(dirname(file), `recording${number}.tar`));
  const features = new FieldTar(join(dirname(file), `features${number}.tar`));
  // A field that was not packed still points to its own files.
  const onDisk = mediaOnDisk(new ManifestPaths(file));
  try {
    for await (const rows of readRows(file)) {
      const batch: SourceBatch = { clips: [], problems: [] };
      for (const json of rows) {
        tryRow(batch, file, json.line, () => {
          const cut = rowOf(json);
          const [audio, matrix] = [recordings.take(cut.id), features.take(cut.id)];
          const isLilcom = matrix?.name.endsWith('.llc');
          if (isLilcom && !cut.recording)
            throw new BadRow(`${quote(cut.id)} has only lilcom features, which Earmark does not read.`);
          const media: Media = {
            audio: (source) =>
              source.type === 'shar' ? { path: recordings.pathOf(audio, cut.id) } : onDisk.audio(source),
            features(stored) {
              if (stored.storage_type !== 'shar') return onDisk.features(stored);
              return isLilcom || (!matrix && cut.recording)
                ? null
                : { path: features.pathOf(matrix, cut.id), encoding: 'npy' };
            },
          };
          addCut(batch, file, json.line, cut, media);
        });
      }
      for (const clip of batch.clips) clip.file = file;
      yield batch;
    }
  } catch (error) {
    yield failure(file, error);
  }
  yield { clips: [], problems: [...recordings.problems(), ...features.problems()] };
}

/** One field's tar, in which each cut has its data and then some JSON that the cut repeats. */
class FieldTar {
  /** By cut id. Cuts may share one, and then take their data in turn. */
  private readonly waiting = new Map<string, Member[]>();
  private readonly faults: SourceProblem[];
  private readonly exists: boolean;

  constructor(private readonly path: string) {
    this.exists = existsSync(path);
    const { members, problems } = this.exists ? listTar(path) : { members: [], problems: [] };
    this.faults = problems;
    for (const member of members) {
      if (/\.(json|nodata|nometa)$/.test(member.name)) continue;
      const id = member.name.replace(/\.\w+$/, '');
      if (!this.waiting.get(id)?.push(member)) this.waiting.set(id, [member]);
    }
  }

  take(id: unknown): Member | undefined {
    return this.waiting.get(String(id))?.shift();
  }

  pathOf(member: Member | undefined, id: unknown): string {
    if (member) return memberPath(this.path, member);
    const name = basename(this.path);
    throw new BadRow(this.exists ? `${name} holds nothing for the cut ${quote(id ?? null)}.` : `${name} is missing.`);
  }

  /** Once every cut has been read. */
  problems(): SourceProblem[] {
    const left = [...this.waiting.values()].flat();
    if (!left[0]) return this.faults;
    const message = `It holds ${formatCount(left.length, 'file')} that no cut names, such as ${quote(left[0].name)}.`;
    return [...this.faults, { file: this.path, line: null, message }];
  }
}
