// Every augmentation, with its keys. Pure: the grammar, the page's sliders and the command line's help all read it.

/** In the order in which they run. The first two both work on the waveform; Coqui tells them apart, and so does the order. */
export const domains = ['sample', 'signal', 'spectrogram', 'features'] as const;
export type Domain = (typeof domains)[number];

export interface NumberKey {
  /** 'plain' takes one number; the others take a range. */
  kind: 'float' | 'int' | 'plain';
  label: string;
  unit: string;
  /** As it would be written in a spec. */
  default: string;
  /** No draw may fall outside these. */
  limits: [least: number, most: number];
  slider: [least: number, most: number, step: number];
}

export interface Augmentation {
  title: string;
  summary: string;
  /** The first is the default. With several, the key `domain` chooses. */
  domains: readonly Domain[];
  /** It takes the key `source`: a file, a folder, a dataset, or one of the generated sounds. Null must be given. */
  source?: { generated: readonly string[]; default: string | null };
  keys: Record<string, NumberKey>;
  /** Other spellings of its keys. */
  aliases?: Record<string, string>;
}

const keyOfKind =
  (kind: NumberKey['kind']) =>
  (
    label: string,
    unit: string,
    value: string,
    limits: NumberKey['limits'],
    slider: NumberKey['slider'],
  ): NumberKey => ({
    kind,
    label,
    unit,
    default: value,
    limits,
    slider,
  });
const [float, int, plain] = [keyOfKind('float'), keyOfKind('int'), keyOfKind('plain')];

const noiseColours = ['white', 'pink', 'brown'] as const;
export const probability = plain('Chance', '', '1', [0, 1], [0, 1, 0.05]);
const maskCount = int('Masks', '', '3', [0, 1000], [0, 12, 1]);
const deviation = float('Deviation', '', '5', [-1e12, 1e12], [0, 5, 0.01]);

