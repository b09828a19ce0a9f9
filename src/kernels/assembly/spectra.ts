// Signal to log spectra, four frames at a time: window, FFT, mel bands and logarithm, all within the L1 cache.
import { Fft, powerSpectrum } from './fft';
import { add, ln, mul, storeTransposed, sub } from './lanes';

/** Writes sample n of four frames, `hop` bytes apart, into vector n of `target`, times window[n]. */
function gatherWindowed(target: usize, signal: usize, hop: usize, window: usize, windowSamples: usize): void {
  const end = window + windowSamples * 4;
  for (; window < end; window += 16, signal += 16, target += 64) {
    const weights = v128.load(window);
    const a = mul(v128.load(signal), weights);
    const b = mul(v128.load(signal + hop), weights);
    const c = mul(v128.load(signal + 2 * hop), weights);
    const d = mul(v128.load(signal + 3 * hop), weights);
    inline.always(storeTransposed(target, 16, a, b, c, d));
  }
}

/** As `gatherWindowed`, with Kaldi's steps inside each frame first: take off its mean, then pre-emphasise. */
function gatherConditioned(
  target: usize,
  signal: usize,
  hop: usize,
  window: usize,
  windowSamples: usize,
  removeMean: bool,
  preemphasis: f32,
): void {
  const end = target + windowSamples * 16;
  for (let block = target; block < end; block += 64, signal += 16) {
    const a = v128.load(signal);
    const b = v128.load(signal + hop);
    const c = v128.load(signal + 2 * hop);
    const d = v128.load(signal + 3 * hop);
    inline.always(storeTransposed(block, 16, a, b, c, d));
  }
  memory.fill(end, 0, (-windowSamples & 3) * 16);

  let mean = f32x4.splat(0);
  if (removeMean) {
    for (let block = target; block < end; block += 64) {
      const pair = add(v128.load(block), v128.load(block, 16));
      mean = add(mean, add(pair, add(v128.load(block, 32), v128.load(block, 48))));
    }
    mean = f32x4.div(mean, f32x4.splat(<f32>windowSamples));
  }

  const coefficient = f32x4.splat(preemphasis);
  let previous = sub(v128.load(target), mean);
  for (; target < end; target += 16, window += 4) {
    const current = sub(v128.load(target), mean);
    v128.store(target, mul(sub(current, mul(previous, coefficient)), v128.load32_splat(window)));
    previous = current;
  }
}

/**
 * Sums the spectrum into bands, four bands at a time. For each four, `table` holds the byte offset of each band's first
 * bin (4 x u32), a run length (u32, then 12 unused bytes), and that many rows of four weights.
 */
function sumBands(spectrum: usize, table: usize, bands: usize, target: usize): void {
  for (const end = target + bands * 16; target < end; target += 64) {
    let binA = spectrum + load<u32>(table);
    let binB = spectrum + load<u32>(table, 4);
    let binC = spectrum + load<u32>(table, 8);
    let binD = spectrum + load<u32>(table, 12);
    const runEnd = table + 32 + load<u32>(table, 16) * 16;
    let a = f32x4.splat(0);
    let b = a;
    let c = a;
    let d = a;
    for (table += 32; table < runEnd; table += 16, binA += 16, binB += 16, binC += 16, binD += 16) {
      a = add(a, mul(v128.load(binA), v128.load32_splat(table)));
      b = add(b, mul(v128.load(binB), v128.load32_splat(table, 4)));
      c = add(c, mul(v128.load(binC), v128.load32_splat(table, 8)));
      d = add(d, mul(v128.load(binD), v128.load32_splat(table, 12)));
    }
    v128.store(target, a);
    v128.store(target, b, 16);
    v128.store(target, c, 32);
    v128.store(target, d, 48);
  }
}

function takeRoots(values: usize, count: usize): void {
  for (const end = values + count * 16; values < end; values += 16) v128.store(values, f32x4.sqrt(v128.load(values)));
}

