import { useMemo } from 'react';
import { DEFAULT_SHARD_MEGABYTES, type ExportFormat } from '../../src/export/options.ts';
import type { Recipe } from '../../src/recipes/schema.ts';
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

/** Whether the epoch makes any difference to what is written. */
export const dependsOnEpoch = (format: ExportFormat, recipe: Recipe) =>
  format === 'npz' || recipe.audio.cropSamples !== null;

/** The choices as a request. One that the form hides has no effect. */
export function useExportRequest(): ExportRequest {
  const { suggestedExportFolder, recipe } = useDataset();
  const filter = useFilter();
  const choices = useChoices();
  // Batches hold the recipe's own tensors, and a recipe without features has only audio to store.
  const usesStore = choices.format !== 'npz' && recipe.features !== null;
  const usesEpoch = dependsOnEpoch(choices.format, recipe);
  return useMemo(
    () => ({
      format: choices.format,
      store: usesStore ? choices.store : null,
      folder: choices.folder ?? suggestedExportFolder,
      clipsPerShard: choices.format === 'npz' ? null : choices.clipsPerShard,
      shardMegabytes: choices.shardMegabytes,
      epoch: usesEpoch ? choices.epoch : 0,
      evaluation: usesEpoch && choices.evaluation,
      filter: choices.filtered ? filter : [],
    }),
    [choices, usesStore, usesEpoch, suggestedExportFolder, filter],
  );
}
