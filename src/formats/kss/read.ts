import { isAudioName } from '../file-names.ts';
import { ManifestPaths } from '../manifest-paths.ts';
import { tableFormat } from '../table/read.ts';
import { parseNumber } from '../values.ts';

/** The first release has no translation. */
const columns = ['path', 'raw_text', 'expanded', 'decomposed', 'seconds', 'translation'];

/** The Korean Single Speaker set's `transcript.v.1.x.txt`. The text is the expanded script. */
export const kss = tableFormat({
  isCsv: false,
  headings: { audio: ['path'], text: ['expanded'], raw_text: ['rawtext'] },
  required: ['text', 'raw_text'],

  guessHeader(rows) {
    const width = rows[0]!.length;
    const fitting = rows.filter(
      ([path = '', , text = '', , seconds = '']) =>
        isAudioName(path.trim()) && /\p{Script=Hangul}/u.test(text) && parseNumber(seconds) !== null,
    );
    return width <= columns.length && fitting.length * 2 >= rows.length ? columns : null;
  },

  locator(path) {
    const paths = new ManifestPaths(path, ['kss']);
    return (cell) => paths.locate(cell);
  },
});
