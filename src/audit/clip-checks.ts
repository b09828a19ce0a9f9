// What is usual in a dataset, and how one clip stands against that.
import type { Dataset } from '../project/dataset.ts';
import type { Recipe } from '../recipes/schema.ts';
import { Vocabulary } from '../recipes/targets.ts';
import { statedTolerance } from '../recipes/training-set.ts';
import { isBlank } from '../text/whitespace.ts';
import type { AuditedClip } from './audited-clip.ts';
import { checkFile, fileNorms, type FileNorms } from './file-checks.ts';
import type { Observation } from './finding.ts';
import { checkAgainstRecipe, recipeThresholdsFor, type RecipeNorms } from './recipe-checks.ts';
import { DEFAULT_CLASS_RATIO } from './set-checks.ts';
import { checkSignal, signalNorms, type SignalClip, type SignalNorms } from './signal/checks.ts';
import { checkText, textNorms, type TextClip, type TextNorms } from './text/checks.ts';

export interface Norms {
  files: FileNorms;
  signal: SignalNorms;
  text: TextNorms;
  recipe: RecipeNorms;
  /** The value in force of every threshold. */
  thresholds: Record<string, number> & { classRatio: number };
}

/** Audio that has an error has no level or spectrum worth judging. */
function signalClip({ row, analysis }: AuditedClip): SignalClip | null {
  return analysis && !analysis.problem
    ? { measures: analysis.measures, seconds: row.duration!, speaker: row.speaker }
    : null;
}

function textClip({ row: { text, duration, speaker }, analysis, prediction }: AuditedClip): TextClip | null {
  if (text === null || isBlank(text)) return null;
  const isUsable = analysis && !analysis.problem;

  return {
    text,
    seconds: isUsable ? duration : null,
    soundSeconds: isUsable ? analysis.measures.soundSeconds : null,
    speaker,
    prediction,
  };
}

/** `set` holds the thresholds that the user has chosen. */
export async function normsOf(
  dataset: Dataset,
  clips: AuditedClip[],
  recipe: Recipe,
  set: Record<string, number>,
): Promise<Norms> {
  const toleranceSeconds = await statedTolerance(dataset);
  const vocabulary = await Vocabulary.load(dataset, recipe);
  const transcribed = clips.flatMap((clip) => textClip(clip) ?? []);
  const isSpeech = transcribed.length > 0 || !clips.some(({ row }) => row.label !== null);
  const signal = signalNorms(
    clips.flatMap((clip) => signalClip(clip) ?? []),
    set,
    isSpeech,
  );
  const text = textNorms(transcribed, set, recipe.text);
  const ofRecipe = recipeThresholdsFor(clips, set);
  return {
    files: fileNorms(clips, recipe.audio.sampleRateHz, toleranceSeconds),
    signal,
    text,
    recipe: { recipe, vocabulary, toleranceSeconds, thresholds: ofRecipe },
    thresholds: {
      ...signal.thresholds,
      ...text.thresholds,
      ...ofRecipe,
      classRatio: set.classRatio ?? DEFAULT_CLASS_RATIO,
    },
  };
}

export function checkClip(clip: AuditedClip, norms: Norms): Observation[] {
  const [signal, text] = [signalClip(clip), textClip(clip)];
  return [
    ...checkAgainstRecipe(clip, norms.recipe),
    ...checkFile(clip, norms.files),
    ...(signal ? checkSignal(signal, norms.signal) : []),
    ...(text ? checkText(text, norms.text) : []),
  ];
}
