import { existsSync, statSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { parseAudioPath } from '../audio/embedded.ts';
import { UserError } from '../errors.ts';
import { realPath } from '../formats/real-path.ts';
import { WORD_TIMES_FOLDER } from '../formats/word-times/write.ts';
import { writerOf } from '../formats/writers.ts';
import type { Dataset } from '../project/dataset.ts';
import { Destination, type Territory } from './destination.ts';
import type { ExportPlan } from './plan.ts';
import { refuseTooManyFiles, type ExportRequest } from './settings.ts';
import { isSummaryName } from './summaries.ts';
import type { OutputFile } from './writer.ts';

export async function refuseImpossibleSelection(dataset: Dataset, request: ExportRequest): Promise<void> {
  const { clips, excluded } = await dataset.catalogue.totals(request.filter);
  if (clips > 0) return refuseTooManyFiles(request, clips - excluded);
  throw new UserError(
    'refused',
    request.filter.length > 0 ? 'No clip passes the filter.' : 'The dataset has no clips.',
  );
}

export function territoryOfPlan({ series, settings, vocabulary }: ExportPlan): Territory {
  const { folders = [], files } = writerOf(settings.format).territory(series, settings);
  const beside = territoryOfFiles(vocabulary.files);
  return {
    folders: settings.wordTimes ? [...folders, WORD_TIMES_FOLDER] : folders,
    hasFile: (name) =>
      files?.test(name) === true || beside.hasFile(name) || isSummaryName(settings, name.toLowerCase()),
  };
}

/** Files in subfolders are checked one by one when they take their names. */
export function territoryOfFiles(files: OutputFile[]): Territory {
  const names = new Set(files.map(({ name }) => name.toLowerCase()));
  return { folders: [], hasFile: (name) => names.has(name.toLowerCase()) };
}

/**
 * Changes nothing. An earlier export can be replaced, but not while it is what the dataset reads, and not by other splits:
 * whoever exports the test set into the training set's folder does not mean to lose the training set.
 */
export async function inspectDestination(
  dataset: Dataset,
  folder: string,
  territory: Territory,
  splits: string[],
): Promise<Destination> {
  const destination = await Destination.inspect(folder, territory);
  const { earlier, earlierSplits } = destination;
  if (
    earlier.size > 0 &&
    (await isReadFrom(
      dataset,
      folder,
      [...earlier.keys()].map((file) => join(folder, file)),
    ))
  ) {
    throw new UserError('refused', `${folder} holds files that this dataset is read from. Choose another folder.`);
  }
  if (await isPartOfDataset(dataset, folder)) {
    throw new UserError(
      'refused',
      `${folder} is the dataset's own folder, and an export there would change what the dataset holds. Choose another, such as ${join(folder, 'export')}.`,
    );
  }
  if (
    earlier.size > 0 &&
    earlierSplits.length > 0 &&
    splits.length > 0 &&
    !splits.some((name) => earlierSplits.includes(name))
  ) {
    throw new UserError(
      'refused',
      `${folder} holds an export of ${earlierSplits.join(', ')}, which this one would remove. Export the splits together, or choose another folder.`,
    );
  }
  return destination;
}

/**
 * Opening a folder finds the manifests and audio that lie in it, an export's among them. A subfolder that holds an export
 * is passed over, so one that also holds the dataset's audio would lose it.
 */
async function isPartOfDataset({ projects, pathsToOpen, catalogue }: Dataset, folder: string): Promise<boolean> {
  const sources = projects.map(({ source }) => source.path);
  const isProject = (path: string) => projects.some((project) => realPath(project.folder) === path);
  const roots = [...sources, ...pathsToOpen.map(realPath).filter((path) => !isProject(path))].map((path) =>
    statSync(path, { throwIfNoEntry: false })?.isFile() ? dirname(path) : path,
  );
  if (roots.includes(folder)) return true;
  if (!existsSync(folder) || !sources.some((source) => folder.startsWith(source + sep))) return false;
  for await (const rows of catalogue.scan(['audio']))
    if (rows.some(({ audio }) => audio?.startsWith(folder + sep))) return true;
  return false;
}

/** `files` are real paths. The dataset may reach them through links. */
async function isReadFrom({ projects, catalogue }: Dataset, folder: string, files: string[]): Promise<boolean> {
  const holds = (path: string) => files.some((file) => (file + sep).startsWith(path + sep));
  const isInFolder = (path: string) => (path + sep).startsWith(folder + sep);
  if (projects.some(({ source }) => isInFolder(source.path) && holds(source.path))) return true;
  const wanted = new Set(files);
  for await (const rows of catalogue.scan(['audio'])) {
    const paths = new Set(rows.flatMap(({ audio }) => (audio === null ? [] : [parseAudioPath(audio).file])));
    if ([...paths].some((path) => wanted.has(realPath(path)))) return true;
  }
  return false;
}
