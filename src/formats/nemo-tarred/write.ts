import type { ClipOrder } from '../../export/example.ts';
import { python, type ExportSettings, type FinishedShard, type Writer } from '../../export/writer.ts';
import { absolutePath, identityOf, linesOf, whyAnyForbidden } from '../clip-files.ts';
import { TAR_FOOTER, writeMember } from '../tar/write.ts';

export const SHARDED_FOLDER = 'sharded_manifests';
const MANIFEST = 'tarred_audio_manifest.json';

function memberName({ key }: ClipOrder, { codec }: ExportSettings): string {
  return `${key}.${codec}`;
}

function manifestOf({ entries, index }: FinishedShard<unknown>, settings: ExportSettings): Buffer {
  return linesOf(entries, ({ clip, sampleCount }) =>
    JSON.stringify({
      audio_filepath: memberName(clip, settings),
      duration: sampleCount / settings.recipe.audio.sampleRateHz,
      text: clip.text,
      shard_id: index,
      ...identityOf(clip),
    }),
  );
}

function* manifestsOf(shards: FinishedShard<unknown>[], settings: ExportSettings): Generator<Buffer> {
  for (const shard of shards) yield manifestOf(shard, settings);
}

/** How the set was made, in the keys of NeMo's own script. It has no time, so that it is the same on every run. */
function metadataOf(shards: FinishedShard<unknown>[], { recipe }: ExportSettings): string {
  const fewest = shards.reduce((least, { entryCount }) => Math.min(least, entryCount), shards[0]?.entryCount ?? 0);
  return `created_datetime: null
version: 0
num_samples_per_shard: ${fewest}
is_concatenated_manifest: false
dataset_config:
  num_shards: ${shards.length}
  max_duration: ${recipe.limits.maxSeconds}
  min_duration: ${recipe.limits.minSeconds}
  shard_manifests: true
  keep_files_together: false
history: []
`;
}

/** A folder for each split. Where NeMo's script drops the clips that do not divide evenly, some shards hold one more. */
export const nemoTarredWriter: Writer = {
  territory: (series) => ({ folders: series.map(({ name }) => name) }),
  equalShards: true,
  cannotHold: (clip) => whyAnyForbidden(clip, null, 'a NeMo manifest'),
  streams: ({ series, index }) => ({ audio: { file: `${series.name}/audio_${index}.tar` } }),

  async encode(output, example, _shard, settings) {
    const audio = await example.audio!();
    writeMember(output.stream('audio'), memberName(example.clip, settings), [audio]);
    return null;
  },

  finishShard: (shard, settings) => ({
    footers: { audio: TAR_FOOTER },
    files: [
      {
        name: `${shard.series.name}/${SHARDED_FOLDER}/manifest_${shard.index}.json`,
        content: manifestOf(shard, settings),
      },
    ],
  }),

  finishSeries: ({ name }, shards, settings) => [
    { name: `${name}/${MANIFEST}`, content: manifestsOf(shards, settings) },
    { name: `${name}/metadata.yaml`, content: metadataOf(shards, settings) },
  ],

  snippet: ({ name, shardCount }, settings) => `import io, json, soundfile, webdataset

# In NeMo: is_tarred=true, manifest_filepath=${MANIFEST},
# tarred_audio_filepaths=audio__OP_0..${shardCount - 1}_CL_.tar
folder = ${python(absolutePath(settings, name))}
with open(f"{folder}/${MANIFEST}", encoding="utf-8") as manifest:
    rows = {row["audio_filepath"]: row for row in map(json.loads, manifest)}
tars = [f"{folder}/audio_{shard}.tar" for shard in range(${shardCount})]
for sample in webdataset.WebDataset(tars, shardshuffle=False):
    text = rows[sample["__key__"] + ".${settings.codec}"]["text"]
    audio, rate = soundfile.read(io.BytesIO(sample["${settings.codec}"]), dtype="float32")
    ...`,
};
