import { DEFAULT_SHARD_MEGABYTES, formatFacts, wordTimeChoices } from '../../src/export/options.ts';
import type { Recipe } from '../../src/recipes/schema.ts';
import type { QuestionOf } from '../engine/use-engine.ts';

export type ExportRequest = Required<QuestionOf<'previewExport'>>;
export type Settings = Omit<ExportRequest, 'filter' | 'folder'>;

/**
 * Which controls mean something for the chosen format under this recipe, and the settings without the others. The form
 * keeps a hidden choice for when its control comes back, but never sends it.
 */
export function applicable(chosen: Settings, recipe: Recipe) {
  const { format } = chosen;
  const { layout, stores, codecs } = formatFacts[format];
  const hasStoreChoice = stores.length > 1 && recipe.features !== null;
  const store = hasStoreChoice ? (chosen.store ?? recipe.shards.store ?? 'features') : 'audio';
  // A recipe that names its own TFRecord fields also fixes how they hold the audio.
  const hasOwnFields = format === 'tfrecord' && recipe.shards.fields !== null;
  const hasOrder = layout === 'shards' || layout === 'files';
  const isDrawn = hasOrder && (chosen.order !== 'source' || recipe.audio.cropSamples !== null);
  const mayCopy = recipe.augment.length > 0 && layout !== 'manifest';
  const hasEvaluation = layout === 'batches' || (hasOrder && recipe.audio.cropSamples !== null);
  const offersCopies = mayCopy && !(hasEvaluation && chosen.evaluation);
  const makesCopies = offersCopies && chosen.copies !== 0;
  const shows = {
    copies: offersCopies,
    clock: makesCopies,
    store: hasStoreChoice,
    audio: codecs.length > 1 && store !== 'features' && !hasOwnFields,
    device: store !== 'audio' || (layout === 'batches' && recipe.features !== null),
    order: hasOrder,
    shardSize: layout === 'shards',
    epoch: layout === 'batches' || isDrawn || makesCopies,
    evaluation: hasEvaluation,
  };
  const wordTimes = wordTimeChoices(format).find((each) => each === chosen.wordTimes) ?? null;
  const settings: Settings = {
    format,
    store: shows.store ? chosen.store : null,
    audio: shows.audio && chosen.audio !== null && codecs.includes(chosen.audio) ? chosen.audio : null,
    order: shows.order ? chosen.order : 'source',
    clipsPerShard: shows.shardSize ? chosen.clipsPerShard : null,
    shardMegabytes: shows.shardSize ? chosen.shardMegabytes : DEFAULT_SHARD_MEGABYTES,
    epoch: shows.epoch ? chosen.epoch : 0,
    evaluation: shows.evaluation && chosen.evaluation,
    copies: shows.copies ? chosen.copies : null,
    clock: shows.clock ? chosen.clock : 0,
    device: shows.device ? chosen.device : 'auto',
    wordTimes,
    model: wordTimes && chosen.model,
  };
  return { shows, store, settings };
}
