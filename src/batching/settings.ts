import * as z from 'zod';

export const samplers = [
  'in-order',
  'random',
  'duration',
  'text-length',
  'unsorted',
  'sorted',
  'folded',
  'length',
  'numel',
  'buckets',
  'segments',
] as const;

export type Sampler = (typeof samplers)[number];

const positive = z.int().min(1);
const direction = z.enum(['ascending', 'descending']);

/** Tells a form which samplers read a setting. The others ignore it. */
const onlyFor = (...names: Sampler[]) => ({ samplers: names });

/** A setting with a default, a description and, where it has them, the samplers that read it. */
function setting<Type extends z.ZodType>(type: z.ZodDefault<Type>, description: string, scope = {}) {
  return type.describe(description).meta(scope);
}

export const batchingSchema = z.strictObject({
  sampler: setting(z.enum(samplers).default('random'), 'How clips are ordered and cut into batches.'),
  batchSize: setting(
    positive.default(32),
    'Clips in a batch. Unsorted and sorted spread the remainder, so a batch can be larger; folded shrinks it for long clips.',
    onlyFor('in-order', 'random', 'duration', 'text-length', 'unsorted', 'sorted', 'folded', 'segments'),
  ),
  dropLast: setting(z.boolean().default(false), 'Leave out a last batch that is not full. Evaluation keeps it.'),
  limit: setting(positive.nullable().default(null), 'Use only this many clips. Empty uses them all.'),
  limitTo: setting(
    z.enum(['first', 'random']).default('first'),
    'Which clips the limit keeps: the first in order, or a random subset that is the same in every epoch.',
  ),
  reverse: setting(z.boolean().default(false), 'Start with the longest clips.', onlyFor('duration')),

  outlierSeconds: setting(
    z.number().positive().default(10),
    'Longer clips are outliers, and come last in batches of their own.',
    onlyFor('segments'),
  ),
  outlierBatchSize: setting(positive.default(1), 'Clips in a batch of outliers.', onlyFor('segments')),

  maxSeconds: setting(
    z.number().positive().default(300),
    'The most audio in a batch, padding included: clips × the longest clip, in seconds.',
    onlyFor('buckets'),
  ),
  bucketCount: setting(
    z.int().min(1).max(100).default(10),
    'How many duration buckets to plan, when no edges are given.',
    onlyFor('buckets'),
  ),
  bucketEdgesSeconds: setting(
    z.array(z.number().positive()).max(999).nullable().default(null),
    'The longest duration of each bucket but the last, rising. Empty plans the edges with the least padding.',
    onlyFor('buckets'),
  ),
  bucketOvershoot: setting(
    z.boolean().default(false),
    'Close batches exactly as Lhotse and NeMo do: a long clip can then take its batch past maxSeconds.',
    onlyFor('buckets'),
  ),

  batchBins: setting(
    positive.default(1_000_000),
    'The cost at which a batch closes: clips × (frames + tokens), which numel multiplies by feature width and vocabulary size.',
    onlyFor('length', 'numel'),
  ),
  hardCap: setting(
    z.boolean().default(false),
    'Close a batch before its padded cost passes batchBins. ESPnet closes it one clip after.',
    onlyFor('length', 'numel'),
  ),
  foldFrames: setting(
    positive.default(800),
    'Each multiple of this many frames (samples, for waveforms) divides the batch size further.',
    onlyFor('folded'),
  ),
  foldTokens: setting(
    positive.default(150),
    'Each multiple of this many tokens divides the batch size further.',
    onlyFor('folded'),
  ),
  minBatchSize: setting(
    positive.default(1),
    'The fewest clips in a batch, usually the number of GPUs.',
    onlyFor('folded', 'length', 'numel'),
  ),
  sortInBatch: setting(
    direction.default('descending'),
    'The order of clips within a batch, by length.',
    onlyFor('sorted', 'folded', 'length', 'numel'),
  ),
  sortBatches: setting(
    direction.default('descending'),
    'The order of batches by length, before any shuffling.',
    onlyFor('sorted', 'folded', 'length', 'numel'),
  ),

  shuffleClips: setting(
    z.boolean().default(false),
    'Shuffle the clips once, then through a buffer on each pass.',
    onlyFor('in-order'),
  ),
  clipBuffer: setting(positive.default(10_000), 'Clips in the shuffle buffer.', onlyFor('in-order')),
  repeat: setting(
    z.boolean().default(false),
    'Run batches across the end of a pass, so that all are full. An epoch is clips ÷ batch size steps, rounded down with dropLast and else up.',
    onlyFor('in-order', 'random'),
  ),

  shuffleBatches: setting(z.boolean().default(false), 'Shuffle whole batches each epoch. Their clips stay together.'),
  shuffleStartEpoch: setting(z.int().min(0).default(0), 'The first epoch whose batches are shuffled, counted from 0.'),
  batchBuffer: setting(
    positive.nullable().default(null),
    'Batches in the shuffle buffer. Empty shuffles the whole epoch.',
  ),

  padToFrames: setting(
    positive.nullable().default(null),
    "Pad every input to this many frames (samples, for waveforms). Empty pads to the batch's longest.",
  ),
  padToTokens: setting(
    positive.nullable().default(null),
    "Pad every text to this many tokens. Empty pads to the batch's longest.",
  ),
  crop: setting(
    z.enum(['none', 'shortest']).default('none'),
    "Instead of padding, cut every clip and its frame labels to the batch's shortest, as HuBERT does.",
  ),
  randomCrop: setting(z.boolean().default(true), 'Start each crop at a random label. Evaluation starts at 0.'),
});

export type BatchingSettings = z.infer<typeof batchingSchema>;

/** What is wrong between settings that are each valid alone. */
export function batchingProblems(settings: BatchingSettings): { key: string; message: string }[] {
  const { sampler, batchSize, minBatchSize, bucketEdgesSeconds, crop, padToFrames } = settings;
  const problems = [];
  const edges = bucketEdgesSeconds ?? [];
  const fall = edges.findIndex((edge, at) => at > 0 && edge <= edges[at - 1]!);
  if (fall >= 0) {
    problems.push({
      key: 'bucketEdgesSeconds',
      message: `Bucket edges must rise, but ${edges[fall]} follows ${edges[fall - 1]}.`,
    });
  }
  if (sampler === 'folded' && minBatchSize > batchSize) {
    problems.push({
      key: 'minBatchSize',
      message: `The smallest batch (${minBatchSize}) cannot be larger than batchSize (${batchSize}).`,
    });
  }
  if (crop === 'shortest' && padToFrames !== null) {
    problems.push({
      key: 'padToFrames',
      message: `A batch cannot be both cropped to its shortest clip and padded to ${padToFrames} frames.`,
    });
  }
  return problems;
}
