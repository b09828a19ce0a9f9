// What augmentations do to a clip's length.
import { resampledCount } from '../audio/span.ts';
import { ownFrameCount, type FeaturePlan } from '../features/plan.ts';
import type { Recipe } from '../recipes/schema.ts';
import { planFor } from '../recipes/shapes.ts';
import { chainOf, valuesOf, type Draw, type Link } from './draw.ts';
import { extremesOf } from './spec.ts';

/** Speeds are whole numbers of thousandths, which makes each a ratio of two rates. */
export const SPEED_UNIT = 1000;

function mostShortening({ name, p, ranges }: Link): number {
  const range = name === 'stretch' ? ranges.max : name === 'speed' || name === 'tempo' ? ranges.factor : undefined;
  if (!range || p === 0) return 1;
  return Math.max(extremesOf(range)[1], p < 1 ? 1 : 0);
}

/** The most by which the recipe's augmentations can shorten a training clip, as a factor of 1 or more. */
export function fastestTempo({ augment }: Recipe): number {
  if (augment.length === 0) return 1;
  return Math.max(
    1,
    chainOf(augment).reduce((product, link) => product * mostShortening(link), 1),
  );
}

/** Whether a moment of the clip can end up at another time. */
export function movesTime({ name, p, ranges }: Link): boolean {
  if (p === 0) return false;
  return name === 'warp' ? extremesOf(ranges.warp_t!).some(Boolean) : ['speed', 'stretch', 'tempo'].includes(name);
}

export function samplesAfter(sampleCount: number, { name, applied, values }: Draw): number {
  if (applied && name === 'speed')
    return resampledCount(sampleCount, Math.round(values.factor! * SPEED_UNIT), SPEED_UNIT);
  return applied && name === 'stretch' ? Math.max(1, Math.trunc(sampleCount * values.factor!)) : sampleCount;
}

export function framesAfter(frames: number, draw: Draw, hopMs: number): number {
  if (!draw.applied || draw.name !== 'tempo' || frames === 0) return frames;
  const { factor, max_time: maxMs } = valuesOf<'tempo'>(draw);
  return Math.max(1, Math.min(Math.trunc(frames / factor + 1e-9), maxMs > 0 ? Math.trunc(maxMs / hopMs) : Infinity));
}

export const firstPlanOf = ({ features, audio }: Recipe) => features && planFor(features, audio.sampleRateHz);
export const hopMsOf = (plan: FeaturePlan) => (plan.hopSamples * 1000) / plan.sampleRateHz;

/**
 * `tempo` changes frames and not samples. This is the length of audio that would have as many frames, by which
 * manifests, shape files and limits stay true. `sampleCount` is after the steps on the waveform.
 */
export function samplesUnderTempo(sampleCount: number, draws: Draw[], plan: FeaturePlan | null): number {
  if (!plan) return sampleCount;
  const before = ownFrameCount(plan, sampleCount);
  const after = draws.reduce((frames, draw) => framesAfter(frames, draw, hopMsOf(plan)), before);
  return Math.max(0, sampleCount + (after - before) * plan.hopSamples);
}
