import type { ExportSettings } from '../../export/writer.ts';

export type StoredField = 'audio' | 'features' | 'secondFeatures';

/**
 * The large parts of an Example that an export holds. Features come first, since they may be views of memory that
 * encoding the audio reuses.
 */
export function storedFields({ store, recipe }: ExportSettings): StoredField[] {
  const matrices = store === 'audio' ? [] : (['features', 'secondFeatures'] as const).filter((field) => recipe[field]);
  return store === 'features' ? matrices : [...matrices, 'audio'];
}
