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
    const size = { width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio) };
    // Setting the size allocates the pixels anew, even if it is the same.
    if (element.width !== size.width || element.height !== size.height) Object.assign(element, size);
    const [context, style] = [element.getContext('2d')!, getComputedStyle(element)];
    context.clearRect(0, 0, size.width, size.height);
    if (width > 0 && height > 0) draw(context, (variable) => (context.fillStyle = style.getPropertyValue(variable)));
  }, [draw, width, height, theme]);
  return <canvas ref={canvas} role="img" aria-label={label} {...rest} />;
}
