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

/** Two frames of the usual 25 ms, 10 ms apart. */
const LEAST_WAVEFORM_SECONDS = 0.035;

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
      ...(recipe.batching.sampler === 'segments' && { starts: 'startMs', ends: 'endMs' }),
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

/** `frames` is the length of the model's input. `tempo` is how much faster an augmentation may play it. */
export function ctcProblem({ limits }: Recipe, frames: number, demands: TokenDemands, tempo = 1): Reason | null {
  const left = Math.floor(Math.floor(frames / tempo) / limits.subsampling);
  if (!limits.ctc || left >= demands.ctcFrames) return null;
  const causes = [
    limits.subsampling > 1 && `subsampled by ${limits.subsampling}`,
    tempo > 1 && `at ${formatNumber(tempo)} times the speed`,
  ];
  const after = causes.some(Boolean) ? ` once ${causes.filter(Boolean).join(' and ')}` : '';
  const [observed, needed] = [formatCount(left, 'frame'), formatNumber(demands.ctcFrames)];
  const message = `It has ${observed}${after}; CTC needs ${needed} for its ${formatCount(demands.tokenCount, 'token')}.`;
  return { code: 'too-few-frames', message, observed, expected: `at least ${needed}` };
}

/** Why a clip of this length, after trimming, cannot be trained on. */
export function lengthProblem(recipe: Recipe, trimmedSamples: number, demands: TokenDemands, tempo = 1): Reason | null {
  const { audio, limits, batching, frameLabels } = recipe;
  const past = (code: Reason['code'], verb: string, observed: string, limit: string): Reason => ({
    code,
    message: `It ${verb} ${observed}; the recipe ${code === 'too-short' ? 'needs' : 'allows'} ${limit}.`,
    observed,
    expected: `at ${code === 'too-short' ? 'least' : 'most'} ${limit}`,
  });
  const seconds = trimmedSamples / audio.sampleRateHz;
  if (trimmedSamples === 0) return { code: 'too-short', message: 'Nothing is left once silence is trimmed.' };
  if (seconds < limits.minSeconds) return past('too-short', 'lasts', formatDuration(seconds), `${limits.minSeconds} s`);
  // Features of a fixed length would cut a longer clip, leaving words in its transcript that the model never hears.
  const maxSeconds = Math.min(limits.maxSeconds ?? Infinity, recipe.features?.fixedSeconds ?? Infinity);
  if (seconds > maxSeconds) return past('too-long', 'lasts', formatDuration(seconds), `${maxSeconds} s`);

  const frames = inputLength(recipe, trimmedSamples);
  // The spread of one frame is zero, and trainers divide by it. They take frames from a waveform too.
  const leastSamples = recipe.features || audio.cropSamples ? 0 : LEAST_WAVEFORM_SECONDS * audio.sampleRateHz;
  if (frames < 2 || trimmedSamples < Math.max(leastSamples, frameLabels?.windowSamples ?? 0)) {
    const observed = formatCount(trimmedSamples, 'sample');
    return {
      code: 'too-short',
      message: `Its ${observed} do not fill two frames.`,
      observed,
      expected: 'at least 2 frames',
    };
  }
  const maxFrames = Math.min(limits.maxFrames ?? Infinity, batching.padToFrames ?? Infinity);
  if (frames > maxFrames)
    return past('too-long', 'has', formatCount(frames, recipe.features ? 'frame' : 'sample'), formatNumber(maxFrames));
  // A prediction input is one longer than its tokens, and has to fit the same padding.
  const blank = batching.padToTokens && Object.values(arraysOf(recipe)).includes('blankAndTokens') ? 1 : 0;
  const maxTokens = Math.min(limits.maxTokens ?? Infinity, (batching.padToTokens ?? Infinity) - blank);
  if (demands.tokenCount > maxTokens)
    return past('too-many-tokens', 'has', formatCount(demands.tokenCount, 'token'), formatNumber(maxTokens));

  const message =
    frameLabels &&
    demands.labelCount > 0 &&
    frameLabelProblem({ ...frameLabels, sampleCount: trimmedSamples, labelCount: demands.labelCount });
  if (message) return { code: 'labels-do-not-fit', message, observed: formatCount(demands.labelCount, 'label') };
  return ctcProblem(recipe, frames, demands, tempo);
}
