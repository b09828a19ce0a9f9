import { useLayoutEffect, useRef, useState, type KeyboardEvent, type RefObject } from 'react';

/** The element's inner size in CSS pixels; zero before the first layout. */
export function useSize(ref: RefObject<HTMLElement | null>): { width: number; height: number } {
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const element = ref.current!;
    const measure = () => {
      const { clientWidth: width, clientHeight: height } = element;
      setSize((old) => (old.width === width && old.height === height ? old : { width, height }));
    };
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    measure();
    return () => observer.disconnect();
  }, [ref]);
  return size;
}

/** Follows a lone change at once, and a burst of changes only when it has paused for `quietMs`. */
export function useSettled<T>(value: T, quietMs: number): T {
  const [settled, setSettled] = useState(value);
  const changedAtMs = useRef(-Infinity);
  // In a layout effect, so that a lone change is drawn in the same frame as its cause.
  useLayoutEffect(() => {
    const inBurst = performance.now() - changedAtMs.current < quietMs;
    changedAtMs.current = performance.now();
    if (!inBurst) return setSettled(value);
    const timer = setTimeout(() => setSettled(value), quietMs);
    return () => clearTimeout(timer);
  }, [value, quietMs]);
  return settled;
}

/** Props that make a run of buttons one tab stop, with arrow keys inside it. Spread `item(index)` on each. */
export function useRovingFocus(count: number) {
  const [focused, setFocused] = useState(0);
  const current = Math.min(focused, count - 1);
  const onKeyDown = (event: KeyboardEvent<HTMLElement>) => {
    const moves: Record<string, number> = {
      ArrowLeft: current - 1,
      ArrowUp: current - 1,
      ArrowRight: current + 1,
      ArrowDown: current + 1,
      Home: 0,
      End: count - 1,
    };
    const next = moves[event.key];
    if (next === undefined) return;
    event.preventDefault();
    event.currentTarget.querySelectorAll('button')[next]?.focus();
  };
  return {
    group: { role: 'group', onKeyDown },
    item: (index: number) => ({ tabIndex: index === current ? 0 : -1, onFocus: () => setFocused(index) }),
  };
}
