import { stemOf } from '../file-names.ts';
import { headingKey } from '../table/columns.ts';
import { locatorOfIds } from '../table/ids.ts';
import { tableFormat } from '../table/read.ts';
import { parseNumber } from '../values.ts';

/** One list of clips: of any release, of the first English one, or of Spontaneous Speech. */
export const commonVoiceTable = tableFormat({
  isCsv: false,
  hasLiteralQuotes: true,
  hasIds: true,
  endsInBlanks: true,
  headings: {
    audio: ['path', 'audiofile', 'filename'],
    text: ['sentence', 'transcription', 'text'],
    speaker: ['clientid'],
    milliseconds: ['durationms'],
  },
  required: ['text'],
  confirm: (_path, { columns }) => columns.names.some((name) => /^(clientid|upvotes)$/.test(headingKey(name))),

  locator(path) {
    // The earliest releases leave out the extension.
    const locate = locatorOfIds(path, ['clips', 'audios'], '.mp3');
    return (cell) => {
      const found = locate(cell);
      return found.id.includes('/') ? { ...found, id: found.id.replace(/^(.*\/)?(clips|audios)\//, '') } : found;
    };
  },

  finish(clip, field) {
    const milliseconds = parseNumber(field('milliseconds') ?? '');
    if (milliseconds !== null && milliseconds >= 0) clip.statedSeconds = milliseconds / 1000;
  },
});

/** The first English release has `cv-valid-train.csv`, and `cv-other-train.csv` for clips without enough votes. */
export function splitOfFirstRelease(path: string): string | null {
  return /^cv-(?:valid-)?((other-)?(train|dev|test)|invalid)$/.exec(stemOf(path))?.[1] ?? null;
}
