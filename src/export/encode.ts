// From a clip's file to a record's bytes. Runs in workers.
import { measureAudio } from '../audio/decode.ts';
import { copyableFile, encodeAudio } from '../audio/encode.ts';
import { isPlainlyAudible } from '../audit/signal/level-problem.ts';
import { loadOnce, loadOriginal, makeCopy, type Copy } from '../augment/copy.ts';
import { hubertCrop } from '../batching/crop.ts';
import type { GpuQueue } from '../features/gpu-queue.ts';
import type { Spectra } from '../features/simd.ts';
import type { TimeMap } from '../formats/word-times/words.ts';
import { clipWriters } from '../formats/writers.ts';
import { copyBytes } from '../kernels/memory.ts';
import { audioReason, type Reason } from '../recipes/left-out.ts';
import { cropToLength, featuresOf, queueFeatures, randomFor, type Pass } from '../recipes/prepare.ts';
import { lengthProblem } from '../recipes/shapes.ts';
import { formatDuration } from '../units.ts';
import { batchTensors } from './batch-tensors.ts';
import type { ClipOrder, Example } from './example.ts';
import type { ExportSettings, RecordOutput, Shard } from './writer.ts';

/** More than a segment may be cut by to fit its recording. */
const MOST_LOST_SECONDS = 0.2;

/** What becomes one unit of a shard: a clip, or under npz a whole batch. */
export interface RecordOrder {
  shard: Shard;
  pass: Pass;
  clips: ClipOrder[];
}

/** What became of a clip. `clipping` is for a copy that passed full scale, and `timeMap` for word times. */
export type Outcome = Reason | { sampleCount: number; note: unknown; clipping?: string; timeMap?: TimeMap };

/** A record whose clips have been decoded. Without a GPU it must be encoded before the next is loaded. */
export interface LoadedRecord {
  /** What the GPU has to finish first. */
  spectra: Spectra[];
  encode(output: RecordOutput): Promise<Outcome[]>;
}

interface Loaded {
  samples: Float32Array;
  /** The samples are all of the file's, as they are. */
  isWholeFile: boolean;
  copy?: Copy;
  timeMap?: TimeMap;
  spectra?: Spectra[];
}

function outOfKernelMemory(samples: Float32Array): Float32Array {
  const kept = new Float32Array(samples.length);
  copyBytes(samples, kept);
  return kept;
}

/** Hours may pass between a cluster's plan and its parts, and a file that shrinks meanwhile has lost some of its words. */
function cutSincePlanning(clip: ClipOrder, seconds: number): Reason | null {
  if (clip.seconds - seconds <= MOST_LOST_SECONDS) return null;
  const [before, now] = [formatDuration(clip.seconds), formatDuration(seconds)];
  return {
    code: 'duration-mismatch',
    message: `It lasted ${before} when the export was planned, and now lasts ${now}.`,
  };
}

async function loadWaveform(
  { recipe, augmenting }: ExportSettings,
  clip: ClipOrder,
  pass: Pass,
): Promise<Loaded | Reason> {
  try {
    const original = await (augmenting ? loadOnce : loadOriginal)(recipe, clip.span);
    const problem =
      cutSincePlanning(clip, original.clipSamples / recipe.audio.sampleRateHz) ??
      lengthProblem(recipe, original.samples.length, clip) ??
      original.problem;
    if (problem) return problem;
    const timeMapOf = ({ scale, startSample }: { scale: number; startSample: number }) => ({
      scale,
      offsetSeconds: (original.startSample * scale + startSample) / recipe.audio.sampleRateHz,
    });
    if (clip.copy) {
      const copy = await makeCopy(recipe, original.samples, clip.copy, pass.epoch, augmenting!);
      const timeMap = copy.timing ? timeMapOf(copy.timing) : undefined;
      return (
        lengthProblem(recipe, copy.judgedSamples, clip) ??
        copy.problem ?? { samples: copy.samples, isWholeFile: false, copy, timeMap }
      );
    }
    const { samples, startSample } = cropToLength(recipe, { samples: original.samples, startSample: 0 }, pass, clip.id);
    return {
      samples,
      isWholeFile: original.isWholeFile && samples.length === original.samples.length,
      timeMap: timeMapOf({ scale: 1, startSample }),
    };
  } catch (error) {
    return audioReason(error);
  }
}

function exampleOf({ recipe, store }: ExportSettings, clip: ClipOrder, { samples, copy, spectra }: Loaded): Example {
  const isCropped = recipe.audio.cropSamples !== null || recipe.batching.crop === 'shortest';
  return {
    clip,
    sampleRateHz: recipe.audio.sampleRateHz,
    sampleCount: copy && !isCropped ? copy.judgedSamples : samples.length,
    samples: store === 'features' ? null : samples,
    audio: null,
    ...(store === 'audio'
      ? { features: null, secondFeatures: null }
      : featuresOf(recipe, spectra ?? samples, copy?.edits)),
  };
}

function outcomeOf({ sampleCount }: Example, note: unknown, copy?: Copy): Outcome {
  return copy?.clipping ? { sampleCount, note, clipping: copy.clipping } : { sampleCount, note };
}