const table = {
  speed: {
    title: 'Speed',
    summary: 'Plays faster or slower by resampling, so the pitch moves too.',
    domains: ['sample'],
    keys: {
      factor: float('Factor', '×', '1~0.1', [0.25, 4], [0.5, 2, 0.01]),
      step: plain('In steps of', '', '0.01', [0.001, 1], [0.01, 0.2, 0.01]),
    },
  },
  stretch: {
    title: 'Stretch',
    summary: 'Makes it up to this many times longer or shorter, as ESC does.',
    domains: ['sample'],
    keys: { max: float('At most', '×', '1.25', [1, 4], [1, 2, 0.01]) },
  },
  gain: {
    title: 'Gain',
    summary: 'Makes the clip louder or quieter.',
    domains: ['sample'],
    keys: { db: float('Gain', 'dB', '0~6', [-120, 120], [-30, 30, 0.5]) },
  },
  volume: {
    title: 'Volume',
    summary: 'Sets the peak. Full scale is 3.0103, and more than that clips.',
    domains: ['sample'],
    keys: { dbfs: float('Peak', 'dB', '3.0103', [-120, 120], [-50, 12, 0.5]) },
  },
  noise: {
    title: 'Noise',
    summary: "Adds noise at a ratio of the clip's power to the noise's.",
    domains: ['sample'],
    source: { generated: noiseColours, default: 'pink' },
    keys: { snr: float('SNR', 'dB', '15~5', [-60, 120], [-10, 50, 0.5]) },
  },
  overlay: {
    title: 'Overlay',
    summary: "Adds layers of other audio at a ratio of peaks, and keeps the clip's peak.",
    domains: ['sample'],
    source: { generated: noiseColours, default: null },
    keys: {
      snr: float('Peak ratio', 'dB', '3', [-60, 120], [-10, 50, 0.5]),
      layers: int('Layers', '', '1', [0, 100], [1, 12, 1]),
    },
  },
  rir: {
    title: 'Room',
    summary: 'Convolves with an impulse response, and keeps timing and power.',
    domains: ['sample'],
    source: { generated: ['room'], default: 'room' },
    keys: {
      rt60: float('RT60', 's', '0.4~0.2', [0.01, 10], [0.05, 2, 0.01]),
      drr: float('Direct ratio', 'dB', '3~3', [-60, 60], [-15, 20, 0.5]),
    },
  },
  reverb: {
    title: 'Reverb',
    summary: 'Adds five echoes that feed back, and keeps the peak.',
    domains: ['sample'],
    keys: {
      delay: float('Delay', 'ms', '20', [0, 10_000], [1, 150, 1]),
      decay: float('Decay', 'dB', '10', [0, 120], [0.5, 30, 0.5]),
    },
  },
  resample: {
    title: 'Resample',
    summary: 'Goes down to a lower rate and back, which removes all above half of it.',
    domains: ['sample'],
    keys: { rate: int('Rate', 'Hz', '8000', [1000, 384_000], [2000, 24_000, 500]) },
  },
  codec: {
    title: 'Codec',
    summary: 'Encodes as Opus and decodes again.',
    domains: ['sample'],
    keys: { bitrate: int('Bit rate', 'bit/s', '3200', [2400, 256_000], [2400, 48_000, 400]) },
  },
  pitch: {
    title: 'Pitch',
    summary: 'Stretches the frequency axis, and keeps the length.',
    domains: ['spectrogram'],
    keys: { pitch: float('Factor', '×', '1.075~0.125', [0.1, 10], [0.5, 2, 0.005]) },
  },
  tempo: {
    title: 'Tempo',
    summary: 'Squeezes the time axis, and keeps the pitch.',
    domains: ['spectrogram'],
    keys: {
      factor: float('Factor', '×', '1.1', [0.1, 10], [0.5, 2, 0.01]),
      max_time: plain('Longest', 'ms', '-1', [-1, 1e8], [0, 30_000, 100]),
    },
  },
  warp: {
    title: 'Warp',
    summary: 'Bends time and frequency about a grid of points that move at random.',
    domains: ['spectrogram'],
    keys: {
      num_t: int('Time points', '', '1', [1, 1000], [1, 12, 1]),
      num_f: int('Freq. points', '', '1', [1, 1000], [1, 12, 1]),
      warp_t: float('Time', '', '0.1', [-10, 10], [0, 1, 0.01]),
      warp_f: float('Frequency', '', '0', [-10, 10], [0, 1, 0.01]),
    },
    aliases: { nt: 'num_t', nf: 'num_f', wt: 'warp_t', wf: 'warp_f' },
  },
  frequency_mask: {
    title: 'Frequency mask',
    summary: 'Sets runs of bins or bands to zero.',
    domains: ['spectrogram', 'features'],
    keys: { n: maskCount, size: int('Size', 'bins', '2', [0, 10_000], [1, 60, 1]) },
  },
  time_mask: {
    title: 'Time mask',
    summary: 'Sets stretches of time to zero.',
    domains: ['spectrogram', 'signal', 'features'],
    keys: { n: maskCount, size: float('Size', 'ms', '10', [0, 1e6], [0, 500, 5]) },
  },
  dropout: {
    title: 'Dropout',
    summary: 'Sets this share of the values to zero.',
    domains: ['spectrogram', 'signal', 'features'],
    keys: { rate: float('Share', '', '0.05', [-1, 1], [0, 1, 0.01]) },
  },
  add: {
    title: 'Add',
    summary: 'Adds a normal number with mean 0 to each value.',
    domains: ['features', 'signal', 'spectrogram'],
    keys: { stddev: deviation },
  },
  multiply: {
    title: 'Multiply',
    summary: 'Multiplies each value by a normal number with mean 1.',
    domains: ['features', 'signal', 'spectrogram'],
    keys: { stddev: deviation },
  },
} satisfies Record<string, Augmentation>;

export type AugmentationName = keyof typeof table;
/** The numbers that a draw of this augmentation has. */
export type ValuesOf<Name extends AugmentationName> = Record<keyof (typeof table)[Name]['keys'], number>;
export const augmentations: Record<AugmentationName, Augmentation> = table;
export const augmentationNames = Object.keys(table) as AugmentationName[];

/** Every key that a spec of this name may have. */
export function keysOf(name: AugmentationName): string[] {
  const { domains, source, keys } = augmentations[name];
  return ['p', ...(source ? ['source'] : []), ...(domains.length > 1 ? ['domain'] : []), ...Object.keys(keys)];
}
