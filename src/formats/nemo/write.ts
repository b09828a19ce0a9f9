import { python, type Entry, type Writer } from '../../export/writer.ts';
import {
  absolutePath,
  type ClipFile,
  encodeClipFile,
  identityOf,
  manifestPieces,
  manifestTerritory,
  secondsOf,
  whyAnyForbidden,
} from '../clip-files.ts';

/** `<split>.jsonl` beside `audio/`. NeMo looks for a relative path in the manifest's folder first. */
export const nemoWriter: Writer<ClipFile> = {
  territory: (series) => manifestTerritory(series, 'jsonl'),
  cannotHold: (clip) => whyAnyForbidden(clip, null, 'a NeMo manifest'),
  encode: encodeClipFile,
  finishSeries: ({ name }, shards) => [{ name: `${name}.jsonl`, content: manifestPieces(shards, rowOf) }],

  snippet: ({ name }, settings) => `import json, pathlib, soundfile

# In NeMo, this path is the manifest_filepath of train_ds, validation_ds or test_ds.
manifest = pathlib.Path(${python(absolutePath(settings, `${name}.jsonl`))})
for row in map(json.loads, manifest.read_bytes().splitlines()):
    audio, rate = soundfile.read(manifest.parent / row["audio_filepath"], dtype="float32")
    text = row["text"]
    ...`,
};

function rowOf(entry: Entry<ClipFile>): string {
  const { clip, note } = entry;
  return JSON.stringify({
    audio_filepath: note.name,
    duration: secondsOf(entry),
    text: clip.text,
    sampling_rate: note.sampleRateHz,
    ...identityOf(clip),
  });
}
