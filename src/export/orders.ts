import { spanOf } from '../project/catalogue.ts';
import type { Dataset } from '../project/dataset.ts';
import type { Reason } from '../recipes/left-out.ts';
import { arraysOf } from '../recipes/shapes.ts';
import type { Vocabulary } from '../recipes/targets.ts';
import type { ChosenClip } from '../recipes/training-set.ts';
import type { ClipOrder } from './example.ts';
import type { ExportRequest } from './plan.ts';

type Fields = NonNullable<ClipOrder['fields']>;

/** Returns the function that turns a clip into a worker's order, or into the reason to leave it out. */
export async function orderWriter(
  dataset: Dataset,
  vocabulary: Vocabulary,
  request: ExportRequest,
): Promise<(clip: ChosenClip) => ClipOrder | Reason> {
  const fieldsByClip = await manifestFields(dataset, request);
  return (clip) => {
    const targets = vocabulary.targetsOf(clip);
    if ('code' in targets) return targets;
    const fields = fieldsByClip?.get(clip.n);
    if (fields && 'message' in fields) return fields as Reason;
    const { id, text, speaker, split, label } = clip;
    return {
      ...targets,
      id,
      span: spanOf(clip),
      text: text ?? '',
      speaker: speaker ?? '',
      split: split ?? '',
      label: label ?? '',
      fields,
    };
  };
}

/** The `field:NAME` arrays of each clip. A field is integer only if it is so in every clip, so all batches agree. */
async function manifestFields(
  dataset: Dataset,
  { recipe, format, filter }: ExportRequest,
): Promise<Map<number, Fields | Reason> | null> {
  const sources = Object.values(arraysOf(recipe)).filter((source) => source.startsWith('field:'));
  if (format !== 'npz' || sources.length === 0) return null;
  const byClip = new Map<number, Fields | Reason>();
  const all: Fields[] = [];
  for (const { n, extra } of await dataset.catalogue.select(['n', 'extra'], filter)) {
    const values = JSON.parse(extra ?? '{}') as Record<string, unknown>;
    const fields: Fields = {};
    byClip.set(n, fields);
    all.push(fields);
    for (const source of sources) {
      const name = source.slice('field:'.length);
      const array = numberArray(values[name]);
      if (array) fields[source] = array;
      else byClip.set(n, { code: 'no-label', message: `Its field "${name}" is not a number or an array of numbers.` });
    }
  }
  for (const source of sources) {
    const arrays = all.flatMap((fields) => fields[source] ?? []);
    if (!arrays.every(({ isInteger }) => isInteger)) for (const array of arrays) array.isInteger = false;
  }
  return byClip;
}

/** A number counts as an array of one, as it does in ESPnet. Null unless every row has the same length. */
function numberArray(value: unknown): Fields[string] | null {
  const shape: number[] = [];
  let level: unknown[] = [Array.isArray(value) ? value : [value]];
  while (Array.isArray(level[0])) {
    const size = level[0].length;
    if (!level.every((row) => Array.isArray(row) && row.length === size)) return null;
    shape.push(size);
    level = level.flat();
  }
  const values = level.filter((item) => typeof item === 'number');
  return values.length === level.length ? { values, shape, isInteger: values.every(Number.isInteger) } : null;
}
