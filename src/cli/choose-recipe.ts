import { UserError } from '../errors.ts';
import { findRecipe } from '../recipes/library.ts';
import { overlay, parseRecipe } from '../recipes/parse.ts';
import type { Recipe } from '../recipes/schema.ts';

export interface RecipeOptions {
  recipe?: string;
  set?: string[];
}

/** The recipe that `--recipe` names, or else `fallback`, with each `--set key.path=value` applied. */
export async function chooseRecipe(
  home: string,
  { recipe, set = [] }: RecipeOptions,
  fallback?: Recipe,
): Promise<Recipe> {
  const chosen = recipe === undefined ? fallback! : await findRecipe(home, recipe);
  if (set.length === 0) return chosen;
  return parseRecipe(set.map(asSettings).reduce(overlay, chosen));
}

function asSettings(assignment: string): unknown {
  const [, path, text] = /^([^=]+)=(.*)$/s.exec(assignment) ?? [];
  if (path === undefined || text === undefined) {
    throw new UserError('bad-request', `--set takes key=value, as in batching.batchSize=8, not "${assignment}".`);
  }
  return path
    .trim()
    .split('.')
    .reduceRight((value, key) => ({ [key]: value }), asValue(text));
}

/** JSON where it is JSON, so that words and paths need no quotes of their own. */
function asValue(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
