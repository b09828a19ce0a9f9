import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { runExport } from '../../src/export/run.ts';
import { parseFilter } from '../../src/project/filter.ts';
import { parseRecipe } from '../../src/recipes/parse.ts';

/** Resolves with the report, and `reusedShards`. `onJob` may wrap the job, to act on its progress. */
export async function exportTo(
  dataset,
  folder,
  { recipe = { extends: 'espnet' }, where = '', onJob = (job) => job, ...options } = {},
) {
  const defaults = {
    format: 'tfrecord',
    store: null,
    audio: null,
    order: 'source',
    clipsPerShard: null,
    shardMegabytes: 500,
    epoch: 0,
    evaluation: false,
  };
  const request = { ...defaults, ...options, folder, recipe: parseRecipe(recipe), filter: parseFilter(where) };
  const { report, reusedShards } = await dataset.run('Exporting', 'clips', (job) =>
    runExport(dataset, request, onJob(job)),
  );
  return Object.defineProperty(report, 'reusedShards', { value: reusedShards });
}

export function filesIn(folder) {
  return readdirSync(folder, { recursive: true })
    .filter((name) => statSync(join(folder, name)).isFile())
    .sort();
}

/** Every file under a folder, by name. */
export function contents(folder) {
  return Object.fromEntries(filesIn(folder).map((name) => [name, readFileSync(join(folder, name)).toString('base64')]));
}
