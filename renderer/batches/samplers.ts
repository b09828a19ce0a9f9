import type { Sampler } from '../../src/batching/settings.ts';

export const samplerSummaries: Record<Sampler, string> = {
  'in-order': 'As listed, or through a shuffle buffer',
  random: 'Shuffled each epoch',
  duration: 'By duration, as Coqui STT',
  'text-length': 'By transcript length, as Tacotron',
  unsorted: 'ESPnet: even batches, no sorting',
  sorted: 'ESPnet: even batches, by length',
  folded: 'ESPnet: smaller batches for long clips',
  length: 'ESPnet: under a cap on length',
  numel: 'ESPnet: under a cap on elements',
  buckets: 'Duration buckets, as Lhotse and NeMo',
  segments: 'In time order, long ones apart, as Coqui STT',
};
