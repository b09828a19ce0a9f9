// What the spectrum tells: how much steady noise lies under the speech, and where the band ends.
import { buildWindow } from '../../features/framing.ts';
import { fftOfSize, packBands, packWindow } from '../../features/kernel-tables.ts';
import { kernels, type Address } from '../../kernels/kernels.ts';
import { floatsAt, Scratch, upload } from '../../kernels/memory.ts';
import { liveRange, powerOf, type Frames } from './frames.ts';

/** Short enough to fit in the closure before a "p" or "t", which is all the pause that a single word has. */
const WINDOW_SECONDS = 0.016;
const BAND_BINS = 4;
/** Spread evenly over a longer clip, this many windows give its quantiles as well as all of them would. */
const MAX_WINDOWS = 192;
const MIN_WINDOWS = 12;
/** Levels are found to a quarter of a decibel, in [FLOOR_DB, FLOOR_DB + RANGE_DB). */
const [FLOOR_DB, RANGE_DB, HALVINGS] = [-240, 256, 9];
/** Speech leaves each band empty for a while, if not all at once, so a band's quiet moments show its noise. */
const QUIET_SHARE = 0.1;
/** By how much that quantile lies under the mean of steady noise that speech covers half the time. */
const QUIET_BIAS_DB = 4;
const LOUD_SHARE = 0.95;
/** A voice fades by less than this within `CLIFF_BANDS` and never comes back; a resampler's filter cuts by more. */
const CLIFF_DB = 25;
const CLIFF_BANDS = 4;
const MIN_BANDWIDTH_HZ = 2500;

export interface SpectrumMeasures {
  noisePower: number;
  /** Where a filter has cut the spectrum off, or else half the rate. */
  bandwidthHz: number;
}

const tables = new Map<number, { fft: Address; window: Address; bands: Address }>();
const levels = new Scratch();
const quantiles = new Scratch();

/** Bands of equal width from the first bin up, scaled so that they add up to the signal's power. */
function tablesFor(size: number) {
  if (!tables.has(size)) {
    const [rows, columns] = [size / 2 + 1, size / 2 / BAND_BINS];
    const values = new Float32Array(rows * columns);
    for (let bin = 1; bin < rows; bin++) values[bin * columns + Math.floor((bin - 1) / BAND_BINS)] = 1;
    const window = upload(packWindow(buildWindow('hann', size), 4 / (Math.sqrt(3) * size)));
    tables.set(size, { fft: fftOfSize(size), window, bands: upload(packBands({ rows, columns, values })) });
  }
  return tables.get(size)!;
}

/** How many bands lie under the lowest cliff that has nothing above it. All of them, if there is none. */
function bandsInUse(loudDb: Float32Array, firstBand: number): number {
  let [inUse, aboveDb] = [loudDb.length, -Infinity];
  for (let band = loudDb.length - 1; band - CLIFF_BANDS >= firstBand; band--) {
    aboveDb = Math.max(aboveDb, loudDb[band]!);
    const belowDb = loudDb[band - CLIFF_BANDS]!;
    if (belowDb - aboveDb < CLIFF_DB) continue;
    inUse = band;
    while (loudDb[inUse - 1]! < (belowDb + aboveDb) / 2) inUse--;
  }
  return inUse;
}

/** Null for a clip too short to tell. Digital silence at the ends is padding, and would hide the noise. */
export function measureSpectrum(frames: Frames): SpectrumMeasures | null {
  const { address, frameSamples, sampleRateHz } = frames;
  const size = Math.min(2048, Math.max(128, 2 ** Math.round(Math.log2(sampleRateHz * WINDOW_SECONDS))));
  const { first, end } = liveRange(frames);
  const sampleCount = (end - first) * frameSamples;
  const windows = Math.min(MAX_WINDOWS, 4 * Math.floor(sampleCount / size / 4));
  if (windows < MIN_WINDOWS) return null;

  const wasm = kernels();
  const { fft, window, bands } = tablesFor(size);
  const width = size / 2 / BAND_BINS;
  const hopSamples = Math.floor((sampleCount - size) / (windows - 1));
  const [start, target] = [address + first * frameSamples * 4, levels.reserve(windows * width * 4)];
  wasm.logSpectra(
    fft,
    start,
    windows,
    hopSamples,
    window,
    size,
    true,
    0,
    false,
    bands,
    width,
    powerOf(FLOOR_DB),
    10 / Math.LN10,
    target,
  );
  const quantile = (share: number) => {
    const row = quantiles.reserve(width * 4);
    wasm.columnQuantiles(target, windows, width, Math.floor(share * windows), FLOOR_DB, RANGE_DB, HALVINGS, row);
    return floatsAt(row, width);
  };

  let noisePower = 0;
  for (const db of quantile(QUIET_SHARE)) noisePower += powerOf(db + QUIET_BIAS_DB);
  const bandHz = sampleRateHz / 2 / width;
  return { noisePower, bandwidthHz: bandHz * bandsInUse(quantile(LOUD_SHARE), Math.floor(MIN_BANDWIDTH_HZ / bandHz)) };
}
