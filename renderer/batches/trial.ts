import { useMemo } from 'react';
import type { BatchingSettings } from '../../src/batching/settings.ts';
import { switchSampler } from '../../src/batching/switch-sampler.ts';
import { useDataset } from '../engine/status.ts';
import type { QuestionOf } from '../engine/use-engine.ts';
import { conditionsOf, PICKED, useClipList } from '../state/clip-list.ts';
import { createDatasetStore } from '../state/dataset-store.ts';

export type Tab = 'epoch' | 'samplers' | 'planner';
export type EpochPlan = QuestionOf<'batches'>;

interface Trial {
  /** Settings being tried in place of the recipe's. */
  overrides: Record<string, unknown>;
  epoch: number;
  /** Augmented copies of each training clip, where the recipe has augmentations. */
  copies: number;
  evaluation: boolean;
  filtered: boolean;
  /** The batch that is open, or null for the worst. */
  batch: number | null;
  tab: Tab;
}

export const useTrial = createDatasetStore<Trial>({
  overrides: {},
  epoch: 0,
  copies: 1,
  evaluation: false,
  filtered: false,
  batch: null,
  tab: 'epoch',
});

/** Any change makes other batches, so the one that was open is let go. */
export const changeTrial = (change: Partial<Trial>) => useTrial.setState({ ...change, batch: null });

export function trySettings(settings: Partial<Record<keyof BatchingSettings, unknown>>): void {
  const { overrides } = useTrial.getState();
  const implied = typeof settings.sampler === 'string' ? switchSampler(overrides.sampler, settings.sampler) : {};
  changeTrial({ overrides: { ...overrides, ...implied, ...settings } });
}

/** The settings on trial that differ from the recipe's. */
export function useOverrides(): Record<string, unknown> {
  const saved: Record<string, unknown> = useDataset().recipe.batching;
  const overrides = useTrial((trial) => trial.overrides);
  return useMemo(() => {
    const differs = ([key, value]: [string, unknown]) => JSON.stringify(value) !== JSON.stringify(saved[key]);
    return Object.fromEntries(Object.entries(overrides).filter(differs));
  }, [overrides, saved]);
}

/** The search box's filter, less a chip that came from a batch: following a batch to its clips must not change it. */
export function useBatchFilter() {
  const chips = useClipList((list) => list.chips);
  const typed = useClipList((list) => list.typed);
  return useMemo(
    () =>
      conditionsOf(
        chips.filter(({ group }) => group !== PICKED),
        typed,
      ),
    [chips, typed],
  );
}

export function useEpochPlan(): EpochPlan {
  const batching = useOverrides();
  const filter = useBatchFilter();
  const { epoch, copies, evaluation, filtered } = useTrial();
  return useMemo(
    () => ({ batching, epoch, copies, evaluation, filter: filtered ? filter : [] }),
    [batching, epoch, copies, evaluation, filtered, filter],
  );
}
