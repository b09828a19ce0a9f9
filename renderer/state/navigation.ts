import { createDatasetStore } from './dataset-store.ts';

/** In the rail's order, which is also that of the number keys. */
export const viewNames = ['clips', 'overview', 'audit', 'batches', 'split', 'augment', 'recipe', 'export'] as const;
export type ViewName = (typeof viewNames)[number];
type DialogName =
  | 'keys'
  | 'problems'
  | 'sources'
  | 'relocate'
  | 'fix'
  | 'characters'
  | 'words'
  | 'history'
  | 'replay'
  | 'thresholds'
  | 'ctc'
  | 'draft';

export const useNavigation = createDatasetStore<{ view: ViewName; dialog: DialogName | null }>({
  view: 'clips',
  dialog: null,
});

export const showView = (view: ViewName) => useNavigation.setState({ view, dialog: null });
export const showDialog = (dialog: DialogName | null) => useNavigation.setState({ dialog });
