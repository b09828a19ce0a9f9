import { secondsToSamples } from '../units.ts';
import { buildWindow, frameSizes } from './framing.ts';
import { buildDct, buildMelFilters, type Matrix } from './mel.ts';
import type { FeatureSettings } from './settings.ts';

/** Everything that an executor needs, as plain data. Fields are in the order in which they apply. */
export interface FeaturePlan {
  sampleRateHz: number;

  /** The clip is cut to this length first, and extended to it with zeros after pre-emphasis. */
  fixedSamples: number | null;
  /** Divide by max |x| + 1e-9. */
  normalizePeak: boolean;
  gain: number;
  clipPreemphasis: number;
  /** Added at both ends. */
  padding: { mode: 'reflect' | 'zeros'; samples: number };

  /** A frame exists where this many samples of the padded clip do. The window may be shorter. */
  frameSamples: number;
  hopSamples: number;
  dropLastFrame: boolean;
  /** Where the first frame's window starts in the unpadded clip. Negative if it starts in the padding. */
  firstWindowStartSample: number;
  removeDcOffset: boolean;
  /** Within each frame, whose first sample stands in for the one before it. */
  framePreemphasis: number;
  window: Float32Array;
  fftSize: number;
  spectrum: 'power' | 'magnitude';

  /** [fftSize / 2 + 1, bands]. */
  mel: Matrix | null;
  /** multiplier * ln(max(floor, v)), then raised to the clip's maximum less `range`. */
  log: { floor: number; multiplier: number; range: number | null };
  /** [bands, width]. */
  dct: Matrix | null;
  /** Values per frame. Without a DCT, the first `width` bins or bands are kept. */
  width: number;
  /** (v + offset) * scale, held within the limits. */
  rescale: { offset: number; scale: number; min: number | null; max: number | null } | null;
  /** (v - mean) / sqrt(variance + 1e-9). */
  normalize: 'none' | 'clip' | 'frame' | 'band';

  /** Frame t is centred on this sample plus t hops. */
  firstFrameCentreSample: number;
  /** The frequency of each column, or null for cepstral coefficients. */
  bandCentresHz: number[] | null;
}

function logMultiplier({ log, spectrum }: FeatureSettings): number {
  if (log.unit === 'ln') return 1;
  return (log.unit === 'log10' ? 1 : spectrum === 'power' ? 10 : 20) / Math.LN10;
}

function buildColumns(
  settings: FeatureSettings,
  fftSize: number,
  sampleRateHz: number,
): Pick<FeaturePlan, 'mel' | 'dct' | 'width' | 'bandCentresHz'> {
  if (settings.type === 'spectrogram') {
    const width = settings.bins ?? fftSize / 2 + 1;
    const bandCentresHz = Array.from({ length: width }, (_, bin) => (bin * sampleRateHz) / fftSize);
    return { mel: null, dct: null, width, bandCentresHz };
  }
  const { matrix, centresHz } = buildMelFilters(settings.mel, fftSize, sampleRateHz);
  if (settings.type === 'log-mel') return { mel: matrix, dct: null, width: matrix.columns, bandCentresHz: centresHz };
  const dct = buildDct(matrix.columns, settings.coefficients, settings.dct === 'orthonormal');
  return { mel: matrix, dct, width: dct.columns, bandCentresHz: null };
}

/** `settings` must have passed `featureSettingsProblems` at this rate. Build a plan once: executors cache by identity. */
export function buildFeaturePlan(settings: FeatureSettings, sampleRateHz: number): FeaturePlan {
  const { windowSamples, hopSamples, fftSize } = frameSizes(settings, sampleRateHz);
  const { framing, rescale } = settings;
  const frameSamples = framing === 'window' ? windowSamples : fftSize;
  const paddingSamples = framing === 'centred' || framing === 'centred-zeros' ? fftSize / 2 : 0;
  const firstWindowStartSample = Math.floor((frameSamples - windowSamples) / 2) - paddingSamples;

  return {
    sampleRateHz,
    fixedSamples: settings.fixedSeconds === null ? null : secondsToSamples(settings.fixedSeconds, sampleRateHz),
    normalizePeak: settings.normalizePeak,
    gain: settings.gain,
    clipPreemphasis: settings.preemphasisPer === 'clip' ? settings.preemphasis : 0,
    padding: { mode: framing === 'centred' ? 'reflect' : 'zeros', samples: paddingSamples },
    frameSamples,
    hopSamples,
    dropLastFrame: settings.dropLastFrame,
    firstWindowStartSample,
    removeDcOffset: settings.removeDcOffset,
    framePreemphasis: settings.preemphasisPer === 'frame' ? settings.preemphasis : 0,
    window: buildWindow(settings.window, windowSamples),
    fftSize,
    spectrum: settings.spectrum,
    log: { floor: settings.log.floor, multiplier: logMultiplier(settings), range: settings.log.range },
    rescale: rescale && { offset: rescale.add, scale: 1 / rescale.divideBy, min: rescale.min, max: rescale.max },
    normalize: settings.normalize,
    firstFrameCentreSample: firstWindowStartSample + windowSamples / 2,
    ...buildColumns(settings, fftSize, sampleRateHz),
  };
}

/** 0 if the clip is shorter than a frame, or too short to be mirrored, which TensorFlow and PyTorch refuse. */
export function frameCount(plan: FeaturePlan, sampleCount: number): number {
  const length = plan.fixedSamples ?? sampleCount;
  if (length <= (plan.padding.mode === 'reflect' ? plan.padding.samples : 0)) return 0;
  const frames = 1 + Math.floor((length + 2 * plan.padding.samples - plan.frameSamples) / plan.hopSamples);
  return Math.max(0, plan.dropLastFrame ? frames - 1 : frames);
}

/** Without the frames that only pad the clip to a fixed length. */
export function ownFrameCount(plan: FeaturePlan, sampleCount: number): number {
  const frames = frameCount(plan, sampleCount);
  return plan.fixedSamples === null ? frames : Math.min(frames, Math.ceil(sampleCount / plan.hopSamples));
}
