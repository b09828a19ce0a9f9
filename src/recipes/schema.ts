import * as z from 'zod';
import { MOST_STEPS } from '../augment/spec.ts';
import { batchingSchema } from '../batching/settings.ts';
import { storeChoices } from '../export/options.ts';
import { featureSettingsSchema } from '../features/settings.ts';
import { textSettingsSchema } from '../text/settings.ts';

const positive = z.int().positive();
const optional = <T extends z.ZodType>(schema: T, description: string) =>
  schema.nullable().default(null).describe(description);
const arrayName = z.string().regex(/^\w[\w.-]*$/, 'must be letters, digits, "_", "." or "-"');

const audio = z.strictObject({
  sampleRateHz: z
    .int()
    .min(1000)
    .max(384_000)
    .default(16_000)
    .describe('Every clip is mixed to mono and resampled to this.'),
  trimSilence: optional(
    z.strictObject({
      topDb: z.number().positive().default(60).describe('A frame this far below the loudest is silent.'),
      frameSamples: positive.max(65_536).default(2048).describe('The length of the frames that are compared.'),
      hopSamples: positive.max(65_536).default(512).describe('The step between them.'),
    }),
    'Cuts quiet frames from both ends, as librosa does.',
  ),
  trimZeros: z.boolean().default(false).describe('Cuts digital silence from both ends.'),
  cropSamples: optional(
    positive.max(2 ** 26),
    'Crops every clip to this length: at random for training, in the centre for evaluation. Shorter clips are padded.',
  ),
});

const reduction = z.strictObject({
  factor: positive.max(64).default(5).describe('Frames are padded with zeros to a multiple of this.'),
  mode: z
    .enum(['reshape', 'decimate'])
    .default('reshape')
    .describe('Sets each group of frames side by side (Tacotron), or keeps its first (DC-TTS).'),
});

const classes = z.strictObject({
  names: optional(
    z.array(z.string()).min(1),
    "The classes in id order. Without it, ids are the source's `target` numbers, or else follow the sorted labels.",
  ),
});

const frameLabels = z.strictObject({
  file: optional(
    z.string(),
    'One line for each clip: its id, then its labels. Without it, the one text.km file beside the dataset.',
  ),
  tokensFile: optional(z.string(), 'The labels in id order. Without it, they are numbered by falling frequency.'),
  downsampling: positive.default(1).describe('Keeps every nth label: 2 for labels that are 10 ms apart.'),
  windowSamples: positive.default(400).describe('The samples that one label covers.'),
  hopSamples: positive.default(320).describe('The samples between labels, after downsampling.'),
});

const limits = z.strictObject({
  minSeconds: z.number().min(0).default(0).describe('Shorter clips are left out.'),
  maxSeconds: optional(z.number().positive(), 'Longer clips are left out.'),
  maxFrames: optional(positive, 'Clips with more feature frames are left out.'),
  maxTokens: optional(positive, 'Clips with more tokens are left out.'),
  ctc: z.boolean().default(false).describe('Leaves out clips with fewer frames than tokens plus adjacent repeats.'),
  subsampling: positive.default(1).describe('By how much the model shortens the frames before CTC.'),
});

const arraySources = [
  'samples',
  'features',
  'secondFeatures',
  'tokens',
  'blankAndTokens',
  'classId',
  'speakerId',
  'sampleRate',
  'startMs',
  'endMs',
] as const;

const collate = z.strictObject({
  arrays: z
    .record(
      arrayName,
      z
        .string()
        .regex(
          new RegExp(`^(${arraySources.join('|')}|field:.+)$`),
          `must be one of ${arraySources.join(', ')}, or field:NAME`,
        ),
    )
    .nullable()
    .default(null)
    .describe(
      `Each tensor's name, and what it holds: ${arraySources.join(', ')}, or field:NAME for numbers in the manifest. Without it, speech and text.`,
    ),
  intType: z.enum(['int32', 'int64']).default('int64').describe('The type of ids and lengths.'),
  intPadValue: z
    .union([z.int32(), z.literal('blank')])
    .default(-1)
    .describe('What pads integer tensors.'),
  floatPadValue: z.number().default(0).describe('What pads float tensors.'),
  lengthsSuffix: z
    .string()
    .regex(/^\w+$/)
    .default('_lengths')
    .describe("Names the tensor that holds each item's length."),
  notSequence: z.array(arrayName).default([]).describe('Tensors that get no lengths.'),
  sparse: z.array(arrayName).default([]).describe('Token tensors written as _indices, _values and _shape.'),
  featureAxes: z
    .enum(['time-band', 'time-band-channel', 'band-time'])
    .default('time-band')
    .describe("The axes of one clip's features."),
});

