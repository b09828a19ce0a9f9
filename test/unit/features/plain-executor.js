import { frameCount } from '../../../src/features/plan.ts';

const sum = (values) => values.reduce((total, value) => total + value, 0);
const times = (row, { columns, values }) =>
  Array.from({ length: columns }, (_, k) => sum(row.map((value, j) => value * values[j * columns + k])));
const transpose = (rows) => rows[0].map((_, column) => rows.map((row) => row[column]));

function standardize(values) {
  const mean = sum(values) / values.length;
  const variance = sum(values.map((value) => (value - mean) ** 2)) / values.length;
  return values.map((value) => (value - mean) / Math.sqrt(variance + 1e-9));
}

export function dftPower(frame, size, bin) {
  let re = 0;
  let im = 0;
  for (let n = 0; n < frame.length; n++) {
    const angle = (2 * Math.PI * ((bin * n) % size)) / size;
    re += frame[n] * Math.cos(angle);
    im += frame[n] * Math.sin(angle);
  }
  return re * re + im * im;
}

/** A feature plan up to normalisation, as its comments read, in float64 with a direct DFT. Values are time first. */
export function applyPlainly(plan, samples) {
  const length = plan.fixedSamples ?? samples.length;
  const clip = [...samples.subarray(0, length)];
  const gain = plan.gain / (plan.normalizePeak ? Math.max(0, ...clip.map(Math.abs)) + 1e-9 : 1);
  const signal = clip.map((value, n) => gain * (value - plan.clipPreemphasis * (clip[n - 1] ?? 0)));
  const mirror = (n) => (n < length ? Math.abs(n) : 2 * (length - 1) - n);
  const sampleAt = (n) => signal[plan.padding.mode === 'reflect' ? mirror(n) : n] ?? 0;

  let rows = Array.from({ length: frameCount(plan, samples.length) }, (_, t) => {
    let frame = Array.from(plan.window, (_, n) => sampleAt(plan.firstWindowStartSample + t * plan.hopSamples + n));
    const offset = plan.removeDcOffset ? sum(frame) / frame.length : 0;
    frame = frame.map((value) => value - offset);
    frame = frame.map((value, n) => (value - plan.framePreemphasis * frame[Math.max(0, n - 1)]) * plan.window[n]);
    let row = Array.from({ length: plan.fftSize / 2 + 1 }, (_, bin) => dftPower(frame, plan.fftSize, bin));
    if (plan.spectrum === 'magnitude') row = row.map(Math.sqrt);
    if (plan.mel) row = times(row, plan.mel);
    return row.map((value) => plan.log.multiplier * Math.log(Math.max(plan.log.floor, value)));
  });
  if (rows.length === 0) return [];

  const lowest = Math.max(...rows.map((row) => Math.max(...row))) - (plan.log.range ?? Infinity);
  rows = rows.map((row) => row.map((value) => Math.max(lowest, value)));
  rows = rows.map((row) => (plan.dct ? times(row, plan.dct) : row.slice(0, plan.width)));
  if (plan.rescale) {
    const { offset, scale, min, max } = plan.rescale;
    rows = rows.map((row) =>
      row.map((value) => Math.min(max ?? Infinity, Math.max(min ?? -Infinity, (value + offset) * scale))),
    );
  }
  return rows.flat();
}

/** The plan's last step, on values that have been through the others. */
export function normalizePlainly({ normalize, width }, values) {
  if (normalize === 'none' || values.length === 0) return values;
  if (normalize === 'clip') return standardize([...values]);
  const rows = Array.from({ length: values.length / width }, (_, t) => [
    ...values.subarray(t * width, (t + 1) * width),
  ]);
  return (normalize === 'frame' ? rows.map(standardize) : transpose(transpose(rows).map(standardize))).flat();
}
