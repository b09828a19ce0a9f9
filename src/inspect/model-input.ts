import { frameCount } from '../features/plan.ts';
import type { TaskOutput } from '../jobs/worker-process.ts';
import type { ClipRow } from '../project/catalogue.ts';
import type { Reason } from '../recipes/left-out.ts';
import type { Recipe } from '../recipes/schema.ts';
import { arraysOf, lengthProblem, planFor } from '../recipes/shapes.ts';
import type { Vocabulary } from '../recipes/targets.ts';
import { explainText, type TextPiece } from '../text/normalise.ts';

/** What the recipe makes of a clip. Times are seconds into the clip. */
export interface ModelInput {
  /** Why an export would leave the clip out. */
  leftOut: Reason | null;
  /** Each array that the model gets, such as `{name: 'features', shape: [312, 80]}`. */
  arrays: { name: string; shape: number[] }[];
  /** The part kept by trimming and cropping, or null when all of it is. */
  kept: { startSeconds: number; endSeconds: number; why: string } | null;
  text: {
    /** The transcript, with the characters that normalising erases marked. */
    pieces: TextPiece[];
    normalised: string;
    /** `id` is null for a character outside the alphabet. */
    tokens: { piece: string; id: number | null }[];
  } | null;
  classLabel: { name: string; id: number } | null;
  /** Runs of equal labels. */
  frameLabels: { startSeconds: number; endSeconds: number; label: string; id: number }[] | null;
}

type Extent = TaskOutput<'clipExtent'>;

/** `extent` is a reason where the audio could not be decoded. */
export function modelInputOf(
  clip: ClipRow,
  recipe: Recipe,
  vocabulary: Vocabulary,
  extent: Extent | Reason,
): ModelInput {
  const verdict = vocabulary.targetsOf(clip);
  // An excluded clip still shows what the model would get.
  const targets = vocabulary.targetsOf({ ...clip, excluded: false });
  const tokens = 'code' in targets ? [] : Array.from(targets.tokens);
  const classId = vocabulary.classIdOf(clip.label);
  const lacking: Reason | null = vocabulary.lacks ? { code: 'no-label', message: vocabulary.lacks } : null;
  const transcript = clip.text ?? '';
  // These hold a character outside the alphabet too, for which there are no targets.
  const pieces = vocabulary.tokenizer?.pieces(transcript) ?? [];
  return {
    leftOut:
      'code' in verdict
        ? verdict
        : 'code' in extent
          ? extent
          : (lengthProblem(recipe, extent.trimmedSamples, verdict) ?? lacking),
    arrays: 'code' in extent ? [] : arrayShapes(recipe, extent.sampleCount, tokens.length || pieces.length),
    kept: 'code' in extent ? null : keptPart(recipe, extent),
    text: recipe.text &&
      vocabulary.tokenizer && {
        ...explainText(transcript, recipe.text),
        tokens: pieces,
      },
    classLabel: classId === undefined ? null : { name: clip.label!, id: classId },
    frameLabels: vocabulary.frameLabels && labelRuns(recipe, tokens, vocabulary.frameLabels.tokens),
  };
}

function arrayShapes(recipe: Recipe, sampleCount: number, tokenCount: number): ModelInput['arrays'] {
  const { factor, mode } = recipe.reduction ?? { factor: 1 };
  const [first, second] = [recipe.features, recipe.secondFeatures].map(
    (settings) => settings && planFor(settings, recipe.audio.sampleRateHz),
  );
  const groups = first ? Math.ceil(frameCount(first, sampleCount) / factor) : 0;
  const withAxes = (frames: number, bands: number) =>
    ({ 'time-band': [frames, bands], 'time-band-channel': [frames, bands, 1], 'band-time': [bands, frames] })[
      recipe.collate.featureAxes
    ];
  const shapes: Record<string, number[] | null | undefined> = {
    samples: [sampleCount],
    features: first && withAxes(groups, first.width * (mode === 'reshape' ? factor : 1)),
    secondFeatures: second && withAxes(groups * factor, second.width),
    tokens: [tokenCount],
    blankAndTokens: [tokenCount + 1],
  };
  return Object.entries(arraysOf(recipe)).flatMap(([name, source]) =>
    shapes[source] ? [{ name, shape: shapes[source] }] : [],
  );
}

function keptPart(
  { audio }: Recipe,
  { clipSamples, trimmedSamples, startSample, sampleCount }: Extent,
): ModelInput['kept'] {
  const [start, end] = [Math.max(0, startSample), Math.min(clipSamples, startSample + sampleCount)];
  if (start === 0 && end === clipSamples) return null;
  const why = sampleCount < trimmedSamples ? 'Cropped' : 'Silence trimmed';
  return { startSeconds: start / audio.sampleRateHz, endSeconds: end / audio.sampleRateHz, why };
}

function labelRuns({ audio, frameLabels }: Recipe, ids: number[], names: string[]): ModelInput['frameLabels'] {
  const { windowSamples, hopSamples } = frameLabels!;
  // Each label is drawn one hop wide, around the centre of its window.
  const edge = (frame: number) => (frame * hopSamples + (windowSamples - hopSamples) / 2) / audio.sampleRateHz;
  const runs: NonNullable<ModelInput['frameLabels']> = [];
  ids.forEach((id, frame) => {
    if (runs.at(-1)?.id !== id) runs.push({ startSeconds: edge(frame), endSeconds: 0, label: names[id]!, id });
    runs.at(-1)!.endSeconds = edge(frame + 1);
  });
  return runs;
}
