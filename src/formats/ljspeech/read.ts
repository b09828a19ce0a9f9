import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isAudioName, stemOf } from '../file-names.ts';
import { ManifestPaths } from '../manifest-paths.ts';
import { BadRow } from '../manifest.ts';
import { textHeadings } from '../table/columns.ts';
import type { Layout } from '../table/layout.ts';
import { tableFormat } from '../table/read.ts';
import { guessColumns } from './columns.ts';

const homes = ['wavs', 'wav', 'audio', 'clips', '../wavs'];
const extensions = ['.wav', '.WAV', '.flac', '.mp3', '.ogg', '.opus', '.m4a'];
const idsToTry = 25;

const normalisedHeadings = ['normalized', 'normalised', 'norm'].flatMap((word) => [
  word,
  ...textHeadings.flatMap((text) => [word + text, text + word]),
]);

/** LJSpeech's `metadata.csv`, `id|text|normalised text`, and the lists that imitate it. */
export const ljspeech = tableFormat({
  isCsv: false,
  hasIds: true,
  headings: {
    audio: ['audiofile', 'audiofilepath', 'audiopath', 'filename', 'basename', 'file', 'path', 'wav', 'audio', 'id'],
    text: [...normalisedHeadings, ...textHeadings, 'characters'],
    raw_text: ['rawtext', ...textHeadings],
  },
  required: ['text'],
  guessHeader: (rows) => (rows.some(([id]) => id?.trim()) ? guessColumns(rows) : null),

  confirm(path, layout, named) {
    const ids = idsOf(layout);
    const leadsToAudio = (tried: string[]) => tried.some(isAudioName) || findExtension(path, tried) !== null;
    if (layout.separator === '|') {
      const isMeant = layout.hasHeader || named || /^metadata/i.test(stemOf(path));
      return (isMeant && ids.filter((id) => /\s/.test(id)).length * 2 <= ids.length) || leadsToAudio(ids);
    }
    // Nearly any table has this shape, so with another separator it must be regular and must lead to audio.
    if (layout.hasHeader) return layout.columns.fields.audio === 0 && leadsToAudio(ids);
    return hasNoLooseSeparators(layout) && leadsToAudio(ids.slice(0, 1));
  },

  locator(path, layout) {
    const paths = new ManifestPaths(path, homes);
    const extension = findExtension(path, idsOf(layout)) ?? '.wav';
    return (cell) => {
      if (cell === '') throw new BadRow('The id is empty.');
      return isAudioName(cell) ? paths.locate(cell) : { id: cell, path: paths.locate(cell + extension).path };
    };
  },
});

function idsOf({ sample, columns }: Layout): string[] {
  return sample.slice(0, idsToTry).map((cells) => cells[columns.fields.audio]?.trim() ?? '');
}

/** The extension under which the first of these ids to have a file has it. */
function findExtension(manifest: string, ids: string[]): string | null {
  const folders = [...homes, '.'].map((home) => join(dirname(manifest), home)).filter(existsSync);
  for (const id of ids) {
    const found = extensions.find((extension) => folders.some((folder) => existsSync(join(folder, id + extension))));
    if (found) return found;
  }
  return null;
}

/** In `a,Yes, please` the last comma may be punctuation; with no header, nothing says how many columns there are. */
function hasNoLooseSeparators({ sample, padded }: Layout): boolean {
  const isLoose = (cells: string[]) => cells.slice(2).some((cell) => cell.startsWith(' '));
  return sample.every((cells) => cells.length === sample[0]!.length && (padded || !isLoose(cells)));
}
