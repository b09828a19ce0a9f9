// The worker's side of an export. It encodes a few records into a parcel and reports their sizes; the engine then says
// where in which shard each belongs, and the worker writes them there. So every core fills the same shard, the
// bytes never cross between processes, and the result does not depend on how many workers there are.
import { closeSync, openSync, writeSync } from 'node:fs';
import { hubertCrop } from '../batching/crop.ts';
import { writeNpz } from '../formats/npz/write.ts';
import { writeTfrecordExample } from '../formats/tfrecord/write.ts';
import { deflatePiece, type Adler } from '../formats/tfrecord/zlib-stream.ts';
import { writeWebdatasetSample } from '../formats/webdataset/write.ts';
import type { Reason } from '../recipes/left-out.ts';
import { audioReason, cropToLength, featuresOf, loadTrimmed, randomFor, type Pass } from '../recipes/prepare.ts';
import type { Recipe } from '../recipes/schema.ts';
import { lengthProblem } from '../recipes/shapes.ts';
import { batchTensors } from './batch-tensors.ts';
import { ByteSink } from './byte-sink.ts';
import type { ClipOrder, Example } from './example.ts';
import type { ExportFormat, Store } from './options.ts';

/** A parcel closes after the record that takes it past this. Small enough to stay in the processor's cache. */
const PARCEL_BYTES = 4 << 20;

export interface EncodeSettings {
  recipe: Recipe;
  format: ExportFormat;
  store: Store;
  blankId: number;
}

/** What becomes one unit of a shard: a clip, or under npz a whole batch. */
export interface RecordOrder {
  clips: ClipOrder[];
  pass: Pass;
}

export interface EncodedRecord {
  bytes: number;
  /** For each clip, its samples as stored, or why it was left out. */
  outcomes: (number | Reason)[];
  adler?: Adler;
}

/** Bytes `start` to `end` of a parcel belong at `offset` in the file `path`. */
export interface Placement {
  path: string;
  offset: number;
  start: number;
  end: number;
}

const parcels = new Map<number, ByteSink>();
const spareSinks: ByteSink[] = [];
let nextParcel = 0;

export async function encodeParcel({ settings, orders }: { settings: EncodeSettings; orders: RecordOrder[] }) {
  const sink = spareSinks.pop() ?? new ByteSink();
  const records: EncodedRecord[] = [];
  for (const order of orders) {
    const start = sink.length;
    const outcomes = await (settings.format === 'npz' ? encodeBatch : encodeClip)(sink, order, settings);
    const record: EncodedRecord = { bytes: 0, outcomes };
    if (settings.format === 'tfrecord' && settings.recipe.shards.compression === 'zlib' && sink.length > start) {
      const { deflated, adler } = deflatePiece(sink.buffer.subarray(start, sink.length));
      sink.length = start;
      sink.append(deflated);
      record.adler = adler;
    }
    record.bytes = sink.length - start;
    records.push(record);
    if (sink.length >= PARCEL_BYTES) break;
  }
  parcels.set(nextParcel, sink);
  return { parcel: nextParcel++, records };
}

/** Also releases the parcel, so with no placements it discards it. */
export function writeParcel({ parcel, placements }: { parcel: number; placements: Placement[] }): void {
  const sink = parcels.get(parcel)!;
  parcels.delete(parcel);
  for (const { path, offset, start, end } of placements) {
    const file = openSync(path, 'r+');
    try {
      for (let at = start; at < end;) at += writeSync(file, sink.buffer, at, end - at, offset + at - start);
    } finally {
      closeSync(file);
    }
  }
  sink.length = 0;
  if (sink.buffer.length <= PARCEL_BYTES * 16) spareSinks.push(sink);
}

async function loadSamples(recipe: Recipe, clip: ClipOrder, pass: Pass): Promise<Float32Array | Reason> {
  try {
    const waveform = await loadTrimmed(recipe, clip.span);
    return (
      lengthProblem(recipe, waveform.samples.length, clip) ?? cropToLength(recipe, waveform, pass, clip.id).samples
    );
  } catch (error) {
    return audioReason(error);
  }
}

function exampleOf({ recipe, store }: EncodeSettings, clip: ClipOrder, samples: Float32Array): Example {
  return {
    clip,
    sampleRateHz: recipe.audio.sampleRateHz,
    sampleCount: samples.length,
    samples: store === 'features' ? null : samples,
    ...(store === 'audio' ? { features: null, secondFeatures: null } : featuresOf(recipe, samples)),
  };
}

async function encodeClip(
  sink: ByteSink,
  { clips, pass }: RecordOrder,
  settings: EncodeSettings,
): Promise<(number | Reason)[]> {
  const clip = clips[0];
  if (!clip) return [];
  const samples = await loadSamples(settings.recipe, clip, pass);
  if ('code' in samples) return [samples];
  // Read first: the features below may grow the kernels' memory.
  const sampleCount = samples.length;
  const example = exampleOf(settings, clip, samples);
  if (settings.format === 'tfrecord') writeTfrecordExample(sink, example, settings.recipe);
  else writeWebdatasetSample(sink, example);
  return [sampleCount];
}

async function encodeBatch(
  sink: ByteSink,
  { clips, pass }: RecordOrder,
  settings: EncodeSettings,
): Promise<(number | Reason)[]> {
  const { recipe } = settings;
  const loaded: (Float32Array | Reason)[] = [];
  for (const clip of clips) {
    const samples = await loadSamples(recipe, clip, pass);
    loaded.push('code' in samples ? samples : samples.slice());
  }
  const shortest = loaded.reduce(
    (least, samples) => ('code' in samples ? least : Math.min(least, samples.length)),
    Infinity,
  );

  const examples: Example[] = [];
  const outcomes = loaded.map((whole, index) => {
    if ('code' in whole) return whole;
    let [clip, samples] = [clips[index]!, whole];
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
    const example = exampleOf(settings, clip, samples);
    for (const matrix of [example.features, example.secondFeatures]) if (matrix) matrix.data = matrix.data.slice();
    examples.push(example);
    return samples.length;
  });
  if (examples.length > 0) writeNpz(sink, batchTensors(examples, recipe, settings.blankId));
  return outcomes;
}
