import { UserError } from '../../errors.ts';
import { python, type Entry, type Writer } from '../../export/writer.ts';
import {
  absolutePath,
  audioName,
  type ClipFile,
  encodeClipFile,
  manifestPieces,
  manifestTerritory,
  pythonLineBreaks,
  secondsOf,
  whyForbidden,
  whyPadded,
} from '../clip-files.ts';

const format = "TensorFlowASR's TSV";
const forbidden = new RegExp(`[\\0\\t${pythonLineBreaks}]`);

/** `<split>.tsv` beside `audio/`. TensorFlowASR opens each path as written, so they are absolute. */
export const tensorflowAsrWriter: Writer<ClipFile> = {
  territory(series, { folder }) {
    const reason = whyForbidden(folder, forbidden, format, "folder's path");
    if (reason) throw new UserError('refused', `${reason} Export to another folder.`);
    return manifestTerritory(series, 'tsv');
  },
  plainWav: true,

  cannotHold({ text }) {
    if (/^"[^"]*(""[^"]*)+"$/.test(text))
      return `The transcript looks like a quoted cell of a spreadsheet, which ${format} cannot tell it from.`;
    return whyForbidden(text, forbidden, format) ?? whyPadded(text, format);
  },

  storedId: (clip, { series }, settings) => audioName(clip, series, settings),
  encode: encodeClipFile,

  finishSeries({ name }, shards, settings) {
    const rowOf = (entry: Entry<ClipFile>) =>
      `${absolutePath(settings, entry.note.name)}\t${secondsOf(entry)}\t${entry.clip.text}`;
    return [{ name: `${name}.tsv`, content: manifestPieces(shards, rowOf, 'PATH\tDURATION\tTRANSCRIPT') }];
  },

  snippet: ({ name }, settings) => `import pathlib, soundfile

# In TensorFlowASR, this path goes in a dataset's data_paths.
table = pathlib.Path(${python(absolutePath(settings, `${name}.tsv`))})
for line in table.read_text(encoding="utf-8").splitlines()[1:]:
    path, duration, text = line.split("\\t", 2)
    audio, rate = soundfile.read(path, dtype="float32")
    ...`,
};
