import { embeddedPath } from '../../audio/embedded.ts';
import type { ArraySource, Recipe } from '../../recipes/schema.ts';
import { arraysOf } from '../../recipes/shapes.ts';
import { exportReportName } from '../file-names.ts';
import { BadRow } from '../manifest.ts';
import type { Reader } from '../reader.ts';
import { clipOfFields } from '../shards/fields.ts';
import { splitOfShard } from '../shards/find.ts';
import { hopSecondsOf } from '../shards/hop.ts';
import { shardReader } from '../shards/reader.ts';
import type { ShardFile } from '../shards/shard-file.ts';
import type { SourceBatch, SourceClip, StoredFeatures } from '../source.ts';
import { listArrays, readIntegers, readStrings, type StoredArray } from './entries.ts';

const FLOAT_BYTES = 4;

/** Earmark's own padded batches. Each clip is its row without the padding. */
export const npz: Reader = shardReader({
  format: 'npz',
  isShardName: (name) => /\.npz$/i.test(name),
  looksRight: (file) => ['ids', 'texts'].every((name) => listArrays(file).has(name)),
  async *readShard(file, loadRecipe) {
    yield readBatch(file, await loadRecipe());
  },
});

/** One clip's part of a padded tensor. Steps are samples or frames, each of `width` values. */
interface Item {
  offsetBytes: number;
  steps: number;
  paddedSteps: number;
  width: number;
}

function readBatch(file: ShardFile, recipe: Recipe | null): SourceBatch {
  const arrays = listArrays(file);
  const [ids, texts] = ['ids', 'texts'].map((name) => arrays.has(name) && readStrings(file, arrays.get(name)!));
  if (!ids || !texts) throw new BadRow('It has no "ids" and "texts", so it is not a batch that Earmark exported.');
  if (!recipe)
    throw new BadRow(`Its tensors are described by the ${exportReportName} beside it, which is missing or damaged.`);
  const bandFirst = recipe.collate.featureAxes === 'band-time';

  const itemsOf = (source: ArraySource) => {
    const name = Object.entries(arraysOf(recipe)).find(([, held]) => held === source)?.[0];
    if (name === undefined) return null;
    const lengths = arrays.get(name + recipe.collate.lengthsSuffix);
    const items = splitTensor(
      arrays.get(name),
      lengths && readIntegers(file, lengths),
      source === 'features' && bandFirst,
    );
    if (items?.length !== ids.length)
      throw new BadRow(`Its tensor "${name}" is not as the recipe in ${exportReportName} says.`);
    return items;
  };
  const [waveforms, matrices] = [itemsOf('samples'), itemsOf('features')];
  if (!waveforms && !matrices) throw new BadRow('Its recipe puts no waveform or features in a batch.');

  const { sampleRateHz } = recipe.audio;
  const split = splitOfShard(file.path);
  const clips = ids.map((id, row): SourceClip => {
    const [waveform, matrix] = [waveforms?.[row], matrices?.[row]];
    const duration = waveform ? waveform.steps / sampleRateHz : matrix!.steps * hopSecondsOf(recipe)!;
    return {
      ...clipOfFields({ text: texts[row], duration }, split),
      id,
      audio: waveform ? pathOf(file.path, waveform, sampleRateHz) : null,
      ...(matrix && { features: featuresOf(file.path, matrix, bandFirst) }),
      line: row + 1,
    };
  });
  return { clips, problems: [] };
}

/** Null unless it is float32, with room for each of the lengths. Without lengths, every row is whole. */
function splitTensor(
  tensor: StoredArray | undefined,
  lengths: number[] | undefined,
  bandFirst: boolean,
): Item[] | null {
  if (tensor?.type !== '<f4' || tensor.fortranOrder) return null;
  const [count = 0, first = 0, second = 1] = tensor.shape;
  const [paddedSteps, width] = bandFirst ? [second, first] : [first, second];
  const rowBytes = paddedSteps * width * FLOAT_BYTES;
  if (rowBytes === 0 || count * rowBytes !== tensor.sizeBytes) return null;
  if (lengths?.some((steps) => steps < 0 || steps > paddedSteps)) return null;
  return Array.from({ length: count }, (_, row) => ({
    offsetBytes: tensor.offsetBytes + row * rowBytes,
    steps: lengths?.[row] ?? paddedSteps,
    paddedSteps,
    width,
  }));
}

function pathOf(file: string, { offsetBytes, steps, width }: Item, sampleRateHz: number | null): string {
  return embeddedPath(file, { offsetBytes, sizeBytes: steps * width * FLOAT_BYTES, sampleRateHz });
}

function featuresOf(file: string, item: Item, bandFirst: boolean): StoredFeatures {
  const { steps, paddedSteps, width } = item;
  if (!bandFirst) return { path: pathOf(file, item, null), encoding: 'float32', width };
  // Each band has padding of its own, so the whole row is named and then cut.
  const path = pathOf(file, { ...item, steps: paddedSteps }, null);
  return { path, encoding: 'float32', width, transposed: true, frameRange: [0, steps] };
}
