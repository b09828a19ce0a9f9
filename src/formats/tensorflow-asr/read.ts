import { ManifestPaths } from '../manifest-paths.ts';
import { isPathNumberText, listsSegments, textHeadings } from '../table/columns.ts';
import { tableFormat } from '../table/read.ts';
import { parseNumber } from '../values.ts';

/** TensorFlowASR's TSV: `PATH`, `DURATION` and `TRANSCRIPT`, with no quoting. */
export const tensorflowAsr = tableFormat({
  isCsv: false,
  headings: { audio: ['path'], text: textHeadings },
  required: ['duration', 'text'],

  guessHeader(rows, separator) {
    // Between pipes, a number in second place is a speaker, as in VITS's lists.
    const fits = separator !== '|' && isPathNumberText(rows, (seconds) => parseNumber(seconds) !== null);
    return fits ? ['PATH', 'DURATION', 'TRANSCRIPT'] : null;
  },

  confirm: (_path, { columns }) => !listsSegments(columns),

  locator(path) {
    const paths = new ManifestPaths(path);
    return (cell) => paths.locate(cell);
  },
});
