import { useLayoutEffect, useRef, type PointerEvent } from 'react';
import type { ModelInput } from '../../../src/api/responses.ts';
import { useSize } from '../../ui/hooks.ts';
import { rem } from '../../ui/scale.ts';
import { Lane } from './lane.tsx';
import { useTimeline } from './store.ts';
import { shareAt, timeAt } from './time-range.ts';

/** Steps of the golden angle keep neighbouring ids apart in hue. */
const colourOf = (id: number) => `hsl(${(id * 137.5) % 360} 45% 72%)`;

export function LabelLane({ runs }: { runs: NonNullable<ModelInput['frameLabels']> }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const { width, height } = useSize(canvas);
  const range = useTimeline((timeline) => timeline.range);

  useLayoutEffect(() => {
    const element = canvas.current!;
    element.width = Math.round(width * devicePixelRatio);
    element.height = Math.round(height * devicePixelRatio);
    const context = element.getContext('2d')!;
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = `500 ${rem(10)} ${getComputedStyle(element).fontFamily}`;
    context.textAlign = 'center';
    context.textBaseline = 'middle';
    for (const { startSeconds, endSeconds, label, id } of runs) {
      const left = Math.max(0, shareAt(startSeconds, range) * width);
      const room = Math.min(width, shareAt(endSeconds, range) * width) - left;
      if (room <= 0) continue;
      context.fillStyle = colourOf(id);
      context.fillRect(left, 0, room > 4 ? room - 1 : room, height);
      context.fillStyle = '#16181b';
      if (room > 8 && context.measureText(label).width + 3 < room) context.fillText(label, left + room / 2, height / 2);
    }
  }, [runs, range, width, height]);

  function read({ nativeEvent }: PointerEvent) {
    const time = timeAt(nativeEvent.offsetX / width, range);
    const run = runs.find(({ startSeconds, endSeconds }) => time >= startSeconds && time < endSeconds);
    useTimeline.setState({ reading: run ? `label ${run.label} · id ${run.id}` : null });
  }

  return (
    <Lane kind="labels" ticks={[{ label: 'Labels', at: 0.5 }]}>
      <canvas
        ref={canvas}
        role="img"
        aria-label="Frame labels"
        onPointerMove={read}
        onPointerLeave={() => useTimeline.setState({ reading: null })}
      />
    </Lane>
  );
}
