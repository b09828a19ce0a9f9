// Ways of looking at an epoch, for the Batches view and the `batches` command.
import { planBuckets, type BucketPlan } from '../batching/planner.ts';
import { samplers, type BatchingSettings } from '../batching/settings.ts';
import { summariseEpoch, type BatchSummary, type EpochTotals } from '../batching/summary.ts';
import { switchSampler } from '../batching/switch-sampler.ts';
import type { PlannedSet } from '../export/copies.ts';
import { withBatching } from './parse.ts';
import type { Pass } from './prepare.ts';
import type { Recipe } from './schema.ts';
import { planGroups, type TrainingSet } from './training-set.ts';

const MOST_STRIP_CELLS = 2000;

export interface PlannedEpoch {
  set: PlannedSet;
  recipe: Recipe;
  plan: ReturnType<typeof planGroups>;
  totals: EpochTotals;
  batches: BatchSummary[];
}

export function planAndSummarise(set: PlannedSet, recipe: Recipe, pass: Pass): PlannedEpoch {
  const plan = planGroups(set, recipe.batching, recipe.seed, pass);
  const { totals, batches } = summariseEpoch(set.lengths, recipe.batching, plan);
  return { set, recipe, plan, batches, totals: { ...totals, dropped: totals.dropped + set.leftOut.length } };
}

/** Positions in `set.clips`. */
export function membersOf({ plan }: Pick<PlannedEpoch, 'plan'>, batch: number): number[] {
  return Array.from(plan.order.subarray(plan.starts[batch], plan.starts[batch + 1]));
}

/** How many of the clips in the epoch's batches are augmented copies. */
export function copiesIn({ set, plan }: PlannedEpoch): number {
  return plan.order.reduce((count, at) => count + (set.clips.at(at).copy ? 1 : 0), 0);
}

/** A batch that is cropped has no padding; what it wastes is audio. */
const byWaste = (a: BatchSummary, b: BatchSummary) =>
  b.paddedFrames - b.realFrames - (a.paddedFrames - a.realFrames) ||
  b.croppedSeconds - a.croppedSeconds ||
  a.index - b.index;

export function worstBatches(batches: BatchSummary[], count: number): BatchSummary[] {
  return [...batches].sort(byWaste).slice(0, count);
}

export function stripOf({ batches, set, plan }: PlannedEpoch) {
  const perCell = Math.ceil(batches.length / MOST_STRIP_CELLS);
  return Array.from({ length: perCell && Math.ceil(batches.length / perCell) }, (_, cell) => {
    const run = batches.slice(cell * perCell, (cell + 1) * perCell);
    const sum = (key: 'realFrames' | 'paddedFrames' | 'croppedSeconds') =>
      run.reduce((total, batch) => total + batch[key], 0);
    const members = plan.order.subarray(plan.starts[cell * perCell], plan.starts[cell * perCell + run.length]);
    const seconds = members.reduce((total, at) => total + set.lengths.samples[at]!, 0) / set.lengths.sampleRateHz;
    return {
      cropped: sum('croppedSeconds') / seconds,
      firstBatch: cell * perCell,
      batchCount: run.length,
      padding: 1 - sum('realFrames') / sum('paddedFrames'),
      worstBatch: worstBatches(run, 1)[0]!.index,
    };
  });
}

/** Every sampler under the recipe's other settings. It yields between them, so that the window stays responsive. */
export async function compareSamplers(set: TrainingSet, recipe: Recipe, pass: Pass) {
  const results: { sampler: BatchingSettings['sampler']; totals: EpochTotals }[] = [];
  for (const sampler of samplers) {
    await new Promise(setImmediate);
    results.push({
      sampler,
      totals: planAndSummarise(set, withBatching(recipe, switchSampler(recipe.batching.sampler, sampler)), pass).totals,
    });
  }
  return results;
}

/** Edges are planned for the training clips, or for the only split that there is. */
export function bucketPlans({ groups }: TrainingSet, { batching }: Recipe, maxBuckets: number): BucketPlan[] {
  return groups[0] ? planBuckets(groups[0].lengths, batching, maxBuckets) : [];
}
