import { linePieces } from '../formats/clip-files.ts';
import { placesIn, rowPacker, type RowList } from '../packed-rows.ts';
import type { Recipe } from '../recipes/schema.ts';
import { frameWidthOf, inputLength } from '../recipes/shapes.ts';
import type { ExportSettings, LongFile } from './writer.ts';

export interface WrittenClip {
  id: string;
  sampleCount: number;
  tokenCount: number;
}

export const writtenClips = rowPacker<WrittenClip>(['id', 'sampleCount', 'tokenCount']);

/** Other formats' readers have no use for these files, and some would take `train.speech_shape` for data. */
function summaryOf({ recipe, format }: ExportSettings): Recipe['shards']['summary'] {
  return ['kaldi', 'npz', 'tfrecord', 'tensorflow-asr'].includes(format) ? recipe.shards.summary : 'none';
}

export const hasSummary = (settings: ExportSettings) => summaryOf(settings) !== 'none';

/** Whether `summaryFiles` could give this name. */
export function isSummaryName(settings: ExportSettings, name: string): boolean {
  if (summaryOf(settings) === 'espnet-shapes') return /^([\w-]+\.)?(speech|text)_shape$/.test(name);
  return summaryOf(settings) === 'tensorflow-asr-metadata' && name === 'metadata.json';
}

/** The files of lengths that the recipe's trainer reads beside its data. */
export function summaryFiles(
  settings: ExportSettings,
  written: [series: string, RowList<WrittenClip>][],
  vocabularySize: number,
): LongFile[] {
  if (!hasSummary(settings)) return [];
  const { recipe } = settings;
  const bySeries = written.filter(([, clips]) => clips.length > 0);
  const frames = (clip: WrittenClip) => inputLength(recipe, clip.sampleCount);

  if (recipe.shards.summary === 'tensorflow-asr-metadata') {
    const stages = bySeries.map(([series, clips]): [string, object] => {
      const largest = (of: (clip: WrittenClip) => number) =>
        placesIn(clips).reduce((most, at) => Math.max(most, of(clips.at(at))), 0);
      return [
        series,
        {
          max_input_length: largest(frames),
          max_label_length: largest((clip) => clip.tokenCount),
          num_entries: clips.length,
        },
      ];
    });
    return [{ name: 'metadata.json', content: `${JSON.stringify(Object.fromEntries(stages), null, 2)}\n` }];
  }

  const shapes: Record<string, (clip: WrittenClip) => string> = {
    speech_shape: (clip) => (recipe.features ? `${frames(clip)},${frameWidthOf(recipe)}` : String(clip.sampleCount)),
    ...(vocabularySize > 0 && { text_shape: (clip) => `${clip.tokenCount},${vocabularySize}` }),
  };
  return bySeries.flatMap(([series, clips]) =>
    Object.entries(shapes).map(([name, shapeOf]) => ({
      name: bySeries.length > 1 ? `${series}.${name}` : name,
      // A key ends at white space, so any in an id is percent-encoded.
      content: linePieces(
        placesIn(clips),
        (at) => `${clips.at(at).id.replace(/[\s%]/g, encodeURIComponent)} ${shapeOf(clips.at(at))}`,
      ),
    })),
  );
}
