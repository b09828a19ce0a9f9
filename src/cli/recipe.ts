import { UserError } from '../errors.ts';
import type { Runtime } from '../jobs/runtime.ts';
import { findProjects } from '../project/find-projects.ts';
import { listRecipes, recipeText, saveRecipe } from '../recipes/library.ts';
import { chooseRecipe } from './choose-recipe.ts';
import { printLines, printNote, table } from './output.ts';

interface RecipeCommandOptions {
  set?: string[];
  save?: string;
  use?: string;
  project?: string;
  json?: boolean;
}

export async function recipe(
  { home }: Runtime,
  name: string | undefined,
  options: RecipeCommandOptions,
): Promise<number> {
  if (name === undefined) {
    if (options.set ?? options.save ?? options.use)
      throw new UserError('bad-request', 'Name the recipe to start from, as in "earmark recipe espnet --use data".');
    const choices = await listRecipes(home);
    await printLines(
      options.json
        ? choices.map((choice) => JSON.stringify(choice))
        : table(choices.map((choice) => [choice.name, choice.description])),
    );
    return 0;
  }
  let chosen = await chooseRecipe(home, { recipe: name, set: options.set });
  if (options.save !== undefined) {
    chosen = await saveRecipe(home, chosen, options.save);
    printNote(`Saved as ${chosen.name}.`);
  }
  if (options.use !== undefined) {
    for (const project of await findProjects(home, [options.use], { projectFolder: options.project }))
      await project.update({ recipe: chosen });
    printNote(`${options.use} now uses ${chosen.name}.`);
  }
  if (options.json || (options.save ?? options.use) === undefined) await printLines([recipeText(chosen).trimEnd()]);
  return 0;
}
