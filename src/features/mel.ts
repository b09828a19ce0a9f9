import type { MelSettings } from './settings.ts';

/** Row-major, and applied on the right: a frame of `rows` values becomes one of `columns`. */
export interface Matrix {
  rows: number;
  columns: number;
  values: Float32Array;
}

const htkScale = {
  toMel: (hz: number) => 1127 * Math.log1p(hz / 700),
  toHz: (mel: number) => 700 * Math.expm1(mel / 1127),
};

/** Linear to 1 kHz and logarithmic above, from Slaney's Auditory Toolbox. */
const slaneyScale = {
  toMel: (hz: number) => (hz < 1000 ? (3 * hz) / 200 : 15 + (27 * Math.log(hz / 1000)) / Math.log(6.4)),
  toHz: (mel: number) => (mel < 15 ? (200 * mel) / 3 : 1000 * 6.4 ** ((mel - 15) / 27)),
};

/** A [bins, bands] matrix of triangles whose corners are evenly spaced in mel. */
export function buildMelFilters(
  { bands, lowHz, highHz, filters }: MelSettings,
  fftSize: number,
  sampleRateHz: number,
): { matrix: Matrix; centresHz: number[] } {
  const { toMel, toHz } = filters === 'slaney' ? slaneyScale : htkScale;
  const lowMel = toMel(lowHz);
  const stepMel = (toMel(highHz ?? sampleRateHz / 2) - lowMel) / (bands + 1);
  const cornersHz = Array.from({ length: bands + 2 }, (_, corner) => toHz(lowMel + corner * stepMel));

  const bins = fftSize / 2 + 1;
  const binHz = sampleRateHz / fftSize;
  // The axis along which a triangle's sides are straight.
  const axis = filters === 'htk' || filters === 'slaney' ? (hz: number) => hz : toMel;
  const positions = Array.from({ length: bins }, (_, bin) => axis(bin * binHz));
  // TensorFlow's Mfcc op also skips a bin that lies less than half a bin above the lower edge.
  const firstBin = filters === 'tensorflow-mfcc' ? Math.floor(1.5 + lowHz / binHz) : 0;

  const values = new Float32Array(bins * bands);
  for (let band = 0; band < bands; band++) {
    const [left, centre, right] = cornersHz.slice(band, band + 3).map(axis) as [number, number, number];
    const height = filters === 'slaney' ? 2 / (right - left) : 1;
    for (let bin = firstBin; bin < bins; bin++) {
      const position = positions[bin]!;
      const weight = Math.min((position - left) / (centre - left), (right - position) / (right - centre));
      // A bin exactly on a corner would otherwise get a weight made of rounding error.
      if (weight > 1e-9) values[bin * bands + band] = height * weight;
    }
  }
  return { matrix: { rows: bins, columns: bands, values }, centresHz: cornersHz.slice(1, -1) };
}

/** A [bands, coefficients] DCT-II. */
export function buildDct(bands: number, coefficients: number, orthonormal: boolean): Matrix {
  const values = new Float32Array(bands * coefficients);
  for (let band = 0; band < bands; band++) {
    for (let k = 0; k < coefficients; k++) {
      const scale = Math.sqrt((orthonormal && k === 0 ? 1 : 2) / bands);
      values[band * coefficients + k] = scale * Math.cos((Math.PI * k * (band + 0.5)) / bands);
    }
  }
  return { rows: bands, columns: coefficients, values };
}
