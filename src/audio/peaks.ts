import { kernels } from '../kernels/kernels.ts';
import { addressOf } from '../kernels/memory.ts';

/** The lowest and highest sample under each column. With more columns than samples, neighbours repeat a sample. */
export function waveformPeaks(samples: Float32Array, columns: number): { min: Float32Array; max: Float32Array } {
  const min = new Float32Array(columns);
  const max = new Float32Array(columns);
  if (samples.length === 0) return { min, max };

  const wasm = kernels();
  const address = addressOf(samples);
  for (let column = 0; column < columns; column++) {
    const start = Math.floor((column * samples.length) / columns);
    const count = Math.max(1, Math.floor(((column + 1) * samples.length) / columns) - start);
    min[column] = wasm.minimum(address + start * 4, count);
    max[column] = wasm.maximum(address + start * 4, count);
  }
  return { min, max };
}
