// From a granule's spectrum to its 576 samples. Every stage of Layer III's filter bank is a weighted sum of rows, so each
// is written down once as a program of such sums: over rows of 32 subbands for the inverse MDCT, and
// over rows of 16 time slots for the polyphase synthesis.
import { add, mul, storeTransposed, sub } from './lanes';
import { endProgram, startProgram, startSums, storeFour, sumRows, term } from './row-sums';
import { SYNTHESIS_WINDOW } from './mp3-tables';

export const SHORT_BLOCKS = 2;

/** Bytes in a row of subbands, in a row of slots, and in a row of slots with the 16 before them. */
export const BAND_ROW = 128;
const SLOT_ROW = 64;
const HISTORY_ROW = 2 * SLOT_ROW;

// A channel's work area. It starts with the spectrum, as [18 lines, 32 subbands].
const FOLDED = 18 * BAND_ROW;
const OVERLAP = FOLDED + 18 * BAND_ROW;
const SLOTS = OVERLAP + 18 * BAND_ROW;
const SUBBANDS = SLOTS + 18 * BAND_ROW;
const HALVES = SUBBANDS + 32 * SLOT_ROW;
const HISTORY = HALVES + 32 * SLOT_ROW;
export const CHANNEL_BYTES = HISTORY + 32 * HISTORY_ROW;

const PROGRAM_BYTES = 10_000;
const SYNTHESIS = 4;
const ALIAS_SLOPES = memory.data<f32>([-0.6, -0.535, -0.33, -0.185, -0.095, -0.041, -0.0142, -0.0037]);

/** One for each block type, then the synthesis. */
let programs: usize = 0;

function longWindow(blockType: i32, n: i32): f64 {
  if (blockType === 3) return longWindow(1, 35 - n);
  if (blockType === 0 || n < 18) return Math.sin((Math.PI / 36) * (n + 0.5));
  return n < 24 ? 1 : n < 30 ? Math.sin((Math.PI / 12) * (n - 17.5)) : 0;
}

function longWave(n: i32, line: i32): f64 {
  return Math.cos((Math.PI / 72) * (2 * n + 19) * (2 * line + 1));
}

/** What a line of one of the three short windows adds to value `n` of the block's 36. */
function shortWeight(n: i32, line: i32): f64 {
  const m = n - 6 - 6 * (line % 3);
  const wave = Math.cos((Math.PI / 24) * (2 * m + 7) * (2 * (line / 3) + 1));
  return m >= 0 && m < 12 ? wave * Math.sin((Math.PI / 12) * (m + 0.5)) : 0;
}

function writeInverseMdct(blockType: i32): void {
  const isShort = blockType === SHORT_BLOCKS;
  // Each half of a long block's 36 values is mirrored in itself, so only 0 to 8 and 18 to 26 are computed.
  for (let n = 0; n < 9 && !isShort; n++) {
    startSums(FOLDED + n * BAND_ROW, FOLDED + (9 + n) * BAND_ROW);
    for (let line = 0; line < 18; line++) term(line * BAND_ROW, longWave(n, line), longWave(18 + n, line));
  }
  // The first half is added to the block before, and the second is kept for the next.
  for (let half = 0; half < 2; half++) {
    for (let n = 0; n < 9; n++) {
      const target = half === 0 ? SLOTS : OVERLAP;
      const early = 18 * half + n;
      const late = 18 * half + 17 - n;
      startSums(target + n * BAND_ROW, target + (17 - n) * BAND_ROW);
      term(OVERLAP + n * BAND_ROW, 1 - half, 0);
      term(OVERLAP + (17 - n) * BAND_ROW, 0, 1 - half);
      for (let line = 0; line < 18 && isShort; line++)
        term(line * BAND_ROW, shortWeight(early, line), shortWeight(late, line));
      if (!isShort)
        term(
          FOLDED + (9 * half + n) * BAND_ROW,
          longWindow(blockType, early),
          (2 * half - 1) * longWindow(blockType, late),
        );
    }
  }
}

/** Outputs `first`, `first + every` ... of a DCT of `size` points, from `terms` rows, into every `step`th row of the history. */
function writeCosines(source: i32, terms: i32, size: i32, first: i32, every: i32, step: i32): void {
  for (let m = first; m < size; m += 2 * every) {
    startSums(HISTORY + m * step * HISTORY_ROW + SLOT_ROW, HISTORY + (m + every) * step * HISTORY_ROW + SLOT_ROW);
    for (let k = 0; k < terms; k++) {
      const angle = (Math.PI * (k + 0.5)) / size;
      term(source + k * SLOT_ROW, Math.cos(m * angle), Math.cos((m + every) * angle));
    }
  }
}

/** A DCT's odd outputs come from the differences of mirrored rows, and its even ones from a smaller DCT of their sums. */
function writeDct(source: i32, spare: i32, size: i32): void {
  const half = size / 2;
  for (let k = 0; k < half; k++) {
    startSums(spare + k * SLOT_ROW, spare + (half + k) * SLOT_ROW);
    term(source + k * SLOT_ROW, 1, 1);
    term(source + (size - 1 - k) * SLOT_ROW, 1, -1);
  }
  writeCosines(spare + half * SLOT_ROW, half, size, 1, 2, 32 / size);
  if (half > 4) writeDct(spare, source, half);
  else writeCosines(spare, half, half, 0, 1, 32 / half);
}

