import { useQuery } from '@tanstack/react-query';
import type { RequestOf } from '../../src/api/requests.ts';
import type { RecipeChoice, Responses } from '../../src/api/responses.ts';
import type { Recipe } from '../../src/recipes/schema.ts';
import { createDatasetStore } from '../state/dataset-store.ts';
import { notifyError } from '../state/notices.ts';
import { api, queryClient } from './client.ts';
import { inTurn } from './edits.ts';
import { currentDataset, useDataset } from './status.ts';

export const recipesKey = ['recipes'];

export function useRecipes() {
  return useQuery({ queryKey: recipesKey, queryFn: () => api('recipes', {}), staleTime: 0 });
}

const isListed = (name: unknown) =>
  queryClient.getQueryData<Responses['recipes']>(recipesKey)?.choices.some((choice) => choice.name === name);

export function setRecipe(dataset: string, recipe: RequestOf<'setRecipe'>['recipe']) {
  return inTurn(() => api('setRecipe', { dataset, recipe }));
}

/** Settings that have been changed must not pass for the preset or saved recipe that they started from. */
export function asEdited<T extends { name?: unknown }>(settings: T): T {
  return isListed(settings.name) ? { ...settings, name: `${settings.name as string}-edited` } : settings;
}

/** The last unsaved recipe that was switched away from, so that trying another one loses nothing. */
const useSetAside = createDatasetStore<{ recipe: Recipe | null }>({ recipe: null });

/** Takes a name, a path or whole settings. */
export function pickRecipe(recipe: string | Recipe): void {
  const dataset = currentDataset();
  if (!dataset) return;
  if (!isListed(dataset.recipe.name)) useSetAside.setState({ recipe: dataset.recipe });
  setRecipe(dataset.key, recipe).catch(notifyError);
}

export interface RecipeOption extends Omit<RecipeChoice, 'preset'> {
  group: 'Not saved' | 'Yours' | 'Built in';
  pick: () => void;
}

export function useRecipeOptions(): RecipeOption[] {
  const { recipe: current } = useDataset();
  const choices = useRecipes().data?.choices;
  const setAside = useSetAside((state) => state.recipe);
  if (!choices) return [];
  const unsaved = [current, setAside].find((recipe) => recipe && !choices.some(({ name }) => name === recipe.name));
  const listed = (group: RecipeOption['group'], preset: boolean) =>
    choices
      .filter((choice) => choice.preset === preset)
      .map(({ name, description }) => ({ name, description, group, pick: () => pickRecipe(name) }));
  const own: RecipeOption[] = unsaved
    ? [
        {
          name: unsaved.name,
          description: 'In this project only.',
          group: 'Not saved',
          pick: () => pickRecipe(unsaved),
        },
      ]
    : [];
  return [...own, ...listed('Yours', false), ...listed('Built in', true)];
}
