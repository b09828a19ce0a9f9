import { useLayoutEffect, useRef } from 'react';
import type { Grid } from '../clips/timeline/heatmap-geometry.ts';
import { paint } from '../clips/timeline/heatmap-lane.tsx';
import { envelope } from '../clips/timeline/waveform-geometry.ts';
import { useTheme } from '../state/theme.ts';
import { useSize } from '../ui/hooks.ts';
import type { Colours } from './pictures.ts';

/** Empties the canvas, at the size that it has on the screen. */
function fit(canvas: HTMLCanvasElement, width: number, height: number): HTMLCanvasElement {
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  return canvas;
}

interface HeatmapProps {
  label: string;
  grid: Grid;
  colours: Colours['features'];
  /** What the canvas's width stands for. */
  axisSeconds: number;
}

export function HeatmapCanvas({ label, grid, colours: { scale, palette }, axisSeconds }: HeatmapProps) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const { width, height } = useSize(canvas);
  useLayoutEffect(
    () => paint(fit(canvas.current!, width, height), grid, { start: 0, end: axisSeconds }, scale, palette),
    [grid, scale, palette, axisSeconds, width, height],
  );
  return <canvas ref={canvas} role="img" aria-label={label} />;
}

interface WaveformProps {
  label: string;
  samples: Float32Array;
  /** How much of the width the samples take. */
  share: number;
  /** The amplitude at the top. */
  ceiling: number;
}

export function WaveformCanvas({ label, samples, share, ceiling }: WaveformProps) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const { width, height } = useSize(canvas);
  const theme = useTheme();
  useLayoutEffect(() => {
    const element = fit(canvas.current!, width, height);
    const context = element.getContext('2d')!;
    const { tops, bottoms } = envelope(samples, samples, Math.round(element.width * share));
    const half = (element.height - devicePixelRatio) / 2;
    context.fillStyle = getComputedStyle(element).color;
    tops.forEach((top, x) =>
      context.fillRect(x, half * (1 - top / ceiling), 1, (half * (top - bottoms[x]!)) / ceiling + devicePixelRatio),
    );
  }, [samples, share, ceiling, width, height, theme]);
  return <canvas ref={canvas} className="waveform" role="img" aria-label={label} />;
}
