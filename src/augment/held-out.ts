import type { Dataset } from '../project/dataset.ts';
import type { Recipe } from '../recipes/schema.ts';
import { isTrainingSplit } from '../recipes/training-set.ts';

/** The audio of a dataset's splits that are not for training. Mixed into a copy as noise, it would leak. */
export async function heldOutAudio({ catalogue }: Dataset, recipe: Recipe): Promise<Set<string>> {
  const splits = await catalogue.database.all<{ split: string }>(
    'SELECT DISTINCT split FROM clips WHERE split IS NOT NULL',
  );
  const values = splits.map(({ split }) => split).filter((split) => !isTrainingSplit(recipe, split));
  const clips = await catalogue.select(['audio'], [{ field: 'split', op: '=', values }]);
  return new Set(clips.flatMap(({ audio }) => audio ?? []));
}
