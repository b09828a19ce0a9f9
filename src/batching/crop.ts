import { UserError } from '../errors.ts';
import { randomBelow, type Random } from '../random.ts';
import { formatCount, formatNumber } from '../units.ts';

/** The model's receptive field and stride: 400 and 320 samples for HuBERT at 16 kHz. */
interface Framing {
  windowSamples: number;
  hopSamples: number;
}

export interface HubertCrop {
  startSample: number;
  sampleCount: number;
  /** Counted after downsampling. */
  firstLabel: number;
  labelCount: number;
}

export interface FixedCrop {
  startSample: number;
  sampleCount: number;
  /** Zeros to put on each side, to make up the length. */
  padBefore: number;
  padAfter: number;
}

/** How many frames, and so how many labels, the model makes of this many samples. */
function labelFrames(sampleCount: number, { windowSamples, hopSamples }: Framing): number {
  return Math.max(0, Math.floor((sampleCount - windowSamples) / hopSamples) + 1);
}

/**
 * The part of a clip, and of its frame labels, that a batch of `targetSamples` keeps. A random crop starts on a label's
 * first sample, so audio and labels stay aligned; without `random` it starts at 0. A shorter clip is kept whole.
 */
export function hubertCrop(
  clip: Framing & { sampleCount: number; targetSamples: number; random: Random | null },
): HubertCrop {
  const sampleCount = Math.min(clip.sampleCount, clip.targetSamples);
  if (sampleCount < clip.windowSamples) throw new UserError('bad-clip', tooShort(sampleCount, clip));
  const lastStart = Math.floor((clip.sampleCount - sampleCount) / clip.hopSamples);
  const firstLabel = clip.random ? randomBelow(lastStart + 1, clip.random) : 0;
  return {
    startSample: firstLabel * clip.hopSamples,
    sampleCount,
    firstLabel,
    labelCount: labelFrames(sampleCount, clip),
  };
}

/** Labels 0, d, 2d and so on, in the kind of array that they came in. */
export function downsampleLabels<Labels extends { filter(keep: (label: unknown, at: number) => boolean): unknown }>(
  labels: Labels,
  downsampling: number,
): Labels {
  return labels.filter((_, at) => at % downsampling === 0) as Labels;
}

/**
 * Why a clip's labels do not fit its audio, or null if they do. `labelCount` is before downsampling. One label more or
 * fewer than the model has frames is accepted, since the tools that make labels differ in how they frame a clip's end.
 */
export function frameLabelProblem(
  clip: Framing & { sampleCount: number; labelCount: number; downsampling: number },
): string | null {
  const { sampleCount, labelCount, downsampling } = clip;
  const frames = labelFrames(sampleCount, clip);
  if (frames === 0) return tooShort(sampleCount, clip);
  const keptWith = (step: number) => Math.ceil(labelCount / step);
  const fitsWith = (step: number) => labelCount > 0 && Math.abs(keptWith(step) - frames) <= 1;
  if (fitsWith(downsampling)) return null;

  const kept =
    downsampling > 1 ? ` (${formatNumber(keptWith(downsampling))} after downsampling by ${downsampling})` : '';
  const likely = Math.max(1, Math.round(labelCount / frames));
  const advice = fitsWith(likely) ? ` A label downsampling of ${likely} would fit.` : '';
  return `The clip has ${formatCount(labelCount, 'label')}${kept}, but its audio makes ${formatCount(frames, 'frame')}.${advice}`;
}

/**
 * Exactly `lengthSamples` of a clip: from anywhere in it with `random`, else from its centre. A shorter clip is kept
 * whole and placed among zeros in the same way.
 */
export function fixedCrop(clip: { sampleCount: number; lengthSamples: number; random: Random | null }): FixedCrop {
  const { sampleCount, lengthSamples, random } = clip;
  const slack = Math.abs(sampleCount - lengthSamples);
  const offset = random ? randomBelow(slack + 1, random) : Math.floor(slack / 2);
  return sampleCount >= lengthSamples
    ? { startSample: offset, sampleCount: lengthSamples, padBefore: 0, padAfter: 0 }
    : { startSample: 0, sampleCount, padBefore: offset, padAfter: slack - offset };
}

function tooShort(sampleCount: number, { windowSamples }: Framing): string {
  return `Audio of ${formatCount(sampleCount, 'sample')} is shorter than one frame of ${formatNumber(windowSamples)}, so it has no labels.`;
}
