import { python, type Entry, type Writer } from '../../export/writer.ts';
import { formatNumber } from '../../units.ts';
import {
  absolutePath,
  type ClipFile,
  encodeClipFile,
  manifestPieces,
  manifestTerritory,
  whyAnyForbidden,
} from '../clip-files.ts';
import { DRAFT_FIELD } from '../source.ts';

const header = 'wav_filename,wav_filesize,transcript,clip_id,speaker,split,label';

/** Python's `csv` raises an error at a longer field. */
const maxFieldCharacters = 131_072;

/** `<split>.csv` beside `audio/`. Coqui STT finds its columns by name, and its paths from the file's folder. */
export const coquiCsvWriter: Writer<ClipFile> = {
  territory: (series) => manifestTerritory(series, 'csv'),
  plainWav: true,

  cannotHold(clip) {
    if (clip.text.length > maxFieldCharacters)
      return `The transcript is longer than the ${formatNumber(maxFieldCharacters)} characters that Coqui STT reads.`;
    // Coqui opens the file in a mode that turns a carriage return into a line feed, and no alphabet can list that.
    return whyAnyForbidden(clip, /[\0\r\n]/, "Coqui STT's CSV");
  },

  encode: encodeClipFile,
  finishSeries: ({ name }, shards, { hasDrafts }) => [
    {
      name: `${name}.csv`,
      content: manifestPieces(shards, rowOf, hasDrafts ? `${header},${DRAFT_FIELD}` : header),
    },
  ],

  snippet: ({ name }, settings) => `import csv, pathlib, soundfile

# In Coqui STT, this path goes after --train_files, --dev_files or --test_files.
table = pathlib.Path(${python(absolutePath(settings, `${name}.csv`))})
for row in csv.DictReader(table.open(encoding="utf-8")):
    audio, rate = soundfile.read(table.parent / row["wav_filename"], dtype="float32")
    text = row["transcript"]
    ...`,
};

function rowOf({ clip, note }: Entry<ClipFile>): string {
  return [note.name, String(note.bytes), clip.text, clip.id, clip.speaker, clip.split, clip.label, clip.draftBy]
    .filter((cell) => cell !== undefined)
    .map(cellOf)
    .join(',');
}

/** A text that starts with "=" gets no guard against spreadsheets, since the trainer would learn the guard. */
function cellOf(text: string): string {
  return /[",]|^\s|\s$/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
