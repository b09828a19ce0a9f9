import { ManifestPaths } from '../manifest-paths.ts';
import { BadRow } from '../manifest.ts';
import { isPathNumberText, textHeadings } from '../table/columns.ts';
import { tableFormat } from '../table/read.ts';
import { isBlankNumber, parseNumber, quote } from '../values.ts';

/** A whole number that a spreadsheet may have grouped in thousands. */
const grouped = /^\d{1,3}([,.'\s]\d{3})+$/;

/** Coqui STT's and DeepSpeech's CSV: `wav_filename,wav_filesize,transcript`. */
export const coquiCsv = tableFormat({
  isCsv: true,
  headings: { audio: ['wavfilename'], id: ['clipid', 'id'], size: ['wavfilesize'], text: textHeadings },
  required: [],

  guessHeader(rows, separator) {
    // Sizes in bytes are far above any length in seconds, which is what TensorFlowASR has in this place.
    const fits = separator !== '|' && isPathNumberText(rows, (size) => /^\d{4,}$/.test(size));
    return fits ? ['wav_filename', 'wav_filesize', 'transcript'] : null;
  },

  locator(path) {
    const paths = new ManifestPaths(path);
    return (cell) => paths.locate(cell);
  },

  finish(clip, field) {
    const size = field('size')?.trim() ?? '';
    if (isBlankNumber(size)) return;
    const bytes = parseNumber(grouped.test(size) ? size.replace(/\D/g, '') : size);
    if (bytes === null) throw new BadRow(`The wav_filesize is ${quote(size)}, which is not a number of bytes.`);
    (clip.extra ??= {}).wav_filesize = bytes;
  },
});
