import type { FeatureSettings } from './settings.ts';

/** The schema's defaults, repeated because workers load presets without loading the schema. */
const defaults = {
  normalizePeak: false,
  gain: 1,
  fixedSeconds: null,
  preemphasis: 0,
  preemphasisPer: 'clip',
  removeDcOffset: false,
  window: 'hann',
  fftSize: null,
  framing: 'window',
  dropLastFrame: false,
  spectrum: 'power',
  rescale: null,
  normalize: 'none',
} as const;

const tacotron = {
  ...defaults,
  preemphasis: 0.97,
  windowMs: 50,
  hopMs: 12.5,
  fftSize: 2048,
  framing: 'centred',
  spectrum: 'magnitude',
  log: { unit: 'db', floor: 1e-5, range: null },
  // (dB - ref_db + max_db) / max_db, with ref_db 20 and max_db 100.
  rescale: { add: 80, divideBy: 100, min: 1e-8, max: 1 },
} as const;

const whisper = (bands: number): FeatureSettings => ({
  type: 'log-mel',
  ...defaults,
  fixedSeconds: 30,
  windowMs: 25,
  hopMs: 10,
  fftSize: 400,
  framing: 'centred',
  dropLastFrame: true,
  mel: { bands, lowHz: 0, highHz: 8000, filters: 'slaney' },
  log: { unit: 'log10', floor: 1e-10, range: 8 },
  rescale: { add: 4, divideBy: 4, min: null, max: null },
});

/** Tacotron's presets are meant for 22,050 Hz and the rest for 16,000 Hz. */
export const featurePresets = {
  /** TensorFlow's AudioSpectrogram and Mfcc ops. */
  'coqui-stt': {
    type: 'mfcc',
    ...defaults,
    windowMs: 32,
    hopMs: 20,
    spectrum: 'magnitude',
    mel: { bands: 40, lowHz: 20, highHz: null, filters: 'tensorflow-mfcc' },
    log: { unit: 'ln', floor: 1e-12, range: null },
    coefficients: 26,
    dct: 'tensorflow',
  },
  /** torchaudio.compliance.kaldi.fbank, without dither. The floor is float32's epsilon. */
  'kaldi-fbank': {
    type: 'log-mel',
    ...defaults,
    gain: 32768,
    preemphasis: 0.97,
    preemphasisPer: 'frame',
    removeDcOffset: true,
    windowMs: 25,
    hopMs: 10,
    window: 'povey',
    mel: { bands: 80, lowHz: 20, highHz: null, filters: 'kaldi' },
    log: { unit: 'ln', floor: 2 ** -23, range: null },
  },
  /** The logarithm of torchaudio's MelSpectrogram. */
  'log-mel': {
    type: 'log-mel',
    ...defaults,
    windowMs: 25,
    hopMs: 10,
    framing: 'centred',
    mel: { bands: 80, lowHz: 0, highHz: null, filters: 'htk' },
    log: { unit: 'ln', floor: 1e-10, range: null },
  },
  /** TensorFlowASR 1.0's TFSpeechFeaturizer, set as in its Conformer example. */
  'tensorflow-asr': {
    type: 'log-mel',
    ...defaults,
    normalizePeak: true,
    preemphasis: 0.97,
    windowMs: 25,
    hopMs: 10,
    window: 'hann-tensorflow',
    framing: 'centred',
    mel: { bands: 80, lowHz: 0, highHz: null, filters: 'kaldi' },
    log: { unit: 'db', floor: 1e-10, range: 80 },
    normalize: 'clip',
  },
  tacotron: { type: 'log-mel', ...tacotron, mel: { bands: 80, lowHz: 0, highHz: null, filters: 'slaney' } },
  'tacotron-linear': { type: 'spectrogram', ...tacotron, bins: null },
  /** Hugging Face's WhisperFeatureExtractor; large-v3 and later use 128 bands. */
  whisper: whisper(80),
  'whisper-128': whisper(128),
} satisfies Record<string, FeatureSettings>;
