// The only file here that imports zod. Workers import just its types, which keeps zod out of their bundle.
import * as z from 'zod';
import { frameSizes, MAX_FFT_SIZE, MIN_FFT_SIZE, isSupportedFftSize } from './framing.ts';

const sharedFields = {
  normalizePeak: z.boolean().default(false).describe('Scale each clip so that its largest sample is 1.'),
  gain: z
    .number()
    .positive()
    .max(2 ** 31)
    .default(1)
    .describe('Multiplies the samples. Kaldi works at 32768.'),
  fixedSeconds: z
    .number()
    .positive()
    .max(120)
    .nullable()
    .default(null)
    .describe('Pad every clip with silence, or cut it, to this length.'),
  preemphasis: z.number().min(0).max(1).default(0).describe('c in y[n] = x[n] - c x[n-1]. 0 turns it off.'),
  preemphasisPer: z
    .enum(['clip', 'frame'])
    .default('clip')
    .describe('Pre-emphasise the whole clip, or each frame on its own as Kaldi does.'),
  removeDcOffset: z.boolean().default(false).describe("Subtract each frame's mean from it."),
  windowMs: z.number().positive().describe('Window length, rounded down to whole samples.'),
  hopMs: z.number().positive().max(1000).describe('Step between frames, rounded down to whole samples.'),
  window: z
    .enum(['hann', 'hann-tensorflow', 'hamming', 'povey', 'rectangular'])
    .default('hann')
    .describe('hann is periodic; hann-tensorflow is too, except at odd lengths; hamming and povey are as in Kaldi.'),
  fftSize: z.int().nullable().default(null).describe('Null takes the smallest power of two that holds the window.'),
  framing: z
    .enum(['window', 'fft', 'centred', 'centred-zeros'])
    .default('window')
    .describe(
      'window and fft: frames of that length, inside the clip. ' +
        'centred and centred-zeros: frame t is centred on hop t, and the clip is mirrored or padded with zeros.',
    ),
  dropLastFrame: z.boolean().default(false).describe('Leave out the last frame, as Whisper does.'),
  spectrum: z.enum(['power', 'magnitude']).default('power').describe('Whether FFT magnitudes are squared.'),
  log: z
    .strictObject({
      unit: z.enum(['ln', 'log10', 'db']).describe('db is 10 log10 of a power, or 20 log10 of a magnitude.'),
      floor: z.number().min(1e-30).max(1e30).describe('Smaller values are raised to this before the logarithm.'),
      range: z
        .number()
        .positive()
        .nullable()
        .default(null)
        .describe("Raise values to at least the clip's maximum less this, in the same unit (top_db)."),
    })
    .describe('The logarithm.'),
  rescale: z
    .strictObject({
      add: z.number().describe('Added first.'),
      divideBy: z.number().min(1e-6).describe('Then divides the sum.'),
      min: z.number().nullable().default(null).describe('Lower limit of the result.'),
      max: z.number().nullable().default(null).describe('Upper limit of the result.'),
    })
    .nullable()
    .default(null)
    .describe('A fixed shift and scale of every value.'),
  normalize: z
    .enum(['none', 'clip', 'frame', 'band'])
    .default('none')
    .describe('Zero mean and unit variance over the whole clip, within each frame, or along each band.'),
};

const mel = z
  .strictObject({
    bands: z.int().min(1).max(1024).describe('Number of triangular filters.'),
    lowHz: z.number().min(0).default(0).describe('Lower edge of the first filter.'),
    highHz: z.number().positive().nullable().default(null).describe('Upper edge of the last. Null is half the rate.'),
    filters: z
      .enum(['htk', 'kaldi', 'slaney', 'tensorflow-mfcc'])
      .describe(
        "htk as in torchaudio; kaldi as in Kaldi and tf.signal; slaney as in librosa; or TensorFlow's Mfcc op.",
      ),
  })
  .describe('The mel filter bank.');

export const featureSettingsSchema = z.discriminatedUnion('type', [
  z.strictObject({
    type: z.literal('spectrogram').describe('The logarithm of each FFT bin.'),
    ...sharedFields,
    bins: z.int().min(1).nullable().default(null).describe('Keep only this many of the lowest bins.'),
  }),
  z.strictObject({ type: z.literal('log-mel').describe('The logarithm of each mel band.'), ...sharedFields, mel }),
  z.strictObject({
    type: z.literal('mfcc').describe('The cosine transform of the log-mel bands.'),
    ...sharedFields,
    mel,
    coefficients: z.int().min(1).describe('How many coefficients to keep, from the 0th.'),
    dct: z
      .enum(['tensorflow', 'orthonormal'])
      .default('tensorflow')
      .describe("orthonormal, as in librosa and torchaudio, divides TensorFlow's 0th coefficient by the root of 2."),
  }),
]);

export type FeatureSettings = z.output<typeof featureSettingsSchema>;
export type MelSettings = z.output<typeof mel>;

/** What the schema cannot see: fields that conflict with each other or with the rate. Empty if a plan can be built. */
export function featureSettingsProblems(settings: FeatureSettings, sampleRateHz: number): string[] {
  const problems: string[] = [];
  const { windowSamples, hopSamples, fftSize } = frameSizes(settings, sampleRateHz);
  const bins = Math.floor(fftSize / 2) + 1;
  const atRate = `at ${sampleRateHz} Hz`;

  if (windowSamples < 2) problems.push(`windowMs ${settings.windowMs} is less than two samples ${atRate}.`);
  if (hopSamples < 1) problems.push(`hopMs ${settings.hopMs} is less than one sample ${atRate}.`);
  if (!isSupportedFftSize(fftSize)) {
    problems.push(
      `The FFT size is ${fftSize}, but must be a multiple of 8 from ${MIN_FFT_SIZE} to ${MAX_FFT_SIZE} ` +
        'with no prime factor above 5, such as 400, 512 or 2048.',
    );
  } else if (windowSamples > fftSize) {
    problems.push(`The window is ${windowSamples} samples ${atRate}, which is more than fftSize ${fftSize}.`);
  }
  if (settings.fixedSeconds !== null && settings.fixedSeconds * sampleRateHz < fftSize + hopSamples) {
    problems.push(`fixedSeconds ${settings.fixedSeconds} is less than two frames ${atRate}.`);
  }
  const { min = null, max = null } = settings.rescale ?? {};
  if (min !== null && max !== null && min >= max) problems.push(`rescale.min ${min} is not below rescale.max ${max}.`);

  if (settings.type === 'spectrogram') {
    if ((settings.bins ?? 0) > bins) problems.push(`bins is ${settings.bins}, but the FFT has only ${bins}.`);
    return problems;
  }
  const { bands, lowHz } = settings.mel;
  const highHz = settings.mel.highHz ?? sampleRateHz / 2;
  if (highHz > sampleRateHz / 2) problems.push(`mel.highHz ${highHz} is above half the rate, ${sampleRateHz / 2} Hz.`);
  if (lowHz >= highHz) problems.push(`mel.lowHz ${lowHz} is not below the upper edge, ${highHz} Hz.`);
  if (bands > bins) problems.push(`mel.bands is ${bands}, but the FFT has only ${bins} bins.`);
  if (settings.type === 'mfcc' && settings.coefficients > bands) {
    problems.push(`coefficients is ${settings.coefficients}, but there are only ${bands} mel bands.`);
  }
  return problems;
}
