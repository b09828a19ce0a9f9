import type { FeatureSettings } from './settings.ts';

export const MIN_FFT_SIZE = 16;
export const MAX_FFT_SIZE = 8192;

export function isSupportedFftSize(size: number): boolean {
  if (size < MIN_FFT_SIZE || size > MAX_FFT_SIZE || size % 8 !== 0) return false;
  let rest = size;
  for (const factor of [2, 3, 5]) while (rest % factor === 0) rest /= factor;
  return rest === 1;
}

export function frameSizes(
  { windowMs, hopMs, fftSize }: Pick<FeatureSettings, 'windowMs' | 'hopMs' | 'fftSize'>,
  sampleRateHz: number,
): { windowSamples: number; hopSamples: number; fftSize: number } {
  // Every toolkit rounds down here. The margin keeps a whole number from landing just below itself.
  const toSamples = (ms: number) => Math.floor((sampleRateHz * ms) / 1000 + 1e-6);
  const windowSamples = toSamples(windowMs);
  return {
    windowSamples,
    hopSamples: toSamples(hopMs),
    fftSize: fftSize ?? Math.max(MIN_FFT_SIZE, 2 ** Math.ceil(Math.log2(windowSamples))),
  };
}

export function buildWindow(shape: FeatureSettings['window'], length: number): Float32Array {
  const cosine = (n: number, period: number) => Math.cos((2 * Math.PI * n) / period);
  const shapes: Record<typeof shape, (n: number) => number> = {
    hann: (n) => 0.5 - 0.5 * cosine(n, length),
    'hann-tensorflow': (n) => 0.5 - 0.5 * cosine(n, length - (length % 2)),
    hamming: (n) => 0.54 - 0.46 * cosine(n, length - 1),
    povey: (n) => (0.5 - 0.5 * cosine(n, length - 1)) ** 0.85,
    rectangular: () => 1,
  };
  return Float32Array.from({ length }, (_, n) => shapes[shape](n));
}
