import { auditIfAsked } from '../audit/for-filter.ts';
import { UserError } from '../errors.ts';
import { mappedFields, type ColumnMapping } from '../formats/source.ts';
import type { Runtime } from '../jobs/runtime.ts';
import { Dataset } from '../project/dataset.ts';
import { parseFilter } from '../project/filter.ts';
import type { OpenOptions } from '../project/find-projects.ts';
import { chooseRecipe, type RecipeOptions } from './choose-recipe.ts';
import { describeProblem, printNote, showProgress } from './output.ts';

export interface DatasetOptions extends RecipeOptions {
  project?: string;
  column?: string[];
  timeUnit?: ColumnMapping['timeUnit'];
  where?: string;
  json?: boolean;
  /** Ctrl+C then only cancels the jobs, which can still save what they have. */
  savesWhenCancelled?: boolean;
  /** Runs before a filter on findings starts an audit. */
  beforeAudit?: (dataset: Dataset) => Promise<void>;
}

export function openOptions({ project, column = [], timeUnit }: DatasetOptions): OpenOptions {
  if (column.join() === 'auto') return { projectFolder: project, mapping: null };
  const mapping: ColumnMapping = timeUnit ? { timeUnit } : {};
  for (const assignment of column) {
    const [, name, value] = /^([^=]*)=(.*)$/s.exec(assignment) ?? [];
    const field = mappedFields.find((each) => each === name?.trim().toLowerCase());
    if (!field)
      throw new UserError(
        'bad-request',
        `--column takes FIELD=NAME, where FIELD is one of ${mappedFields.join(', ')}; not "${assignment}".`,
      );
    mapping[field] = value || null;
  }
  return { projectFolder: project, mapping: Object.keys(mapping).length > 0 ? mapping : undefined };
}

/** Opens a dataset for one command, with progress shown. Ctrl+C cancels the work, which then clears up after itself. */
export async function withDataset<T>(
  runtime: Runtime,
  paths: string[],
  options: DatasetOptions,
  use: (dataset: Dataset) => Promise<T>,
): Promise<T> {
  const dataset = await Dataset.open(runtime, paths, openOptions(options));
  const stopProgress = showProgress(runtime.jobs);
  const cancel = () => (options.savesWhenCancelled ? runtime.jobs.cancelAll() : void dataset.close());
  process.once('SIGINT', cancel).once('SIGTERM', cancel);
  try {
    await dataset.read;
    for (const problem of dataset.projectProblems()) printNote(describeProblem(problem));
    dataset.trialRecipe = await chooseRecipe(runtime.home, options, dataset.recipe);
    await options.beforeAudit?.(dataset);
    await auditIfAsked(dataset, parseFilter(options.where ?? ''));
    return await use(dataset);
  } finally {
    process.off('SIGINT', cancel).off('SIGTERM', cancel);
    stopProgress();
    await dataset.close();
  }
}
