import { posix } from 'node:path';
import { UserError } from '../../errors.ts';
import { isAudioName, isLitter, stemOf } from '../file-names.ts';
import { isRow, parseJson } from '../json-rows.ts';
import { BadRow, tryRow } from '../manifest.ts';
import type { Reader } from '../reader.ts';
import { clipOfFields, type Fields } from '../shards/fields.ts';
import { splitOfShard } from '../shards/find.ts';
import { shardReader } from '../shards/reader.ts';
import type { ShardFile } from '../shards/shard-file.ts';
import type { SourceBatch, SourceClip } from '../source.ts';
import { listTar, memberPath } from '../tar/list.ts';
import { memberText, tarMembers, type Member } from '../tar/read.ts';
import { quote, readId } from '../values.ts';

/** The members that belong to one clip, by field. */
interface Sample {
  key: string;
  members: Map<string, Member>;
  /** What WebDataset's own reader would make of it, where that is something else. */
  faults: Set<string>;
}

const FEATURES = 'features.npy';
const textFields = ['txt', 'text', 'transcript', 'normalized.txt', 'lab'];
const isAudioField = (field: string) => isAudioName(`.${field}`);

const shards = shardReader({
  format: 'webdataset',
  isShardName: (name) => /\.tar$/i.test(name),
  looksRight(file) {
    let count = 0;
    for (const { name } of tarMembers(file)) {
      if (isAudioName(name) || name.endsWith(FEATURES)) return true;
      if (++count === 1000) break;
    }
    return false;
  },
  readShard,
});

/** Tar files in which the members that share a name are one clip. */
export const webdataset: Reader = {
  ...shards,
  async find(folder) {
    // A tar beside other folders is more often the archive that they came from, unless it is numbered as shards are.
    const isNumbered = folder.files.some(
      (name) => /\d{3}\.tar$|[-_]\d+\.tar$/i.test(name) && !folder.folders.includes(stemOf(name)),
    );
    return isNumbered || folder.folders.length === 0 ? shards.find(folder) : [];
  },
  claim(path) {
    if (!/\.(tgz|tar\.(gz|bz2|xz|zst))$/i.test(path)) return shards.claim(path);
    const advice =
      'If it is a WebDataset shard, decompress it and open the .tar. Otherwise unpack it, and open the result.';
    return Promise.reject(
      new UserError(
        'bad-source',
        `Cannot open ${path}. This is a compressed archive, which cannot be read in place. ${advice}`,
      ),
    );
  },
};

function* readShard(file: ShardFile): Generator<SourceBatch> {
  const { members, problems } = listTar(file.path);
  const split = splitOfShard(file.path);
  for (const [index, sample] of samplesOf(members).entries()) {
    const batch: SourceBatch = { clips: [], problems: [] };
    const line = index + 1;
    tryRow(batch, file.path, line, () => {
      batch.clips.push(clipOf(file, sample, split, line));
      for (const message of sample.faults) batch.problems.push({ file: file.path, line, message, hasClip: true });
    });
    yield batch;
  }
  yield { clips: [], problems };
}

/** WebDataset's rule: the key ends at the first dot of the last part of the path. */
function splitName(name: string): [key: string, field: string] | null {
  const dot = name.indexOf('.', name.lastIndexOf('/') + 1);
  return dot < 0 ? null : [name.slice(0, dot), name.slice(dot + 1)];
}

/** Groups members as their author meant, and notes where WebDataset would group them otherwise. */
function samplesOf(members: Member[]): Sample[] {
  const named = members.flatMap((member) => {
    const name = member.name.replace(/^(\.\/)+/, '');
    const parts = splitName(name);
    const isSkipped = isLitter(posix.basename(name)) || /^__[^/]*__(\/|$)/.test(name);
    return parts && !isSkipped ? [{ member, name, key: parts[0], field: parts[1].toLowerCase() }] : [];
  });
  // `a.clean.wav` beside `a.txt` is a field of the sample "a". `take.1.wav` with no such member is a name with a dot.
  const plainKeys = new Set(
    named.filter(({ field }) => !field.includes('.') || field === FEATURES).map(({ key }) => key),
  );
  const transcribed = new Set(
    named.filter(({ field }) => /\.(txt|json)$/.test(field)).map(({ name }) => withoutExtension(name)),
  );

  const samples: Sample[] = [];
  const latest = new Map<string, Sample>();
  let previous: Sample | undefined;
  for (const { member, name, ...byRule } of named) {
    const stem = withoutExtension(name);
    const hasDot =
      byRule.field.includes('.') && (!plainKeys.has(byRule.key) || (transcribed.has(stem) && /^\d/.test(byRule.field)));
    const [key, field] = hasDot ? [stem, name.slice(stem.length + 1).toLowerCase()] : [byRule.key, byRule.field];

    let sample = latest.get(key);
    if (!sample || sample.members.has(field)) {
      const isRepeat = sample !== undefined && sample === previous;
      samples.push((sample = { key, members: new Map(), faults: new Set() }));
      latest.set(key, sample);
      if (isRepeat)
        sample.faults.add(`${quote(name)} is in the tar twice in a row, which stops WebDataset with an error.`);
    } else if (sample !== previous) {
      sample.faults.add(
        `The files of ${quote(key)} are not next to each other, so WebDataset reads them as separate samples. Export the set, or tar it sorted by name.`,
      );
    }
    if (hasDot) {
      sample.faults.add(
        `The name ${quote(key)} has a dot, so WebDataset takes ${quote(byRule.key)} as its key and the rest as part of each field's name. Export the set, or rename its files.`,
      );
    }
    sample.members.set(field, member);
    previous = sample;
  }
  return samples;
}

function withoutExtension(name: string): string {
  return name.slice(0, name.lastIndexOf('.'));
}

function clipOf(file: ShardFile, { key, members }: Sample, split: string | null, line: number): SourceClip {
  const fields = [...members.keys()];
  const audioFields = fields.filter(isAudioField);
  const audio = members.get(audioFields.find((field) => !field.includes('.')) ?? audioFields[0] ?? '');
  const features = members.get(FEATURES);
  if (!audio && !features)
    throw new BadRow(`The sample ${quote(key)} has no audio or features, only ${quote(fields)}.`);

  const textOf = (field = '') => (members.has(field) ? memberText(file, members.get(field)!) : null);
  const json = jsonFields(textOf('json'), key);
  const clip = clipOfFields(json, split);
  // Other writers' `id` may be a speaker's or a source's. Earmark's is the clip's, and its JSON has the exact text.
  const isOwn = typeof json.id === 'string' && Array.isArray(json.tokens) && 'num_samples' in json;
  if (!isOwn) {
    const transcript = textOf(textFields.find((field) => members.has(field)));
    clip.text = transcript?.replace(/^\ufeff|\r?\n$/g, '') ?? clip.text;
    clip.label ??= readId(textOf('cls')?.trim());
    if (json.id !== undefined) clip.extra = { ...clip.extra, id: json.id };
  }
  return {
    ...clip,
    id: isOwn ? (json.id as string) : key,
    audio: audio ? memberPath(file.path, audio) : null,
    ...(features && { features: { path: memberPath(file.path, features), encoding: 'npy' } }),
    line,
  };
}

function jsonFields(text: string | null, key: string): Fields {
  if (text === null) return {};
  const row = parseJson(text, 1);
  if ('fault' in row) throw new BadRow(`The .json of ${quote(key)} cannot be read. ${row.fault}`);
  return isRow(row.value) ? row.value : {};
}
