import { collate, type Tensor } from '../batching/collate.ts';
import type { Matrix } from '../recipes/prepare.ts';
import type { ArraySource, Recipe } from '../recipes/schema.ts';
import { arraysOf } from '../recipes/shapes.ts';
import type { Example } from './example.ts';

/** One number for each clip, so a batch holds [B] and no lengths. */
const scalars = new Set<string>(['classId', 'speakerId', 'sampleRate', 'startMs', 'endMs'] satisfies ArraySource[]);

/** A padded batch, under the recipe's own tensor names. */
export function batchTensors(examples: Example[], recipe: Recipe, blankId: number): Record<string, Tensor | string[]> {
  const { intType, intPadValue, floatPadValue, lengthsSuffix, notSequence, sparse, featureAxes } = recipe.collate;
  const integers = (values: ArrayLike<number | bigint>, shape = [values.length]): Tensor => ({
    data: intType === 'int32' ? Int32Array.from(values, Number) : BigInt64Array.from(values, BigInt),
    shape,
  });
  const arrayOf = ({ clip, samples, features, secondFeatures, sampleRateHz }: Example, source: string): Tensor => {
    const field = clip.fields?.[source];
    if (field)
      return field.isInteger
        ? integers(field.values, field.shape)
        : { data: Float32Array.from(field.values), shape: field.shape };
    const arrays: Record<ArraySource, () => Tensor> = {
      samples: () => ({ data: samples!, shape: [samples!.length] }),
      features: () => features!,
      secondFeatures: () => secondFeatures!,
      tokens: () => integers(clip.tokens),
      blankAndTokens: () => integers([blankId, ...Array.from(clip.tokens)]),
      classId: () => integers([clip.classId]),
      speakerId: () => integers([clip.speakerId]),
      sampleRate: () => integers([sampleRateHz]),
      startMs: () => integers([Math.round(clip.span.startSeconds * 1000)]),
      endMs: () => integers([Math.round((clip.span.startSeconds + clip.seconds) * 1000)]),
    };
    return arrays[source as ArraySource]();
  };

  const sources = Object.entries(arraysOf(recipe));
  const padded = collate(
    examples.map((example) => Object.fromEntries(sources.map(([name, source]) => [name, arrayOf(example, source)]))),
    {
      intPadValue: intPadValue === 'blank' ? blankId : intPadValue,
      floatPadValue,
      notSequence: [],
      padTo: fixedLengths(recipe),
    },
  );

  const batch: Record<string, Tensor | string[]> = {
    ids: examples.map(({ clip }) => clip.id),
    texts: examples.map(({ clip }) => clip.text),
  };
  for (const [name, source] of sources) {
    const tensor = padded[name]!;
    if (scalars.has(source)) {
      batch[name] = { data: tensor.data, shape: [examples.length] };
    } else if (sparse.includes(name)) {
      const rows = examples.map(({ clip }) => Array.from(clip.tokens));
      const indices = rows.flatMap((row, item) => row.flatMap((_, position) => [item, position]));
      batch[`${name}_indices`] = { data: BigInt64Array.from(indices, BigInt), shape: [indices.length / 2, 2] };
      batch[`${name}_values`] = integers(rows.flat());
      batch[`${name}_shape`] = { data: BigInt64Array.from(tensor.shape, BigInt), shape: [2] };
    } else {
      batch[name] = source === 'features' || source === 'secondFeatures' ? withAxes(tensor, featureAxes) : tensor;
      if (!notSequence.includes(name)) batch[name + lengthsSuffix] = integers(padded[`${name}_lengths`]!.data);
    }
  }
  return batch;
}

/** The recipe's fixed padding, for each tensor that it applies to. */
function fixedLengths(recipe: Recipe): Record<string, number> {
  const { padToFrames, padToTokens } = recipe.batching;
  const bySource: Record<string, number | null> = {
    samples: recipe.features ? null : padToFrames,
    features: padToFrames && Math.ceil(padToFrames / (recipe.reduction?.factor ?? 1)),
    secondFeatures: padToFrames,
    tokens: padToTokens,
    blankAndTokens: padToTokens,
  };
  return Object.fromEntries(
    Object.entries(arraysOf(recipe)).flatMap(([name, source]) => (bySource[source] ? [[name, bySource[source]]] : [])),
  );
}

/** `tensor` is [batch, time, band]. */
function withAxes(tensor: Tensor, axes: Recipe['collate']['featureAxes']): Tensor {
  if (axes === 'time-band') return tensor;
  if (axes === 'time-band-channel') return { data: tensor.data, shape: [...tensor.shape, 1] };
  const [items, frames, bands] = tensor.shape as [number, number, number];
  const source = tensor.data as Matrix['data'];
  const data = new Float32Array(source.length);
  for (let start = 0, to = 0; start < source.length; start += frames * bands) {
    for (let band = 0; band < bands; band++) {
      for (let frame = 0, from = start + band; frame < frames; frame++, from += bands) data[to++] = source[from]!;
    }
  }
  return { data, shape: [items, bands, frames] };
}
