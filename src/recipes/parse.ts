import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type * as z from 'zod';
import { chainOf } from '../augment/draw.ts';
import { describeSpecProblem, formatSpec, parseSpec, pathOf } from '../augment/spec.ts';
import { movesTime } from '../augment/tempo.ts';
import { batchingProblems, batchingSchema } from '../batching/settings.ts';
import { UserError } from '../errors.ts';
import { featureSettingsProblems, featureSettingsSchema } from '../features/settings.ts';
import { textSettingsProblems } from '../text/settings.ts';
import { presets } from './presets.ts';
import { recipeSchema, type Recipe } from './schema.ts';
import { arraysOf, planFor } from './shapes.ts';

export const DEFAULT_RECIPE = 'espnet';

export interface RecipeProblem {
  /** A path such as "batching.batchSize". */
  key: string;
  message: string;
}

type Json = Record<string, unknown>;
const isObject = (value: unknown): value is Json =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Tables of names are given whole: merging them would leave no way to drop a name. */
const replacedWhole = new Set(['arrays', 'fields']);

/** Lays `changes` over `base`, key by key. A change of `type` keeps only the settings that both types have. */
export function overlay(base: unknown, changes: unknown): unknown {
  if (!isObject(base) || !isObject(changes)) return changes;
  let kept = Object.entries(base);
  if ('type' in changes && changes.type !== base.type) {
    const shape = featureSettingsSchema.options.find((option) => option.shape.type.value === changes.type)?.shape ?? {};
    kept = kept.filter(([key]) => key in shape);
  }
  const changed = Object.entries(changes).map(([key, value]): [string, unknown] => [
    key,
    replacedWhole.has(key) ? value : overlay(base[key], value),
  ]);
  return Object.fromEntries([...kept, ...changed]);
}

/** Checks settings, which may `extend` a preset. Relative paths in them start from `folder`. */
export function checkRecipe(json: unknown, folder = '.'): { recipe: Recipe } | { problems: RecipeProblem[] } {
  if (!isObject(json)) return { problems: [{ key: '', message: 'A recipe is a JSON object of settings.' }] };
  const { extends: parent, ...settings } = json;
  if (parent !== undefined && (typeof parent !== 'string' || !Object.hasOwn(presets, parent))) {
    return {
      problems: [
        { key: 'extends', message: `${JSON.stringify(parent)} is not one of ${Object.keys(presets).join(', ')}.` },
      ],
    };
  }
  const base = parent === undefined ? {} : { ...presets[parent], name: parent };
  const parsed = recipeSchema.safeParse(overlay(base, settings), { reportInput: true });
  if (!parsed.success) return { problems: parsed.error.issues.flatMap(describeIssue) };

  const recipe = parsed.data;
  for (const owner of [recipe.text?.tokenizer, recipe.frameLabels] as (Json | null | undefined)[]) {
    for (const key of ['file', 'tokensFile'])
      if (typeof owner?.[key] === 'string') owner[key] = resolve(folder, owner[key]);
  }
  const wrongSpecs: RecipeProblem[] = [];
  recipe.augment = recipe.augment.flatMap((spec, at) => {
    const step = parseSpec(spec);
    if ('message' in step) {
      wrongSpecs.push({ key: `augment.${at}`, message: describeSpecProblem(spec, step) });
      return [];
    }
    const path = pathOf(step);
    if (path !== null) step.given.source = resolve(folder, path.replace(/^~(?=$|[\\/])/, homedir));
    return formatSpec(step);
  });
  const problems = wrongSpecs.length > 0 ? wrongSpecs : problemsBetweenSettings(recipe);
  return problems.length > 0 ? { problems } : { recipe };
}

/** Like `checkRecipe`, but throws an error that names each wrong key. */
export function parseRecipe(json: unknown, folder = '.', origin = 'The recipe'): Recipe {
  const result = checkRecipe(json, folder);
  if ('recipe' in result) return result.recipe;
  throw refusal(origin, result.problems);
}

/** The recipe with some batching settings changed, to try them out. */
export function withBatching(recipe: Recipe, changes: Json): Recipe {
  const parsed = batchingSchema.safeParse({ ...recipe.batching, ...changes }, { reportInput: true });
  const problems = parsed.success ? batchingProblems(parsed.data) : parsed.error.issues.flatMap(describeIssue);
  if (!parsed.success || problems.length > 0) throw refusal('These batching settings', problems);
  return { ...recipe, batching: parsed.data };
}

/** The recipe with another chain of augmentations, or another seed. Relative paths start from the working folder. */
export function withAugment(recipe: Recipe, { augment = recipe.augment, seed = recipe.seed }): Recipe {
  if (augment === recipe.augment) return { ...recipe, seed };
  const result = checkRecipe({ ...recipe, augment, seed });
  if ('recipe' in result) return result.recipe;
  const ordinal = (key: string) => key.replace(/^augment\.(\d+)$/, (_, at: string) => `Step ${Number(at) + 1}`);
  throw refusal(
    'These augmentations',
    result.problems.map(({ key, message }) => ({ key: ordinal(key), message })),
  );
}

