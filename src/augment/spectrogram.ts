// The augmentations of the power spectrogram. Resizing is TensorFlow 1's: index i reads position i × old size / new size.
import { AudioError } from '../audio/errors.ts';
import type { Features, SpectrogramEdit } from '../features/simd.ts';
import { MAX_BLOCK_BYTES, Scratch } from '../kernels/memory.ts';
import type { Random } from '../random.ts';
import { changeCells } from './cells.ts';
import { detailsOf, valuesOf, type Draw, type DrawKey } from './draw.ts';
import { normalsIn } from './signal.ts';
import { framesAfter } from './tempo.ts';
import type { ValuesOf } from './table.ts';

/** Of Keys' cubic convolution. */
const CUBIC_A = -0.75;

const normals = new Scratch();

function emptyMatrix(frames: number, width: number): Features {
  if (frames * width * 4 > MAX_BLOCK_BYTES)
    throw new AudioError('too-long', 'Its spectrogram would not fit in memory. Split it into segments.');
  return { frames, width, values: new Float32Array(frames * width) };
}

/** The top bins are dropped, or left at zero. */
function shiftPitch({ frames, width, values }: Features, factor: number): Features {
  const result = emptyMatrix(frames, width);
  const stretched = Math.max(1, Math.trunc(width * factor));
  const positions = Float64Array.from({ length: Math.min(width, stretched) }, (_, bin) => (bin * width) / stretched);
  for (let row = 0; row < values.length; row += width) {
    for (let bin = 0; bin < positions.length; bin++) {
      const below = positions[bin]! | 0;
      const [low, high] = [values[row + below]!, values[row + Math.min(below + 1, width - 1)]!];
      result.values[row + bin] = low + (high - low) * (positions[bin]! - below);
    }
  }
  return result;
}

function resizeTime({ frames, width, values }: Features, wanted: number): Features {
  const result = emptyMatrix(wanted, width);
  for (let frame = 0; frame < wanted; frame++) {
    const position = (frame * frames) / wanted;
    const before = Math.floor(position);
    const [first, second, share] = [before * width, Math.min(before + 1, frames - 1) * width, position - before];
    for (let bin = 0, to = frame * width; bin < width; bin++, to++)
      result.values[to] = values[first + bin]! + (values[second + bin]! - values[first + bin]!) * share;
  }
  return result;
}

/** Bicubic resizing along the first axis of a matrix, which also transposes it. */
function resizeAndTranspose(values: Float32Array, rows: number, wanted: number): Float32Array {
  const columns = values.length / rows;
  const result = new Float32Array(columns * wanted);
  const near = (x: number) => ((CUBIC_A + 2) * x - (CUBIC_A + 3)) * x * x + 1;
  const far = (x: number) => (((x - 5) * x + 8) * x - 4) * CUBIC_A;
  for (let index = 0; index < wanted; index++) {
    const position = (index * rows) / wanted;
    const before = Math.floor(position);
    const x = position - before;
    [far(x + 1), near(x), near(1 - x), far(2 - x)].forEach((weight, tap) => {
      const row = Math.max(0, Math.min(rows - 1, before + tap - 1)) * columns;
      for (let column = 0; column < columns; column++)
        result[column * wanted + index]! += weight * values[row + column]!;
    });
  }
  return result;
}

/** `points` is [num_t, num_f] standard normal numbers, which move both axes. */
export function warp(input: Features, { num_t, num_f, warp_t, warp_f }: ValuesOf<'warp'>, points: ArrayLike<number>) {
  const { frames, width, values } = input;
  if (frames < 2) return input;
  const bordered = new Float32Array((num_t + 2) * (num_f + 2));
  for (let at = 0; at < num_t * num_f; at++)
    bordered[(Math.floor(at / num_f) + 1) * (num_f + 2) + (at % num_f) + 1] = points[at]!;
  const field = resizeAndTranspose(resizeAndTranspose(bordered, num_t + 2, frames), num_f + 2, width);
  const [perFrame, perBin] = [(warp_t * frames) / (2 * (num_t + 1)), (warp_f * width) / (2 * (num_f + 1))];

  const result = emptyMatrix(frames, width);
  for (let frame = 0, at = 0; frame < frames; frame++) {
    for (let bin = 0; bin < width; bin++, at++) {
      const time = Math.max(0, Math.min(frames - 1, frame - field[at]! * perFrame));
      const frequency = Math.max(0, Math.min(width - 1, bin - field[at]! * perBin));
      const row = Math.min(frames - 2, time | 0);
      const column = Math.min(width - 2, frequency | 0);
      const corner = row * width + column;
      const up = frequency - column;
      const early = values[corner]! * (1 - up) + values[corner + 1]! * up;
      const late = values[corner + width]! * (1 - up) + values[corner + width + 1]! * up;
      result.values[at] = early * (1 - (time - row)) + late * (time - row);
    }
  }
  return result;
}

function applyDraw(powers: Features, draw: Draw, hopMs: number, random: Random): Features {
  if (draw.name === 'pitch') return shiftPitch(powers, valuesOf<'pitch'>(draw).pitch);
  if (draw.name === 'tempo') return resizeTime(powers, framesAfter(powers.frames, draw, hopMs));
  if (draw.name === 'warp') {
    const values = valuesOf<'warp'>(draw);
    return warp(powers, values, normalsIn(normals, values.num_t * values.num_f, random));
  }
  changeCells(powers, draw, hopMs, random);
  return powers;
}

/** Undefined if no draw works on the spectrogram. The edit does the same every time that it is called. */
export function spectrogramEdit(draws: Draw[], key: DrawKey, hopMs: number): SpectrogramEdit | undefined {
  const own = draws.filter(({ applied, domain }) => applied && domain === 'spectrogram');
  if (own.length === 0) return undefined;
  return (powers) => own.reduce((matrix, draw) => applyDraw(matrix, draw, hopMs, detailsOf(key, draw)), powers);
}
