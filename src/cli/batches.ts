import * as z from 'zod';
import type { BucketPlan } from '../batching/planner.ts';
import { batchingSchema } from '../batching/settings.ts';
import type { EpochTotals } from '../batching/summary.ts';
import { switchSampler } from '../batching/switch-sampler.ts';
import { UserError } from '../errors.ts';
import { refuseImpossibleCopies, withBatchedCopies, withoutIdleChain } from '../export/copies.ts';
import type { Runtime } from '../jobs/runtime.ts';
import { parseFilter } from '../project/filter.ts';
import {
  bucketPlans,
  compareSamplers,
  copiesIn,
  membersOf,
  planAndSummarise,
  worstBatches,
  type PlannedEpoch,
} from '../recipes/epoch-views.ts';
import { groupLeftOut, isFault } from '../recipes/left-out.ts';
import { withBatching } from '../recipes/parse.ts';
import type { Pass } from '../recipes/prepare.ts';
import type { Recipe } from '../recipes/schema.ts';
import { Vocabulary } from '../recipes/targets.ts';
import { droppedFrom, trainingSetOf } from '../recipes/training-set.ts';
import { formatBytes, formatCount, formatDuration, formatNumber, formatShare } from '../units.ts';
import { chooseRecipe, type RecipeOptions } from './choose-recipe.ts';
import { describeLeftOut, describeProblem, printJson, printLines, printNote, table } from './output.ts';
import { withDataset, type DatasetOptions } from './with-dataset.ts';

interface BatchesOptions extends DatasetOptions, RecipeOptions, Pass {
  sampler?: string;
  batchSize?: number;
  maxSeconds?: number;
  buckets?: number;
  copies?: number;
  compare?: boolean;
  plan?: boolean;
}

export function batches(runtime: Runtime, paths: string[], options: BatchesOptions): Promise<number> {
  const filter = parseFilter(options.where ?? '');
  return withDataset(runtime, paths, options, async (dataset) => {
    const chosen = applyFlags(await chooseRecipe(runtime.home, options, dataset.recipe), options);
    const request = withoutIdleChain({ ...options, recipe: chosen, format: 'npz' as const });
    refuseImpossibleCopies(request);
    const { recipe } = request;
    const vocabulary = await Vocabulary.load(dataset, recipe);
    const originals = await trainingSetOf(dataset, recipe, vocabulary, filter);
    const set = await withBatchedCopies(dataset, vocabulary, originals, request);
    const epoch = planAndSummarise(set, recipe, options);
    const leftOut = droppedFrom(dataset, set, epoch.plan);
    const samplers = options.compare ? await compareSamplers(set, recipe, options) : undefined;
    const plans = options.plan ? bucketPlans(set, recipe, recipe.batching.bucketCount) : undefined;
    const unit = recipe.features ? 'frames' : 'samples';

    for (const row of dataset.badRows) printNote(describeProblem(row));
    if (options.json) {
      const rows = epoch.batches.map((batch) => ({
        ids: membersOf(epoch, batch.index).map((at) => set.clips.at(at).id),
        ...batch,
      }));
      await printJson({
        ...epoch.totals,
        copies: copiesIn(epoch),
        dropped: leftOut.map(({ id }) => id),
        leftOut,
        unit,
        settings: recipe.batching,
        samplers,
        plans,
        batches: rows,
      });
    } else {
      await printLines([
        ...describeEpoch(epoch, unit),
        ...(leftOut.length > 0
          ? ['', `In no batch: ${formatCount(leftOut.length, 'clip')}`, ...describeLeftOut(groupLeftOut(leftOut))]
          : []),
        ...(samplers ? ['', ...describeSamplers(samplers)] : []),
        ...(plans?.length ? ['', ...describePlans(plans)] : []),
      ]);
    }
    return dataset.badRows.length > 0 || leftOut.some(isFault) ? 1 : 0;
  });
}

