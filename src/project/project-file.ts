import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import * as z from 'zod';
import { messageOf, UserError } from '../errors.ts';
import { mappedFields, sourceFormats, timeUnits, type Source, type SourceFormat } from '../formats/source.ts';
import { readTextFile } from '../formats/text-file.ts';
import { parseRecipe } from '../recipes/parse.ts';
import type { Recipe } from '../recipes/schema.ts';

/** Format 1 is format 2 with fewer kinds of edit and fewer settings, so it is read as it is. */
const FORMAT_VERSION = 2;
export const PROJECT_FILE = 'project.json';
export const JOURNAL_FILE = 'edits.jsonl';
/** A folder cannot be tied to an app, so each project holds this file to double-click. Only its place matters. */
export const LAUNCH_FILE = 'project.earmark';
const LAUNCH_TEXT = 'Open this file with Earmark to open the project in this folder.\n';

/** Audio paths that start with `from` start with `to` instead. Both are absolute, and end in a separator. */
export interface Relocation {
  from: string;
  to: string;
}

export interface ProjectSettings {
  source: Source;
  /** A hash of the source's first clips, by which the project is found again after the dataset has moved. */
  likeness: string;
  /** Where the source was before, if this project began as a copy of the one it had there. */
  formerPaths: string[];
  /** Applied in order. */
  relocations: Relocation[];
  recipe: Recipe;
  /** The audit's thresholds that the user has set, by name. */
  thresholds: Record<string, number>;
}

/** A project of several sources. Each part is a project in a subfolder. */
export interface ProjectGroup {
  parts: string[];
}

const column = z.string().nullable().optional();
export const mappingSchema = z.strictObject({
  ...(Object.fromEntries(mappedFields.map((field) => [field, column])) as Record<
    (typeof mappedFields)[number],
    typeof column
  >),
  timeUnit: z.enum(timeUnits).optional(),
});

const settingsSchema = z.object({
  source: z.object({
    format: z.enum(Object.keys(sourceFormats) as SourceFormat[]),
    path: z.string(),
    split: z.string().optional(),
    mapping: mappingSchema.optional(),
  }),
  likeness: z.string(),
  formerPaths: z.array(z.string()),
  relocations: z.array(z.object({ from: z.string(), to: z.string() })),
  recipe: z.unknown(),
  thresholds: z.record(z.string(), z.number()).default({}),
});
const groupSchema = z.object({ parts: z.array(z.string().regex(/^[\w-]+$/)).min(1) });

/** Nothing may be written to such a project. */
export class NewerFormat extends UserError {}

export async function readProjectFile(folder: string): Promise<ProjectSettings | ProjectGroup> {
  const file = join(folder, PROJECT_FILE);
  try {
    const json = Object(JSON.parse(await readTextFile(file))) as { earmarkProject?: number };
    if (typeof json.earmarkProject === 'number' && json.earmarkProject > FORMAT_VERSION) {
      const formats = `it is in format ${json.earmarkProject}, from a newer Earmark; this one reads format ${FORMAT_VERSION}.`;
      throw new NewerFormat('bad-project', `${file} cannot be opened: ${formats}`);
    }
    if (json.earmarkProject !== 1 && json.earmarkProject !== FORMAT_VERSION)
      throw new Error("it is not an Earmark project's file.");
    if ('parts' in json) return groupSchema.parse(json);
    const settings = settingsSchema.parse(json);
    return { ...settings, recipe: parseRecipe(settings.recipe, folder) };
  } catch (error) {
    if (error instanceof NewerFormat) throw error;
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new UserError('bad-project', `${file} cannot be opened: ${cause}`);
  }
}

/** An older Earmark would skip the edits that it does not know. This makes it refuse the project instead. */
export async function upgradeProjectFile(folder: string): Promise<void> {
  const { earmarkProject } = JSON.parse(await readTextFile(join(folder, PROJECT_FILE))) as { earmarkProject: number };
  if (earmarkProject !== FORMAT_VERSION) await writeProjectFile(folder, await readProjectFile(folder));
}

export async function writeProjectFile(folder: string, contents: ProjectSettings | ProjectGroup): Promise<void> {
  if (!existsSync(join(folder, LAUNCH_FILE))) await writeFile(join(folder, LAUNCH_FILE), LAUNCH_TEXT);
  await writeFileAtomic(
    join(folder, PROJECT_FILE),
    `${JSON.stringify({ earmarkProject: FORMAT_VERSION, ...contents }, null, 2)}\n`,
  );
}
