import { join, sep } from 'node:path';
import { parseAudioPath } from '../audio/embedded.ts';
import { UserError } from '../errors.ts';
import { writerOf } from '../formats/writers.ts';
import type { Dataset } from '../project/dataset.ts';
import type { Vocabulary } from '../recipes/targets.ts';
import { Destination, type Territory } from './destination.ts';
import type { ExportPlan } from './plan.ts';
import type { ExportRequest } from './settings.ts';
import { isSummaryName } from './summaries.ts';
import type { OutputFile } from './writer.ts';

export async function refuseEmptySelection(dataset: Dataset, { filter }: ExportRequest): Promise<void> {
  if ((await dataset.catalogue.totals(filter)).clips > 0) return;
  throw new UserError('refused', filter.length > 0 ? 'No clip passes the filter.' : 'The dataset has no clips.');
}

export function territoryOfPlan({ series, settings }: ExportPlan, vocabulary: Vocabulary): Territory {
  const { folders = [], files } = writerOf(settings.format).territory(series, settings);
  const beside = territoryOfFiles(vocabulary.files());
  return {
    folders,
    hasFile: (name) =>
      files?.test(name) === true || beside.hasFile(name) || isSummaryName(settings.recipe, name.toLowerCase()),
  };
}

/** Files in subfolders are checked one by one when they take their names. */
export function territoryOfFiles(files: OutputFile[]): Territory {
  const names = new Set(files.map(({ name }) => name.toLowerCase()));
  return { folders: [], hasFile: (name) => names.has(name.toLowerCase()) };
}

/** Changes nothing. An earlier export can be replaced, but not while it is what the dataset reads. */
export async function inspectDestination(dataset: Dataset, folder: string, territory: Territory): Promise<Destination> {
  const destination = await Destination.inspect(folder, territory);
  if (destination.earlier.size === 0) return destination;
  const earlier = new Set([...destination.earlier.keys()].map((file) => join(folder, file)));
  let isRead = dataset.projects.some(
    ({ source }) =>
      (source.path + sep).startsWith(folder + sep) &&
      [...earlier].some((file) => (file + sep).startsWith(source.path + sep)) &&
      source.format !== 'folder',
  );
  for await (const rows of dataset.catalogue.scan(['audio']))
    isRead ||= rows.some(({ audio }) => audio !== null && earlier.has(parseAudioPath(audio).file));
  if (isRead)
    throw new UserError('refused', `${folder} holds files that this dataset is read from. Choose another folder.`);
  return destination;
}
