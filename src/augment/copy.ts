// One augmented copy of a clip. The preview, the `augment` command and the export all make theirs here.
import type { AudioSpan } from '../audio/decode.ts';
import { levelProblem } from '../audit/signal/level-problem.ts';
import { ownFrameCount } from '../features/plan.ts';
import { Scratch } from '../kernels/memory.ts';
import { stampOf } from '../project/stamp.ts';
import type { Reason } from '../recipes/left-out.ts';
import { cropToLength, loadTrimmed, type FeatureEdits } from '../recipes/prepare.ts';
import type { Recipe } from '../recipes/schema.ts';
import { changeCells } from './cells.ts';
import { detailsOf, drawChain, type Draw } from './draw.ts';
import { copyId } from './rules.ts';
import { copyInto } from './signal.ts';
import type { SoundFiles } from './sounds.ts';
import { spectrogramEdit } from './spectrogram.ts';
import { firstPlanOf, hopMsOf, samplesUnderTempo } from './tempo.ts';
import { augmentWaveform } from './waveform.ts';

/** Three steps of 16 bits. */
const LEAST_PEAK = 1e-4;
const FAINT: Reason = { code: 'silent', message: 'Its draw leaves it all but silent, with a peak under −80 dBFS.' };

/** What every copy of one export shares, besides the recipe. */
export interface Augmenting {
  clock: number;
  sounds: SoundFiles;
}

/** Which copy of which clip. */
export interface CopyOf {
  of: string;
  /** From 1. */
  number: number;
}

export interface Original {
  /** Mono, at the recipe's rate, trimmed. */
  samples: Float32Array;
  /** Where they start in the clip. */
  startSample: number;
  /** Before trimming. */
  clipSamples: number;
  /** The samples are all of the file's, as they are. */
  isWholeFile: boolean;
  /** What its level rules out. */
  problem: Reason | null;
}

export interface Copy {
  /** Cropped, if the recipe crops. Valid until the next copy is made. */
  samples: Float32Array;
  /** The length that the recipe's limits judge: before cropping, and as `tempo` leaves it. */
  judgedSamples: number;
  /** For `featuresOf`. */
  edits: FeatureEdits;
  draws: Draw[];
  /** How its time runs against the original's. Null where a step has bent it. */
  timing: { scale: number; startSample: number } | null;
  /** Sentences on how it passed full scale, if it did. */
  clipping: string | null;
  /** What its level rules out. */
  problem: Reason | null;
}

/** The samples are valid until the next decode. */
export async function loadOriginal(recipe: Recipe, span: AudioSpan): Promise<Original> {
  const { samples, startSample, source, clipSamples, decoded } = await loadTrimmed(recipe, span);
  const isUnconverted = source.channels === 1 && source.sampleRateHz === recipe.audio.sampleRateHz;
  const isWholeFile = isUnconverted && source.isWhole && samples.length === clipSamples;
  return { samples, startSample, clipSamples, isWholeFile, problem: await levelProblem(decoded, span) };
}

const kept = new Scratch();
let latest: { key: string; original: Original } | null = null;

/** As `loadOriginal`, but copies that follow each other share one decode. The samples hold until another clip is loaded. */
export async function loadOnce(recipe: Recipe, span: AudioSpan): Promise<Original> {
  const key = JSON.stringify([span, recipe.audio, stampOf(span.path)]);
  if (latest?.key !== key) {
    latest = null;
    const original = await loadOriginal(recipe, span);
    latest = { key, original: { ...original, samples: copyInto(kept, original.samples) } };
  }
  return latest.original;
}

export async function makeCopy(
  recipe: Recipe,
  original: Float32Array,
  { of, number }: CopyOf,
  epoch: number,
  { clock, sounds }: Augmenting,
): Promise<Copy> {
  const key = { seed: recipe.seed, epoch, id: of, copy: number, clock };
  const draws = drawChain(recipe.augment, key);
  const {
    samples: whole,
    peak,
    clipping,
  } = await augmentWaveform(original, recipe.audio.sampleRateHz, draws, key, sounds);
  const pass = { epoch, evaluation: false };
  const { samples, startSample } = cropToLength(recipe, { samples: whole, startSample: 0 }, pass, copyId(of, number));
  const isBent = draws.some(({ applied, name }) => applied && (name === 'tempo' || name === 'warp'));
  const timing = isBent ? null : { scale: whole.length / original.length, startSample };

  const problem = peak < LEAST_PEAK ? FAINT : null;
  const plan = firstPlanOf(recipe);
  const judgedSamples = samplesUnderTempo(whole.length, draws, plan);
  if (!plan) return { samples, judgedSamples, edits: {}, draws, timing, clipping, problem };
  const onFeatures = draws.filter(({ applied, domain }) => applied && domain === 'features');
  const edits: FeatureEdits = {
    spectrogram: spectrogramEdit(draws, key, hopMsOf(plan)),
    features({ frames: all, width, values }) {
      const frames = Math.min(all, ownFrameCount(plan, recipe.audio.cropSamples ?? judgedSamples));
      const own = { frames, width, values: values.subarray(0, frames * width) };
      for (const draw of onFeatures) changeCells(own, draw, hopMsOf(plan), detailsOf(key, draw));
    },
  };
  return { samples, judgedSamples, edits, draws, timing, clipping, problem };
}
