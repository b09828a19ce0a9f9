import { useLayoutEffect, useMemo, useRef, type PointerEvent, type ReactNode } from 'react';
import type { Heatmap } from '../../../src/api/responses.ts';
import { formatNumber } from '../../../src/units.ts';
import { formatSigned } from '../../ui/format.ts';
import { useSize } from '../../ui/hooks.ts';
import { useScale } from '../../ui/scale.ts';
import {
  cellAt,
  cepstralRange,
  coefficientTicks,
  energyRange,
  frequencyTicks,
  looksCepstral,
  rasterise,
  type Grid,
  type ValueRange,
} from './heatmap-geometry.ts';
import { Lane, Ticks } from './lane.tsx';
import { energyPalette, signedPalette, type Palette } from './palettes.ts';
import { useTimeline } from './store.ts';
import { timeAt, type TimeRange } from './time-range.ts';

const TICK_GAP_PX = 18;

interface Look {
  grid: Grid;
  palette: Palette;
  scale: ValueRange;
}

// These last as long as the answers that they are made from, so a picture can be made before its clip is selected.
const looks = new WeakMap<Heatmap, Look>();
const strips = new WeakMap<Grid, { key: string; palette: Palette; strip: OffscreenCanvas }>();

const gridOf = (heatmap: Heatmap): Grid => ({ ...heatmap, values: new Float32Array(heatmap.data.buffer) });

function lookOf(heatmap: Heatmap, unknownRows = false): Look {
  let look = looks.get(heatmap);
  if (!look) {
    const grid = gridOf(heatmap);
    const cepstral = unknownRows ? looksCepstral(grid) : heatmap.rowCentresHz === null;
    const scale = cepstral ? cepstralRange(grid) : energyRange(grid);
    looks.set(heatmap, (look = { grid, scale, palette: cepstral ? signedPalette : energyPalette }));
  }
  return look;
}

/** The grid in colours, a pixel high for each of its rows. */
function stripOf(grid: Grid, range: TimeRange, width: number, scale: ValueRange, palette: Palette): OffscreenCanvas {
  const key = [range.start, range.end, width, scale.low, scale.high].join();
  const last = strips.get(grid);
  if (last?.key === key && last.palette === palette) return last.strip;
  const pixels = rasterise(grid, range, width, scale, palette.pixels);
  const strip = new OffscreenCanvas(width, grid.rows);
  strip.getContext('2d')!.putImageData(new ImageData(new Uint8ClampedArray(pixels.buffer), width), 0, 0);
  strips.set(grid, { key, palette, strip });
  return strip;
}

/** Makes the picture that a lane of this width will show for a whole clip. */
export function paintAhead(heatmap: Heatmap, seconds: number, plotWidth: number): void {
  const { grid, scale, palette } = lookOf(heatmap);
  const width = Math.round(plotWidth * devicePixelRatio);
  if (width > 0 && grid.rows > 0) stripOf(grid, { start: 0, end: seconds }, width, scale, palette);
}

export function paint(
  canvas: HTMLCanvasElement,
  grid: Grid,
  range: TimeRange,
  scale: ValueRange,
  palette: Palette,
): void {
  const { width, height } = canvas;
  if (width === 0 || grid.rows === 0) return;
  const strip = stripOf(grid, range, width, scale, palette);
  const context = canvas.getContext('2d')!;
  // Tall cells keep their edges; rows that are thinner than two pixels are blended.
  context.imageSmoothingEnabled = height < 2 * grid.rows;
  context.imageSmoothingQuality = 'high';
  context.drawImage(strip, 0, 0, width, height);
}

export function ColourBar({
  scale: { low, high },
  palette,
  unit,
}: {
  scale: ValueRange;
  palette: Palette;
  unit: string;
}) {
  const decimals = high - low >= 10 || low <= -100 ? 0 : high - low >= 1 ? 1 : 2;
  const ends = [low, high].map((value, at) => ({ label: formatSigned(value, decimals), at }));
  const middle = { label: unit || formatSigned((low + high) / 2, decimals), at: 0.5 };
  return (
    <>
      <div className="colour-bar" style={{ background: palette.gradient }} />
      <Ticks ticks={[...ends, middle]} />
    </>
  );
}

interface HeatmapLaneProps {
  label: string;
  /** The whole clip. It sets the colours, so that they hold still while zooming. */
  whole: Heatmap | undefined;
  /** A finer picture of part of the clip, drawn over the whole. */
  detail?: Heatmap;
  /** The clip that `whole` shows. */
  id: string | undefined;
  error: Error | null;
  busy: boolean;
  caption: ReactNode;
  /** Nothing says what the rows are, so they are numbered, and the values decide the colours. */
  unknownRows?: boolean;
}

export function HeatmapLane({ label, whole, detail, id, error, busy, caption, unknownRows }: HeatmapLaneProps) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const { width, height } = useSize(canvas);
  // A picture of another clip than the axis's is about to be replaced, and holds still until then.
  const range = useTimeline((timeline) => (timeline.id === id ? timeline.range : null));
  const { grid, scale, palette = energyPalette } = (whole && lookOf(whole, unknownRows)) ?? {};
  const detailGrid = useMemo(() => detail && gridOf(detail), [detail]);
  const centresHz = whole?.rowCentresHz;
  const rowPrefix = unknownRows ? '' : 'c';

  useLayoutEffect(() => {
    const element = canvas.current!;
    if (grid && !range) return;
    element.width = Math.round(width * devicePixelRatio);
    element.height = Math.round(height * devicePixelRatio);
    for (const layer of [grid, detailGrid]) if (layer && range && scale) paint(element, layer, range, scale, palette);
  }, [grid, detailGrid, range, scale, palette, width, height]);

  function read({ nativeEvent: { offsetX, offsetY } }: PointerEvent) {
    if (!grid || !range) return;
    const at = [timeAt(offsetX / width, range), 1 - offsetY / height] as const;
    const fine = detailGrid && cellAt(detailGrid, ...at);
    const cell = fine ?? cellAt(grid, ...at);
    if (!cell) return useTimeline.setState({ reading: null });
    const hz = (fine ? detail : whole)!.rowCentresHz?.[cell.row];
    const row = hz === undefined ? `${rowPrefix || 'row '}${cell.row}` : `${formatNumber(Math.round(hz))} Hz`;
    useTimeline.setState({ reading: `${row} · ${formatSigned(cell.value, whole!.unit ? 1 : 3)} ${whole!.unit}` });
  }

  const gap = (TICK_GAP_PX * useScale()) / Math.max(1, height);
  return (
    <Lane
      kind="heatmap"
      caption={caption}
      busy={busy}
      ticks={whole && (centresHz ? frequencyTicks(centresHz, gap) : coefficientTicks(whole.rows, gap, rowPrefix))}
      legend={scale && <ColourBar scale={scale} palette={palette} unit={whole!.unit} />}
    >
      <canvas
        ref={canvas}
        role="img"
        aria-label={label}
        onPointerMove={read}
        onPointerLeave={() => useTimeline.setState({ reading: null })}
      />
      {!error && !whole && <p className="lane-message late">Loading…</p>}
      {error && <p className="lane-message">{error.message}</p>}
    </Lane>
  );
}
