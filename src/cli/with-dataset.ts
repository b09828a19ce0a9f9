import type { Runtime } from '../jobs/runtime.ts';
import { Dataset } from '../project/dataset.ts';
import { describeProblem, printNote, showProgress } from './output.ts';

export interface DatasetOptions {
  project?: string;
  where?: string;
  json?: boolean;
}

/** Opens a dataset for one command, with progress shown. Ctrl+C cancels the work, which then clears up after itself. */
export async function withDataset<T>(
  runtime: Runtime,
  paths: string[],
  { project }: DatasetOptions,
  use: (dataset: Dataset) => Promise<T>,
): Promise<T> {
  const dataset = await Dataset.open(runtime, paths, project);
  const stopProgress = showProgress(runtime.jobs);
  const cancel = () => void dataset.close();
  process.once('SIGINT', cancel).once('SIGTERM', cancel);
  try {
    await dataset.read;
    for (const problem of await dataset.projectProblems()) printNote(describeProblem(problem));
    return await use(dataset);
  } finally {
    process.off('SIGINT', cancel).off('SIGTERM', cancel);
    stopProgress();
    await dataset.close();
  }
}