const recordFields = [
  'id',
  'path',
  'text',
  'speaker',
  'split',
  'label',
  'sampleRate',
  'sampleCount',
  'wav',
  'rawSamples',
  'tokens',
  'tokensAsText',
  'classId',
  'speakerId',
] as const;

const shards = z.strictObject({
  store: optional(
    z.enum(storeChoices),
    'What shards hold unless an export says otherwise. Without it, features if there are any.',
  ),
  fileName: z
    .string()
    .regex(
      /^(?=.*\{split\})(?=.*\{(index|number)\})([\w-]|\{(split|index|number)\})+$/,
      'must be letters, digits, "_" or "-", with {split} and either {index} or {number}',
    )
    .default('{split}-{index}')
    .describe('{index} counts 00000, 00001; {number} counts 1, 2.'),
  defaultSplit: z
    .string()
    .regex(/^[\w-]+$/)
    .default('train')
    .describe('{split}, for a dataset that has none.'),
  count: optional(positive, 'Shards for each split, unless an export sets the clips per shard.'),
  fields: optional(
    z.record(arrayName, z.enum(recordFields)),
    "Each TFRecord field's name, and what it holds. Without it, Earmark's own.",
  ),
  compression: z.enum(['none', 'zlib']).default('none').describe('For TFRecord files.'),
  summary: z
    .enum(['none', 'espnet-shapes', 'tensorflow-asr-metadata'])
    .default('none')
    .describe('Files of lengths that a trainer reads beside the shards.'),
});

/** One fold is among them, so that a set in folds always has one without augmented copies. */
const EVALUATION_SPLITS = ['dev', 'development', 'val', 'valid', 'validation', 'test', 'eval', 'fold5'];

export const recipeSchema = z.strictObject({
  name: z.string().min(1).default('custom').describe('What the recipe is called.'),
  description: z.string().default('').describe('What it is for.'),
  seed: z.int().min(0).default(0).describe("With the epoch and a clip's id, fixes every random choice."),
  evaluationSplits: z
    .array(z.string())
    .default(EVALUATION_SPLITS)
    .describe('Splits that are batched in order, whole, and cropped in the centre.'),
  audio: audio.prefault({}).describe('What happens to the waveform.'),
  augment: z
    .array(z.string())
    .max(MOST_STEPS)
    .default([])
    .describe('Augmentations for copies of the training clips, each as name[key=value,…].'),
  features: optional(featureSettingsSchema, 'Without features, the model gets the waveform.'),
  secondFeatures: optional(
    featureSettingsSchema,
    "More features of the same frames, such as Tacotron's linear spectrogram.",
  ),
  reduction: optional(reduction, 'Groups the frames of the first features, for a decoder that emits several at once.'),
  text: optional(textSettingsSchema, 'How transcripts become token ids.'),
  classes: optional(classes, "Numbers each clip's label, for classification."),
  frameLabels: optional(frameLabels, 'Takes tokens from a file of labels for each frame, in place of the transcript.'),
  limits: limits.prefault({}).describe('Clips past these are left out, and listed.'),
  batching: batchingSchema.prefault({}).describe('How clips are grouped and padded.'),
  collate: collate.prefault({}).describe('The tensors of a batch, in an npz export.'),
  shards: shards.prefault({}).describe('The files of a TFRecord or WebDataset export.'),
});

/** Every setting is present, and every path is absolute. */
export type Recipe = z.output<typeof recipeSchema>;
export type RecipeInput = z.input<typeof recipeSchema>;
export type RecordField = (typeof recordFields)[number];
export type ArraySource = (typeof arraySources)[number];
