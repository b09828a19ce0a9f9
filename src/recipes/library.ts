import { existsSync } from 'node:fs';
import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { hasCode, messageOf, UserError } from '../errors.ts';
import { parseShallowJson } from '../formats/shallow-json.ts';
import { readTextFile } from '../formats/text-file.ts';
import { parseRecipe } from './parse.ts';
import { presets } from './presets.ts';
import type { Recipe } from './schema.ts';

export interface RecipeChoice {
  name: string;
  description: string;
  /** False for one that the user saved. */
  preset: boolean;
}

const MOST_RECIPE_BYTES = 4e6;

const savedFolder = (home: string) => join(home, 'recipes');

export async function listRecipes(home: string): Promise<RecipeChoice[]> {
  const choices = Object.entries(presets).map(([name, { description = '' }]) => ({ name, description, preset: true }));
  for (const file of (await readdir(savedFolder(home)).catch(() => []))
    .filter((name) => name.endsWith('.json'))
    .sort()) {
    const description = await readRecipe(join(savedFolder(home), file)).then((recipe) => recipe.description, messageOf);
    choices.push({ name: basename(file, '.json'), description, preset: false });
  }
  return choices;
}

/** A preset, a recipe that the user saved, or a JSON file. */
export async function findRecipe(home: string, nameOrPath: string): Promise<Recipe> {
  if (Object.hasOwn(presets, nameOrPath)) return parseRecipe({ extends: nameOrPath });
  const file = [join(savedFolder(home), `${nameOrPath}.json`), resolve(nameOrPath)].find((path) => existsSync(path));
  if (file) return readRecipe(file);
  const names = (await listRecipes(home)).map(({ name }) => name).join(', ');
  throw new UserError('bad-recipe', `There is no recipe "${nameOrPath}". Name a JSON file, or one of ${names}.`);
}

async function readRecipe(file: string): Promise<Recipe> {
  let json: unknown;
  let text = '';
  try {
    json = parseShallowJson((text = await readTextFile(file, MOST_RECIPE_BYTES)));
  } catch (error) {
    // The parser's message quotes the start of the file, which may be any file at all.
    if (text !== '' && !/^\s*[[{]/.test(text))
      throw new UserError('bad-recipe', `${file} is not a JSON recipe: it does not begin with "{".`);
    const position = /position (\d+)/.exec(messageOf(error))?.[1];
    const line = position ? `, line ${text.slice(0, Number(position)).split('\n').length},` : '';
    throw new UserError('bad-recipe', `${file}${line} is not a JSON recipe: ${messageOf(error)}`);
  }
  const isObject = typeof json === 'object' && !Array.isArray(json);
  return parseRecipe(isObject ? { name: basename(file, '.json'), ...(json as object) } : json, dirname(file), file);
}

/** Keeps a recipe among the user's own, replacing one of the same name. */
export async function saveRecipe(home: string, recipe: Recipe, name: string): Promise<Recipe> {
  if (Object.hasOwn(presets, name))
    throw new UserError('bad-recipe', `"${name}" is a built-in recipe. Choose another name.`);
  if (!/^[\p{L}\p{N}][\p{L}\p{N} ._-]{0,79}$/u.test(name)) {
    throw new UserError('bad-recipe', 'A recipe\'s name is up to 80 letters, digits, spaces, ".", "_" or "-".');
  }
  const named = { ...recipe, name };
  await mkdir(savedFolder(home), { recursive: true });
  await writeFileAtomic(join(savedFolder(home), `${name}.json`), recipeText(named));
  return named;
}

/** Writes a new file to pass on. Files that the recipe names in or under its folder are given relative to it. */
export async function shareRecipe(recipe: Recipe, path: string): Promise<string> {
  const file = resolve(path);
  const inside = dirname(file) + sep;
  const portable = (key: string, value: unknown) =>
    /^(tokensF|f)ile$/.test(key) && typeof value === 'string' && value.startsWith(inside)
      ? relative(inside, value)
      : value;
  await writeFile(file, recipeText(recipe, portable), { flag: 'wx' }).catch((error: unknown) => {
    throw new UserError(
      'refused',
      hasCode(error, 'EEXIST') ? `${file} already exists. Choose another name.` : messageOf(error),
    );
  });
  return file;
}

export function recipeText(recipe: Recipe, replacer?: (key: string, value: unknown) => unknown): string {
  return `${JSON.stringify(recipe, replacer, 2)}\n`;
}
