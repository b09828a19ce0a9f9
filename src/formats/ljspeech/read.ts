import { isAudioName, stemOf } from '../file-names.ts';
import { findExtension, locatorOfIds } from '../table/ids.ts';
import { listsSegments, textHeadings } from '../table/columns.ts';
import type { Layout } from '../table/layout.ts';
import { tableFormat } from '../table/read.ts';
import { guessColumns } from './columns.ts';

const homes = ['wavs', 'wav', 'audio', 'clips', '../wavs'];
const idsToTry = 25;

const otherIdHeadings = ['filepath', 'wavfile', 'wavpath', 'uttid', 'name'];
const normalisedHeadings = ['normalized', 'normalised', 'norm'].flatMap((word) => [
  word,
  ...textHeadings.flatMap((text) => [word + text, text + word]),
]);

/** LJSpeech's `metadata.csv`, `id|text|normalised text`, and the lists that imitate it. */
export const ljspeech = tableFormat({
  isCsv: false,
  hasIds: true,
  headings: {
    audio: [
      'audiofile',
      'audiofilepath',
      'audiopath',
      'filename',
      'basename',
      'file',
      'path',
      'wav',
      'audio',
      'id',
      ...otherIdHeadings,
    ],
    text: [...normalisedHeadings, ...textHeadings, 'characters'],
    raw_text: ['rawtext', ...textHeadings],
  },
  required: ['text'],
  guessHeader: (rows) => (rows.some(([id]) => id?.trim()) ? guessColumns(rows) : null),

  confirm(path, layout, named) {
    if (listsSegments(layout.columns)) return false;
    const ids = idsOf(layout);
    const leadsToAudio = (tried: string[]) => tried.some(isAudioName) || findExtension(path, homes, tried) !== null;
    if (layout.separator === '|') {
      const isMeant = layout.hasHeader || named || /^metadata/i.test(stemOf(path));
      return (isMeant && ids.filter((id) => /\s/.test(id)).length * 2 <= ids.length) || leadsToAudio(ids);
    }
    // Nearly any table has this shape, so with another separator it must be regular and must lead to audio.
    if (layout.hasHeader) return layout.columns.fields.audio === 0 && leadsToAudio(ids);
    return hasNoLooseSeparators(layout) && leadsToAudio(ids.slice(0, 1));
  },

  locator(path, layout) {
    return locatorOfIds(path, homes, findExtension(path, homes, idsOf(layout)) ?? '.wav');
  },
});

function idsOf({ sample, columns }: Layout): string[] {
  return sample.slice(0, idsToTry).map((cells) => cells[columns.fields.audio]?.trim() ?? '');
}

/** In `a,Yes, please` the last comma may be punctuation; with no header, nothing says how many columns there are. */
function hasNoLooseSeparators({ sample, padded }: Layout): boolean {
  const isLoose = (cells: string[]) => cells.slice(2).some((cell) => cell.startsWith(' '));
  return sample.every((cells) => cells.length === sample[0]!.length && (padded || !isLoose(cells)));
}
