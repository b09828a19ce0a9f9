// What the Augment view draws and plays, and what the `augment` command writes.
import type { AudioSpan } from '../audio/decode.ts';
import { encodeAudio } from '../audio/encode.ts';
import { UserError } from '../errors.ts';
import { ByteSink, bytesOf } from '../export/byte-sink.ts';
import type { AudioCodec } from '../export/options.ts';
import { ownFrameCount } from '../features/plan.ts';
import { featurePresets } from '../features/presets.ts';
import type { Features, SpectrogramEdit } from '../features/simd.ts';
import { inDecibels } from '../features/spectrogram.ts';
import { kernels } from '../kernels/kernels.ts';
import { Scratch } from '../kernels/memory.ts';
import { cropToLength, featuresOf } from '../recipes/prepare.ts';
import type { Recipe } from '../recipes/schema.ts';
import { ctcProblem, inputLength, lengthProblem, type TokenDemands } from '../recipes/shapes.ts';
import { formatCount } from '../units.ts';
import { loadOnce, makeCopy, type Augmenting, type Copy, type CopyOf, type Original } from './copy.ts';
import type { Draw } from './draw.ts';
import { resynthesise } from './resynthesis.ts';
import { checkPreviewLength } from './rules.ts';
import { peakOf, samplesIn } from './signal.ts';
import { fastestTempo, firstPlanOf } from './tempo.ts';

export interface CopyTask {
  recipe: Recipe;
  span: AudioSpan;
  /** Number 0 is the original. */
  copy: CopyOf;
  epoch: number;
  augmenting: Augmenting;
  /** Null for a clip whose tokens are not known. `ctcFrames` is set even if the recipe is not for CTC. */
  demands: TokenDemands | null;
}

export interface DrawWarning {
  code: 'clips' | 'too-few-frames' | 'left-out';
  message: string;
}

export interface Drawn {
  /** In the order in which they ran. */
  draws: Draw[];
  warnings: DrawWarning[];
  sampleRateHz: number;
  /** What it lasts for the model, which `tempo` changes. */
  seconds: number;
  /** The spectrogram was changed, so only resynthesis can make that heard. */
  needsResynthesis: boolean;
}

/** Float32 values, time first, as in a `Heatmap`. */
export interface Picture {
  columns: number;
  rows: number;
  startSeconds: number;
  endSeconds: number;
}

export interface CopyPreview extends Drawn {
  /** Float32: the samples, then the spectrogram in dB, then the features. */
  data: Uint8Array;
  /** 0 in a thumbnail. */
  sampleCount: number;
  peak: number;
  spectrogram: Picture;
  features: Picture & { type: NonNullable<Recipe['features']>['type']; rowCentresHz: number[] | null };
}

/** A recipe of waveforms is shown with the same features as in the inspector. */
function withFeatures(recipe: Recipe): Recipe & { features: NonNullable<Recipe['features']> } {
  return { ...recipe, features: recipe.features ?? featurePresets['log-mel'], secondFeatures: null, reduction: null };
}

function warningsOf(
  { recipe, demands }: CopyTask,
  original: Original,
  { judgedSamples, clipping, problem: ofLevel }: Copy,
): DrawWarning[] {
  const warnings: DrawWarning[] = clipping ? [{ code: 'clips', message: clipping }] : [];
  const needs = demands ?? { tokenCount: 0, ctcFrames: 0, labelCount: 0 };
  const ofCopy = lengthProblem(recipe, judgedSamples, needs) ?? ofLevel;
  const ofClip = lengthProblem(recipe, original.samples.length, needs, fastestTempo(recipe)) ?? original.problem;
  const problem = ofCopy ?? ofClip;
  if (problem) {
    const code = problem.code === 'too-few-frames' ? problem.code : 'left-out';
    const lost = ofClip ? 'the clip and all its copies' : 'this copy';
    return [...warnings, { code, message: `${problem.message} An export leaves out ${lost}.` }];
  }
  const forCtc = { ...withFeatures(recipe), limits: { ...recipe.limits, ctc: true } };
  const tooFew = demands && ctcProblem(forCtc, inputLength(forCtc, judgedSamples), demands);
  return tooFew ? [...warnings, { code: 'too-few-frames', message: tooFew.message }] : warnings;
}

async function render(task: CopyTask, { isPreview = false } = {}): Promise<Copy & { drawn: Drawn }> {
  const recipe = withFeatures(task.recipe);
  const { sampleRateHz, cropSamples } = recipe.audio;
  const original = await loadOnce(recipe, task.span);
  const { samples } = original;
  if (samples.length === 0) throw new UserError('bad-clip', 'Nothing is left once silence is trimmed.');
  if (isPreview) checkPreviewLength(samples.length / sampleRateHz);
  const pass = { epoch: task.epoch, evaluation: false };
  const copy: Copy =
    task.copy.number > 0
      ? await makeCopy(recipe, samples, task.copy, task.epoch, task.augmenting)
      : {
          samples: cropToLength(recipe, { samples, startSample: 0 }, pass, task.copy.of).samples,
          judgedSamples: samples.length,
          edits: {},
          draws: [],
          timing: null,
          clipping: null,
          problem: null,
        };
  const drawn = {
    draws: copy.draws,
    warnings: warningsOf(task, original, copy),
    sampleRateHz,
    seconds: (cropSamples ?? copy.judgedSamples) / sampleRateHz,
    needsResynthesis: copy.edits.spectrogram !== undefined,
  };
  return { ...copy, drawn };
}

