import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readdir, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import * as z from 'zod';
import { messageOf, UserError } from '../errors.ts';
import { detectSource } from '../formats/detect.ts';
import { sourceFormats, type Source, type SourceFormat } from '../formats/source.ts';
import { readTextFile } from '../formats/text-file.ts';
import { DEFAULT_RECIPE, parseRecipe } from '../recipes/parse.ts';
import type { Recipe } from '../recipes/schema.ts';
import { Journal } from './journal.ts';

const FORMAT_VERSION = 1;
const PROJECT_FILE = 'project.json';
const JOURNAL_FILE = 'edits.jsonl';

const fileSchema = z.object({
  earmarkProject: z.literal(FORMAT_VERSION),
  source: z.object({ format: z.enum(Object.keys(sourceFormats) as SourceFormat[]), path: z.string() }),
  recipe: z.unknown(),
});

/** A folder that holds what the user has done to one source: `project.json`, `edits.jsonl` and a disposable `cache/`. */
export class Project {
  readonly journal: Journal;
  readonly cacheFolder: string;
  private readonly file: string;
  private fileVersion = '';

  private constructor(
    readonly folder: string,
    public source: Source,
    public recipe: Recipe,
    /** What leads back to this project: its source, or its own folder where that is not the default one. */
    readonly pathToOpen: string,
  ) {
    this.file = join(folder, PROJECT_FILE);
    this.journal = new Journal(join(folder, JOURNAL_FILE));
    this.cacheFolder = join(folder, 'cache');
  }

  /** `path` is a dataset or a project. A dataset's project is `folder`, or else is found or made under `home`. */
  static async open(path: string, { home, folder }: { home: string; folder?: string }): Promise<Project> {
    const named = basename(path) === PROJECT_FILE ? dirname(path) : path;
    if (await isProject(named)) {
      const { source, recipe } = await readProjectFile(resolve(named, PROJECT_FILE));
      if (!existsSync(source.path)) {
        const advice = `If it has moved, open it with --project ${resolve(named)}.`;
        throw new UserError('bad-source', `This project's dataset, ${source.path}, is not there. ${advice}`);
      }
      return new Project(resolve(named), source, recipe, resolve(named));
    }

    const source = await detectSource(path);
    const project = new Project(
      resolve(folder ?? defaultFolder(home, source)),
      source,
      parseRecipe({ extends: DEFAULT_RECIPE }),
      resolve(folder ?? source.path),
    );
    if (!existsSync(project.file)) {
      await project.create();
      return project;
    }
    const stored = await readProjectFile(project.file);
    project.recipe = stored.recipe;
    if (stored.source.path !== source.path && existsSync(stored.source.path)) {
      throw new UserError(
        'bad-project',
        `The project in ${project.folder} belongs to ${stored.source.path}, not to ${source.path}.`,
      );
    }
    if (stored.source.path !== source.path || stored.source.format !== source.format) await project.save();
    return project;
  }

  async setRecipe(recipe: Recipe): Promise<void> {
    await this.save(recipe);
    this.recipe = recipe;
  }

  /** Takes up a recipe that another process has saved. */
  async catchUp(): Promise<void> {
    // A file that is missing or half typed for now leaves the recipe as it was.
    try {
      const { mtimeMs, ino } = await stat(this.file);
      if (this.fileVersion === `${ino} ${mtimeMs}`) return;
      const { recipe } = await readProjectFile(this.file);
      if (JSON.stringify(recipe) !== JSON.stringify(this.recipe)) this.recipe = recipe;
      this.fileVersion = `${ino} ${mtimeMs}`;
    } catch {
      return;
    }
  }

  private async create(): Promise<void> {
    try {
      await mkdir(this.folder, { recursive: true });
      await writeFile(this.journal.path, '', { flag: 'a' });
      await this.save();
    } catch (error) {
      const advice = 'Set EARMARK_HOME, or pass --project, to use another folder.';
      throw new UserError(
        'bad-project',
        `A project could not be made in ${this.folder}: ${messageOf(error)}. ${advice}`,
      );
    }
  }

  private save(recipe = this.recipe): Promise<void> {
    const contents = { earmarkProject: FORMAT_VERSION, source: this.source, recipe };
    return writeFileAtomic(this.file, `${JSON.stringify(contents, null, 2)}\n`);
  }
}

/** Other programs write a project.json too, so the name alone does not decide. */
async function isProject(folder: string): Promise<boolean> {
  const names = await readdir(folder).catch((): string[] => []);
  if (!names.includes(PROJECT_FILE)) return false;
  return names.includes(JOURNAL_FILE) || (await readTextFile(join(folder, PROJECT_FILE))).includes('"earmarkProject"');
}

function defaultFolder(home: string, { path }: Source): string {
  const readable = `${basename(dirname(path))}-${basename(path)}`.replace(/[^\w-]+/g, '-').slice(-48);
  return join(home, 'projects', `${readable}-${createHash('sha256').update(path).digest('hex').slice(0, 12)}`);
}

async function readProjectFile(file: string): Promise<{ source: Source; recipe: Recipe }> {
  try {
    const json = JSON.parse(await readTextFile(file)) as { earmarkProject?: number };
    if (Number(json.earmarkProject) > FORMAT_VERSION) {
      throw new Error(
        `it is in format ${json.earmarkProject}, from a newer Earmark; this one reads format ${FORMAT_VERSION}.`,
      );
    }
    const { source, recipe } = fileSchema.parse(json);
    return { source, recipe: parseRecipe(recipe, dirname(file)) };
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new UserError('bad-project', `${file} cannot be opened: ${cause}`);
  }
}
