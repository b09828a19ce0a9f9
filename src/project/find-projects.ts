// From the paths that a user names to the projects of their sources, made if need be.
import { createHash } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { mkdir, realpath } from 'node:fs/promises';
import { basename, dirname, extname, join, resolve } from 'node:path';
import { UserError } from '../errors.ts';
import { detectSources } from '../formats/detect.ts';
import { readSource } from '../formats/read.ts';
import { withSplitsFromNames } from '../formats/search.ts';
import type { ColumnMapping, Source, SourceClip } from '../formats/source.ts';
import { readTextFile } from '../formats/text-file.ts';
import { DEFAULT_RECIPE, parseRecipe } from '../recipes/parse.ts';
import { copyNewEdits, findMoved } from './moved.ts';
import {
  JOURNAL_FILE,
  LAUNCH_FILE,
  PROJECT_FILE,
  readProjectFile,
  writeProjectFile,
  type ProjectSettings,
} from './project-file.ts';
import { Project } from './project.ts';
import { stampOf } from './stamp.ts';

export interface OpenOptions {
  /** Keeps the edits here, instead of under the data folder. */
  projectFolder?: string;
  /** Reads each file as a table with these columns, from now on. Null goes back to recognising the format. */
  mapping?: ColumnMapping | null;
}

const sha256 = (text: string) => createHash('sha256').update(text).digest('hex');

/** Each path is a dataset or a project. A source that is named twice is opened once. */
export async function findProjects(home: string, paths: string[], options: OpenOptions): Promise<Project[]> {
  const named: Project[] = [];
  const sources = new Map<string, Source>();
  for (const path of paths) {
    const folder = await folderMeantBy(path);
    if (await isProject(folder))
      named.push(...(await projectsIn(folder)).filter((each) => !named.some((other) => other.folder === each.folder)));
    else for (const source of await sourcesAt(path, options)) sources.set(source.path, source);
  }
  for (const project of named) {
    if (!existsSync(project.source.path)) {
      throw new UserError(
        'bad-source',
        `This project's dataset, ${project.source.path}, is not there. If it has moved, open it with --project and the project's folder.`,
      );
    }
    const { mapping } = options;
    if (mapping !== undefined) await setMapping(project, mapping && { ...project.source.mapping, ...mapping });
    sources.delete(project.source.path);
  }
  const placed = paths.length > 1 ? withSplitsFromNames([...sources.values()]) : [...sources.values()];
  const folders = options.projectFolder
    ? await foldersUnder(resolve(options.projectFolder), placed)
    : placed.map((source) => defaultFolder(home, source));
  const found = [];
  for (const [at, source] of placed.entries()) found.push(await projectOf(source, folders[at]!, home, options));
  return [...named, ...found];
}

const mapped = ({ path, split, mapping: stored }: Source, mapping: ColumnMapping): Source => ({
  format: 'table',
  path,
  split,
  mapping: { ...stored, ...mapping },
});

/** Null goes back to recognising the format. A mapping that cannot be read is refused, and not saved. */
export async function setMapping(project: Project, mapping: ColumnMapping | null): Promise<void> {
  const { path, split } = project.source;
  const source: Source = mapping
    ? { format: 'table', path, split, mapping }
    : { ...(await detectSources(path))[0]!, split };
  await firstClips(source);
  await project.update({ source });
}

async function sourcesAt(path: string, { mapping }: OpenOptions): Promise<Source[]> {
  const isFile = statSync(path, { throwIfNoEntry: false })?.isFile();
  // A file that is given columns need not be recognised first.
  const sources =
    mapping && isFile
      ? await detectSources(path).catch(async () => [{ format: 'table' as const, path: await realpath(path) }])
      : await detectSources(path);
  if (mapping && sources.some((source) => statSync(source.path).isDirectory())) {
    throw new UserError(
      'bad-request',
      `${path} has no table whose columns could be mapped. Name a CSV, TSV or JSONL file.`,
    );
  }
  return sources;
}

/** A project's own files stand for its folder. The one to double-click may be renamed, or reached by a link. */
async function folderMeantBy(path: string): Promise<string> {
  const isLaunchFile = extname(path) === extname(LAUNCH_FILE) && statSync(path, { throwIfNoEntry: false })?.isFile();
  if (!isLaunchFile) return resolve(basename(path) === PROJECT_FILE ? dirname(path) : path);
  const folder = dirname(await realpath(path));
  if (await isProject(folder)) return folder;
  throw new UserError(
    'bad-project',
    `${path} is not in its project's folder. To keep it elsewhere, make a link to it.`,
  );
}

