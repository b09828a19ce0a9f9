export interface Difference {
  mean: number;
  /** The share of values that differ by more than 1e-3. */
  outliers: number;
  isTolerable: boolean;
}

/** How two executors may differ. Float32 holds no maximum: far below a frame's loudest bin, rounding is all there is. */
export function differenceOf(actual: Float32Array, expected: Float32Array): Difference {
  let [sum, far] = [0, 0];
  for (let at = 0; at < expected.length; at++) {
    const error = Math.abs(actual[at]! - expected[at]!);
    sum += error;
    if (error > 1e-3) far++;
  }
  const [mean, outliers] = [sum / (expected.length || 1), far / (expected.length || 1)];
  return { mean, outliers, isTolerable: actual.length === expected.length && mean < 1e-4 && outliers <= 1e-3 };
}