function takeLogs(values: usize, count: usize, floor: f32, multiplier: f32): void {
  const floors = f32x4.splat(floor);
  const multipliers = f32x4.splat(multiplier);
  for (const end = values + count * 16; values < end; values += 16) {
    v128.store(values, mul(inline.always(ln(f32x4.pmax(floors, v128.load(values)))), multipliers));
  }
}

/** Writes each lane of `width` vectors as a row. Going backwards, a row's overhang is overwritten by the next row. */
function scatterRows(values: usize, width: usize, target: usize): void {
  for (let column = <isize>((width - 1) & ~3); column >= 0; column -= 4) {
    const block = values + column * 16;
    const a = v128.load(block);
    const b = v128.load(block, 16);
    const c = v128.load(block, 32);
    const d = v128.load(block, 48);
    inline.always(storeTransposed(target + column * 4, width * 4, a, b, c, d));
  }
}

/** From `fft.spectrum` to four rows of `target`. */
function writeRows(
  fft: Fft,
  magnitude: bool,
  bandTable: usize,
  width: usize,
  logFloor: f32,
  logMultiplier: f32,
  target: usize,
): void {
  // The frames are spent once the spectrum exists, so the bands reuse their space.
  const values = bandTable ? fft.frames : fft.spectrum;
  if (magnitude) takeRoots(fft.spectrum, fft.points + 1);
  if (bandTable) sumBands(fft.spectrum, bandTable, width, values);
  if (logMultiplier !== 0) takeLogs(values, width, logFloor, logMultiplier);
  scatterRows(values, width, target);
}

/**
 * Writes `frames` rows of `width` values, logMultiplier * ln(max(logFloor, band)), to `target`.
 * `window` is halved (see `powerSpectrum`) and padded with zeros to a multiple of 4. `bandTable` is 0 for plain bins.
 * With a `logMultiplier` of 0, no logarithm is taken.
 * Works on whole fours, so `signal` and `target` need room for three more frames and three more values.
 */
export function logSpectra(
  fft: Fft,
  signal: usize,
  frames: usize,
  hopSamples: usize,
  window: usize,
  windowSamples: usize,
  removeMean: bool,
  preemphasis: f32,
  magnitude: bool,
  bandTable: usize,
  width: usize,
  logFloor: f32,
  logMultiplier: f32,
  target: usize,
): void {
  const hop = hopSamples * 4;
  const paddingStart = fft.frames + windowSamples * 16;
  const paddingBytes = (2 * fft.points - windowSamples) * 16;

  for (let frame: usize = 0; frame < frames; frame += 4, signal += 4 * hop, target += width * 16) {
    if (removeMean || preemphasis !== 0) {
      gatherConditioned(fft.frames, signal, hop, window, windowSamples, removeMean, preemphasis);
    } else {
      gatherWindowed(fft.frames, signal, hop, window, windowSamples);
    }
    memory.fill(paddingStart, 0, paddingBytes);
    powerSpectrum(fft);
    writeRows(fft, magnitude, bandTable, width, logFloor, logMultiplier, target);
  }
}

/** As `logSpectra`, from rows of powers that have been changed since it wrote them. */
export function logsOfPowers(
  fft: Fft,
  powers: usize,
  frames: usize,
  magnitude: bool,
  bandTable: usize,
  width: usize,
  logFloor: f32,
  logMultiplier: f32,
  target: usize,
): void {
  const row = (fft.points + 1) * 4;
  const spectrum = fft.spectrum;
  for (let frame: usize = 0; frame < frames; frame += 4, powers += 4 * row, target += width * 16) {
    for (let at: usize = 0; at < row; at += 16) {
      const bins = powers + at;
      const a = v128.load(bins);
      const b = v128.load(bins + row);
      const c = v128.load(bins + 2 * row);
      inline.always(storeTransposed(spectrum + at * 4, 16, a, b, c, v128.load(bins + 3 * row)));
    }
    memory.fill(spectrum + row * 4, 0, 48);
    writeRows(fft, magnitude, bandTable, width, logFloor, logMultiplier, target);
  }
}
