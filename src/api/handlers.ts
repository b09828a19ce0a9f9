import * as z from 'zod';
import { UserError } from '../errors.ts';
import { probeGpu } from '../devices/gpu-workers.ts';
import { withoutIdleChain } from '../export/copies.ts';
import { previewExport } from '../export/preview.ts';
import { featurePresets } from '../features/presets.ts';
import { modelInputOf } from '../inspect/model-input.ts';
import { installPaths } from '../install-paths.ts';
import { verifyExport } from '../export/verify.ts';
import type { StoredFeatures } from '../formats/source.ts';
import { previewMapping } from '../formats/table/mapping.ts';
import { setMapping } from '../project/find-projects.ts';
import { forgetRelocations, relocate } from '../project/relocate.ts';
import { NO_AUDIO, spanOf } from '../project/catalogue.ts';
import { bucketPlans, compareSamplers, copiesIn, membersOf, stripOf, worstBatches } from '../recipes/epoch-views.ts';
import { audioReason, groupLeftOut } from '../recipes/left-out.ts';
import { findRecipe, listRecipes, saveRecipe, shareRecipe } from '../recipes/library.ts';
import { checkRecipe, parseRecipe } from '../recipes/parse.ts';
import { recipeSchema } from '../recipes/schema.ts';
import { droppedFrom, isEvaluationSplit } from '../recipes/training-set.ts';
import { version } from '../version.ts';
import type { HandlersOf } from './arguments.ts';
import { auditHandlers } from './audit-handlers.ts';
import { augmentHandlers } from './augment-handlers.ts';
import { expandHome, listFolder } from './browse.ts';
import { checkHandlers } from './check-handlers.ts';
import { clusterHandlers } from './cluster-handlers.ts';
import { draftHandlers } from './draft-handlers.ts';
import type { Engine } from './engine.ts';
import { listRecents } from './recents.ts';
import type { ArgumentsOf, requests } from './requests.ts';
import type { Responses } from './responses.ts';
import { splitHandlers } from './split-handlers.ts';

const MOST_PROBLEMS = 5000;

