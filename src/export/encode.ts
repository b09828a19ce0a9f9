// From a clip's file to a record's bytes. Runs in workers.
import { measureAudio } from '../audio/decode.ts';
import { copyableFile, encodeAudio } from '../audio/encode.ts';
import { isPlainlyAudible } from '../audit/signal/level-problem.ts';
import { loadOnce, loadOriginal, makeCopy, type Copy } from '../augment/copy.ts';
import { hubertCrop } from '../batching/crop.ts';
import type { TimeMap } from '../formats/word-times/words.ts';
import { clipWriters } from '../formats/writers.ts';
import { audioReason, type Reason } from '../recipes/left-out.ts';
import { cropToLength, featuresOf, randomFor, type Pass } from '../recipes/prepare.ts';
import { lengthProblem } from '../recipes/shapes.ts';
import { batchTensors } from './batch-tensors.ts';
import type { ClipOrder, Example } from './example.ts';
import type { ExportSettings, RecordOutput, Shard } from './writer.ts';

/** What becomes one unit of a shard: a clip, or under npz a whole batch. */
export interface RecordOrder {
  shard: Shard;
  pass: Pass;
  clips: ClipOrder[];
}

/** What became of a clip. `clipping` is for a copy that passed full scale, and `timeMap` for word times. */
export type Outcome = Reason | { sampleCount: number; note: unknown; clipping?: string; timeMap?: TimeMap };

interface Loaded {
  samples: Float32Array;
  /** The samples are all of the file's, as they are. */
  isWholeFile: boolean;
  copy?: Copy;
  timeMap?: TimeMap;
}

async function loadWaveform(
  { recipe, augmenting }: ExportSettings,
  clip: ClipOrder,
  pass: Pass,
): Promise<Loaded | Reason> {
  try {
    const original = await (augmenting ? loadOnce : loadOriginal)(recipe, clip.span);
    const problem = lengthProblem(recipe, original.samples.length, clip) ?? original.problem;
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

function exampleOf({ recipe, store }: ExportSettings, clip: ClipOrder, { samples, copy }: Loaded): Example {
  const isCropped = recipe.audio.cropSamples !== null || recipe.batching.crop === 'shortest';
  return {
    clip,
    sampleRateHz: recipe.audio.sampleRateHz,
    sampleCount: copy && !isCropped ? copy.judgedSamples : samples.length,
    samples: store === 'features' ? null : samples,
    audio: null,
    ...(store === 'audio' ? { features: null, secondFeatures: null } : featuresOf(recipe, samples, copy?.edits)),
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
  if (span.gainDb !== undefined || clip.copy) return null;
  if (store !== 'audio' || codec !== 'wav' || !isWhole || clip.encoding !== 'wav/pcm_s16le') return null;
  const info = await measureAudio(span.path).catch(() => null);
  if (info?.sampleRateHz !== sampleRateHz || lengthProblem(recipe, info.sampleCount, clip)) return null;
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

export async function encodeClip(
  output: RecordOutput,
  { shard, pass, clips }: RecordOrder,
  settings: ExportSettings,
): Promise<Outcome[]> {
  const { store, codec } = settings;
  const writer = clipWriters[settings.format as keyof typeof clipWriters];
  const clip = clips[0]!;
  const write = async (example: Example, { copy, timeMap }: Pick<Loaded, 'copy' | 'timeMap'>): Promise<Outcome[]> => {
    const outcome = outcomeOf(example, (await writer.encode(output, example, shard, settings)) ?? null, copy);
    return [settings.wordTimes ? { ...outcome, timeMap } : outcome];
  };
  const plain = !writer.plainWav && (await plainCopy(clip, settings));
  if (plain) return write(plain, { timeMap: { scale: 1, offsetSeconds: 0 } });

  // Compressed audio is decoded even when it is copied, so that no damaged file reaches a trainer.
  const waveform = await loadWaveform(settings, clip, pass);
  if ('code' in waveform) return [waveform];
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
  return write(example, waveform);
}

export async function encodeBatch(
  output: RecordOutput,
  { clips, pass }: RecordOrder,
  settings: ExportSettings,
): Promise<Outcome[]> {
  const { recipe } = settings;
  const loaded: (Loaded | Reason)[] = [];
  for (const clip of clips) {
    const waveform = await loadWaveform(settings, clip, pass);
    loaded.push('code' in waveform ? waveform : { ...waveform, samples: waveform.samples.slice() });
  }
  const shortest = loaded.reduce(
    (least, each) => ('code' in each ? least : Math.min(least, each.samples.length)),
    Infinity,
  );

  const examples: Example[] = [];
  const outcomes = loaded.map((whole, index) => {
    if ('code' in whole) return whole;
    let [clip, samples] = [clips[index]!, whole.samples];
    if (recipe.batching.crop === 'shortest') {
      const { windowSamples = 1, hopSamples = 1 } = recipe.frameLabels ?? {};
      const random = recipe.batching.randomCrop ? randomFor(recipe, pass, clip.id) : null;
      const crop = hubertCrop({
        sampleCount: samples.length,
        targetSamples: shortest,
        windowSamples,
        hopSamples,
        random,
      });
      samples = samples.subarray(crop.startSample, crop.startSample + crop.sampleCount);
      clip = { ...clip, tokens: Array.from(clip.tokens).slice(crop.firstLabel, crop.firstLabel + crop.labelCount) };
    }
    const example = exampleOf(settings, clip, { ...whole, samples });
    for (const matrix of [example.features, example.secondFeatures]) if (matrix) matrix.data = matrix.data.slice();
    examples.push(example);
    return outcomeOf(example, null, whole.copy);
  });
  // Loading the zip library would cost every other export a hundredth of a second.
  const { writeNpz } = await import('../formats/npz/archive.ts');
  if (examples.length > 0) writeNpz(output.stream('batch'), batchTensors(examples, recipe, settings.blankId));
  return outcomes;
}
