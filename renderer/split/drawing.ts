// The lanes' pictures, from a scan and from whatever finer tiles have arrived.
import { TILE_ROWS } from '../../src/inspect/tiles.ts';
import { BLOCK_SECONDS, PEAK_SCALE, SPECTRUM_COLUMNS, SPECTRUM_ROWS, type Scan } from '../../src/vad/scan.ts';
import type { Segment } from '../../src/vad/segmenter.ts';
import type { ValueRange } from '../clips/timeline/heatmap-geometry.ts';
import { energyPalette } from '../clips/timeline/palettes.ts';
import { shareAt, spanOf, timeAt, type TimeRange } from '../clips/timeline/time-range.ts';
import type { Tiles } from './use-tiles.ts';

type Context = CanvasRenderingContext2D;

export interface View {
  range: TimeRange;
  sampleRateHz: number;
  scan: Scan | undefined;
  tiles?: Tiles;
}

/** From this many pixels for a sample, each is drawn as a dot. */
const DOT_PIXELS = 6;

/** The scan's frames under pixel `x`; at least one, unless the scan has not come that far. */
function framesUnder({ range, scan }: View, x: number, width: number): [first: number, end: number] {
  if (!scan) return [0, 0];
  const frameAt = (pixel: number) => (timeAt(pixel / width, range) * 1000) / scan.frameMs;
  const first = Math.floor(frameAt(x));
  return [first, Math.min(scan.frames, Math.max(first + 1, Math.floor(frameAt(x + 1))))];
}

/** The highest and lowest sample under pixel `x`. */
function extremesUnder(view: View, x: number, width: number): [high: number, low: number] {
  let [high, low] = [-Infinity, Infinity];
  const sampleAt = (pixel: number) => timeAt(pixel / width, view.range) * view.sampleRateHz;
  // Taking in the next pixel's first column joins a steep wave into a line.
  for (let sample = sampleAt(x); ;) {
    const found = view.tiles?.at(Math.min(sample, sampleAt(x + 1)));
    if (!found) break;
    high = Math.max(high, found.tile.peaks[2 * found.column]!);
    low = Math.min(low, found.tile.peaks[2 * found.column + 1]!);
    if (sample >= sampleAt(x + 1)) break;
    sample += 2 ** found.level;
  }
  if (high >= low) return [high, low];
  const [first, end] = framesUnder(view, x, width);
  for (let frame = first; frame < end; frame++) {
    high = Math.max(high, view.scan!.arrays.peaks[2 * frame]!);
    low = Math.min(low, view.scan!.arrays.peaks[2 * frame + 1]!);
  }
  return [high / PEAK_SCALE, low / PEAK_SCALE];
}

/** The largest magnitude in view, or 0 while nothing has arrived. */
export function peakIn(view: View): number {
  const [high, low] = extremesUnder(view, 0, 1);
  return Math.max(0, high, -low);
}

function drawSamples(context: Context, { range, sampleRateHz, tiles }: View, yOf: (value: number) => number): void {
  const { width } = context.canvas;
  const [line, dots] = [new Path2D(), new Path2D()];
  const hasDots = width / (spanOf(range) * sampleRateHz) >= DOT_PIXELS * devicePixelRatio;
  for (let sample = Math.floor(range.start * sampleRateHz); sample <= range.end * sampleRateHz + 1; sample++) {
    const found = tiles?.at(sample);
    if (found?.level !== 0) continue;
    const [x, y] = [shareAt(sample / sampleRateHz, range) * width, yOf(found.tile.peaks[2 * found.column]!)];
    line.lineTo(x, y);
    if (hasDots)
      dots.roundRect(x - 2 * devicePixelRatio, y - 2 * devicePixelRatio, 4 * devicePixelRatio, 4 * devicePixelRatio, 9);
  }
  context.strokeStyle = context.fillStyle;
  context.lineWidth = devicePixelRatio;
  context.stroke(line);
  context.fill(dots);
}

