import { python, type Entry, type Series, type Writer } from '../../export/writer.ts';
import { type ClipFile, manifestPieces, whyAnyForbidden, writeClipFile } from '../clip-files.ts';
import { DRAFT_FIELD } from '../source.ts';

/**
 * A folder for each split, with its own `metadata.jsonl`. Left to guess, `datasets` merges `train-a` with `train-b`,
 * drops `holdout`, and may keep only the clips with "train" in their names. So a dataset card names every split.
 */
export const audiofolderWriter: Writer<ClipFile> = {
  territory: (series) => ({ folders: series.map(({ name }) => name), files: /^README\.md$/ }),
  cannotHold: (clip) => whyAnyForbidden(clip, null, 'an audiofolder'),
  encode: (output, example, { series }, { codec }) =>
    writeClipFile(output, example, `${series.name}/${example.clip.key}.${codec}`),
  finishSeries: ({ name }, shards) => [{ name: `${name}/metadata.jsonl`, content: manifestPieces(shards, rowOf) }],

  finishExport(series) {
    const splits = series.map((one) => `  - split: "${splitName(one)}"\n    path: "${one.name}/*"\n`);
    return [
      { name: 'README.md', content: `---\nconfigs:\n- config_name: default\n  data_files:\n${splits.join('')}---\n` },
    ];
  },

  // Without the rate, Opus would be decoded at 48 kHz.
  snippet: (series, { folder, recipe }) => `from datasets import Audio, load_dataset

dataset = load_dataset(${python(folder)}, split=${python(splitName(series))})
dataset = dataset.cast_column("audio", Audio(sampling_rate=${recipe.audio.sampleRateHz}))
for row in dataset:
    audio, ${recipe.classes ? 'label' : 'text'} = row["audio"]["array"], row["${recipe.classes ? 'label' : 'text'}"]
    ...`,
};

/** `datasets` allows no hyphen in a split's name, and keeps "all" for itself. No series has a dot, so names stay apart. */
function splitName({ name }: Series): string {
  if (/^all$/i.test(name)) return `${name}.clips`;
  return /^\w+(-\w+)*$/.test(name) ? name.replaceAll('-', '.') : `x${name}x`.replaceAll('-', 'x.x');
}

/**
 * Each split's column types are guessed apart and must agree. So no value is null, no number is a fraction that may
 * happen to be whole, and the token ids are a string, since an empty list has no type.
 */
function rowOf({ clip, sampleCount, note }: Entry<ClipFile>): string {
  return JSON.stringify({
    file_name: note.name.slice(note.name.indexOf('/') + 1),
    text: clip.text,
    clip_id: clip.id,
    speaker: clip.speaker,
    split: clip.split,
    label: clip.label,
    [DRAFT_FIELD]: clip.draftBy,
    tokens: Array.from(clip.tokens).join(' '),
    num_samples: sampleCount,
    sample_rate: note.sampleRateHz,
  });
}
