import { scaleLinear } from 'd3-scale';
import { interpolateMagma } from 'd3-scale-chromatic';

export interface Palette {
  /** 256 colours, packed as ImageData holds them. */
  pixels: Uint32Array;
  /** The same colours from bottom to top, as a CSS image. */
  gradient: string;
}

function paletteOf(colourAt: (share: number) => string): Palette {
  const context = new OffscreenCanvas(256, 1).getContext('2d', { willReadFrequently: true })!;
  for (let step = 0; step < 256; step++) {
    context.fillStyle = colourAt(step / 255);
    context.fillRect(step, 0, 1, 1);
  }
  const stops = Array.from({ length: 17 }, (_, step) => colourAt(step / 16));
  return {
    pixels: new Uint32Array(context.getImageData(0, 0, 256, 1).data.buffer),
    gradient: `linear-gradient(to top, ${stops.join()})`,
  };
}

export const energyPalette = paletteOf(interpolateMagma);

/** Dark at zero, and lighter at the same rate towards blue below it and orange above. */
export const signedPalette = paletteOf(
  scaleLinear<string>([0, 0.25, 0.5, 0.75, 1], ['#a9dcff', '#2a76ab', '#101116', '#b0542c', '#ffcb9a']),
);
