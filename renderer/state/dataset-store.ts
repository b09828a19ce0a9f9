import { create } from 'zustand';

const resets: (() => void)[] = [];

/** A store that outlives a change of view, and starts afresh with each dataset. */
export function createDatasetStore<State extends object>(initial: State) {
  const store = create<State>(() => initial);
  resets.push(() => store.setState(initial, true));
  return store;
}

export function resetDatasetStores(): void {
  for (const reset of resets) reset();
}
