import type { Piece } from '../../export/byte-sink.ts';
import type { Example } from '../../export/example.ts';
import { python, type ExportSettings, type Shard, type Writer } from '../../export/writer.ts';
import type { Matrix } from '../../recipes/prepare.ts';
import { absolutePath, whyAnyForbidden } from '../clip-files.ts';
import { cutOf, gzipJsonLines, recordingOf, type CutFacts } from '../lhotse/cuts.ts';
import { npyPieces } from '../npz/npy.ts';
import { hopSecondsOf } from '../shards/hop.ts';
import { storedFields, type StoredField } from '../shards/stored-fields.ts';
import { TAR_FOOTER, writeMember } from '../tar/write.ts';
import { mapWords } from '../word-times/words.ts';

/** The shapes of a clip's matrices. */
type Note = Partial<Record<Exclude<StoredField, 'audio'>, [frames: number, width: number]>>;

const fieldNames: Record<StoredField, string> = {
  audio: 'recording',
  features: 'features',
  secondFeatures: 'second_features',
};
const PLACEHOLDER = { storage_type: 'shar', storage_path: '', storage_key: '' };

function fileOf({ series, index }: Shard, field: string, extension: string): string {
  return `${series.name}/${field}.${String(index).padStart(6, '0')}.${extension}`;
}

/** What describes each field, both in the cut and beside the data. A cut has one `features`, so a second is a custom array. */
function manifestsOf(facts: CutFacts, { features, secondFeatures }: Note, settings: ExportSettings) {
  const { recipe } = settings;
  return {
    audio: storedFields(settings).includes('audio') ? recordingOf(facts, { type: 'shar', source: '' }) : undefined,
    features: features && {
      type: `earmark-${recipe.features!.type}`,
      num_frames: features[0],
      num_features: features[1],
      frame_shift: hopSecondsOf(recipe),
      sampling_rate: facts.sampleRateHz,
      start: 0,
      duration: facts.sampleCount / facts.sampleRateHz,
      ...PLACEHOLDER,
      recording_id: facts.clip.key,
      channels: 0,
    },
    secondFeatures: secondFeatures && {
      array: { ...PLACEHOLDER, shape: secondFeatures },
      temporal_dim: 0,
      frame_shift: hopSecondsOf(recipe, 'secondFeatures'),
      start: 0,
    },
  };
}

// Lhotse refuses a cut whose frames are not its duration over the step, rounded. Most recipes give a frame or two fewer.

/** Without audio to hold it to, a cut can simply last as long as its frames. */
function cutFacts(
  clip: CutFacts['clip'],
  sampleCount: number,
  { features }: Note,
  { recipe, store }: ExportSettings,
): CutFacts {
  const { sampleRateHz } = recipe.audio;
  return {
    clip,
    sampleRateHz,
    sampleCount: store === 'features' ? features![0] * Math.round(hopSecondsOf(recipe)! * sampleRateHz) : sampleCount,
  };
}

/** Beside audio, the last frame is repeated, or frames are dropped from the end, until the count is Lhotse's. */
function fitted(
  example: Example,
  field: 'features' | 'secondFeatures',
  { recipe, store }: ExportSettings,
): Matrix | null {
  const matrix = example[field];
  if (!matrix || store === 'features') return matrix;
  const hopSamples = Math.round(hopSecondsOf(recipe, field)! * example.sampleRateHz);
  const [frames, width] = matrix.shape;
  const wanted = Math.floor((example.sampleCount + Math.floor(hopSamples / 2)) / hopSamples);
  const data = new Float32Array(wanted * width);
  data.set(matrix.data.subarray(0, data.length));
  for (let frame = frames; frame < wanted; frame++)
    data.copyWithin(frame * width, (frames - 1) * width, frames * width);
  return { data, shape: [wanted, width] };
}

/** A folder for each split, with nothing else in it, since Lhotse takes every file there for a field. */
export const sharWriter: Writer<Note> = {
  territory: (series) => ({ folders: series.map(({ name }) => name) }),
  cannotHold: (clip) => whyAnyForbidden(clip, null, 'a Lhotse manifest'),
  streams: (shard, settings) =>
    Object.fromEntries(
      storedFields(settings).map((field) => [field, { file: fileOf(shard, fieldNames[field], 'tar') }]),
    ),

  async encode(output, example, _shard, settings) {
    const matrices = {
      features: fitted(example, 'features', settings),
      secondFeatures: fitted(example, 'secondFeatures', settings),
    };
    const note: Note = { features: matrices.features?.shape, secondFeatures: matrices.secondFeatures?.shape };
    const manifests = manifestsOf(cutFacts(example.clip, example.sampleCount, note, settings), note, settings);
    const { key } = example.clip;
    for (const field of storedFields(settings)) {
      const [extension, data]: [string, Piece[]] =
        field === 'audio' ? [settings.codec, [await example.audio!()]] : ['npy', npyPieces(matrices[field]!)];
      const sink = output.stream(field);
      writeMember(sink, `${key}.${extension}`, data);
      writeMember(sink, `${key}.json`, [Buffer.from(`${JSON.stringify(manifests[field])}\n`)]);
    }
    return note;
  },

  finishShard(shard, settings) {
    const cuts = shard.entries.map(({ clip, sampleCount, note, words }) => {
      const facts = cutFacts(clip, sampleCount, note, settings);
      // A cut of features alone may be a frame or two shorter than its audio was.
      facts.words = words && mapWords(words, { scale: 1, offsetSeconds: 0 }, facts.sampleCount / facts.sampleRateHz);
      const { audio, features, secondFeatures } = manifestsOf(facts, note, settings);
      return cutOf(facts, {
        recording: audio,
        features,
        custom: secondFeatures && { second_features: secondFeatures },
      });
    });
    return {
      footers: Object.fromEntries(storedFields(settings).map((field) => [field, TAR_FOOTER])),
      files: [{ name: fileOf(shard, 'cuts', 'jsonl.gz'), content: gzipJsonLines(cuts) }],
    };
  },

  snippet({ name }, settings) {
    const fields = storedFields(settings);
    return [
      'from lhotse import CutSet',
      '',
      `for cut in CutSet.from_shar(in_dir=${python(absolutePath(settings, name))}):`,
      '    text = cut.supervisions[0].text',
      ...(fields.includes('audio') ? ['    audio = cut.load_audio()[0]'] : []),
      ...(fields.includes('features') ? ['    features = cut.load_features()'] : []),
      '    ...',
    ].join('\n');
  },
};
