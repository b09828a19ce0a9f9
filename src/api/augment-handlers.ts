import type * as z from 'zod';
import { clipTask } from '../augment/clip-task.ts';
import { chainNotes, checkPreviewLength } from '../augment/rules.ts';
import { heldOutAudio } from '../augment/held-out.ts';
import { listSounds, soundsOf, type SoundList } from '../augment/sound-lists.ts';
import { getsCopies } from '../export/copies.ts';
import { stampOf } from '../project/stamp.ts';
import { withAugment } from '../recipes/parse.ts';
import type { HandlersOf } from './arguments.ts';
import type { augmentRequests, AugmentResponses } from './augment-methods.ts';
import type { Engine } from './engine.ts';
import type { Workspace } from './workspace.ts';
import { rememberLatest } from './latest.ts';

const THUMBNAIL_COLUMNS = 192;
/** A source is listed again after this long, in case files deep inside it have changed. */
const LIST_LIFE_MS = 300_000;

export function augmentHandlers(engine: Engine): HandlersOf<typeof augmentRequests, AugmentResponses> {
  const { runtime } = engine;
  const lists = rememberLatest<SoundList>(8);
  const listFor = (workspace: Workspace) => (path: string, areResponses: boolean) => {
    const { dataset, key } = workspace;
    const age = Math.floor(performance.now() / LIST_LIFE_MS);
    return lists(
      [key, dataset.editRevision, dataset.recipe.evaluationSplits, path, areResponses, stampOf(path), age],
      async () => listSounds(runtime, path, areResponses, await heldOutAudio(dataset, dataset.recipe)),
    );
  };

  async function taskFor(request: z.output<typeof augmentRequests.copyThumbnail>) {
    const workspace = engine.require(request);
    const recipe = withAugment(workspace.dataset.recipe, request);
    const [clip, vocabulary, { sounds, notes }] = await Promise.all([
      workspace.dataset.catalogue.get(request.id),
      // Without the chain, so that saving it does not build the alphabet again.
      workspace.vocabulary({ ...workspace.dataset.recipe, augment: [] }),
      soundsOf(recipe.augment, listFor(workspace)),
    ]);
    checkPreviewLength(clip.duration ?? 0);
    const augmenting = { clock: request.clock, sounds };
    const task = { ...clipTask(clip, vocabulary, request.copy), recipe, epoch: request.epoch, augmenting };
    return { task, clip, notes: [...chainNotes(recipe), ...notes] };
  }

  return {
    async previewCopy(request) {
      const { task, clip, notes } = await taskFor(request);
      const [preview, isAugmented] = await Promise.all([
        runtime.inForeground('previewCopy', { ...task, columns: request.columns, withSamples: true }),
        getsCopies(engine.require(request).dataset, task.recipe),
      ]);
      return { ...preview, notes, isTrainingClip: isAugmented(clip.split) };
    },
    async copyThumbnail(request) {
      const { task } = await taskFor(request);
      return runtime.background.run('previewCopy', { ...task, columns: THUMBNAIL_COLUMNS, withSamples: false });
    },
    resynthesiseCopy: async (request) => runtime.background.run('resynthesiseCopy', (await taskFor(request)).task),
  };
}
