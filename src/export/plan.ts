import { realpath } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { UserError } from '../errors.ts';
import type { Dataset } from '../project/dataset.ts';
import type { Condition } from '../project/filter.ts';
import { membersOf, planAndSummarise } from '../recipes/epoch-views.ts';
import type { LeftOut } from '../recipes/left-out.ts';
import type { Pass } from '../recipes/prepare.ts';
import type { Recipe } from '../recipes/schema.ts';
import { arraysOf } from '../recipes/shapes.ts';
import type { Vocabulary } from '../recipes/targets.ts';
import {
  chosenColumns,
  droppedFrom,
  isEvaluationSplit,
  trainingSetOf,
  type ChosenClip,
} from '../recipes/training-set.ts';
import { formatBytes } from '../units.ts';
import { Destination } from './destination.ts';
import type { ExportFormat, Store } from './options.ts';
import { seriesNamer, shardNamePattern, type Series } from './shard-layout.ts';
import { isSummaryName } from './summaries.ts';

/** A batch is built in memory, several times over, and no accelerator takes one near this size. */
const MAX_BATCH_BYTES = 500e6;

export interface ExportRequest extends Pass {
  recipe: Recipe;
  filter: Condition[];
  format: ExportFormat;
  /** Null is the recipe's own. */
  store: Store | null;
  folder: string;
  clipsPerShard: number | null;
  shardMegabytes: number;
}

/** One unit of a shard: a clip, or under npz a batch. */
export interface PlannedRecord {
  series: Series;
  pass: Pass;
  clips: ChosenClip[];
}

export function storeOf({ recipe, format, store }: ExportRequest): Store {
  if (format === 'npz') {
    const sources = Object.values(arraysOf(recipe));
    const hasFeatures = sources.includes('features') || sources.includes('secondFeatures');
    const own = !hasFeatures ? 'audio' : sources.includes('samples') ? 'both' : 'features';
    if (store === null || store === own) return own;
    throw new UserError(
      'refused',
      `An npz batch holds the tensors that its recipe names, and ${recipe.name} stores ${own}, not ${store}.`,
    );
  }
  const chosen = store ?? recipe.shards.store ?? (recipe.features ? 'features' : 'audio');
  if (chosen === 'audio' || recipe.features) return chosen;
  throw new UserError(
    'refused',
    `The recipe ${recipe.name} makes no features. Store audio, or choose a recipe such as kaldi-fbank.`,
  );
}

/** Everything that can refuse an export before it starts. Changes nothing. */
export async function checkExport(
  dataset: Dataset,
  vocabulary: Vocabulary,
  request: ExportRequest,
): Promise<Destination> {
  const { recipe, format } = request;
  storeOf(request);
  if (vocabulary.lacks) throw new UserError('bad-recipe', vocabulary.lacks);
  if ((await dataset.catalogue.totals(request.filter)).clips === 0) {
    throw new UserError(
      'refused',
      request.filter.length > 0 ? 'No clip passes the filter.' : 'The dataset has no clips.',
    );
  }
  const folder = await realpath(request.folder).catch(() => resolve(request.folder));
  if (
    dataset.projects.some(
      ({ source }) => source.format === 'tfrecord' && [source.path, dirname(source.path)].includes(folder),
    )
  ) {
    throw new UserError('refused', `${folder} holds the shards that are being read. Choose another folder.`);
  }
  const sidecars = new Set(vocabulary.files().map(({ name }) => name));
  const shardName = shardNamePattern(recipe, format);
  return Destination.inspect(folder, (name) => {
    // Some file systems ignore letter case.
    const lower = name.toLowerCase();
    return shardName.test(name) || sidecars.has(lower) || isSummaryName(recipe, lower);
  });
}

/** The records in the order of writing, and the clips already known to be in none. */
export async function planRecords(
  dataset: Dataset,
  vocabulary: Vocabulary,
  request: ExportRequest,
): Promise<{ records: PlannedRecord[]; leftOut: LeftOut[] }> {
  const { recipe, epoch, evaluation } = request;
  const nameOf = seriesNamer(recipe);
  const records: PlannedRecord[] = [];

  if (request.format === 'npz') {
    const set = await trainingSetOf(dataset, recipe, vocabulary, request.filter);
    const { plan, totals } = planAndSummarise(set, recipe, request);
    const { largestBytes } = totals;
    if (largestBytes > MAX_BATCH_BYTES) {
      const sizes = `${formatBytes(largestBytes)}, and the limit is ${formatBytes(MAX_BATCH_BYTES)}`;
      throw new UserError('refused', `The largest batch would take ${sizes}. Use smaller batches.`);
    }
    const series = new Map(set.groups.map((group) => [group, { name: nameOf(group.name), recordLimit: () => 1 }]));
    plan.groupOfBatch.forEach((group, batch) => {
      const clips = membersOf({ plan }, batch).map((at) => set.clips[at]!);
      records.push({ series: series.get(group)!, pass: { epoch, evaluation: evaluation || group.evaluation }, clips });
    });
    return { records, leftOut: droppedFrom(dataset, set, plan) };
  }

  // Each split has its own shards, so that test clips never sit among training clips.
  const bySplit = new Map<string | null, ChosenClip[]>();
  for (const clip of await dataset.catalogue.select(chosenColumns, request.filter)) {
    if (!bySplit.get(clip.split)?.push(clip)) bySplit.set(clip.split, [clip]);
  }
  for (const [split, clips] of bySplit) {
    const count = clips.filter(({ excluded }) => !excluded).length;
    const shards = recipe.shards.count;
    const evenShare = (shard: number) =>
      shards ? Math.floor(count / shards) + (shard < count % shards ? 1 : 0) : Infinity;
    const series = { name: nameOf(split), recordLimit: (shard: number) => request.clipsPerShard ?? evenShare(shard) };
    const pass = { epoch, evaluation: evaluation || isEvaluationSplit(recipe, split) };
    for (const clip of clips) records.push({ series, pass, clips: [clip] });
  }
  return { records, leftOut: [] };
}
