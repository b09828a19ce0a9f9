import { useVirtualizer } from '@tanstack/react-virtual';
import { useRef, type ReactNode } from 'react';
import { rem } from './scale.ts';

interface VirtualListProps<T> {
  label: string;
  items: T[];
  /** A first guess; each row is measured once it is drawn. */
  rowHeight: number;
  maxHeight: number | string;
  children: (item: T) => ReactNode;
}

/** For lists of thousands. The clip table, which can hold millions, has its own scrolling. */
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