/** `ceiling` is the amplitude at the top. */
export function drawWaveform(context: Context, view: View, ceiling: number): void {
  const { width, height } = context.canvas;
  const yOf = (value: number) => ((height - devicePixelRatio) / 2) * (1 - value / ceiling);
  const isCloseUp = spanOf(view.range) * view.sampleRateHz < width && view.tiles?.isLoading === false;
  if (isCloseUp) return drawSamples(context, view, yOf);
  for (let x = 0; x < width; x++) {
    const [high, low] = extremesUnder(view, x, width);
    if (high >= low) context.fillRect(x, yOf(high), 1, yOf(low) - yOf(high) + devicePixelRatio);
  }
}

/** Under a pixel of many frames, their mean. */
export function drawSpeech(context: Context, view: View, speechAt: (frame: number) => number): void {
  const { width, height } = context.canvas;
  for (let x = 0; x < width; x++) {
    const [first, end] = framesUnder(view, x, width);
    let sum = 0;
    for (let frame = first; frame < end; frame++) sum += speechAt(frame);
    if (end > first) context.fillRect(x, height, 1, (-height * sum) / (end - first));
  }
}

/** One column of dB below full scale, lowest frequency first. */
export function spectrumAt({ scan, tiles, sampleRateHz }: View, time: number): Uint8Array | null {
  const found = tiles?.at(time * sampleRateHz);
  if (found) return found.tile.spectrum.subarray(found.column * TILE_ROWS, (found.column + 1) * TILE_ROWS);
  if (!scan || time >= scan.scannedSeconds) return null;
  const column = Math.floor((time * SPECTRUM_COLUMNS) / BLOCK_SECONDS);
  return scan.arrays.spectrum.subarray(column * SPECTRUM_ROWS, (column + 1) * SPECTRUM_ROWS);
}

/** Kept between frames. A picture's worth of garbage for each would add hundreds of megabytes before it was collected. */
let image: ImageData | undefined;

/** Where a pixel covers several rows, it shows the loudest. */
export function drawSpectrogram(context: Context, view: View, { low, high }: ValueRange): void {
  const { width, height } = context.canvas;
  const step = (below: number) => Math.max(0, Math.min(255, Math.round((255 * (-below - low)) / (high - low))));
  const colours = Uint32Array.from({ length: 256 }, (_, below) => energyPalette.pixels[step(below)]!);
  if (image?.width !== width || image.height !== height) image = new ImageData(width, height);
  const pixels = new Uint32Array(image.data.buffer).fill(0);
  for (let x = 0; x < width; x++) {
    const column = spectrumAt(view, timeAt((x + 0.5) / width, view.range));
    for (let y = 0, row = 0; column && y < height; y++) {
      let below = column[row]!;
      for (const end = Math.floor(((y + 1) * column.length) / height); row < end; row++)
        below = Math.min(below, column[row]!);
      pixels[(height - 1 - y) * width + x] = colours[below]!;
    }
  }
  context.putImageData(image, 0, 0);
}

/** Bands from `top` to the bottom. They are blended where a pixel covers several. */
export function drawBands(context: Context, range: TimeRange, segments: Segment[], top = 0): void {
  const { width, height } = context.canvas;
  const cover = new Float32Array(width);
  for (const { start, end } of segments) {
    const [left, right] = [Math.max(0, shareAt(start, range) * width), Math.min(width, shareAt(end, range) * width)];
    for (let x = Math.floor(left); x < right; x++) cover[x]! += Math.min(right, x + 1) - Math.max(left, x);
  }
  cover.forEach((share, x) => {
    context.globalAlpha = Math.min(1, share);
    context.fillRect(x, top, 1, height - top);
  });
  context.globalAlpha = 1;
}

/** The mean height of the frames under each pixel. Over hours it still shows talk and pauses, where peaks are a solid bar. */
export function drawActivity(context: Context, view: View): void {
  const { width, height } = context.canvas;
  const means = Array.from({ length: width }, (_, x) => {
    const [first, end] = framesUnder(view, x, width);
    let sum = 0;
    for (let at = 2 * first; at < 2 * end; at += 2)
      sum += view.scan!.arrays.peaks[at]! - view.scan!.arrays.peaks[at + 1]!;
    return end > first ? sum / (end - first) : 0;
  });
  const scale = (0.75 * height) / Math.max(1, ...means);
  means.forEach((mean, x) => context.fillRect(x, (0.9 * height - mean * scale) / 2, 1, mean * scale));
}
