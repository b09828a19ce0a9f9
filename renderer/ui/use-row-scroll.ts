import { useEffect, useLayoutEffect, useRef, type RefObject } from 'react';
import { createStore, useStore, type StoreApi } from 'zustand';
import { useScale } from './scale.ts';
import { clampOffset, isCompressed, offsetAt, scrollTopAt, type ListShape } from './scroll-geometry.ts';

/** Holds a list's offset, which can then outlast its element. */
export type ScrollStore = StoreApi<{ offset: number }>;
export const createScrollStore = (): ScrollStore => createStore(() => ({ offset: 0 }));

/** Keeps the list's offset and the element's scroll bar in step, whichever of them moves. */
export function useRowScroll(
  scroller: RefObject<HTMLElement | null>,
  scroll: ScrollStore,
  { rows, viewport }: ListShape,
): void {
  const offset = useStore(scroll, (state) => state.offset);
  const scale = useScale();
  const inStep = useRef({ scrollTop: 0, offset: 0, rows: 0, viewport: 0 });

  useLayoutEffect(() => {
    const element = scroller.current!;
    const last = inStep.current;
    if (last.offset === offset && last.rows === rows && last.viewport === viewport) return;
    element.scrollTo({ top: scrollTopAt(offset, { rows, viewport }) * scale });
    inStep.current = { scrollTop: element.scrollTop, offset, rows, viewport };
  }, [scroller, offset, rows, viewport, scale]);

  useEffect(() => {
    const element = scroller.current!;
    const list = { rows, viewport };
    const listeners = new AbortController();
    const onScroll = () => {
      const { scrollTop } = element;
      if (scrollTop === inStep.current.scrollTop) return;
      inStep.current = { scrollTop, offset: offsetAt(scrollTop / scale, list), ...list };
      scroll.setState({ offset: inStep.current.offset });
    };
    // One pixel of a compressed scroll bar can be many rows, so the wheel moves the offset directly.
    const onWheel = (event: WheelEvent) => {
      if (event.ctrlKey) return;
      event.preventDefault();
      scroll.setState((state) => ({
        offset: clampOffset(clampOffset(state.offset, list) + event.deltaY / scale, list),
      }));
    };
    element.addEventListener('scroll', onScroll, { signal: listeners.signal });
    if (isCompressed(list)) element.addEventListener('wheel', onWheel, { signal: listeners.signal, passive: false });
    return () => listeners.abort();
  }, [scroller, scroll, rows, viewport, scale]);
}
