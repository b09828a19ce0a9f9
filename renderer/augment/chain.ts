// The chain as it stands in the view, in its two forms. The project's recipe takes it over as soon as it is valid.
import { useEffect, useMemo } from 'react';
import { formatSpec, parseChain, stepsOf, type Step } from '../../src/augment/spec.ts';
import { asEdited, setRecipe } from '../engine/recipes.ts';
import { currentDataset, refreshStatus, useDataset } from '../engine/status.ts';
import { createDatasetStore } from '../state/dataset-store.ts';

export interface Chain {
  /** The last valid ones, while the text has a fault. */
  specs: string[];
  seed: number;
  text: string;
  problem: string | null;
  /** A later revision of the recipe than this was made elsewhere, and ends the draft. */
  revision: number;
}

const PAUSE_MS = 400;

const useDraft = createDatasetStore<{ draft: Chain | null }>({ draft: null });
let pending: { timer: number; save: () => void } | null = null;

async function save(dataset: string, draft: Chain): Promise<void> {
  const open = currentDataset();
  if (open?.key !== dataset) return;
  const changed = { ...open.recipe, augment: draft.specs, seed: draft.seed };
  let { problem } = draft;
  try {
    if (JSON.stringify(changed) !== JSON.stringify(open.recipe)) await setRecipe(dataset, asEdited(changed));
    await refreshStatus();
  } catch (error) {
    problem ??= (error as Error).message;
  }
  const revision = currentDataset()?.recipeRevision ?? 0;
  if (useDraft.getState().draft === draft) useDraft.setState({ draft: { ...draft, problem, revision } });
}

function saveNow(): void {
  if (!pending) return;
  clearTimeout(pending.timer);
  pending.save();
  pending = null;
}

export function useChain() {
  const { key: dataset, recipe, recipeRevision: revision } = useDataset();
  const { draft } = useDraft();
  const chain: Chain =
    draft && revision <= draft.revision
      ? draft
      : { specs: recipe.augment, seed: recipe.seed, text: recipe.augment.join('\n'), problem: null, revision };
  const steps = useMemo(() => stepsOf(chain.specs), [chain.specs]);
  useEffect(() => saveNow, []);

  function change(changes: Partial<Chain>): void {
    const next = { ...chain, ...changes, revision: Infinity };
    useDraft.setState({ draft: next });
    schedule(() => void save(dataset, next));
  }
  return {
    ...chain,
    steps,
    /** The chain that choosing another recipe replaced. */
    setAside: draft !== chain && draft?.specs.length ? draft.specs : null,
    setSeed: (seed: number) => change({ seed }),
    setSteps: (changed: Step[]) => {
      const specs = changed.map(formatSpec);
      change({ specs, text: specs.join('\n'), problem: null });
    },
    setText: (text: string) => {
      const parsed = parseChain(text);
      change('problem' in parsed ? { text, ...parsed } : { text, specs: parsed.map(formatSpec), problem: null });
    },
  };
}

function schedule(work: () => void): void {
  clearTimeout(pending?.timer);
  pending = { timer: window.setTimeout(saveNow, PAUSE_MS), save: work };
}

export type ChainEditor = ReturnType<typeof useChain>;

/** Which copy is shown, and when in training. The Export view writes with the same clock and epoch. */
export const useDrawing = createDatasetStore({ copy: 1, clock: 0, epoch: 0 });