/** Which of the standard's 64 values a sample takes from the slot `age` before, counted from -16. */
function valueFor(sample: i32, age: i32): i32 {
  return 16 + sample + 32 * (age & 1);
}

/** Those values are the DCT's 32 again: the 32nd is zero, and those past it are mirrored and negated. */
function historyRow(sample: i32, age: i32): i32 {
  const m = valueFor(sample, age);
  return HISTORY + min(m, abs(64 - m)) * HISTORY_ROW + SLOT_ROW - 4 * age;
}

function windowWeight(sample: i32, age: i32): f64 {
  const tap = sample + 32 * age;
  const weight =
    <f64>load<i32>(SYNTHESIS_WINDOW + (min(tap, 512 - tap) << 2)) / (tap > 256 && tap & 63 ? -65536 : 65536);
  return weight * Math.sign(32 - valueFor(sample, age));
}

function writeSynthesis(): void {
  writeDct(SUBBANDS, HALVES, 32);
  // Mirrored samples take the same rows. 0 and 16 have no mirror, and share a pair of sums.
  for (let sample = 0; sample < 16; sample++) {
    const other = sample === 0 ? 16 : 32 - sample;
    startSums(SUBBANDS + sample * SLOT_ROW, SUBBANDS + other * SLOT_ROW);
    for (let age = 0; age < 16; age++) {
      term(historyRow(sample, age), windowWeight(sample, age), sample === 0 ? 0 : windowWeight(other, age));
      if (sample === 0) term(historyRow(other, age), 0, windowWeight(other, age));
    }
  }
}

export function prepareFilterbank(): void {
  programs = heap.alloc(5 * PROGRAM_BYTES);
  for (let program = 0; program <= SYNTHESIS; program++) {
    startProgram(programs + program * PROGRAM_BYTES);
    if (program === SYNTHESIS) writeSynthesis();
    else writeInverseMdct(program);
    endProgram();
  }
}

/** Rotates the eight lines on either side of each border between subbands. The last subband has no border above it. */
function reduceAliasing(spectrum: usize): void {
  for (let line = 0; line < 8; line++) {
    const slope = load<f32>(ALIAS_SLOPES + (line << 2));
    const cosine = f32x4.splat(1 / Mathf.sqrt(1 + slope * slope));
    const sine = mul(cosine, f32x4.splat(slope));
    const lower = spectrum + (17 - line) * BAND_ROW;
    const upper = spectrum + line * BAND_ROW + 4;
    const lastLower = load<f32>(lower, BAND_ROW - 4);
    const pastUpper = load<f32>(upper, BAND_ROW - 4);
    for (let at = 0; at < BAND_ROW; at += 16) {
      const below = v128.load(lower + at);
      const above = v128.load(upper + at);
      v128.store(lower + at, sub(mul(below, cosine), mul(above, sine)));
      v128.store(upper + at, add(mul(above, cosine), mul(below, sine)));
    }
    store<f32>(lower, lastLower, BAND_ROW - 4);
    store<f32>(upper, pastUpper, BAND_ROW - 4);
  }
}

function transpose(source: usize, rows: i32, rowBytes: i32, target: usize): void {
  const targetRowBytes = rows << 2;
  for (let row = 0; row < rows; row += 4) {
    for (let at = 0; at < rowBytes; at += 16) {
      const from = source + row * rowBytes + at;
      const third = from + 2 * rowBytes;
      const to = target + (at >> 2) * targetRowBytes + (row << 2);
      inline.always(
        storeTransposed(
          to,
          targetRowBytes,
          v128.load(from),
          v128.load(from + rowBytes),
          v128.load(third),
          v128.load(third + rowBytes),
        ),
      );
    }
  }
}

/** Turns the spectrum into 18 time slots of 32 subbands, at `target`. */
export function writeSubbands(area: usize, blockType: i32, target: usize): void {
  if (blockType !== SHORT_BLOCKS) reduceAliasing(area);
  sumRows(programs + blockType * PROGRAM_BYTES, area);
  sumRows(programs + blockType * PROGRAM_BYTES, area + BAND_ROW / 2);
  for (let at = 0; at < 18 * BAND_ROW; at += 64) {
    // Odd subbands are mirrored in frequency, which negating their odd slots undoes.
    const signs = at & BAND_ROW ? f32x4(1, -1, 1, -1) : f32x4.splat(1);
    const from = area + SLOTS + at;
    inline.always(
      storeFour(
        target + at,
        mul(signs, v128.load(from)),
        mul(signs, v128.load(from, 16)),
        mul(signs, v128.load(from, 32)),
        mul(signs, v128.load(from, 48)),
      ),
    );
  }
}

/** Turns `count` values of subbands into as many samples, in place. It works on 512 at a time, and overruns to do so. */
export function synthesise(area: usize, values: usize, count: i32): void {
  for (const end = values + (count << 2); values < end; values += 16 * BAND_ROW) {
    inline.always(transpose(values, 16, BAND_ROW, area + SUBBANDS));
    for (let row = area + HISTORY; row < area + CHANNEL_BYTES; row += HISTORY_ROW)
      inline.always(storeFour(row, v128.load(row, 64), v128.load(row, 80), v128.load(row, 96), v128.load(row, 112)));
    sumRows(programs + SYNTHESIS * PROGRAM_BYTES, area);
    inline.always(transpose(area + SUBBANDS, 32, SLOT_ROW, values));
  }
}
