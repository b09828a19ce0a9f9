// The audit's work in a worker process: one decode of a span, and all that is learnt from it.
import { decodeMono, type AudioSpan } from '../audio/decode.ts';
import type { AudioError } from '../audio/errors.ts';
import { computeFeatures } from '../features/simd.ts';
import { kernels } from '../kernels/kernels.ts';
import { addressOf } from '../kernels/memory.ts';
import { stampOf } from '../project/stamp.ts';
import { audioReason } from '../recipes/left-out.ts';
import { loadTrimmed } from '../recipes/prepare.ts';
import type { Recipe } from '../recipes/schema.ts';
import { planFor } from '../recipes/shapes.ts';
import type { Analysis, DecodeFailure } from './analyses.ts';
import { fingerprintOf } from './duplicates/fingerprint.ts';
import { ChannelTally } from './signal/channels.ts';
import { levelProblem } from './signal/level-problem.ts';
import { measureSignal } from './signal/measures.ts';

/** Slow files are handed back early, which keeps progress moving and cancelling quick. */
const TASK_MS = 250;

/** What of a recipe an analysis depends on. `features` are given only if they have an upper limit, and end with it. */
export type RecipeNeeds = Pick<Recipe, 'audio' | 'features'>;

/** `stamp` is the file's from before it was decoded, so a change during the decode shows next time. */
export interface StampedResult {
  stamp: string | null;
  result: Analysis | DecodeFailure;
}

function saturatedShare({ audio, features }: RecipeNeeds, samples: Float32Array): number | null {
  if (!features) return null;
  const { values } = computeFeatures(planFor(features, audio.sampleRateHz), samples);
  return (
    values.length && kernels().countAtLeast(addressOf(values), values.length, features.rescale!.max!) / values.length
  );
}

async function analyse(span: AudioSpan, needs: RecipeNeeds | null): Promise<Analysis> {
  const tally = new ChannelTally();
  const trimmed = needs && (await loadTrimmed(needs, span, tally.watch));
  const audio = trimmed?.decoded ?? (await decodeMono(span, tally.watch));
  const levels = tally.levels();
  return {
    measures: measureSignal(audio, span, levels),
    fingerprint: fingerprintOf(audio.samples, audio.sampleRateHz),
    problem: await levelProblem(audio, span, levels),
    trimmedSamples: needs?.audio.trimSilence || needs?.audio.trimZeros ? trimmed!.samples.length : null,
    saturatedShare: needs && saturatedShare(needs, trimmed!.samples),
  };
}

function failureOf(error: unknown): DecodeFailure {
  const reason = audioReason(error);
  const { atSeconds } = error as AudioError;
  return atSeconds === undefined ? reason : { ...reason, span: { startSeconds: atSeconds, endSeconds: atSeconds } };
}

async function analyseSpans({
  spans,
  needs,
}: {
  spans: AudioSpan[];
  needs: RecipeNeeds | null;
}): Promise<StampedResult[]> {
  const results = [];
  const startedMs = performance.now();
  for (const span of spans) {
    results.push({ stamp: stampOf(span.path), result: await analyse(span, needs).catch(failureOf) });
    if (performance.now() - startedMs > TASK_MS) break;
  }
  return results;
}

export const auditTasks = { analyseSpans };
