// The augmentations that work on any matrix: a waveform of one column, a power spectrogram, or features. All in place.
import type { Features } from '../features/simd.ts';
import { Scratch } from '../kernels/memory.ts';
import { randomBelow, type Random } from '../random.ts';
import { valuesOf, type Draw } from './draw.ts';
import { normalsIn } from './signal.ts';

const normals = new Scratch();

/** As in Coqui STT, a mask is at least 1 long, and never covers everything. Unlike there, it can reach the far end. */
function forEachMask(
  count: number,
  size: number,
  length: number,
  random: Random,
  mask: (start: number, end: number) => void,
) {
  const width = Math.max(1, Math.min(size, length - 1));
  for (let done = 0; done < count && length > 1; done++) {
    const start = randomBelow(length - width + 1, random);
    mask(start, start + width);
  }
}

export function changeCells({ frames, width, values }: Features, draw: Draw, rowMs: number, random: Random): void {
  if (draw.name === 'time_mask') {
    const { n, size } = valuesOf<'time_mask'>(draw);
    forEachMask(n, Math.trunc(size / rowMs + 1e-9), frames, random, (start, end) =>
      values.fill(0, start * width, end * width),
    );
  } else if (draw.name === 'frequency_mask') {
    const { n, size } = valuesOf<'frequency_mask'>(draw);
    forEachMask(n, size, width, random, (start, end) => {
      for (let row = 0; row < values.length; row += width) values.fill(0, row + start, row + end);
    });
  } else if (draw.name === 'dropout') {
    const { rate } = valuesOf<'dropout'>(draw);
    for (let at = 0; at < values.length; at++) if (random() < rate) values[at] = 0;
  } else {
    const deviation = Math.abs(valuesOf<'add'>(draw).stddev);
    const noise = normalsIn(normals, values.length, random);
    const least = draw.domain === 'spectrogram' ? 0 : -Infinity;
    const adds = draw.name === 'add';
    for (let at = 0; at < values.length; at++) {
      const change = deviation * noise[at]!;
      values[at] = Math.max(least, adds ? values[at]! + change : values[at]! * (1 + change));
    }
  }
}