function heard({ recipe }: CopyTask, { samples, edits }: Copy): Float32Array {
  if (!edits.spectrogram) return samples;
  return resynthesise(samples, withFeatures(recipe).features, recipe.audio.sampleRateHz, edits.spectrogram);
}

const poolingRoom = new Scratch();

/** Means of runs of frames, so that a narrow mask still shows. `values` is in kernel memory. */
function pooled({ frames, width, values }: Features, mostColumns: number) {
  const stride = Math.ceil(frames / mostColumns);
  const columns = Math.ceil(frames / stride);
  if (stride === 1) return { stride, columns, values: values.slice(0, frames * width) };
  const means = samplesIn(poolingRoom, columns * width).fill(0);
  for (let frame = 0; frame < frames; frame++) {
    const column = Math.floor(frame / stride);
    const share = 1 / Math.min(stride, frames - column * stride);
    kernels().mixInto(means.byteOffset + column * width * 4, values.byteOffset + frame * width * 4, width, share);
  }
  return { stride, columns, values: means.slice() };
}

/** Both pictures have the model's own frames, so they show the very cells that were changed. */
async function previewCopy(task: CopyTask & { columns: number; withSamples: boolean }): Promise<CopyPreview> {
  const { samples, edits, judgedSamples, drawn } = await render(task, { isPreview: true });
  const recipe = withFeatures(task.recipe);
  const plan = firstPlanOf(recipe)!;
  if (ownFrameCount(plan, samples.length) === 0)
    throw new UserError('bad-clip', `Its ${formatCount(samples.length, 'sample')} do not fill one frame.`);

  let spectrogram!: ReturnType<typeof pooled>;
  const watched: SpectrogramEdit = (plain) => {
    const powers = edits.spectrogram?.(plain) ?? plain;
    spectrogram = pooled(inDecibels(plan, powers), task.columns);
    return powers;
  };
  const { data: values, shape } = featuresOf(recipe, samples, { ...edits, spectrogram: watched }).features!;
  const frames = Math.min(shape[0], Math.max(1, ownFrameCount(plan, recipe.audio.cropSamples ?? judgedSamples)));
  const features = pooled({ frames, width: plan.width, values }, task.columns);

  const leftEdge = plan.firstFrameCentreSample - plan.hopSamples / 2;
  const pictureOf = ({ columns, stride }: typeof features, rows: number): Picture => ({
    columns,
    rows,
    startSeconds: leftEdge / plan.sampleRateHz,
    endSeconds: (leftEdge + columns * stride * plan.hopSamples) / plan.sampleRateHz,
  });
  const sent = samples.subarray(0, task.withSamples ? samples.length : 0);
  return {
    ...drawn,
    data: Buffer.concat([sent, spectrogram.values, features.values].map(bytesOf)),
    sampleCount: sent.length,
    peak: peakOf(samples),
    spectrogram: pictureOf(spectrogram, plan.fftSize / 2 + 1),
    features: { ...pictureOf(features, plan.width), type: recipe.features.type, rowCentresHz: plan.bandCentresHz },
  };
}

/** Float32 samples. */
async function resynthesiseCopy(task: CopyTask): Promise<{ data: Uint8Array; sampleRateHz: number }> {
  const copy = await render(task, { isPreview: true });
  return { data: bytesOf(heard(task, copy).slice()), sampleRateHz: copy.drawn.sampleRateHz };
}

/** A whole audio file. */
async function encodeCopy(task: CopyTask & { codec: AudioCodec }): Promise<Drawn & { data: Uint8Array }> {
  const copy = await render(task);
  const sink = new ByteSink();
  sink.append(await encodeAudio(heard(task, copy), copy.drawn.sampleRateHz, task.codec));
  return { ...copy.drawn, data: sink.buffer.subarray(0, sink.length) };
}

/** What the model gets: the recipe's features, or without any the samples. */
async function modelInputOfCopy(task: CopyTask): Promise<Drawn & { data: Float32Array; shape: number[] }> {
  const { samples, edits, drawn } = await render(task);
  const { data, shape } = featuresOf(task.recipe, samples, edits).features ?? {
    data: samples,
    shape: [samples.length],
  };
  return { ...drawn, data: data.slice(), shape };
}

export const augmentTasks = { previewCopy, resynthesiseCopy, encodeCopy, modelInputOfCopy };
