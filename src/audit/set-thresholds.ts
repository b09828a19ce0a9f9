import type { Dataset } from '../project/dataset.ts';
import { thresholdNamed } from './checks.ts';

/** Null goes back to the automatic value. */
export function withThresholds(
  set: Record<string, number>,
  values: Record<string, number | null>,
): Record<string, number> {
  const all = Object.entries({ ...set, ...values });
  return Object.fromEntries(all.filter((entry): entry is [string, number] => entry[1] !== null));
}

/** Saves them in the project. */
export function setThresholds(dataset: Dataset, values: Record<string, number | null>): Promise<void> {
  const named = Object.entries(values).map(([name, value]) => [thresholdNamed(name), value] as const);
  return dataset.holdingEdits(async () => {
    const [project] = dataset.projects;
    await project.update({ thresholds: withThresholds(project.settings.thresholds, Object.fromEntries(named)) });
    dataset.catalogue.revision++;
  });
}
