// What the inspector draws and plays. Runs in the foreground worker, with the same code that exports.
import { decodeMono, measureAudio, type AudioSpan } from '../audio/decode.ts';
import { wav16Bytes, writeWav16 } from '../audio/encode-wav.ts';
import { AudioError } from '../audio/errors.ts';
import { waveformPeaks } from '../audio/peaks.ts';
import { checkSpanLength, resampledCount, spanSamples } from '../audio/span.ts';
import { UserError } from '../errors.ts';
import { bytesOf } from '../export/byte-sink.ts';
import type { FeatureSettings } from '../features/settings.ts';
import { computeFeatures } from '../features/simd.ts';
import { displaySpectrogram } from '../features/spectrogram.ts';
import type { StoredFeatures } from '../formats/source.ts';
import { loadStoredFeatures } from '../formats/stored-features.ts';
import { cropToLength, loadTrimmed, type Pass } from '../recipes/prepare.ts';
import type { Recipe } from '../recipes/schema.ts';
import { planFor } from '../recipes/shapes.ts';
import { formatCount, secondsToSamples } from '../units.ts';
import { MOST_INSPECTED_SAMPLES } from './tiles.ts';

/** A canvas cannot be much wider. A longer clip shows every nth frame. */
const MOST_COLUMNS = 16_384;
const USUAL_HOP_SECONDS = 0.01;

/** Float32 values, time first: `columns` runs of `rows`, lowest row first. */
export interface Heatmap {
  data: Uint8Array;
  columns: number;
  rows: number;
  /** The left edge of the first column and the right edge of the last, in seconds into the clip. */
  startSeconds: number;
  endSeconds: number;
  /** "Spectrogram", "MFCC", "Log-mel". */
  title: string;
  /** "dB", or an empty string. */
  unit: string;
  /** The centre of each row, or null where rows are not frequencies. */
  rowCentresHz: number[] | null;
  /** The share of values that the recipe's upper limit flattened, where it has one. */
  saturated?: number;
}

interface UnderRecipe {
  id: string;
  span: AudioSpan;
  recipe: Recipe;
  pass: Pass;
}

const inspected = (span: AudioSpan): AudioSpan => ({ ...span, mostSamples: MOST_INSPECTED_SAMPLES, roams: true });

export async function clipAudio(span: AudioSpan): Promise<{ data: Uint8Array }> {
  const { samples, sampleRateHz } = await decodeMono(inspected(span));
  const data = new Uint8Array(wav16Bytes(samples.length));
  writeWav16(samples, sampleRateHz, data, 0);
  return { data };
}

export async function clipPeaks({ span, columns: wanted }: { span: AudioSpan; columns: number }) {
  const { samples, sampleRateHz } = await decodeMono(inspected(span));
  const seconds = samples.length / sampleRateHz;
  const { min, max } = waveformPeaks(samples, Math.min(wanted, samples.length));
  const both = new Float32Array(max.length * 2);
  both.set(max);
  both.set(min, max.length);
  const peak = both.reduce((largest, value) => Math.max(largest, Math.abs(value)), 0);
  return { data: bytesOf(both), columns: max.length, seconds, peak };
}

/** At the file's own rate, so the axis ends at half of it. */
export async function clipSpectrogram(request: {
  span: AudioSpan;
  startSeconds: number;
  endSeconds: number;
  columns: number;
}): Promise<Heatmap> {
  const { samples, sampleRateHz } = await decodeMono(inspected(request.span));
  const startSample = Math.min(samples.length - 1, secondsToSamples(request.startSeconds, sampleRateHz));
  const endSample = Math.max(
    startSample + 1,
    Math.min(samples.length, secondsToSamples(request.endSeconds, sampleRateHz)),
  );
  const { columns, bins, values } = displaySpectrogram(samples, sampleRateHz, {
    startSample,
    endSample,
    columns: request.columns,
  });
  return {
    data: bytesOf(values.slice()),
    columns,
    rows: bins,
    startSeconds: startSample / sampleRateHz,
    endSeconds: endSample / sampleRateHz,
    title: 'Spectrogram',
    unit: 'dB',
    rowCentresHz: Array.from({ length: bins }, (_, bin) => (bin * sampleRateHz) / 2 / (bins - 1)),
  };
}

