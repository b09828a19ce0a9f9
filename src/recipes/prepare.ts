// A clip's way from its file to the model's input. Runs in workers; arrays may be views that the next call reuses.
import { loadClip, type AudioSpan, type LoadedClip } from '../audio/decode.ts';
import type { ChannelWatcher } from '../audio/source.ts';
import { trimSilence } from '../audio/trim.ts';
import { fixedCrop } from '../batching/crop.ts';
import type { GpuQueue } from '../features/gpu-queue.ts';
import {
  computeFeatures,
  finishFeatures,
  type Features,
  type Spectra,
  type SpectrogramEdit,
} from '../features/simd.ts';
import { seededRandom } from '../random.ts';
import { audioReason, type Reason } from './left-out.ts';
import type { Recipe } from './schema.ts';
import { planFor } from './shapes.ts';

/** Below this, a sample would be zero in a 16-bit file. */
const DIGITAL_SILENCE = 0.5 / 32768;

export interface Waveform {
  samples: Float32Array;
  /** Where `samples[0]` lies in the clip, at the recipe's rate. Negative when padding comes first. */
  startSample: number;
}

/** Row-major float32. */
export interface Matrix {
  data: Float32Array;
  shape: [rows: number, columns: number];
}

/** Which pass over the data this is, for random choices. Evaluation makes none. */
export interface Pass {
  epoch: number;
  evaluation: boolean;
}

/** What augmentations do on the way. Second features get the same spectrogram, but only the first are changed after. */
export interface FeatureEdits {
  spectrogram?: SpectrogramEdit;
  /** In place. */
  features?: (features: Features) => void;
}

/** Mono, at the recipe's rate, trimmed. */
export async function loadTrimmed(
  { audio }: Pick<Recipe, 'audio'>,
  span: AudioSpan,
  watch?: ChannelWatcher,
): Promise<Waveform & LoadedClip & { clipSamples: number }> {
  const { samples, ...loaded } = await loadClip(span, audio.sampleRateHz, watch);
  let { startSample, endSample } = audio.trimSilence
    ? trimSilence(samples, audio.trimSilence)
    : { startSample: 0, endSample: samples.length };
  if (audio.trimZeros) {
    while (startSample < endSample && Math.abs(samples[startSample]!) < DIGITAL_SILENCE) startSample++;
    while (startSample < endSample && Math.abs(samples[endSample - 1]!) < DIGITAL_SILENCE) endSample--;
  }
  return { samples: samples.subarray(startSample, endSample), startSample, clipSamples: samples.length, ...loaded };
}

export function randomFor({ seed }: Recipe, { epoch, evaluation }: Pass, id: string): (() => number) | null {
  return evaluation ? null : seededRandom(seed, epoch, id, 'crop');
}

export function cropToLength(recipe: Recipe, waveform: Waveform, pass: Pass, id: string): Waveform {
  const lengthSamples = recipe.audio.cropSamples;
  if (lengthSamples === null) return waveform;
  const crop = fixedCrop({ sampleCount: waveform.samples.length, lengthSamples, random: randomFor(recipe, pass, id) });
  const samples = new Float32Array(lengthSamples);
  samples.set(waveform.samples.subarray(crop.startSample, crop.startSample + crop.sampleCount), crop.padBefore);
  return { samples, startSample: waveform.startSample + crop.startSample - crop.padBefore };
}

/** Hands a clip to a GPU. Once the queue has been waited for, `featuresOf` takes the result in place of the samples. */
export async function queueFeatures(
  queue: GpuQueue,
  { features, secondFeatures, audio }: Recipe,
  samples: Float32Array,
  edits: FeatureEdits = {},
): Promise<Spectra[]> {
  const queued = [];
  for (const settings of [features, secondFeatures])
    if (settings) queued.push(await queue.add(planFor(settings, audio.sampleRateHz), samples, !!edits.spectrogram));
  return queued;
}

/** The recipe's features, time first, reduced if it says so. */
export function featuresOf(
  recipe: Recipe,
  source: Float32Array | Spectra[],
  edits: FeatureEdits = {},
): { features: Matrix | null; secondFeatures: Matrix | null } {
  const { factor, mode } = recipe.reduction ?? { factor: 1, mode: 'reshape' };
  let taken = 0;
  const compute = (settings: Recipe['features'], mustOwn: boolean, edit?: FeatureEdits['features']): Matrix | null => {
    if (!settings) return null;
    const plan = planFor(settings, recipe.audio.sampleRateHz);
    const { frames, width, values } = Array.isArray(source)
      ? finishFeatures(plan, source[taken++]!, edits.spectrogram)
      : computeFeatures(plan, source, edits.spectrogram);
    edit?.({ frames, width, values });
    const rows = Math.ceil(frames / factor) * factor;
    if (rows === frames && !mustOwn) return { data: values, shape: [rows, width] };
    const data = new Float32Array(rows * width);
    data.set(values);
    return { data, shape: [rows, width] };
  };
  const first = compute(recipe.features, recipe.secondFeatures !== null, edits.features);
  const secondFeatures = compute(recipe.secondFeatures, false);
  if (!first || factor === 1) return { features: first, secondFeatures };

  const [groups, width] = [first.shape[0] / factor, first.shape[1]];
  if (mode === 'reshape') return { features: { data: first.data, shape: [groups, width * factor] }, secondFeatures };
  for (let group = 1; group < groups; group++)
    first.data.copyWithin(group * width, group * factor * width, (group * factor + 1) * width);
  return { features: { data: first.data.subarray(0, groups * width), shape: [groups, width] }, secondFeatures };
}

/** Computes a few seconds of features for nothing, so that their tables are built and their kernels compiled. */
export function rehearse(recipe: Recipe): void {
  for (let round = 0; round < 4; round++) featuresOf(recipe, new Float32Array(recipe.audio.sampleRateHz * 2));
}

export async function trimmedLengths({
  recipe,
  spans,
}: {
  recipe: Recipe;
  spans: AudioSpan[];
}): Promise<(number | Reason)[]> {
  const lengths = [];
  for (const span of spans)
    lengths.push(await loadTrimmed(recipe, span).then(({ samples }) => samples.length, audioReason));
  return lengths;
}
