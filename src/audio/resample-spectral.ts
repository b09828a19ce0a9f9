import { kernels } from '../kernels/kernels.ts';
import { allocate, release, upload } from '../kernels/memory.ts';
import { designFilter, gcd, HALF_WIDTH, readBlock, type Resampler } from './resample-filter.ts';

/** Longer transforms leave the cache. */
const MAX_POINTS = 16_384;
/** The most of a transform that may go to the overlap between blocks. */
const MAX_OVERLAP = 0.26;
const BLOCKS_PER_CALL = 8;
const TABLE_ENTRY_BYTES = 12;

function isTransformable(points: number): boolean {
  if (points % 4 !== 0) return false;
  for (const factor of [2, 3, 5, 7]) while (points % factor === 0) points /= factor;
  return points === 1;
}

/** The filter's gain at each bin below the lower Nyquist frequency, divided by the length of the forward transform. */
function binGains(fromHz: number, toHz: number, pointsIn: number, pointsOut: number): Float32Array {
  const { weight } = designFilter(fromHz, toHz);
  // Two taps to a sample of the lower rate, so that the filter's own images lie far into its stop band.
  const step = Math.max(1, fromHz / toHz) / 2;
  const taps = Array.from({ length: 2 * HALF_WIDTH }, (_, tap) => weight(tap * step) * step * (tap ? 2 : 1));
  return Float32Array.from({ length: Math.min(pointsIn, pointsOut) / 2 }, (_, bin) => {
    const angle = (2 * Math.PI * bin * step) / pointsIn;
    return taps.reduce((sum, value, tap) => sum + value * Math.cos(angle * tap), 0) / pointsIn;
  });
}

/** Applies the filter by FFT. Null unless the ratio of the rates has small factors, as for all the usual rates. */
export function spectralResampler(fromHz: number, toHz: number): Resampler | null {
  const periodIn = fromHz / gcd(fromHz, toHz);
  const periodOut = toHz / gcd(fromHz, toHz);
  const { reach } = designFilter(fromHz, toHz);
  const lead = 4 * Math.ceil(reach / 4);
  const overlapPeriods = Math.ceil((lead + reach) / periodIn);
  let periods = 4;
  while (overlapPeriods / periods > MAX_OVERLAP) periods *= 2;
  const pointsIn = periods * periodIn;
  const pointsOut = periods * periodOut;
  if (![pointsIn, pointsOut].every((points) => points <= MAX_POINTS && isTransformable(points))) return null;

  const wasm = kernels();
  const hopIn = (periods - overlapPeriods) * periodIn;
  const hopOut = (periods - overlapPeriods) * periodOut;
  // A plan for N real samples holds N / 2 complex points.
  const forward = wasm.createFft(2 * pointsIn);
  const backward = wasm.createFft(2 * pointsOut);
  const table = allocate(pointsOut * TABLE_ENTRY_BYTES);
  const gains = upload(binGains(fromHz, toHz, pointsIn, pointsOut));
  wasm.prepareSpectralTable(forward, backward, gains, table);
  release(gains);
  return {
    blockOutputs: BLOCKS_PER_CALL * hopOut,
    run(input, inputCount, firstOutput, _outputs, target) {
      const start = (firstOutput / hopOut) * hopIn - lead;
      const samples = readBlock(input, inputCount, start, (BLOCKS_PER_CALL - 1) * hopIn + pointsIn);
      wasm.resampleSpectral(forward, backward, table, samples, lead, hopIn, hopOut, target);
    },
    release() {
      wasm.releaseFft(forward);
      wasm.releaseFft(backward);
      release(table);
    },
  };
}
