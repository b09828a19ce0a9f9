// A table of up to millions of rows of one height, of which only those in view exist.
import './long-table.css';
import { useEffect, useEffectEvent, useRef, type ComponentProps, type ReactNode } from 'react';
import { useStore } from 'zustand';
import { useSize } from './hooks.ts';
import { rem, useScale } from './scale.ts';
import { clampOffset, offsetRevealing, ROW_HEIGHT, scrollHeightOf, visibleRows } from './scroll-geometry.ts';
import { useRowScroll, type ScrollStore } from './use-row-scroll.ts';

/** The first row in view, for fetching the pages around it. */
export const useFirstRow = (scroll: ScrollStore, total: number) =>
  useStore(scroll, ({ offset }) => Math.min(total, Math.floor(offset / ROW_HEIGHT)));

/** The row that a key moves to from `row` in the table with this id, which may lie past either end. */
export function rowAfterKey(key: string, row: number, tableId: string): number | undefined {
  const height = (document.getElementById(tableId)?.clientHeight ?? 0) / useScale.getState();
  const page = Math.max(1, Math.floor(height / ROW_HEIGHT) - 2);
  const steps: Record<string, number> = {
    ArrowDown: 1,
    ArrowUp: -1,
    PageDown: page,
    PageUp: -page,
    Home: -Infinity,
    End: Infinity,
  };
  return steps[key] && row + steps[key];
}

export const clampRow = (row: number, total: number) => Math.max(0, Math.min(row, total - 1));

/** What makes an element a row of the table with this id. */
export const rowProps = (tableId: string, row: number, selected: boolean) => ({
  id: `${tableId}-${row}`,
  role: 'row',
  'aria-rowindex': row + 2,
  'aria-selected': selected,
});

interface LongTableProps extends Pick<ComponentProps<'div'>, 'onKeyDown' | 'aria-busy'> {
  id: string;
  label: string;
  total: number;
  /** The columns, as CSS grid tracks. */
  tracks: string;
  headings: ReactNode;
  scroll: ScrollStore;
  cursorRow: number | null;
  /** The table scrolls to the cursor whenever this changes. */
  reveals: unknown;
  /** Shown in place of the rows. */
  placeholder?: ReactNode;
  children: (row: number) => ReactNode;
}

export function LongTable(props: LongTableProps) {
  const { id, label, total, tracks, headings, scroll, cursorRow, reveals, placeholder, children, ...rest } = props;
  const scroller = useRef<HTMLDivElement>(null);
  // The headings cover one row's height.
  const list = { rows: total, viewport: Math.max(0, useSize(scroller).height / useScale() - ROW_HEIGHT) };
  useRowScroll(scroller, scroll, list);
  const offset = clampOffset(useStore(scroll).offset, list);
  const { first, end } = visibleRows(offset, list);

  const reveal = useEffectEvent(() => {
    if (cursorRow !== null) scroll.setState({ offset: offsetRevealing(cursorRow, offset, list) });
  });
  const laidOut = total > 0 && list.viewport > 0;
  useEffect(() => {
    if (laidOut) reveal();
  }, [reveals, laidOut]);

  const cursorShows = cursorRow !== null && cursorRow >= first && cursorRow < end;
  return (
    <div
      ref={scroller}
      id={id}
      className="long-table"
      role="grid"
      aria-label={label}
      aria-rowcount={total + 1}
      aria-activedescendant={cursorShows ? `${id}-${cursorRow}` : undefined}
      tabIndex={0}
      style={{ ['--tracks' as string]: tracks }}
      {...rest}
    >
      <div role="row" aria-rowindex={1} className="headings">
        {headings}
      </div>
      <div className="body" role="rowgroup">
        {placeholder || (
          <div style={{ height: rem(scrollHeightOf(list)) }}>
            <div className="rows" style={{ height: rem(Math.min(list.viewport, total * ROW_HEIGHT)) }}>
              <div style={{ translate: `0 ${rem(first * ROW_HEIGHT - offset)}` }}>
                {Array.from({ length: end - first }, (_, at) => children(first + at))}
              </div>
            </div>
          </div>
        )}
      </div>
    </div>
  );
}

export function Heading({ numeric, children }: { numeric?: boolean; children?: ReactNode }) {
  return (
    <div role="columnheader" className="plain" data-numeric={numeric || undefined}>
      {children}
    </div>
  );
}

/** Without children, it stands for a cell that is still loading. */
export function Cell({ numeric, children, ...rest }: ComponentProps<'div'> & { numeric?: boolean }) {
  return (
    <div role="gridcell" data-numeric={numeric || undefined} {...rest}>
      {children === undefined ? <span className="skeleton" /> : children}
    </div>
  );
}
