import * as z from 'zod';
import { MOST_COPIES } from '../augment/rules.ts';
import { MOST_STEPS } from '../augment/spec.ts';
import type { CopyPreview } from '../augment/tasks.ts';
import { count, oneClip } from './arguments.ts';

export const clock = z.number().min(0).max(1).default(0);

/** `augment` and `seed` are tried in place of the recipe's; nothing is saved. Copy 0 is the original. */
const oneCopy = oneClip.extend({
  augment: z.array(z.string()).max(MOST_STEPS),
  seed: count,
  epoch: count.default(0),
  copy: count.max(MOST_COPIES),
  clock,
});

export const augmentRequests = {
  /** Frames are averaged down to at most `columns`. */
  previewCopy: oneCopy.extend({ columns: count.min(1).max(16_384).default(2048) }),
  /** Small pictures and no samples. It waits its turn among background work, so that sliders stay quick. */
  copyThumbnail: oneCopy,
  resynthesiseCopy: oneCopy,
};

export interface AugmentResponses {
  /** `notes` are on the chain and its sources, whatever is drawn. */
  previewCopy: CopyPreview & { notes: string[]; isTrainingClip: boolean };
  copyThumbnail: CopyPreview;
  /** `data` is float32 samples. */
  resynthesiseCopy: { data: Uint8Array; sampleRateHz: number };
}
