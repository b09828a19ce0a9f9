import { useMemo } from 'react';
import { DEFAULT_SHARD_MEGABYTES } from '../../src/export/options.ts';
import { useDrawing } from '../augment/chain.ts';
import { useDataset } from '../engine/status.ts';
import { useFilter } from '../state/clip-list.ts';
import { createDatasetStore } from '../state/dataset-store.ts';
import { usePreferences } from '../state/preferences.ts';
import { applicable, type ExportRequest, type Settings } from './applicable.ts';

export interface SlurmChoices {
  parts: number | null;
  partition: string;
  time: string;
  sbatch: string;
}

interface Choices extends Omit<Settings, 'epoch' | 'clock' | 'device'> {
  /** Null is the folder that the engine suggests. */
  folder: string | null;
  filtered: boolean;
  showing: 'preview' | 'last';
  place: 'here' | 'slurm';
  slurm: SlurmChoices;
}

export const useChoices = createDatasetStore<Choices>({
  format: 'webdataset',
  store: null,
  audio: null,
  order: 'source',
  folder: null,
  clipsPerShard: null,
  shardMegabytes: DEFAULT_SHARD_MEGABYTES,
  copies: null,
  wordTimes: null,
  model: null,
  evaluation: false,
  filtered: false,
  showing: 'preview',
  place: 'here',
  slurm: { parts: null, partition: '', time: '', sbatch: '' },
});

export const choose = (change: Partial<Choices>) => useChoices.setState({ showing: 'preview', ...change });

/** It belongs to the machine, so it is kept for every dataset. */
export function chooseDevice(device: Settings['device']): void {
  usePreferences.setState({ device });
  choose({});
}

/** The Augment view shows the same epoch and clock. */
export function chooseTime(change: Partial<Pick<Settings, 'epoch' | 'clock'>>): void {
  useDrawing.setState(change);
  choose({});
}

export function useExportRequest(): ExportRequest {
  const { suggestedExportFolder, recipe } = useDataset();
  const filter = useFilter();
  const choices = useChoices();
  const { epoch, clock } = useDrawing();
  const device = usePreferences((preferences) => preferences.device);
  return useMemo(
    () => ({
      ...applicable({ ...choices, epoch, clock, device }, recipe).settings,
      folder: choices.folder ?? suggestedExportFolder,
      filter: choices.filtered ? filter : [],
    }),
    [choices, epoch, clock, device, recipe, suggestedExportFolder, filter],
  );
}
