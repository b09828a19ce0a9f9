import { useMemo } from 'react';
import { DEFAULT_SHARD_MEGABYTES } from '../../src/export/options.ts';
import { useDataset } from '../engine/status.ts';
import type { QuestionOf } from '../engine/use-engine.ts';
import { useFilter } from '../state/clip-list.ts';
import { createDatasetStore } from '../state/dataset-store.ts';

export type ExportRequest = Required<QuestionOf<'previewExport'>>;

interface Choices extends Omit<ExportRequest, 'filter' | 'folder'> {
  /** Null is the folder that the engine suggests. */
  folder: string | null;
  filtered: boolean;
  showing: 'preview' | 'last';
}

export const useChoices = createDatasetStore<Choices>({
  format: 'tfrecord',
  store: null,
  folder: null,
  clipsPerShard: null,
  shardMegabytes: DEFAULT_SHARD_MEGABYTES,
  epoch: 0,
  evaluation: false,
  filtered: false,
  showing: 'preview',
});

export const choose = (change: Partial<Choices>) => useChoices.setState({ showing: 'preview', ...change });

export function useExportRequest(): ExportRequest {
  const { suggestedExportFolder, recipe } = useDataset();
  const filter = useFilter();
  const { format, store, folder, clipsPerShard, shardMegabytes, epoch, evaluation, filtered } = useChoices();
  // Batches hold the recipe's own tensors, and a recipe without features has only audio to store.
  const storeApplies = format !== 'npz' && recipe.features !== null;
  return useMemo(
    () => ({
      format,
      store: storeApplies ? store : null,
      folder: folder ?? suggestedExportFolder,
      clipsPerShard,
      shardMegabytes,
      epoch,
      evaluation,
      filter: filtered ? filter : [],
    }),
    [
      format,
      storeApplies,
      store,
      folder,
      suggestedExportFolder,
      clipsPerShard,
      shardMegabytes,
      epoch,
      evaluation,
      filtered,
      filter,
    ],
  );
}
