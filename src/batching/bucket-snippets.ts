import type { Durations } from './durations.ts';
import type { BatchingSettings } from './settings.ts';

type Cap = Pick<BatchingSettings, 'maxSeconds'>;

/** Python that makes `sampler` from a CutSet named `cuts`. */
export function lhotseSnippet(durations: Durations, edgesSeconds: number[], { maxSeconds }: Cap): string {
  const bucketed = edgesSeconds.length > 0;
  const sampler = bucketed ? 'DynamicBucketingSampler' : 'DynamicCutSampler';
  const bucketing = [
    `duration_bins=[${edgesSeconds.join(', ')}]`,
    `buffer_size=${bufferClips(durations, edgesSeconds, maxSeconds)}`,
  ];
  const parameters = ['cuts', `max_duration=${maxSeconds}`, ...(bucketed ? bucketing : []), 'shuffle=True'];
  const lines = parameters.map((parameter) => `    ${parameter},`);
  return [`from lhotse.dataset import ${sampler}`, '', `sampler = ${sampler}(`, ...lines, ')', ''].join('\n');
}

/** YAML to lay over a NeMo training config. The nulls clear settings that would otherwise change the batches' sizes. */
export function nemoSnippet(durations: Durations, edgesSeconds: number[], { maxSeconds }: Cap): string {
  const bucketed = edgesSeconds.length > 0;
  const bucketing = [
    `num_buckets: ${edgesSeconds.length + 1}`,
    `bucket_duration_bins: [${edgesSeconds.join(', ')}]`,
    `bucket_buffer_size: ${bufferClips(durations, edgesSeconds, maxSeconds)}`,
  ];
  const settings = [
    'use_lhotse: true',
    'shuffle: true',
    `batch_duration: ${maxSeconds}`,
    'batch_size: null',
    'bucket_batch_size: null',
    'quadratic_duration: null',
    `use_bucketing: ${bucketed}`,
    ...(bucketed ? bucketing : []),
  ];
  return ['model:', '  train_ds:', ...settings.map((setting) => `    ${setting}`), ''].join('\n');
}

/** When no bucket in Lhotse's buffer holds a full batch it yields a short one, so leave room for two in each. */
function bufferClips(durations: Durations, edgesSeconds: number[], maxSeconds: number): number {
  let clips = 0;
  let start = 0;
  for (const edge of [...edgesSeconds, Infinity]) {
    const end = durations.countUpTo(edge);
    if (end > start) clips += Math.min(end - start, (2 * maxSeconds) / durations.seconds((start + end) >>> 1));
    start = end;
  }
  return Math.max(20_000, Math.ceil(clips / 10_000) * 10_000);
}
