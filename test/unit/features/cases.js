import { featurePresets } from '../../../src/features/presets.ts';

const asr = featurePresets['tensorflow-asr'];
const { mel, ...asrWithoutMel } = asr;

/** Every preset, and settings that no preset uses, under their names in test/interop/references.py. */
export const referenceCases = {
  ...featurePresets,
  'tensorflow-asr-per-frame': { ...asr, framing: 'fft', log: { ...asr.log, range: null }, normalize: 'frame' },
  'tensorflow-asr-per-band': { ...asr, normalizePeak: false, log: { ...asr.log, range: null }, normalize: 'band' },
  'tensorflow-asr-spectrogram': { ...asrWithoutMel, type: 'spectrogram', bins: 80 },
  'tensorflow-asr-mfcc': { ...asr, type: 'mfcc', coefficients: mel.bands, dct: 'tensorflow' },
  'kaldi-fbank-hamming': { ...featurePresets['kaldi-fbank'], window: 'hamming' },
  'librosa-mfcc': {
    ...featurePresets['log-mel'],
    type: 'mfcc',
    windowMs: 30,
    fftSize: 480,
    framing: 'centred-zeros',
    mel: { bands: 40, lowHz: 0, highHz: null, filters: 'slaney' },
    log: { unit: 'db', floor: 1e-10, range: 80 },
    coefficients: 13,
    dct: 'orthonormal',
  },
};

export const rateOf = (name) => (name.startsWith('tacotron') ? 22_050 : 16_000);
