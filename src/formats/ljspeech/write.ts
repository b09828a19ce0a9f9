import { python, type Entry, type Series, type Writer } from '../../export/writer.ts';
import {
  absolutePath,
  type ClipFile,
  manifestPieces,
  pythonLineBreaks,
  whyForbidden,
  whyPadded,
  writeClipFile,
} from '../clip-files.ts';

const format = "LJSpeech's metadata.csv";
const forbidden = new RegExp(`[|\\0\\t${pythonLineBreaks}]`);

/** Trainers take a folder that holds `metadata.csv` and `wavs/`, so each of several splits is such a folder. */
const rootOf = ({ name, isOnly }: Series) => (isOnly ? '' : `${name}/`);

export const ljspeechWriter: Writer<ClipFile> = {
  territory: (series) => ({
    folders: series.map(({ name, isOnly }) => (isOnly ? 'wavs' : name)),
    files: /^metadata\.csv$/,
  }),
  plainWav: true,

  cannotHold({ text }) {
    // Quoting the field would suit those trainers, and teach the quotes to the ones that split at pipes.
    if (text.startsWith('"'))
      return `The transcript starts with a quote. Trainers that read ${format} as CSV would drop it, or run on into the next rows. Use “ or remove it.`;
    return whyForbidden(text, forbidden, format) ?? whyPadded(text, format);
  },

  storedId: ({ key }) => key,
  encode: (output, example, { series }) =>
    writeClipFile(output, example, `${rootOf(series)}wavs/${example.clip.key}.wav`),
  finishSeries: (series, shards) => [{ name: `${rootOf(series)}metadata.csv`, content: manifestPieces(shards, rowOf) }],

  snippet: (series, settings) => `import pathlib, soundfile

# This is the dataset's folder for Coqui TTS, Piper and other trainers.
root = pathlib.Path(${python(absolutePath(settings, rootOf(series)))})
for line in (root / "metadata.csv").read_text(encoding="utf-8").splitlines():
    name, _, text = line.split("|")
    audio, rate = soundfile.read(root / "wavs" / f"{name}.wav", dtype="float32")
    ...`,
};

/** Some trainers read the second field and some the third. */
function rowOf({ clip }: Entry<ClipFile>): string {
  return `${clip.key}|${clip.text}|${clip.text}`;
}