function refusal(origin: string, problems: RecipeProblem[]): UserError {
  const lines = problems.map(({ key, message }) => `\n  ${key ? `${key}: ` : ''}${message}`);
  return new UserError('bad-recipe', `${origin} cannot be used:${lines.join('')}`);
}

function describeIssue(issue: z.core.$ZodIssue): RecipeProblem[] {
  const keyOf = (...rest: string[]) => [...issue.path.map(String), ...rest].join('.');
  if (issue.code === 'unrecognized_keys')
    return issue.keys.map((key) => ({ key: keyOf(key), message: 'There is no such setting.' }));
  if (issue.code === 'too_small' && typeof issue.input === 'number') {
    return [
      {
        key: keyOf(),
        message: `It must be ${issue.inclusive ? 'at least' : 'above'} ${issue.minimum}, not ${issue.input}.`,
      },
    ];
  }
  if (issue.code === 'too_big' && typeof issue.input === 'number') {
    return [{ key: keyOf(), message: `It must be at most ${issue.maximum}, not ${issue.input}.` }];
  }
  const found = issue.input === undefined || isObject(issue.input) ? '' : ` (found ${JSON.stringify(issue.input)})`;
  return [{ key: keyOf(), message: `${issue.message}${found}.` }];
}

function problemsBetweenSettings(recipe: Recipe): RecipeProblem[] {
  const { audio, features, secondFeatures, text, frameLabels, limits, batching, collate, shards } = recipe;
  const under = (prefix: string, found: RecipeProblem[]) =>
    found.map(({ key, message }) => ({ key: `${prefix}.${key}`, message }));
  const problems = [
    ...(['features', 'secondFeatures'] as const).flatMap((key) =>
      (recipe[key] ? featureSettingsProblems(recipe[key], audio.sampleRateHz) : []).map((message) => ({
        key,
        message,
      })),
    ),
    ...under('text', text ? textSettingsProblems(text) : []),
    ...under('batching', batchingProblems(batching)),
  ];
  const refuse = (wrong: unknown, key: string, message: string) => wrong && problems.push({ key, message });

  if (features && secondFeatures && problems.length === 0) {
    const [first, second] = [planFor(features, audio.sampleRateHz), planFor(secondFeatures, audio.sampleRateHz)];
    const differ =
      first.hopSamples !== second.hopSamples || first.firstFrameCentreSample !== second.firstFrameCentreSample;
    refuse(differ, 'secondFeatures', 'They must have the same frames as the first features.');
  }
  refuse(secondFeatures && !features, 'secondFeatures', 'Set features first.');
  refuse(recipe.reduction && !features, 'reduction', 'There are no features to reduce.');
  refuse(limits.maxFrames && !features, 'limits.maxFrames', 'There are no feature frames to count. Use maxSeconds.');
  refuse(
    limits.maxSeconds !== null && limits.maxSeconds < limits.minSeconds,
    'limits.maxSeconds',
    'It is less than minSeconds.',
  );
  refuse(
    text && frameLabels,
    'frameLabels',
    'Tokens come from the transcript or from frame labels. Turn off one of the two.',
  );
  refuse(
    audio.cropSamples && (text ?? frameLabels),
    'audio.cropSamples',
    'A cropped clip would no longer match its tokens.',
  );
  refuse(batching.crop === 'shortest' && text, 'batching.crop', 'A cropped clip would no longer match its transcript.');
  refuse(
    frameLabels && (audio.trimSilence ?? audio.trimZeros),
    'frameLabels',
    'Trimming would shift the audio against its labels.',
  );
  for (const link of chainOf(recipe.augment)) {
    const key = `augment.${link.position}`;
    refuse(frameLabels && movesTime(link), key, `${link.name} would shift the audio against its frame labels.`);
    refuse(
      link.name === 'tempo' && (audio.cropSamples ?? batching.crop === 'shortest'),
      key,
      'tempo would change the length of clips that were cropped to be equal. Use speed or stretch.',
    );
  }

  const lacks: Record<string, boolean> = {
    features: !features,
    secondFeatures: !secondFeatures,
    tokens: !text && !frameLabels,
    tokensAsText: !text && !frameLabels,
    blankAndTokens: !text,
    classId: !recipe.classes,
  };
  for (const [table, entries] of Object.entries({ 'collate.arrays': collate.arrays, 'shards.fields': shards.fields })) {
    for (const [name, source] of Object.entries(entries ?? {}))
      refuse(lacks[source], `${table}.${name}`, `This recipe makes no ${source}.`);
  }
  const arrays = arraysOf(recipe);
  for (const name of ['ids', 'texts'])
    refuse(name in arrays, `collate.arrays.${name}`, 'Every batch already has a tensor of this name.');
  for (const name of collate.notSequence)
    refuse(!(name in arrays), 'collate.notSequence', `There is no tensor "${name}".`);
  for (const name of collate.sparse)
    refuse(arrays[name] !== 'tokens', 'collate.sparse', `"${name}" is not a tensor of tokens.`);
  refuse(shards.store && shards.store !== 'audio' && !features, 'shards.store', 'This recipe makes no features.');
  return problems;
}
