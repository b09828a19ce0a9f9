import { useLayoutEffect } from 'react';
import { create } from 'zustand';

const resets: (() => void)[] = [];
const useOwner = create<{ dataset: string | undefined }>(() => ({ dataset: undefined }));

/** A store that outlives a change of view, and starts afresh with each dataset. */
export function createDatasetStore<State extends object>(initial: State) {
  const store = create<State>(() => initial);
  resets.push(() => store.setState(initial, true));
  return store;
}

/** Resets those stores when the dataset changes. False until it has, so that no view mixes two datasets. */
export function useStoresReadyFor(dataset: string | undefined): boolean {
  useLayoutEffect(() => {
    for (const reset of resets) reset();
    useOwner.setState({ dataset });
  }, [dataset]);
  return useOwner().dataset === dataset;
}