export function createHandlers(engine: Engine): HandlersOf<typeof requests, Responses> {
  const { home, jobs } = engine.runtime;
  const inForeground = engine.runtime.inForeground;
  const datasetOf = (request: { dataset: string }) => engine.require(request).dataset;

  async function clipUnderRecipe(request: ArgumentsOf<'clip'>) {
    const { catalogue, recipe } = datasetOf(request);
    const clip = await catalogue.get(request.id);
    const pass = { epoch: 0, evaluation: isEvaluationSplit(recipe, clip.split) };
    return { clip, task: { id: clip.id, span: spanOf(clip), recipe, pass } };
  }
  const spanFor = async (request: ArgumentsOf<'clip'>) => spanOf(await datasetOf(request).catalogue.get(request.id));

  return {
    ...auditHandlers(engine),
    ...splitHandlers(engine),
    ...augmentHandlers(engine),
    ...draftHandlers(engine),
    ...checkHandlers(engine),
    ...clusterHandlers(engine),

    async status() {
      await engine.reloadIfStale();
      // The dataset may close while its status is being read. The next poll then tells the page.
      const { workspace } = engine;
      const dataset = await workspace?.status().catch((error: unknown) => {
        if (workspace === engine.workspace) throw error;
        return engine.workspace?.status();
      });
      return { version, dataset: dataset ?? null, jobs: jobs.list() };
    },
    async recents() {
      const recents = await listRecents(home);
      // Someone is choosing a dataset, which leaves time to start the workers.
      if (!engine.workspace) engine.runtime.warmUp();
      return recents;
    },
    browse: ({ path }) => listFolder(path),
    open: async ({ paths, mapping }) => (await engine.open(paths.map(expandHome), { mapping })).status(),
    previewMapping: ({ path, mapping }) => previewMapping(expandHome(path), mapping),
    async mapColumns({ path, mapping, ...request }) {
      const project = datasetOf(request).projects.find(({ source }) => source.path === path);
      if (!project) throw new UserError('bad-request', `${path} is not one of the open sources.`);
      await setMapping(project, mapping);
      return (await engine.reload(engine.require(request))).status();
    },
    reload: async (request) => (await engine.reload(engine.require(request))).status(),
    async relocate({ from, to, ...request }) {
      const result = await relocate(datasetOf(request), { from, to: expandHome(to) });
      await engine.reload(engine.require(request));
      return result;
    },
    async forgetRelocations(request) {
      await forgetRelocations(datasetOf(request));
      return engine.reload(engine.require(request)).then(() => null);
    },
    openDemo: async () => (await engine.open([installPaths.demo])).status(),
    close: () => engine.closeDataset().then(() => null),
    cancelJob({ id }) {
      jobs.cancel(id);
      return null;
    },

    async clips({ filter, sort, offset, limit, ...request }) {
      const dataset = datasetOf(request);
      const { total, seconds, rows } = await dataset.catalogue.list.page(filter, sort, offset, limit);
      return { total, seconds, clips: rows.map((row) => dataset.present(row)) };
    },
    clip: async (request) => datasetOf(request).present(await datasetOf(request).catalogue.get(request.id)),
    locate: async (request) => ({
      index: await datasetOf(request).catalogue.list.locate(request.id, request.filter, request.sort),
    }),
    async problems(request) {
      const dataset = datasetOf(request);
      const rows = [...dataset.projectProblems(), ...dataset.badRows].map((row) => ({ ...row, id: null }));
      const problems = [...rows, ...(await dataset.brokenClips())];
      return { total: problems.length, problems: problems.slice(0, MOST_PROBLEMS) };
    },
    overview: (request) => engine.require(request).overview(request.filter),

    edit: (request) => datasetOf(request).editor.edit(request.id, request),
    undo: (request) => datasetOf(request).editor.revisit('undo'),
    redo: (request) => datasetOf(request).editor.revisit('redo'),

    clipAudio: async (request) => inForeground('clipAudio', await spanFor(request)),
    async clipPeaks(request) {
      engine.runtime.background.makeRoom();
      return inForeground('clipPeaks', { ...request, span: await spanFor(request) });
    },
    clipSpectrogram: async (request) => inForeground('clipSpectrogram', { ...request, span: await spanFor(request) }),
    async clipFeatures(request) {
      const { task } = await clipUnderRecipe(request);
      const own = (request.which === 'second' ? task.recipe.secondFeatures : null) ?? task.recipe.features;
      return {
        ...(await inForeground('clipFeatures', { ...task, settings: own ?? featurePresets['log-mel'] })),
        exported: own !== null,
      };
    },
    async clipStoredFeatures(request) {
      const { features, duration } = await datasetOf(request).catalogue.get(request.id);
      if (features === null) throw new UserError('bad-clip', 'The dataset holds no features for this clip.');
      return inForeground('storedFeatures', { stored: JSON.parse(features) as StoredFeatures, seconds: duration });
    },
    async clipModelInput(request) {
      const workspace = engine.require(request);
      const { catalogue, recipe, read } = workspace.dataset;
      await read;
      const clip = await catalogue.get(request.id);
      const extent =
        clip.audio === null
          ? ({ code: 'no-audio', message: NO_AUDIO } as const)
          : await inForeground('clipExtent', (await clipUnderRecipe(request)).task).catch(audioReason);
      return modelInputOf(clip, recipe, await workspace.vocabulary(recipe), extent);
    },

    recipes: async () => ({ choices: await listRecipes(home), schema: z.toJSONSchema(recipeSchema) }),
    async setRecipe({ recipe: chosen, ...request }) {
      const recipe = typeof chosen === 'string' ? await findRecipe(home, chosen) : parseRecipe(chosen);
      // Loading its alphabet or model shows a wrong file now, rather than in every view.
      if (recipe.text && 'file' in recipe.text.tokenizer && recipe.text.tokenizer.file)
        await engine.require(request).vocabulary(recipe);
      await datasetOf(request).setRecipe(recipe);
      return recipe;
    },
    checkRecipe: ({ recipe }) => ({ problems: [], ...checkRecipe(recipe), recipe: undefined }),
    async saveRecipe(request) {
      const recipe = await saveRecipe(home, datasetOf(request).recipe, request.name.trim());
      await datasetOf(request).setRecipe(recipe);
      return recipe;
    },
    shareRecipe: async (request) => ({ path: await shareRecipe(datasetOf(request).recipe, expandHome(request.path)) }),

    async batches(request) {
      const epoch = await engine.require(request).epoch(request);
      const { set, recipe, plan, totals, batches } = epoch;
      return {
        settings: recipe.batching,
        unit: recipe.features ? 'frames' : 'samples',
        totals,
        copies: copiesIn(epoch),
        strip: stripOf(epoch),
        worst: worstBatches(batches, 10),
        dropped: groupLeftOut(droppedFrom(datasetOf(request), set, plan)),
      };
    },
    async batch(request) {
      const epoch = await engine.require(request).epoch(request);
      const summary = epoch.batches[request.index];
      if (!summary) throw new UserError('bad-request', `This epoch has only ${epoch.batches.length} batches.`);
      const { samples, frames, tokens, sampleRateHz } = epoch.set.lengths;
      const items = membersOf(epoch, request.index).map((at) => ({
        id: epoch.set.clips.at(at).id,
        copyOf: epoch.set.clips.at(at).copy?.of,
        text: epoch.set.clips.at(at).text,
        seconds: samples[at]! / sampleRateHz,
        frames: frames[at]!,
        keptFrames: Math.min(frames[at]!, summary.frameLength),
        tokens: Math.min(tokens[at]!, summary.tokenLength),
      }));
      return { ...summary, items };
    },
    async compareSamplers(request) {
      const { set, recipe } = await engine.require(request).epoch(request);
      return compareSamplers(set, recipe, request);
    },
    async planBuckets(request) {
      const { set, recipe } = await engine.require(request).epoch(request);
      return bucketPlans(set, recipe, request.maxBuckets);
    },

    async previewExport(request) {
      const workspace = engine.require(request);
      const planned = { ...request, recipe: workspace.dataset.recipe, folder: expandHome(request.folder) };
      const training = () =>
        Promise.all([
          workspace.vocabulary(planned.recipe),
          workspace.trainingSet(withoutIdleChain(planned).recipe, request.filter),
        ]);
      return previewExport(workspace.dataset, planned, training);
    },
    startExport: (request) =>
      engine.startExport({
        ...request,
        folder: expandHome(request.folder),
        model: request.model && expandHome(request.model),
      }),
    probeGpu: ({ device }) => probeGpu(device),
    verifyExport: ({ folder }) => verifyExport(engine.runtime, expandHome(folder)),
    lastExport: (request) => engine.require(request).lastExport,
  };
}
