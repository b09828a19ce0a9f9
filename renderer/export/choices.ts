import { useMemo } from 'react';
import { DEFAULT_SHARD_MEGABYTES } from '../../src/export/options.ts';
import { useDataset } from '../engine/status.ts';
import { useFilter } from '../state/clip-list.ts';
import { createDatasetStore } from '../state/dataset-store.ts';
import { applicable, type ExportRequest, type Settings } from './applicable.ts';

interface Choices extends Settings {
  /** Null is the folder that the engine suggests. */
  folder: string | null;
  filtered: boolean;
  showing: 'preview' | 'last';
}

export const useChoices = createDatasetStore<Choices>({
  format: 'webdataset',
  store: null,
  audio: null,
  order: 'source',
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
  const choices = useChoices();
  return useMemo(
    () => ({
      ...applicable(choices, recipe).settings,
      folder: choices.folder ?? suggestedExportFolder,
      filter: choices.filtered ? filter : [],
    }),
    [choices, recipe, suggestedExportFolder, filter],
  );
}
