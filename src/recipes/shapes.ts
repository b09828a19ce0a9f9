// What a recipe makes of a clip's length. The preview, the padding statistics and the export all ask here.
import { frameLabelProblem } from '../batching/crop.ts';
import { buildFeaturePlan, frameCount, type FeaturePlan } from '../features/plan.ts';
import type { FeatureSettings } from '../features/settings.ts';
import { formatCount, formatDuration, formatNumber } from '../units.ts';
import type { Reason } from './left-out.ts';
import type { Recipe } from './schema.ts';

/** How many tokens a clip has, and what they ask of its audio. */
export interface TokenDemands {
  tokenCount: number;
  ctcFrames: number;
  /** Frame labels in the file, before downsampling. */
  labelCount: number;
}

const plansByValue = new Map<string, FeaturePlan>();
const plansByObject = new WeakMap<FeatureSettings, { sampleRateHz: number; plan: FeaturePlan }>();

/** Equal settings give the same plan object, so the kernels' tables for it are built once. */
export function planFor(settings: FeatureSettings, sampleRateHz: number): FeaturePlan {
  const known = plansByObject.get(settings);
  if (known?.sampleRateHz === sampleRateHz) return known.plan;
  const key = JSON.stringify([settings, sampleRateHz]);
  const plan = plansByValue.get(key) ?? buildFeaturePlan(settings, sampleRateHz);
  if (plansByValue.size > 16) plansByValue.clear();
  plansByValue.set(key, plan);
  plansByObject.set(settings, { sampleRateHz, plan });
  return plan;
}

/** Each tensor of a batch, by name, with what it holds. */
export function arraysOf(recipe: Recipe): Record<string, string> {
  return (
    recipe.collate.arrays ?? {
      speech: recipe.features ? 'features' : 'samples',
      ...((recipe.text ?? recipe.frameLabels) && { text: 'tokens' }),
      ...(recipe.classes && { label: 'classId' }),
    }
  );
}

/** The values in one frame of the model's input, over all its features; 1 for a waveform. */
export function frameWidthOf({ features, secondFeatures, audio }: Recipe): number {
  if (!features) return 1;
  return (
    planFor(features, audio.sampleRateHz).width +
    (secondFeatures ? planFor(secondFeatures, audio.sampleRateHz).width : 0)
  );
}

/** The length of the model's input for a trimmed clip: feature frames before any reduction, or else samples. */
export function inputLength({ audio, features, reduction }: Recipe, trimmedSamples: number): number {
  const samples = audio.cropSamples ?? trimmedSamples;
  if (!features) return samples;
  const plan = planFor(features, audio.sampleRateHz);
  // Frames that a plan adds to reach a fixed length, as Whisper's does, are padding.
  const frames = Math.min(
    frameCount(plan, samples),
    features.fixedSeconds ? Math.ceil(samples / plan.hopSamples) : Infinity,
  );
  const factor = reduction?.factor ?? 1;
  return Math.ceil(frames / factor) * factor;
}

/** Why a clip of this length, after trimming, cannot be trained on. */
export function lengthProblem(recipe: Recipe, trimmedSamples: number, demands: TokenDemands): Reason | null {
  const { audio, limits, batching, frameLabels } = recipe;
  const seconds = trimmedSamples / audio.sampleRateHz;
  const lasts = () => `It lasts ${formatDuration(seconds)}`;
  if (trimmedSamples === 0) return { code: 'too-short', message: 'Nothing is left once silence is trimmed.' };
  if (seconds < limits.minSeconds)
    return { code: 'too-short', message: `${lasts()}; the recipe needs ${limits.minSeconds} s.` };
  // Features of a fixed length would cut a longer clip, leaving words in its transcript that the model never hears.
  const maxSeconds = Math.min(limits.maxSeconds ?? Infinity, recipe.features?.fixedSeconds ?? Infinity);
  if (seconds > maxSeconds) return { code: 'too-long', message: `${lasts()}; the recipe allows ${maxSeconds} s.` };

  const frames = inputLength(recipe, trimmedSamples);
  if (frames === 0 || trimmedSamples < (frameLabels?.windowSamples ?? 0)) {
    return { code: 'too-short', message: `Its ${formatCount(trimmedSamples, 'sample')} do not fill one frame.` };
  }
  const maxFrames = Math.min(limits.maxFrames ?? Infinity, batching.padToFrames ?? Infinity);
  if (frames > maxFrames) {
    const has = formatCount(frames, recipe.features ? 'frame' : 'sample');
    return { code: 'too-long', message: `It has ${has}; the recipe allows ${formatNumber(maxFrames)}.` };
  }
  // A prediction input is one longer than its tokens, and has to fit the same padding.
  const blank = batching.padToTokens && Object.values(arraysOf(recipe)).includes('blankAndTokens') ? 1 : 0;
  const maxTokens = Math.min(limits.maxTokens ?? Infinity, (batching.padToTokens ?? Infinity) - blank);
  if (demands.tokenCount > maxTokens) {
    const message = `It has ${formatCount(demands.tokenCount, 'token')}; the recipe allows ${formatNumber(maxTokens)}.`;
    return { code: 'too-many-tokens', message };
  }
  if (limits.ctc && frames < demands.ctcFrames) {
    const needs = `CTC needs ${formatNumber(demands.ctcFrames)} for its ${formatCount(demands.tokenCount, 'token')}`;
    return { code: 'too-few-frames', message: `It has ${formatCount(frames, 'frame')}; ${needs}.` };
  }
  if (frameLabels && demands.labelCount > 0) {
    const message = frameLabelProblem({ ...frameLabels, sampleCount: trimmedSamples, labelCount: demands.labelCount });
    if (message) return { code: 'labels-do-not-fit', message };
  }
  return null;
}
