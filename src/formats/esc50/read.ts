import { ManifestPaths } from '../manifest-paths.ts';
import { BadRow } from '../manifest.ts';
import { tableFormat } from '../table/read.ts';
import { parseNumber, quote } from '../values.ts';

/** ESC-50's `meta/esc50.csv`. Clips cut from one recording share a speaker, so that no split can separate them unseen. */
export const esc50 = tableFormat({
  isCsv: true,
  headings: {
    audio: ['filename'],
    label: ['category'],
    speaker: ['srcfile'],
    fold: ['fold'],
    target: ['target'],
    esc10: ['esc10'],
    take: ['take'],
  },
  required: ['label', 'fold', 'target'],

  locator(path) {
    const paths = new ManifestPaths(path, ['../audio', 'audio', 'audio/audio']);
    return (cell) => {
      const found = paths.locate(cell);
      return found.id.includes('/') ? found : { ...found, id: `audio/${found.id}` };
    };
  },

  finish(clip, field) {
    const fold = readIndex(field('fold'), 'fold');
    const esc10 = field('esc10')?.trim();
    const take = field('take')?.trim();
    clip.split = `fold${fold}`;
    clip.extra = { ...clip.extra, fold, target: readIndex(field('target'), 'target') };
    if (esc10) clip.extra.esc10 = readFlag(esc10);
    if (take) clip.extra.take = take;
  },
});

function readIndex(cell = '', name: string): number {
  const index = parseNumber(cell);
  if (index !== null && Number.isInteger(index) && index >= 0) return index;
  throw new BadRow(`The ${name} is ${quote(cell)}, which is not a whole number.`);
}

function readFlag(cell: string): boolean {
  if (/^(true|yes|1)$/i.test(cell)) return true;
  if (/^(false|no|0)$/i.test(cell)) return false;
  throw new BadRow(`The esc10 field is ${quote(cell)}, which is neither True nor False.`);
}