/** A flag that the sampler would ignore is refused, since the figures would not be the ones asked for. */
function applyFlags(
  recipe: Recipe,
  { sampler, batchSize, maxSeconds, buckets, compare, plan }: BatchesOptions,
): Recipe {
  const given = Object.entries({ batchSize, maxSeconds, bucketCount: buckets }).filter(
    ([, value]) => value !== undefined,
  );
  const impliedSampler = (maxSeconds ?? buckets) ? 'buckets' : recipe.batching.sampler;
  const changed = withBatching(recipe, {
    ...Object.fromEntries(given),
    ...(buckets && { bucketEdgesSeconds: null }),
    ...switchSampler(recipe.batching.sampler, sampler ?? impliedSampler),
  });
  if (compare || plan) return changed;
  for (const [key] of given) {
    const readers = z.globalRegistry.get(batchingSchema.shape[key as keyof typeof batchingSchema.shape])
      ?.samplers as string[];
    if (readers.includes(changed.batching.sampler)) continue;
    // Asking for a batch size under a recipe of buckets asks for fixed-size batches, and the nearest are by duration.
    if (key === 'batchSize' && sampler === undefined && given.length === 1)
      return withBatching(changed, { sampler: 'duration' });
    const flag = { batchSize: '--batch-size', maxSeconds: '--max-seconds', bucketCount: '--buckets' }[key]!;
    throw new UserError(
      'bad-request',
      `The ${changed.batching.sampler} sampler does not use ${flag}. These do: ${readers.join(', ')}.`,
    );
  }
  return changed;
}

function describeEpoch(epoch: PlannedEpoch, unit: string): string[] {
  const { totals, recipe, set } = epoch;
  const copies = copiesIn(epoch);
  const lines = [
    `${formatCount(totals.clips, 'clip')} in ${formatCount(totals.steps, 'batch', 'batches')} (${recipe.name}, ${recipe.batching.sampler} sampler)`,
    ...(copies > 0 ? [`Augmented copies among them: ${formatNumber(copies)}`] : []),
    `Padding: ${formatShare(totals.padding)} of ${unit}, ${formatShare(totals.tokenPadding)} of tokens`,
    `Largest batch: ${formatNumber(totals.largestFrames)} ${unit}, ${formatBytes(totals.largestBytes)}`,
    ...(totals.croppedSeconds > 0 ? [`Lost to cropping: ${formatDuration(totals.croppedSeconds)}`] : []),
  ];
  const isCropped = recipe.batching.crop === 'shortest';
  const rows = worstBatches(epoch.batches, 5).map((batch) => {
    const { frames } = set.lengths;
    // One short clip crops a batch, and one long clip pads it.
    const culprit = membersOf(epoch, batch.index).reduce((best, at) =>
      (isCropped ? frames[at]! < frames[best]! : frames[at]! > frames[best]!) ? at : best,
    );
    return [
      String(batch.index + 1),
      String(batch.clips),
      isCropped ? formatDuration(batch.croppedSeconds) : formatShare(batch.padding),
      set.clips.at(culprit).id,
    ];
  });
  const header = ['WORST BATCH', 'CLIPS', ...(isCropped ? ['LOST', 'SHORTEST CLIP'] : ['PADDING', 'LONGEST CLIP'])];
  return rows.length > 0 ? [...lines, '', ...table([header, ...rows], [0, 1, 2])] : lines;
}

function describeSamplers(samplers: { sampler: string; totals: EpochTotals }[]): string[] {
  const rows = samplers.map(({ sampler, totals }) => [
    sampler,
    formatShare(totals.padding),
    formatNumber(totals.steps),
    formatBytes(totals.largestBytes),
    formatNumber(totals.dropped),
  ]);
  return table([['SAMPLER', 'PADDING', 'STEPS', 'LARGEST', 'DROPPED'], ...rows], [1, 2, 3, 4]);
}

function describePlans(plans: BucketPlan[]): string[] {
  const rows = plans.map((plan) => [
    String(plan.buckets),
    formatShare(plan.padding),
    formatShare(plan.equalDurationPadding),
  ]);
  const { lhotse, nemo } = plans.at(-1)!;
  return [
    ...table([['BUCKETS', 'BEST EDGES', 'EQUAL-DURATION EDGES'], ...rows], [0, 1, 2]),
    '',
    'For Lhotse:',
    lhotse,
    '',
    'For NeMo:',
    nemo,
  ];
}