export async function clipFeatures({
  id,
  span,
  recipe,
  pass,
  settings,
}: UnderRecipe & { settings: FeatureSettings }): Promise<Heatmap> {
  const { sampleRateHz } = recipe.audio;
  const plan = planFor(settings, sampleRateHz);
  const { samples, startSample } = cropToLength(recipe, await loadTrimmed(recipe, inspected(span)), pass, id);
  const sampleCount = samples.length;
  const { frames: allFrames, width, values } = computeFeatures(plan, samples);
  if (allFrames === 0)
    throw new UserError('bad-clip', `Its ${formatCount(sampleCount, 'sample')} do not fill one frame.`);

  // Frames that only pad the clip to a fixed length lie past the end of the time axis.
  const frames = Math.min(allFrames, Math.floor(sampleCount / plan.hopSamples) + 1);
  const { shown, columns, stride } = thinned(values, frames, width);
  const ceiling = settings.normalize === 'none' ? (settings.rescale?.max ?? null) : null;
  const leftEdge = startSample + plan.firstFrameCentreSample - plan.hopSamples / 2;
  return {
    data: bytesOf(shown),
    columns,
    rows: width,
    startSeconds: leftEdge / sampleRateHz,
    endSeconds: (leftEdge + columns * stride * plan.hopSamples) / sampleRateHz,
    title: { mfcc: 'MFCC', 'log-mel': 'Log-mel', spectrogram: 'Linear spectrogram' }[settings.type],
    unit:
      settings.type !== 'mfcc' && settings.log.unit === 'db' && !settings.rescale && settings.normalize === 'none'
        ? 'dB'
        : '',
    rowCentresHz: plan.bandCentresHz,
    saturated: ceiling === null ? undefined : shown.filter((value) => value >= ceiling).length / shown.length,
  };
}

/** The features that a dataset itself holds. Where it does not say their step, they are spread over the clip. */
export async function storedFeatures({
  stored,
  seconds,
}: {
  stored: StoredFeatures;
  seconds: number | null;
}): Promise<Heatmap> {
  const { frames, width, values } = await loadStoredFeatures(stored);
  if (frames === 0) throw new UserError('bad-clip', 'The stored features have no frames.');
  const { shown, columns, stride } = thinned(values, frames, width);
  const hopSeconds = stored.hopSeconds ?? (seconds === null ? USUAL_HOP_SECONDS : seconds / frames);
  const extent = { startSeconds: 0, endSeconds: columns * stride * hopSeconds };
  return {
    data: bytesOf(shown),
    columns,
    rows: width,
    ...extent,
    title: 'Stored features',
    unit: '',
    rowCentresHz: null,
  };
}

function thinned(values: Float32Array, frames: number, width: number) {
  const stride = Math.ceil(frames / MOST_COLUMNS);
  const columns = Math.ceil(frames / stride);
  const shown = new Float32Array(columns * width);
  for (let column = 0; column < columns; column++) {
    shown.set(values.subarray(column * stride * width, (column * stride + 1) * width), column * width);
  }
  return { shown, columns, stride };
}

/** The extent of a clip that is too long to look into, as if it needed no trimming. */
async function unreadExtent({ audio }: Recipe, span: AudioSpan) {
  const info = await measureAudio(span.path);
  const { sampleCount } = spanSamples(span, info);
  const count = resampledCount(sampleCount, info.sampleRateHz, audio.sampleRateHz);
  checkSpanLength(sampleCount, info.sampleRateHz);
  checkSpanLength(count, audio.sampleRateHz);
  return { clipSamples: count, trimmedSamples: count, startSample: 0, sampleCount: audio.cropSamples ?? count };
}

/** Where trimming and cropping leave the clip, in samples at the recipe's rate. */
export async function clipExtent({ id, span, recipe, pass }: UnderRecipe) {
  const trimmed = await loadTrimmed(recipe, inspected(span)).catch((error: unknown) => {
    if (error instanceof AudioError && error.code === 'too-long') return null;
    throw error;
  });
  if (!trimmed) return unreadExtent(recipe, span);
  const { samples, startSample } = cropToLength(recipe, trimmed, pass, id);
  return {
    clipSamples: trimmed.clipSamples,
    trimmedSamples: trimmed.samples.length,
    startSample,
    sampleCount: samples.length,
  };
}
