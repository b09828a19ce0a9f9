import type { CopyPreview, Picture } from '../../src/augment/tasks.ts';
import { cepstralRange, energyRange, type Grid } from '../clips/timeline/heatmap-geometry.ts';
import { energyPalette, signedPalette } from '../clips/timeline/palettes.ts';

export interface Pictures {
  samples: Float32Array;
  spectrogram: Grid;
  features: Grid;
}

export function picturesOf({ data, sampleCount, spectrogram, features }: CopyPreview): Pictures {
  const floats = new Float32Array(data.buffer);
  const gridAt = (start: number, { columns, rows, startSeconds, endSeconds }: Picture): Grid => ({
    columns,
    rows,
    startSeconds,
    endSeconds,
    values: floats.subarray(start, start + columns * rows),
  });
  return {
    samples: floats.subarray(0, sampleCount),
    spectrogram: gridAt(sampleCount, spectrogram),
    features: gridAt(sampleCount + spectrogram.columns * spectrogram.rows, features),
  };
}

/** The original sets the colours of every picture, so that a colour means the same in all. */
export function coloursOf(original: CopyPreview) {
  const { spectrogram, features } = picturesOf(original);
  return {
    spectrogram: { scale: energyRange(spectrogram), palette: energyPalette },
    features:
      original.features.type === 'mfcc'
        ? { scale: cepstralRange(features), palette: signedPalette }
        : { scale: energyRange(features), palette: energyPalette },
  };
}

export type Colours = ReturnType<typeof coloursOf>;
