import { useEffect, type RefObject } from 'react';
import { panBy, seek, useTimeline, zoomBy } from './store.ts';
import { between, spanOf, timeAt } from './time-range.ts';

const DRAG_THRESHOLD_PX = 3;
const WHEEL_PX_PER_DOUBLING = 250;
/** A trackpad's pinch arrives as a wheel with Ctrl held, in much smaller steps. */
const PINCH_PX_PER_DOUBLING = 80;

/** A click seeks, a drag selects, the wheel zooms; a sideways wheel, or a drag of the axis or the middle button, pans. */
export function useGestures(lanes: RefObject<HTMLElement | null>, plot: RefObject<HTMLElement | null>): void {
  useEffect(() => {
    const element = lanes.current!;
    const listeners = new AbortController();
    const { signal } = listeners;
    const shareOf = ({ clientX }: MouseEvent) => {
      const { left, width } = plot.current!.getBoundingClientRect();
      return (clientX - left) / width;
    };
    const timeOf = (event: MouseEvent) =>
      timeAt(Math.max(0, Math.min(shareOf(event), 1)), useTimeline.getState().range);
    const panByPixels = (pixels: number) =>
      panBy((pixels / plot.current!.clientWidth) * spanOf(useTimeline.getState().range));
    let drag: { pans: boolean; time: number; x: number; moved: boolean; isRegions: boolean } | null = null;

    const onDown = (event: PointerEvent) => {
      const target = event.target as Element;
      if (event.button > 1 || target.closest('button')) return;
      const pans = event.button === 1 || target.closest('.time-axis') !== null;
      // A region handles its own drags, but a click on it still seeks.
      const isRegions = !pans && event.composedPath().some((each) => (each as Element).part?.contains('region'));
      drag = { pans, time: timeOf(event), x: event.clientX, moved: false, isRegions };
      if (isRegions) return;
      event.preventDefault();
      element.setPointerCapture(event.pointerId);
    };
    const onMove = (event: PointerEvent) => {
      const share = shareOf(event);
      if (event.buttons === 0) drag = null;
      if (!drag) return useTimeline.setState({ pointer: share >= 0 && share <= 1 ? timeOf(event) : null });
      drag.moved ||= Math.abs(event.clientX - drag.x) > DRAG_THRESHOLD_PX;
      if (!drag.moved || drag.isRegions) return;
      if (drag.pans) {
        panByPixels(drag.x - event.clientX);
        drag.x = event.clientX;
      } else {
        const swept = between(drag.time, timeOf(event));
        useTimeline.setState({ selection: spanOf(swept) > 0 ? swept : null });
      }
      useTimeline.setState({ pointer: null });
    };
    const onUp = () => {
      if (drag && !drag.moved) useTimeline.setState({ selection: null });
      if (drag && !((drag.pans || drag.isRegions) && drag.moved))
        seek(useTimeline.getState().selection?.start ?? drag.time);
      drag = null;
    };
    const onWheel = (event: WheelEvent) => {
      event.preventDefault();
      const { deltaX, deltaY, shiftKey, ctrlKey } = event;
      if (shiftKey || Math.abs(deltaX) > Math.abs(deltaY)) panByPixels(deltaX || deltaY);
      else zoomBy(2 ** (-deltaY / (ctrlKey ? PINCH_PX_PER_DOUBLING : WHEEL_PX_PER_DOUBLING)), timeOf(event));
      useTimeline.setState({ pointer: timeOf(event), reading: null });
    };

    element.addEventListener('pointerdown', onDown, { signal });
    element.addEventListener('pointermove', onMove, { signal });
    element.addEventListener('pointerup', onUp, { signal });
    element.addEventListener('pointercancel', () => (drag = null), { signal });
    element.addEventListener('pointerleave', () => useTimeline.setState({ pointer: null }), { signal });
    element.addEventListener('wheel', onWheel, { signal, passive: false });
    return () => listeners.abort();
  }, [lanes, plot]);
}
