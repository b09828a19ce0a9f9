import { batchingSchema, type BatchingSettings } from './settings.ts';

const preset = (settings: Partial<BatchingSettings>): BatchingSettings => batchingSchema.parse(settings);

/** Each pipeline's own batching. Where upstream's batch size is 1 or left to the user, it is a typical one. */
export const batchingPresets = {
  'coqui-stt': preset({ sampler: 'duration', batchSize: 32, dropLast: true, shuffleStartEpoch: 1, batchBuffer: 1000 }),
  'coqui-segments': preset({ sampler: 'segments', batchSize: 40 }),
  'tensorflow-asr': preset({ sampler: 'in-order', batchSize: 32, dropLast: true, padToFrames: 3300, padToTokens: 530 }),
  espnet: preset({ sampler: 'folded', batchSize: 20, foldFrames: 80_000, shuffleBatches: true }),
  hubert: preset({
    sampler: 'folded',
    batchSize: 20,
    foldFrames: 80_000,
    foldTokens: 400,
    shuffleBatches: true,
    crop: 'shortest',
  }),
  tacotron: preset({ sampler: 'text-length', batchSize: 8, shuffleBatches: true }),
  esc: preset({ sampler: 'random', batchSize: 32, dropLast: true }),
  'kaldi-fbank': preset({ sampler: 'buckets', maxSeconds: 200, bucketCount: 30 }),
  whisper: preset({ sampler: 'random', batchSize: 16 }),
} satisfies Record<string, BatchingSettings>;
