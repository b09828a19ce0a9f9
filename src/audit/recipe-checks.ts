// Why the export would leave a clip out, and what else the recipe does to it that a user would not expect.
import type { Recipe } from '../recipes/schema.ts';
import { lengthProblem } from '../recipes/shapes.ts';
import type { Vocabulary } from '../recipes/targets.ts';
import { audioProblem, measuredSamples, tempoFor } from '../recipes/training-set.ts';
import { formatDuration, formatNumber, formatShare } from '../units.ts';
import type { AuditedClip } from './audited-clip.ts';
import { observationOf } from './errors.ts';
import { channelName, commonest, type FileNorms } from './file-checks.ts';
import type { Check, Observation, Threshold } from './finding.ts';
import { rangeOfUnknown } from './text/checks.ts';

export const recipeChecks = {
  'crops-batch': {
    title: 'Short clip crops its batch',
    severity: 'warning',
    harm: 'Every clip in its batch is cut to its length.',
    advice: 'Exclude it, or set limits.minSeconds.',
    fix: { kind: 'exclude' },
  },
  'mostly-padding': {
    title: 'Mostly padding',
    severity: 'info',
    harm: 'The model can tell its class by the padding instead of the sound.',
    advice: 'Check that short clips are not all of one class, or crop less.',
  },
  'saturated-features': {
    title: 'Features at their ceiling',
    severity: 'warning',
    harm: 'The loudest bands are flattened, so the model cannot learn their shape.',
    advice: 'Lower its loudness.',
    fix: { kind: 'loudness' },
  },
  'rate-below-recipe': {
    title: "Sample rate below the recipe's",
    severity: 'warning',
    harm: "The model's top bands are empty in training, and full in use.",
    advice: "Lower the recipe's rate, unless the model will hear such audio too.",
  },
  converted: {
    title: 'Converted by the recipe',
    severity: 'info',
    harm: 'A trainer that reads the source itself has to convert it the same way.',
    advice: 'Train on an export.',
  },
} satisfies Record<string, Check>;

export const recipeThresholds = {
  shortestCropSeconds: { title: 'Shortest clip in a cropped batch', unit: 's', codes: ['crops-batch'] },
  saturatedPercent: { title: 'Most feature values at the ceiling', unit: '%', codes: ['saturated-features'] },
} satisfies Record<string, Threshold>;

export interface RecipeNorms {
  recipe: Recipe;
  vocabulary: Vocabulary;
  toleranceSeconds: number;
  thresholds: Record<keyof typeof recipeThresholds, number>;
}

const NO_DEMANDS = { tokenCount: 0, ctcFrames: 0, labelCount: 0 };

export function recipeThresholdsFor(clips: AuditedClip[], set: Record<string, number>): RecipeNorms['thresholds'] {
  const median = (values: number[]) => Float64Array.from(values).sort()[values.length >> 1] ?? 0;
  const saturated = median(clips.flatMap(({ analysis }) => analysis?.saturatedShare ?? []));
  return {
    shortestCropSeconds:
      set.shortestCropSeconds ?? Number((median(clips.flatMap(({ row }) => row.duration ?? [])) / 4).toFixed(2)),
    saturatedPercent: set.saturatedPercent ?? Math.max(1, Number((saturated * 400).toFixed(1))),
  };
}

/** An export names a clip's first fault. Here it gets them all, so that fixing one does not uncover the next. */
export function checkAgainstRecipe({ row, analysis, failure }: AuditedClip, norms: RecipeNorms): Observation[] {
  const { recipe, vocabulary, toleranceSeconds, thresholds } = norms;
  const found = new Map<string, Observation>();
  const add = (observation: Observation) => found.has(observation.code) || found.set(observation.code, observation);
  for (const reason of [audioProblem(row, toleranceSeconds), failure, analysis?.problem])
    if (reason) add(observationOf(reason));

  const targets = vocabulary.targetsOf(row);
  if ('code' in targets) {
    const unknown = targets.code === 'outside-alphabet' && vocabulary.tokenizer!.encode(row.text!).unknown;
    const place = unknown && {
      observed: unknown.join(' '),
      range: rangeOfUnknown(row.text!, recipe.text!, unknown),
    };
    add({ ...observationOf(targets), ...place });
  }
  if (!analysis) return [...found.values()];

  const samples = analysis.trimmedSamples ?? measuredSamples(recipe, row)!;
  const problem = lengthProblem(recipe, samples, 'code' in targets ? NO_DEMANDS : targets, tempoFor(recipe, row.split));
  if (problem) add(observationOf(problem));

  const seconds = samples / recipe.audio.sampleRateHz;
  if (!problem && recipe.batching.crop === 'shortest' && seconds < thresholds.shortestCropSeconds) {
    const [observed, least] = [formatDuration(seconds), formatDuration(thresholds.shortestCropSeconds)];
    const message = `It lasts ${observed}, under ${least}, and the rest of its batch is cut to match.`;
    add({ code: 'crops-batch', message, observed, expected: `at least ${least}`, weight: -seconds });
  }
  const padding = 1 - samples / (recipe.audio.cropSamples ?? samples);
  if (!problem && padding > 0.5) {
    const observed = formatShare(padding);
    add({
      code: 'mostly-padding',
      message: `Padding fills ${observed} of its crop.`,
      observed,
      expected: 'under 50%',
      weight: padding,
    });
  }
  const saturated = analysis.saturatedShare ?? 0;
  if (saturated * 100 > thresholds.saturatedPercent) {
    const [observed, most] = [formatShare(saturated), `${thresholds.saturatedPercent}%`];
    const message = `${observed} of its feature values are at the recipe's ceiling; the limit is ${most}.`;
    add({ code: 'saturated-features', message, observed, expected: `at most ${most}`, weight: saturated });
  }
  return [...found.values()];
}

/** What holds for the dataset as a whole. */
export function checkDatasetAgainstRecipe({ recipe, vocabulary }: RecipeNorms, files: FileNorms): Observation[] {
  const found = vocabulary.lacks ? [observationOf({ code: 'no-label', message: vocabulary.lacks })] : [];
  const wantedHz = recipe.audio.sampleRateHz;
  const [rateHz, channels] = [commonest(files.sampleRates) ?? wantedHz, commonest(files.channelCounts) ?? 1];
  if (rateHz === wantedHz && channels === 1) return found;
  const [observed, expected] = [
    `${formatNumber(rateHz)} Hz ${channelName(channels)}`,
    `${formatNumber(wantedHz)} Hz mono`,
  ];
  const message = `Most clips are ${observed}, and the recipe ${recipe.name} makes them ${expected}.`;
  return [...found, { code: rateHz < wantedHz ? 'rate-below-recipe' : 'converted', message, observed, expected }];
}
