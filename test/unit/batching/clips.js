import { batchingSchema } from '../../../src/batching/settings.ts';
import { seededRandom } from '../../../src/random.ts';

export const settingsOf = (settings) => batchingSchema.parse(settings);

/** `Lengths` from as few columns as a test cares about. Samples and frames stand in for each other. */
export function lengthsOf({ samples, frames = samples, tokens, source, ids, paths, ...rest }) {
  ids ??= Array.from(frames, (_, clip) => `clip-${clip}`);
  return {
    count: frames.length,
    samples: Int32Array.from(samples ?? frames),
    frames: Int32Array.from(frames),
    tokens: tokens ? Int32Array.from(tokens) : new Int32Array(frames.length),
    source: source ? Uint16Array.from(source) : new Uint16Array(frames.length),
    ids,
    paths: paths ?? ids,
    sampleRateHz: 16_000,
    frameWidth: 1,
    vocabularySize: 1,
    ...rest,
  };
}

/** An epoch as lists of clip indices. */
export function batchesOf({ order, starts }) {
  return Array.from(starts.subarray(1), (end, batch) => [...order.subarray(starts[batch], end)]);
}

const normal = (random) => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
const clamp = (value, least, most) => Math.min(most, Math.max(least, value));

/** Made-up durations, in seconds, with the shapes that real corpora have. */
export const distributions = {
  /** Sentences read aloud, with a long tail. */
  'log-normal': (random) => clamp(Math.exp(1.5 + 0.6 * normal(random)), 0.3, 40),
  /** Books cut near a limit, with the chapters' ends left over. */
  audiobook: (random) => (random() < 0.8 ? clamp(14.5 + 1.3 * normal(random), 1, 25) : 1.5 + 11 * random()),
  /** Commands of exactly 1 s, short turns of talk, and long recordings cut at exactly 30 s. */
  mixed: (random) => {
    const kind = random();
    if (kind < 0.2) return 1;
    return kind < 0.8 ? 0.4 - 2.5 * Math.log(1 - random()) : Math.min(30, 24 + 4 * normal(random));
  },
};

/** `count` clips in no order, as 80-band features at 100 frames a second, with about 14 characters a second. */
export function corpusOf(distribution, count) {
  const random = seededRandom(distribution);
  const samples = Int32Array.from({ length: count }, () => Math.round(distributions[distribution](random) * 16_000));
  const ids = Array.from(samples, (_, clip) => [Math.floor(random() * 2500), clip].join('-'));
  return lengthsOf({
    samples,
    frames: samples.map((length) => 1 + length / 160),
    tokens: samples.map((length) => 1 + (length / 16_000) * (11 + 6 * random())),
    ids,
    paths: ids.map((id) => ['/data/speech/corpus/train/audio/', id, '.flac'].join('')),
    frameWidth: 80,
    vocabularySize: 30,
  });
}
