import * as z from 'zod';
import { MOST_COPIES } from '../augment/rules.ts';
import { deviceChoices } from '../devices/names.ts';
import { audioCodecs, clipOrders, exportFormats, storeChoices, wordTimeFormats } from '../export/options.ts';
import { count, filter, inDataset, path } from './arguments.ts';
import { clock } from './augment-methods.ts';

/** `evaluation` turns off shuffling, random crops and the dropping of a short last batch. */
export const pass = { epoch: count.default(0), evaluation: z.boolean().default(false) };

export const exportRequest = inDataset.extend({
  filter,
  format: z.enum(exportFormats),
  /** Null is the recipe's own: features if it has any, else audio. */
  store: z.enum(storeChoices).nullable(),
  /** Null keeps FLAC as FLAC where it can, and is otherwise WAV. */
  audio: z.enum(audioCodecs).nullable().default(null),
  order: z.enum(clipOrders).default('source'),
  folder: path,
  /** Null leaves only the limit in megabytes. */
  clipsPerShard: z.int().positive().nullable(),
  shardMegabytes: z.number().positive(),
  /** Augmented copies of each training clip. Null is one if the recipe has augmentations. */
  copies: count.max(MOST_COPIES).nullable().default(null),
  clock,
  wordTimes: z.enum(wordTimeFormats).nullable().default(null),
  /** The CTC model that times the words. Null is the one that last checked the dataset. */
  model: path.nullable().default(null),
  device: z.enum(deviceChoices).default('auto'),
  ...pass,
});