/** Other programs write a project.json too, so the name alone does not decide. */
async function isProject(folder: string): Promise<boolean> {
  if (!existsSync(join(folder, PROJECT_FILE))) return false;
  return (
    existsSync(join(folder, JOURNAL_FILE)) ||
    (await readTextFile(join(folder, PROJECT_FILE))).includes('"earmarkProject"')
  );
}

async function projectsIn(folder: string): Promise<Project[]> {
  const stored = await readProjectFile(folder);
  if ('source' in stored) return [new Project(folder, stored)];
  return (await Promise.all(stored.parts.map((part) => projectsIn(join(folder, part))))).flat();
}

function defaultFolder(home: string, { path }: Source): string {
  const readable = `${basename(dirname(path))}-${basename(path)}`.replace(/[^\w-]+/g, '-').slice(-48);
  return join(home, 'projects', `${readable}-${sha256(path).slice(0, 12)}`);
}

/** One source has the folder itself. Several have a subfolder each, and more can join later. */
async function foldersUnder(folder: string, sources: Source[]): Promise<string[]> {
  const stored = existsSync(join(folder, PROJECT_FILE)) ? await readProjectFile(folder) : null;
  if (sources.length === 0 || (sources.length === 1 && !(stored && 'parts' in stored))) return [folder];
  if (stored && 'source' in stored)
    throw new UserError(
      'bad-project',
      `The project in ${folder} belongs to ${stored.source.path} alone. Choose a new folder for several sources.`,
    );

  const parts = stored?.parts ?? [];
  const unclaimed = stored ? await projectsIn(folder) : [];
  const folders = sources.map(({ path }) => {
    const hasMovedHere = ({ source }: Project) => basename(source.path) === basename(path) && !existsSync(source.path);
    const project = unclaimed.find(({ source }) => source.path === path) ?? unclaimed.find(hasMovedHere);
    if (project) return unclaimed.splice(unclaimed.indexOf(project), 1)[0]!.folder;
    return join(folder, parts[parts.push(`source-${parts.length + 1}`) - 1]!);
  });
  await mkdir(folder, { recursive: true });
  for (const [at, source] of sources.entries()) {
    if (!existsSync(join(folders[at]!, PROJECT_FILE))) await Project.create(folders[at]!, await newSettings(source));
  }
  await writeProjectFile(folder, { parts });
  return folders;
}

async function projectOf(
  detected: Source,
  folder: string,
  home: string,
  { mapping, projectFolder }: OpenOptions,
): Promise<Project> {
  if (!existsSync(join(folder, PROJECT_FILE))) {
    const settings = await newSettings(mapping ? mapped(detected, mapping) : detected);
    const [moved] = projectFolder ? [] : await findMoved(home, settings);
    if (!moved) return Project.create(folder, settings);
    const { recipe, relocations, thresholds, formerPaths, source } = moved.settings;
    await copyNewEdits(moved, folder);
    return Project.create(folder, {
      ...settings,
      recipe,
      relocations,
      thresholds,
      formerPaths: [...formerPaths, source.path],
    });
  }
  const [project] = (await projectsIn(folder)) as [Project];
  const stored = project.source;
  if (stored.path !== detected.path && existsSync(stored.path)) {
    throw new UserError('bad-project', `The project in ${folder} belongs to ${stored.path}, not to ${detected.path}.`);
  }
  // The dataset may have been edited elsewhere, and then moved back.
  for (const moved of projectFolder ? [] : await findMoved(home, project.settings)) {
    if (moved.settings.formerPaths.includes(stored.path)) await copyNewEdits(moved, folder);
  }
  const columns = mapping === null ? undefined : (mapping ?? stored.mapping);
  const source = columns ? mapped({ ...detected, mapping: stored.mapping }, columns) : detected;
  const fields = ({ format, path, split, mapping }: Source) => JSON.stringify([format, path, split, mapping]);
  if (fields(source) !== fields(stored)) await firstClips(source).then(() => project.update({ source }));
  return project;
}

/** Throws if the source cannot be read. */
async function firstClips(source: Source): Promise<SourceClip[]> {
  const first = [];
  for await (const { clips } of readSource(source)) if (first.push(...clips.slice(0, 8)) >= 8) break;
  return first.slice(0, 8);
}

async function newSettings(source: Source): Promise<ProjectSettings> {
  const clips = await firstClips(source);
  // Sets without transcripts often share their file names, so the sizes of the files count too.
  const sizeOf = (audio: string | null) => audio && stampOf(audio)?.split(' ')[0];
  const likeness =
    clips.length > 0 ? sha256(JSON.stringify(clips.map(({ id, text, audio }) => [id, text || sizeOf(audio)]))) : '';
  return {
    source,
    likeness,
    formerPaths: [],
    relocations: [],
    thresholds: {},
    recipe: parseRecipe({ extends: DEFAULT_RECIPE }),
  };
}
