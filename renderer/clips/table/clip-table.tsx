import './table.css';
import { ArrowDown, ArrowUp } from 'lucide-react';
import { memo, useEffect, useEffectEvent, useLayoutEffect, useRef, type ReactNode } from 'react';
import type { Clip } from '../../../src/project/clip.ts';
import { moveCursor, setSort, useClipList, useFilter, type Sort } from '../../state/clip-list.ts';
import { keepFocus } from '../../ui/controls.tsx';
import { useSize } from '../../ui/hooks.ts';
import { focusTranscript, TABLE_ID } from '../focus.ts';
import { Marks, type Column } from './columns.tsx';
import { clampOffset, offsetRevealing, ROW_HEIGHT, scrollHeightOf, visibleRows } from './scroll-geometry.ts';
import { useRowScroll, useScroll } from './use-row-scroll.ts';
import { useRows } from './use-rows.ts';

function Heading({ column: { field, title, numeric }, sort }: { column: Column; sort: Sort }) {
  const descending = sort?.field === field ? sort.descending : null;
  const next = descending === true ? null : { field, descending: descending === false };
  return (
    <div
      role="columnheader"
      data-numeric={numeric}
      aria-sort={descending === null ? undefined : descending ? 'descending' : 'ascending'}
    >
      <button onMouseDown={keepFocus} onClick={() => setSort(next)}>
        <span className="truncate">{title}</span>
        {descending !== null && (descending ? <ArrowDown /> : <ArrowUp />)}
      </button>
    </div>
  );
}

interface RowProps {
  row: number;
  clip: Clip | undefined;
  selected: boolean;
  columns: Column[];
}

const Row = memo(function Row({ row, clip, selected, columns }: RowProps) {
  return (
    <div
      id={`row-${row}`}
      role="row"
      aria-rowindex={row + 2}
      aria-selected={selected}
      data-excluded={clip?.excluded}
      onMouseDown={() => moveCursor({ row, id: clip?.id ?? null, listed: clip })}
      onDoubleClick={focusTranscript}
    >
      <div role="gridcell" className="marks">
        {clip && <Marks clip={clip} />}
      </div>
      {columns.map(({ field, numeric, cell }) => (
        <div
          key={field}
          role="gridcell"
          data-field={field}
          data-numeric={numeric}
          dir={field === 'text' ? 'auto' : undefined}
        >
          {!clip ? <span className="skeleton" /> : cell ? cell(clip) : clip[field]}
        </div>
      ))}
    </div>
  );
});

interface ClipTableProps {
  total: number;
  columns: Column[];
  /** Shown in place of the rows. */
  placeholder: ReactNode;
}

export function ClipTable({ total, columns, placeholder }: ClipTableProps) {
  const filter = useFilter();
  const sort = useClipList((list) => list.sort);
  const cursor = useClipList((list) => list.cursor);
  const reveals = useClipList((list) => list.reveals);
  const scroller = useRef<HTMLDivElement>(null);
  const list = { rows: total, viewport: useSize(scroller).height };
  useRowScroll(scroller, list);
  const offset = clampOffset(useScroll().offset, list);
  const { first, end } = visibleRows(offset, list);
  const rowAt = useRows(filter, sort, first);

  const reveal = useEffectEvent(() => {
    if (cursor.row !== null) useScroll.setState({ offset: offsetRevealing(cursor.row, offset, list) });
  });
  const laidOut = total > 0 && list.viewport > 0;
  useEffect(() => {
    if (laidOut) reveal();
  }, [reveals, laidOut]);

  const underCursor = cursor.id === null && cursor.row !== null ? rowAt(cursor.row) : undefined;
  const found = underCursor && !underCursor.stale ? underCursor.clip : null;
  useLayoutEffect(() => {
    if (found && useClipList.getState().cursor === cursor) {
      useClipList.setState({ cursor: { row: cursor.row, id: found.id, listed: found } });
    }
  }, [found, cursor]);

  const cursorShows = cursor.row !== null && cursor.row >= first && cursor.row < end;
  return (
    <div
      id={TABLE_ID}
      className="clip-table"
      role="grid"
      aria-label="Clips"
      aria-rowcount={total + 1}
      aria-activedescendant={cursorShows ? `row-${cursor.row}` : undefined}
      tabIndex={0}
      style={{ ['--tracks' as string]: `30px ${columns.map(({ width }) => width).join(' ')}` }}
    >
      <div role="row" aria-rowindex={1} className="headings">
        <div role="columnheader" aria-label="Marks" />
        {columns.map((column) => (
          <Heading key={column.field} column={column} sort={sort} />
        ))}
      </div>
      <div ref={scroller} className="scroller" role="rowgroup" tabIndex={-1} onFocus={passFocusUp}>
        {placeholder || (
          <div style={{ height: scrollHeightOf(list) }}>
            <div className="rows" style={{ height: Math.min(list.viewport, total * ROW_HEIGHT) }}>
              <div style={{ translate: `0 ${first * ROW_HEIGHT - offset}px` }}>
                {Array.from({ length: end - first }, (_, at) => first + at).map((row) => (
                  <Row key={row} row={row} clip={rowAt(row)?.clip} selected={row === cursor.row} columns={columns} />
                ))}
              </div>
            </div>
          </div>
        )}
      </div>
    </div>
  );
}

/** The scroller would otherwise be a second tab stop, and a click would focus it and not the grid. */
function passFocusUp({ target, currentTarget }: { target: EventTarget; currentTarget: HTMLElement }): void {
  if (target === currentTarget) currentTarget.parentElement!.focus();
}