/** A whole 16-bit WAV file that is already as it should be. Any bytes are valid samples there, so it needs no decoding. */
async function plainCopy(clip: ClipOrder, { recipe, store, codec }: ExportSettings): Promise<Example | null> {
  const { span } = clip;
  const { sampleRateHz, trimSilence, trimZeros, cropSamples } = recipe.audio;
  const isWhole =
    span.startSeconds === 0 && span.durationSeconds === null && !trimSilence && !trimZeros && !cropSamples;
  if (span.gainDb !== undefined || span.unpacked || clip.copy) return null;
  if (store !== 'audio' || codec !== 'wav' || !isWhole || clip.encoding !== 'wav/pcm_s16le') return null;
  const info = await measureAudio(span.path).catch(() => null);
  if (info?.sampleRateHz !== sampleRateHz || lengthProblem(recipe, info.sampleCount, clip)) return null;
  if (cutSincePlanning(clip, info.sampleCount / sampleRateHz)) return null;
  const file = copyableFile(span.path, codec);
  if (!file || !isPlainlyAudible(file)) return null;
  return {
    clip,
    sampleRateHz,
    sampleCount: info.sampleCount,
    samples: null,
    audio: () => Promise.resolve(file),
    features: null,
    secondFeatures: null,
  };
}

export async function loadClipRecord(
  { shard, pass, clips }: RecordOrder,
  settings: ExportSettings,
  queue: GpuQueue | null,
): Promise<LoadedRecord> {
  const { recipe, store, codec } = settings;
  const writer = clipWriters[settings.format as keyof typeof clipWriters];
  const clip = clips[0]!;
  const write = async (output: RecordOutput, example: Example, { copy, timeMap }: Pick<Loaded, 'copy' | 'timeMap'>) => {
    const outcome = outcomeOf(example, (await writer.encode(output, example, shard, settings)) ?? null, copy);
    return [settings.wordTimes ? { ...outcome, timeMap } : outcome];
  };
  const leftOut = (reason: Reason) => ({ spectra: [], encode: () => Promise.resolve([reason]) });
  const plain = !writer.plainWav && (await plainCopy(clip, settings));
  if (plain)
    return { spectra: [], encode: (output) => write(output, plain, { timeMap: { scale: 1, offsetSeconds: 0 } }) };

  // Compressed audio is decoded even when it is copied, so that no damaged file reaches a trainer.
  const waveform = await loadWaveform(settings, clip, pass);
  if ('code' in waveform) return leftOut(waveform);
  if (queue) {
    try {
      waveform.spectra = await queueFeatures(queue, recipe, waveform.samples, waveform.copy?.edits);
    } catch (error) {
      return leftOut(audioReason(error));
    }
    // Other clips are decoded over these samples before this one's turn. For features alone, only their number is read.
    if (store === 'both') waveform.samples = outOfKernelMemory(waveform.samples);
  }
  return {
    spectra: waveform.spectra ?? [],
    async encode(output) {
      let example: Example;
      try {
        example = exampleOf(settings, clip, waveform);
      } catch (error) {
        return [audioReason(error)];
      }
      if (store !== 'features') {
        const mayCopy = waveform.isWholeFile && !(codec === 'wav' && writer.plainWav);
        example.audio = async () =>
          (mayCopy ? copyableFile(clip.span.path, codec) : null) ??
          encodeAudio(waveform.samples, example.sampleRateHz, codec);
      }
      return write(output, example, waveform);
    },
  };
}

export async function loadBatchRecord(
  { clips, pass }: RecordOrder,
  settings: ExportSettings,
  queue: GpuQueue | null,
): Promise<LoadedRecord> {
  const { recipe } = settings;
  const items: { clip: ClipOrder; waveform: Loaded }[] = [];
  const reasons: (Reason | null)[] = [];
  for (const clip of clips) {
    const waveform = await loadWaveform(settings, clip, pass);
    reasons.push('code' in waveform ? waveform : null);
    if (!('code' in waveform))
      items.push({ clip, waveform: { ...waveform, samples: outOfKernelMemory(waveform.samples) } });
  }
  const shortest = items.reduce((least, { waveform }) => Math.min(least, waveform.samples.length), Infinity);

  for (const item of items) {
    const { clip, waveform } = item;
    if (recipe.batching.crop === 'shortest') {
      const { windowSamples = 1, hopSamples = 1 } = recipe.frameLabels ?? {};
      const random = recipe.batching.randomCrop ? randomFor(recipe, pass, clip.id) : null;
      const crop = hubertCrop({
        sampleCount: waveform.samples.length,
        targetSamples: shortest,
        windowSamples,
        hopSamples,
        random,
      });
      waveform.samples = waveform.samples.subarray(crop.startSample, crop.startSample + crop.sampleCount);
      item.clip = {
        ...clip,
        tokens: Array.from(clip.tokens).slice(crop.firstLabel, crop.firstLabel + crop.labelCount),
      };
    }
    if (queue) waveform.spectra = await queueFeatures(queue, recipe, waveform.samples, waveform.copy?.edits);
  }

  return {
    spectra: items.flatMap(({ waveform }) => waveform.spectra ?? []),
    async encode(output) {
      const examples = items.map(({ clip, waveform }) => {
        const example = exampleOf(settings, clip, waveform);
        for (const matrix of [example.features, example.secondFeatures])
          if (matrix) matrix.data = outOfKernelMemory(matrix.data);
        return example;
      });
      // Loading the zip library would cost every other export a hundredth of a second.
      const { writeNpz } = await import('../formats/npz/archive.ts');
      if (examples.length > 0) writeNpz(output.stream('batch'), batchTensors(examples, recipe, settings.blankId));
      const written = examples.map((example, at) => outcomeOf(example, null, items[at]!.waveform.copy));
      return reasons.map((reason) => reason ?? written.shift()!);
    },
  };
}
