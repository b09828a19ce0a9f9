// PLACEHOLDER
import type { Recipe } from '../recipes/schema.ts';

/** The most by which the recipe's augmentations can shorten a training clip, as a factor of 1 or more. */
export function fastestTempo(recipe: Recipe): number {
  void recipe;
  return 1;
}
