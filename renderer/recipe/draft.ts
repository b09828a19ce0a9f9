import type { Responses } from '../../src/api/responses.ts';
import { api } from '../engine/client.ts';
import { asEdited, setRecipe } from '../engine/recipes.ts';
import { currentDataset, refreshStatus, useDataset } from '../engine/status.ts';
import { createDatasetStore } from '../state/dataset-store.ts';
import { isSettings, type Settings } from './schema.ts';

export type Problem = Responses['checkRecipe']['problems'][number];

/** The recipe as it stands in the editor. The project takes it over as soon as it has no problems. */
interface Draft {
  settings: Settings;
  /** What was typed in the JSON view, if that is where the last change was made. */
  text: string | null;
  problems: Problem[];
  /** A later revision than this was made elsewhere, and ends the draft. */
  revision: number;
}

const TYPING_PAUSE_MS = 300;

const useStore = createDatasetStore<{ draft: Draft | null }>({ draft: null });

export function useDraft(): Draft {
  const { recipe, recipeRevision: revision } = useDataset();
  const { draft } = useStore();
  return draft && revision <= draft.revision ? draft : { settings: recipe, text: null, problems: [], revision };
}

export const discardDraft = () => useStore.setState({ draft: null });

async function apply(dataset: string, draft: Draft): Promise<void> {
  const isCurrent = () => useStore.getState().draft === draft;
  if (!isCurrent()) return;
  let { settings } = draft;
  let problems: Problem[];
  try {
    ({ problems } = await api('checkRecipe', { recipe: settings }));
    if (problems.length === 0 && isCurrent()) {
      settings = await setRecipe(dataset, settings);
      await refreshStatus();
    }
  } catch (error) {
    problems = [{ key: '', message: (error as Error).message }];
  }
  const revision = currentDataset()?.recipeRevision ?? 0;
  if (isCurrent()) useStore.setState({ draft: { ...draft, settings, problems, revision } });
}

export function editSettings(dataset: string, from: Draft, settings: Settings, text: string | null = null): void {
  const draft = { settings, text, problems: from.problems, revision: Infinity };
  useStore.setState({ draft });
  setTimeout(() => void apply(dataset, draft), TYPING_PAUSE_MS);
}

export function editText(dataset: string, from: Draft, text: string): void {
  let message = 'A recipe is a JSON object of settings.';
  try {
    const settings: unknown = JSON.parse(text);
    if (isSettings(settings)) return editSettings(dataset, from, asEdited(settings), text);
  } catch (error) {
    message = `This is not JSON yet: ${(error as Error).message}`;
  }
  const revision = currentDataset()?.recipeRevision ?? 0;
  useStore.setState({ draft: { settings: from.settings, text, problems: [{ key: '', message }], revision } });
}
