import './table.css';
import { ArrowDown, ArrowUp } from 'lucide-react';
import { memo, useEffect, useLayoutEffect, type ReactNode } from 'react';
import type { Clip } from '../../../src/project/clip.ts';
import { usePages } from '../../engine/use-pages.ts';
import { moveCursor, setSort, useClipList, useFilter, type Sort } from '../../state/clip-list.ts';
import { createDatasetStore } from '../../state/dataset-store.ts';
import { keepFocus } from '../../ui/controls.tsx';
import { LongTable, rowProps, useFirstRow } from '../../ui/long-table.tsx';
import { focusTranscript, TABLE_ID } from '../focus.ts';
import { useNeighbours } from '../timeline/neighbours.tsx';
import { Marks, type Column } from './columns.tsx';

/** Kept while another view is shown. */
const scroll = createDatasetStore({ offset: 0 });

function Heading({ column: { field, title, numeric, descendsFirst = false }, sort }: { column: Column; sort: Sort }) {
  const descending = sort?.field === field ? sort.descending : null;
  const next =
    descending === !descendsFirst ? null : { field, descending: descending === null ? descendsFirst : !descending };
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
  /** `clip` is about to be replaced. */
  stale: boolean;
  /** `clip` is another row's, shown for the moment that this one takes to come. */
  standIn: boolean;
  selected: boolean;
  columns: Column[];
}

const Row = memo(function Row({ row, clip, stale, standIn, selected, columns }: RowProps) {
  return (
    <div
      {...rowProps(TABLE_ID, row, selected)}
      data-excluded={clip?.excluded}
      aria-busy={stale || undefined}
      onMouseDown={() => moveCursor(clip && !standIn ? { row, id: clip.id, listed: clip } : { row, id: null })}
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
  const rowAt = usePages('clips', { filter, sort }, useFirstRow(scroll, total), ({ clips }) => clips, {
    standIns: true,
  });

  const underCursor = cursor.id === null && cursor.row !== null ? rowAt(cursor.row) : undefined;
  const found = underCursor && !underCursor.stale ? underCursor.item : null;
  useLayoutEffect(() => {
    if (found && useClipList.getState().cursor === cursor) {
      useClipList.setState({ cursor: { row: cursor.row, id: found.id, listed: found } });
    }
  }, [found, cursor]);

  const [below, above] = [1, -1].map((step) => {
    const row = cursor.row === null ? undefined : rowAt(cursor.row + step);
    return row && !row.stale ? row.item : undefined;
  });
  useEffect(() => {
    useNeighbours.setState({ below, above });
    return () => useNeighbours.setState({ below: undefined, above: undefined });
  }, [below, above]);

  return (
    <LongTable
      id={TABLE_ID}
      label="Clips"
      total={total}
      tracks={`1.875rem ${columns.map(({ width }) => width).join(' ')}`}
      headings={
        <>
          <div role="columnheader">
            <span className="visually-hidden">Marks</span>
          </div>
          {columns.map((column) => (
            <Heading key={column.field} column={column} sort={sort} />
          ))}
        </>
      }
      scroll={scroll}
      cursorRow={cursor.row}
      reveals={reveals}
      placeholder={placeholder}
    >
      {(row) => {
        const { item, stale = false, standIn = false } = rowAt(row) ?? {};
        return (
          <Row
            key={row}
            row={row}
            clip={item}
            stale={stale}
            standIn={standIn}
            selected={row === cursor.row}
            columns={columns}
          />
        );
      }}
    </LongTable>
  );
}
