import { useLayoutEffect, useRef, type ComponentProps } from 'react';
import { useTheme } from '../state/theme.ts';
import { useSize } from '../ui/hooks.ts';

interface PlotProps extends ComponentProps<'canvas'> {
  label: string;
  /** `paintWith` sets the fill to one of the theme's colours. It is drawn again whenever this function is another. */
  draw: (context: CanvasRenderingContext2D, paintWith: (variable: string) => void) => void;
}

export function Plot({ label, draw, ...rest }: PlotProps) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const { width, height } = useSize(canvas);
  const theme = useTheme();
  useLayoutEffect(() => {
    const element = canvas.current!;
    element.width = Math.round(width * devicePixelRatio);
    element.height = Math.round(height * devicePixelRatio);
    const [context, style] = [element.getContext('2d')!, getComputedStyle(element)];
    if (width > 0 && height > 0) draw(context, (variable) => (context.fillStyle = style.getPropertyValue(variable)));
  }, [draw, width, height, theme]);
  return <canvas ref={canvas} role="img" aria-label={label} {...rest} />;
}
