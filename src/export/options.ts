export const exportFormats = ['tfrecord', 'webdataset', 'npz'] as const;
export const storeChoices = ['audio', 'features', 'both'] as const;
export const DEFAULT_SHARD_MEGABYTES = 500;

export type ExportFormat = (typeof exportFormats)[number];
export type Store = (typeof storeChoices)[number];
