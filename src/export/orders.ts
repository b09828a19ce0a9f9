import { writerOf } from '../formats/writers.ts';
import { spanOf } from '../project/catalogue.ts';
import type { Dataset } from '../project/dataset.ts';
import type { Reason } from '../recipes/left-out.ts';
import { arraysOf } from '../recipes/shapes.ts';
import type { Targets, Vocabulary } from '../recipes/targets.ts';
import type { PlannedSet } from './copies.ts';
import type { ClipOrder } from './example.ts';
import { clipKeyer } from './names.ts';
import type { ClipFacts } from './plan.ts';
import type { ExportRequest } from './settings.ts';
import type { ExportSettings } from './writer.ts';

type Fields = NonNullable<ClipOrder['fields']>;

/** For the clip at a position in the set: what a worker is told of it, and why this export cannot hold it. */
export async function ordersFor(
  dataset: Dataset,
  vocabulary: Vocabulary,
  set: PlannedSet,
  request: ExportRequest,
  { hasDrafts }: ExportSettings,
) {
  const fieldsByClip = await manifestFields(dataset, request);
  const keyOf = await clipKeyer(set.lengths.ids);
  const writer = writerOf(request.format);

  // Orders are made when needed and not kept, because a million clips' tokens would fill the memory.
  function orderOf(member: number): ClipOrder {
    const clip = set.clips.at(member);
    const { id, text, speaker, split, label, copy } = clip;
    const { tokens, tokenCount, ctcFrames, labelCount, classId, speakerId } = vocabulary.targetsOf(clip) as Targets;
    return {
      tokens,
      tokenCount,
      ctcFrames,
      labelCount,
      classId,
      speakerId,
      id,
      key: keyOf(member),
      span: spanOf(clip),
      seconds: clip.duration!,
      encoding: clip.encoding!,
      text: text ?? '',
      speaker: speaker ?? '',
      split: split ?? '',
      label: label ?? '',
      draftBy: hasDrafts ? (clip.draftBy ?? '') : undefined,
      copy,
      fields: fieldsByClip?.get(clip.n) as Fields | undefined,
    };
  }

  function factsOf(member: number): ClipFacts {
    const clip = set.clips.at(member);
    return {
      id: clip.id,
      span: spanOf(clip),
      seconds: clip.duration!,
      encoding: clip.encoding!,
      tokenCount: set.lengths.tokens[member]!,
      draftBy: clip.draftBy ?? undefined,
      copy: clip.copy,
      file: dataset.fileOf(clip),
      line: clip.line,
    };
  }

  function problemOf(member: number): Reason | null {
    const fields = fieldsByClip?.get(set.clips.at(member).n);
    if (fields && 'message' in fields) return fields as Reason;
    const message = writer.cannotHold?.(orderOf(member));
    return message ? { code: 'cannot-hold', message } : null;
  }

  /** All that an order depends on besides the recipe and the vocabulary. Tokens follow from the text, unless they are frame labels. */
  function essenceOf(member: number): unknown {
    if (request.recipe.frameLabels ?? fieldsByClip) return orderOf(member);
    const clip = set.clips.at(member);
    return [
      clip.id,
      keyOf(member),
      spanOf(clip),
      clip.text,
      clip.speaker,
      clip.split,
      clip.label,
      clip.draftBy,
      clip.copy,
    ];
  }
  return { orderOf, factsOf, problemOf, essenceOf };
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
