/** The amplitude at the top of the lane: the first round one that holds the peak, so that quiet clips fill it too. */
export function ceilingFor(peak: number): number {
  return [0.001, 0.01, 0.02, 0.05, 0.1, 0.25, 0.5, 1].find((round) => round >= peak) ?? Math.ceil(peak * 10) / 10;
}

/**
 * The highest and lowest value under each of `width` pixels. Each pixel also takes in the first peak of the next,
 * so that a steep wave is drawn as a joined line.
 */
export function envelope(maxima: ArrayLike<number>, minima: ArrayLike<number>, width: number) {
  const tops = new Float32Array(width).fill(-Infinity);
  const bottoms = new Float32Array(width).fill(Infinity);
  const perPixel = maxima.length / width;
  for (let x = 0; x < width; x++) {
    const last = Math.min(maxima.length - 1, Math.floor((x + 1) * perPixel));
    for (let peak = Math.floor(x * perPixel); peak <= last; peak++) {
      tops[x] = Math.max(tops[x]!, maxima[peak]!);
      bottoms[x] = Math.min(bottoms[x]!, minima[peak]!);
    }
  }
  return { tops, bottoms };
}
