import { existsSync } from 'node:fs';
import { mkdir, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, UserError } from '../errors.ts';
import type { Recipe } from '../recipes/schema.ts';
import { EditWriter } from './journal/edit-writer.ts';
import { Journal } from './journal/journal.ts';
import {
  JOURNAL_FILE,
  NewerFormat,
  PROJECT_FILE,
  readProjectFile,
  upgradeProjectFile,
  writeProjectFile,
  type ProjectSettings,
} from './project-file.ts';

/** A folder that holds what the user has done to one source: `project.json`, `edits.jsonl` and a disposable `cache/`. */
export class Project {
  readonly journal: Journal;
  readonly cacheFolder: string;
  private fileVersion = '';
  /** Set while a newer Earmark has taken the project over. */
  private refusal: NewerFormat | null = null;

  constructor(
    readonly folder: string,
    public settings: ProjectSettings,
  ) {
    this.journal = new Journal(join(folder, JOURNAL_FILE));
    this.cacheFolder = join(folder, 'cache');
  }

  static async create(folder: string, settings: ProjectSettings): Promise<Project> {
    try {
      await mkdir(folder, { recursive: true });
      await writeFile(join(folder, JOURNAL_FILE), '', { flag: 'a' });
      // Another process may have made it in the meantime.
      if (!existsSync(join(folder, PROJECT_FILE))) await writeProjectFile(folder, settings);
    } catch (error) {
      const advice = 'Set EARMARK_HOME, or pass --project, to use another folder.';
      throw new UserError('bad-project', `A project could not be made in ${folder}: ${messageOf(error)}. ${advice}`);
    }
    return new Project(folder, settings);
  }

  get source(): ProjectSettings['source'] {
    return this.settings.source;
  }

  get relocations(): ProjectSettings['relocations'] {
    return this.settings.relocations;
  }

  get recipe(): Recipe {
    return this.settings.recipe;
  }

  /** As of the last catching up. */
  refuseIfNewer(): void {
    if (this.refusal) throw this.refusal;
  }

  startEdit(id: string): EditWriter {
    this.refuseIfNewer();
    return new EditWriter(this.journal, id, () => upgradeProjectFile(this.folder));
  }

  /** Changes some settings, on top of whatever another process has saved. */
  async update(changes: Partial<ProjectSettings>): Promise<void> {
    const stored = await readProjectFile(this.folder).catch((error: unknown) => {
      if (error instanceof NewerFormat) throw error;
    });
    await writeProjectFile(this.folder, { ...(stored && 'source' in stored ? stored : this.settings), ...changes });
    this.settings = { ...this.settings, ...changes };
  }

  /** Takes up a recipe or thresholds that another process has saved. Says whether that process also changed how the source is read. */
  async catchUp(): Promise<boolean> {
    // A file that is missing or half typed for now leaves everything as it was.
    try {
      const { mtimeMs, ino } = await stat(join(this.folder, PROJECT_FILE));
      if (this.fileVersion === `${ino} ${mtimeMs}`) return false;
      const { recipe, relocations, source, thresholds } = (await readProjectFile(this.folder)) as ProjectSettings;
      if (JSON.stringify(recipe) !== JSON.stringify(this.recipe)) this.settings = { ...this.settings, recipe };
      this.settings = { ...this.settings, thresholds };
      this.fileVersion = `${ino} ${mtimeMs}`;
      this.refusal = null;
      return JSON.stringify([relocations, source.mapping]) !== JSON.stringify([this.relocations, this.source.mapping]);
    } catch (error) {
      if (error instanceof NewerFormat) this.refusal = error;
      return false;
    }
  }
}
