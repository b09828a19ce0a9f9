import { join } from 'node:path';
import type { Recipe } from '../../recipes/schema.ts';
import { exportReportName } from '../file-names.ts';
import { readTextFile } from '../text-file.ts';

/** The recipe in the report of the export in this folder or the one above. Null where there is no report, or none that can be used. */
export async function exportedRecipe(folder: string): Promise<Recipe | null> {
  const report = await readTextFile(join(folder, exportReportName))
    .catch(() => readTextFile(join(folder, '..', exportReportName)))
    .then((text) => JSON.parse(text) as { recipe?: unknown } | null)
    .catch(() => null);
  if (!report?.recipe) return null;
  const { recipeSchema } = await import('../../recipes/schema.ts');
  return recipeSchema.safeParse(report.recipe).data ?? null;
}
