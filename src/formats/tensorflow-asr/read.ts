import { isAudioName } from '../file-names.ts';
import { ManifestPaths } from '../manifest-paths.ts';
import { textHeadings } from '../table/columns.ts';
import { tableFormat } from '../table/read.ts';
import { parseNumber } from '../values.ts';

/** TensorFlowASR's TSV: `PATH`, `DURATION` and `TRANSCRIPT`, with no quoting. */
export const tensorflowAsr = tableFormat({
  isCsv: false,
  headings: { audio: ['path'], text: textHeadings },
  required: ['duration', 'text'],

  guessHeader(rows, separator) {
    // Between pipes, a number in second place is a speaker, as in VITS's lists.
    const fitting = rows.filter(
      ([path = '', seconds = '']) => isAudioName(path.trim()) && parseNumber(seconds) !== null,
    );
    const fits = separator !== '|' && rows[0]!.length >= 3 && fitting.length * 2 >= rows.length;
    return fits ? ['PATH', 'DURATION', 'TRANSCRIPT'] : null;
  },

  locator(path) {
    const paths = new ManifestPaths(path);
    return (cell) => paths.locate(cell);
  },
});
