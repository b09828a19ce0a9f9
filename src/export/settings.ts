import { resolve } from 'node:path';
import { codecProblem } from '../audio/encode.ts';
import type { DeviceChoice } from '../devices/names.ts';
import { UserError } from '../errors.ts';
import { realPath } from '../formats/real-path.ts';
import type { Condition } from '../project/filter.ts';
import type { Pass } from '../recipes/prepare.ts';
import type { Recipe } from '../recipes/schema.ts';
import { arraysOf } from '../recipes/shapes.ts';
import { formatNumber } from '../units.ts';
import {
  formatFacts,
  wordTimeChoices,
  type AudioCodec,
  type ClipOrderChoice,
  type ExportFormat,
  type Store,
  type WordTimeFormat,
} from './options.ts';
import type { ExportSettings } from './writer.ts';

export interface ExportRequest extends Pass {
  recipe: Recipe;
  filter: Condition[];
  format: ExportFormat;
  /** Null is the recipe's own. */
  store: Store | null;
  /** Null keeps FLAC as FLAC where it can, and is otherwise WAV. */
  audio: AudioCodec | null;
  order: ClipOrderChoice;
  folder: string;
  clipsPerShard: number | null;
  shardMegabytes: number;
  /** Augmented copies of each training clip. Without it, one if the recipe has augmentations. */
  copies?: number | null;
  /** How far training has come, from 0 to 1, for the augmentations' ranges. */
  clock?: number;
  wordTimes?: WordTimeFormat | null;
  /** The CTC model that times the words. Without it, the one that last checked the dataset. */
  model?: string | null;
  /** Where features are computed. Without it, auto. */
  device?: DeviceChoice;
}

function refuse(message: string): never {
  throw new UserError('refused', message);
}

/** Fills in what the request leaves open, and refuses what its format cannot do. */
export function settingsOf(request: ExportRequest, facts: { isMostlyFlac: boolean; blankId: number }): ExportSettings {
  const { recipe, format, device } = request;
  const { layout } = formatFacts[format];
  if (request.order !== 'source' && (layout === 'batches' || layout === 'manifest'))
    refuse(`The format ${format} has no other order.`);
  if (request.clipsPerShard !== null && layout !== 'shards') refuse(`The format ${format} has no shards to size.`);
  const store = storeOf(request);
  return {
    recipe,
    format,
    store,
    codec: codecOf(request, store, facts.isMostlyFlac),
    blankId: facts.blankId,
    folder: realPath(resolve(request.folder)),
    ...(request.wordTimes && { wordTimes: request.wordTimes }),
    ...((device === 'cuda' || device === 'webgpu') && { device }),
  };
}

export function refuseImpossibleWordTimes({ format, wordTimes }: ExportRequest): void {
  const choices = wordTimeChoices(format);
  if (!wordTimes || choices.includes(wordTimes)) return;
  if (choices.length === 0)
    refuse(`The format ${format} cannot have word times. Export in another, such as nemo or lhotse.`);
  refuse(
    `Only the formats lhotse and shar hold Lhotse's alignments. Beside ${format}, word times are ctm or textgrid.`,
  );
}

export function storeOf({ recipe, format, store }: ExportRequest): Store {
  const { stores } = formatFacts[format];
  if (format === 'npz') {
    const sources = Object.values(arraysOf(recipe));
    const hasFeatures = sources.includes('features') || sources.includes('secondFeatures');
    const own = !hasFeatures ? 'audio' : sources.includes('samples') ? 'both' : 'features';
    if (store === null || store === own) return own;
    refuse(`An npz batch holds the tensors that its recipe names, and ${recipe.name} stores ${own}, not ${store}.`);
  }
  const holdsFeatures = stores.includes('features');
  const chosen = store ?? (holdsFeatures ? (recipe.shards.store ?? (recipe.features ? 'features' : 'audio')) : 'audio');
  if (chosen === 'audio') return chosen;
  if (!holdsFeatures) refuse(`The format ${format} cannot hold features.`);
  if (!recipe.features)
    refuse(`The recipe ${recipe.name} makes no features. Store audio, or choose a recipe such as kaldi-fbank.`);
  return chosen;
}

function codecOf({ recipe, format, audio }: ExportRequest, store: Store, isMostlyFlac: boolean): AudioCodec {
  const { codecs } = formatFacts[format];
  if (audio === null) {
    // TensorFlow decodes only WAV, and Kaldi needs a pipe for anything else.
    return isMostlyFlac && codecs.includes('flac') && format !== 'tfrecord' && format !== 'kaldi' ? 'flac' : 'wav';
  }
  if (!codecs.includes(audio))
    refuse(
      codecs.length > 0
        ? `The format ${format} holds ${codecs.join(' or ')}, not ${audio}.`
        : `The format ${format} holds no audio files.`,
    );
  if (audio !== 'wav' && format === 'tfrecord' && recipe.shards.fields)
    refuse(`The records of the recipe ${recipe.name} cannot hold ${audio}.`);
  const problem = store === 'features' ? null : codecProblem(audio, recipe.audio.sampleRateHz);
  return problem ? refuse(problem) : audio;
}

/** The report lists every file, and must stay small enough to be read again. */
const MOST_FILES = 3_000_000;

export function refuseTooManyFiles(request: ExportRequest, clips: number): void {
  if (clips <= MOST_FILES || formatFacts[request.format].layout !== 'files' || storeOf(request) === 'features') return;
  const sizes = `${formatNumber(clips)} audio files, and the limit is ${formatNumber(MOST_FILES)}`;
  refuse(`That would write ${sizes}. Choose a format of shards, or export a part at a time.`);
}
