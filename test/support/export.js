import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { finishParts } from '../../src/cluster/finish-parts.ts';
import { FrozenPlan } from '../../src/cluster/frozen-plan.ts';
import { withLease } from '../../src/cluster/lease.ts';
import { planParts } from '../../src/cluster/plan-parts.ts';
import { writePart } from '../../src/cluster/write-part.ts';
import { runExport } from '../../src/export/run.ts';
import { parseFilter } from '../../src/project/filter.ts';
import { parseRecipe } from '../../src/recipes/parse.ts';

function requestFor(folder, { recipe = { extends: 'espnet' }, where = '', ...options }) {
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
  return { ...defaults, ...options, folder, recipe: parseRecipe(recipe), filter: parseFilter(where) };
}

/** Resolves with the report, and `reusedShards`. `onJob` may wrap the job, to act on its progress. */
export async function exportTo(dataset, folder, { onJob = (job) => job, ...options } = {}) {
  const request = requestFor(folder, options);
  const { report, reusedShards } = await dataset.run('Exporting', 'clips', (job) =>
    runExport(dataset, request, onJob(job)),
  );
  return Object.defineProperty(report, 'reusedShards', { value: reusedShards });
}

/** The steps of an export in parts, in this process. */
export function inParts(dataset, folder) {
  const run = (work) => dataset.run('Exporting', 'clips', work);
  return {
    plan: (options) =>
      run((job) => withLease(folder, () => planParts(dataset, requestFor(folder, options), null, job))),
    async write(number, count) {
      const frozen = new FrozenPlan(folder);
      return run((job) => writePart(dataset.runtime.background, frozen, { number, count }, job)).finally(() =>
        frozen.close(),
      );
    },
    finish: () => run((job) => finishParts(dataset.runtime, folder, job)),
  };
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
