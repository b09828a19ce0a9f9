import { frameSizes } from '../../features/framing.ts';
import type { Recipe } from '../../recipes/schema.ts';

/** The time between the stored rows of a recipe's features. Only the first features are reduced. */
export function hopSecondsOf(recipe: Recipe, which: 'features' | 'secondFeatures' = 'features'): number | undefined {
  const settings = recipe[which];
  if (!settings) return undefined;
  const { sampleRateHz } = recipe.audio;
  const factor = (which === 'features' && recipe.reduction?.factor) || 1;
  return (frameSizes(settings, sampleRateHz).hopSamples * factor) / sampleRateHz;
}
