// A CTC model's step is the time from one of its output frames to the next. Pure, so the page uses it too.
import type { Recipe } from './schema.ts';

/** A Conformer's. */
export const USUAL_CTC_STEP_MS = 40;

/** Without a blank among its tokens, a recipe is for some other loss. */
export const mayUseCtc = ({ text, limits }: Recipe) =>
  text !== null && (limits.ctc || !('blank' in text.tokenizer) || text.tokenizer.blank !== 'none');

/** Under a recipe of waveforms, a frame is a sample. */
export const frameMsOf = ({ features, audio }: Recipe) => features?.hopMs ?? 1000 / audio.sampleRateHz;

/** The `limits.subsampling` of a model with this step. */
export const ctcSubsampling = (recipe: Recipe, stepMs: number) => Math.max(1, Math.round(stepMs / frameMsOf(recipe)));
