import { timeAt, type TimeRange } from './time-range.ts';

/** `columns` runs of `rows` values, lowest row first, spread evenly from `startSeconds` to `endSeconds`. */
export interface Grid {
  values: Float32Array;
  columns: number;
  rows: number;
  startSeconds: number;
  endSeconds: number;
}

export interface ValueRange {
  low: number;
  high: number;
}

const columnAt = (grid: Grid, time: number) =>
  ((time - grid.startSeconds) / (grid.endSeconds - grid.startSeconds)) * grid.columns;

/** The cell at a time and a height, 0 at the bottom to 1 at the top; null outside the grid. */
export function cellAt(grid: Grid, time: number, height: number): { row: number; value: number } | null {
  const column = Math.floor(columnAt(grid, time));
  if (!(column >= 0 && column < grid.columns)) return null;
  const row = Math.max(0, Math.min(Math.floor(height * grid.rows), grid.rows - 1));
  return { row, value: grid.values[column * grid.rows + row]! };
}

/**
 * One pixel for each row and each of `width` steps across `range`, top row first. A pixel over several columns shows
 * their mean, and one outside the grid stays transparent. `palette` holds packed pixels from `low` to `high`.
 */
export function rasterise(grid: Grid, range: TimeRange, width: number, scale: ValueRange, palette: Uint32Array) {
  const { values, columns, rows } = grid;
  const pixels = new Uint32Array(width * rows);
  const sums = new Float32Array(rows);
  const steps = palette.length - 1;
  const perValue = steps / (scale.high - scale.low);
  for (let x = 0; x < width; x++) {
    const edge = (offset: number) => columnAt(grid, timeAt((x + offset) / width, range));
    const centre = Math.floor(edge(0.5));
    if (!(centre >= 0 && centre < columns)) continue;
    const first = Math.max(0, Math.min(centre, Math.round(edge(0))));
    const end = Math.min(columns, Math.max(centre + 1, Math.round(edge(1))));
    sums.fill(0);
    for (let column = first; column < end; column++) {
      for (let row = 0; row < rows; row++) sums[row]! += values[column * rows + row]!;
    }
    for (let row = 0; row < rows; row++) {
      const step = Math.round((sums[row]! / (end - first) - scale.low) * perValue);
      pixels[(rows - 1 - row) * width + x] = palette[step > 0 ? Math.min(step, steps) : 0]!;
    }
  }
  return pixels;
}

const MOST_SAMPLED_VALUES = 30_000;

/** Finite values from columns across the whole grid, from `firstRow` up, in rising order. */
function sortedSample({ values, columns, rows }: Grid, firstRow: number, map = (value: number) => value) {
  const sample: number[] = [];
  const stride = Math.ceil((columns * rows) / MOST_SAMPLED_VALUES);
  for (let column = 0; column < columns; column += stride) {
    for (let row = firstRow; row < rows; row++) {
      const value = values[column * rows + row]!;
      if (Number.isFinite(value)) sample.push(map(value));
    }
  }
  return new Float32Array(sample).sort();
}

const quantile = (sorted: Float32Array, share: number) => sorted[Math.round(share * (sorted.length - 1))] ?? 0;

/** For energies. Digital silence sits at a floor far below any sound, so the least value is left out of account. */
export function energyRange(grid: Grid): ValueRange {
  const all = sortedSample(grid, 0);
  const aboveFloor = all.subarray(all.lastIndexOf(all[0]!) + 1);
  if (aboveFloor.length === 0) return { low: all[0] ?? 0, high: (all[0] ?? 0) + 1 };
  const [low, high] = [quantile(aboveFloor, 0.08), quantile(aboveFloor, 0.999)];
  return { low: high > low ? low : all[0]!, high };
}

/** For cepstra, around zero. c0 is loudness and many times larger than the rest, so it does not set the range. */
export function cepstralRange(grid: Grid): ValueRange {
  const high = quantile(sortedSample(grid, grid.rows > 1 ? 1 : 0, Math.abs), 0.98) || 1;
  return { low: -high, high };
}

/** Neighbouring bands of a spectrum rise and fall together over time. Cepstral coefficients do not. */
export function looksCepstral({ values, columns, rows }: Grid): boolean {
  const means = new Float64Array(rows);
  values.forEach((value, at) => (means[at % rows]! += value / columns));
  let [together, variance] = [0, 0];
  for (let at = 0; at < values.length; at++) {
    const row = at % rows;
    if (row < 2) continue;
    const deviation = values[at]! - means[row]!;
    together += deviation * (values[at - 1]! - means[row - 1]!);
    variance += deviation * deviation;
  }
  return together < 0.5 * variance;
}

export interface Tick {
  label: string;
  /** 0 at the bottom to 1 at the top. */
  at: number;
}

/** Rounder frequencies come first, and so win where there is not room for all. */
const FREQUENCIES_HZ = [4000, 8000, 2000, 1000, 16_000, 500, 6000, 12_000, 20_000, 32_000, 64_000, 250];

/** Round frequencies, placed by the rows' centres so that mel and linear axes both come out right. */
export function frequencyTicks(centresHz: number[], leastGap: number): Tick[] {
  const ticks: Tick[] = [];
  for (const hz of FREQUENCIES_HZ) {
    const above = centresHz.findIndex((centre) => centre >= hz);
    if (above < 1) continue;
    const row = above - (centresHz[above]! - hz) / (centresHz[above]! - centresHz[above - 1]!);
    const at = (row + 0.5) / centresHz.length;
    const fits = at > leastGap * 0.7 && at < 1 - leastGap / 3 && ticks.every((t) => Math.abs(t.at - at) >= leastGap);
    if (fits) ticks.push({ label: hz < 1000 ? `${hz} Hz` : `${hz / 1000} kHz`, at });
  }
  return ticks;
}

export function coefficientTicks(rows: number, leastGap: number, prefix = 'c'): Tick[] {
  const step = [1, 2, 5, 10, 20, 50, 100, 200].find((size) => size / rows >= leastGap) ?? 500;
  const count = Math.ceil(rows / step);
  return Array.from({ length: count }, (_, index) => ({
    label: `${prefix}${index * step}`,
    at: (index * step + 0.5) / rows,
  }));
}
