import { useVirtualizer } from '@tanstack/react-virtual';
import { useRef, type KeyboardEvent, type ReactNode } from 'react';
import { rem } from './scale.ts';

interface VirtualListProps<T> {
  label: string;
  items: T[];
  /** A first guess; each row is measured once it is drawn. */
  rowHeight: number;
  maxHeight: number | string;
  /** A button in a row takes `tabIndex={-1}`, as the arrow keys reach it. */
  children: (item: T) => ReactNode;
}

/** The list's buttons are reached by the arrow keys. Where none is near, and for the other keys, the list scrolls. */
function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const { key, target, currentTarget: list } = event;
  // A row that scrolls far away is removed, and would take the focus with it.
  if (['PageUp', 'PageDown', 'Home', 'End'].includes(key)) list.focus();
  const step = { ArrowUp: -1, ArrowDown: 1 }[key];
  if (!step) return;
  const buttons = [...list.querySelectorAll<HTMLElement>('button:enabled')];
  const { top } = list.getBoundingClientRect();
  const next =
    target === list
      ? step > 0 && buttons.find((button) => button.getBoundingClientRect().top >= top)
      : buttons[buttons.indexOf(target as HTMLElement) + step];
  if (!next) return list.focus();
  event.preventDefault();
  next.focus();
}

/** For lists of thousands, as one tab stop. The clip table, which can hold millions, has its own scrolling. */
export function VirtualList<T>({ label, items, rowHeight, maxHeight, children }: VirtualListProps<T>) {
  const scroller = useRef<HTMLDivElement>(null);
  // eslint-disable-next-line react-hooks/incompatible-library -- the page is not built with the React compiler
  const list = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 8,
  });
  return (
    <div
      ref={scroller}
      className="virtual-list"
      role="group"
      aria-label={label}
      tabIndex={0}
      onKeyDown={moveFocus}
      style={{ maxHeight: typeof maxHeight === 'number' ? rem(maxHeight) : maxHeight }}
    >
      <ul aria-label={label} style={{ height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ index, start }) => (
          <li key={index} ref={list.measureElement} data-index={index} style={{ top: start }}>
            {children(items[index]!)}
          </li>
        ))}
      </ul>
    </div>
  );
}
