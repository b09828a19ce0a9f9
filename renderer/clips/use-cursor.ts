import { useEffect, useRef } from 'react';
import { api } from '../engine/client.ts';
import { useDataset } from '../engine/status.ts';
import { moveCursor, useClipList, useFilter } from '../state/clip-list.ts';
import { useSettled } from '../ui/hooks.ts';
import { TRANSCRIPT_ID } from './focus.ts';

/** Longer than a held key takes to repeat. */
const STEPPING_MS = 70;

/** The id to do costly work for: running down the list then decodes only the clip that it stops on. */
export const useSteppedId = (id: string) => useSettled(id, STEPPING_MS);

/**
 * Keeps the cursor on its clip while the list changes around it. If the clip leaves the list, a new filter starts
 * from the top, and an edit hands the row to the next clip. A clip that was asked for by name stays, without a row.
 */
export function useCursorTracking(total: number | undefined): void {
  const { key: dataset, revision } = useDataset();
  const filter = useFilter();
  const sort = useClipList((list) => list.sort);
  const unplaced = useClipList(({ cursor }) => (cursor.row === null ? cursor : null));
  const tracked = useRef({ filter, unplaced: null as typeof unplaced });

  useEffect(() => {
    const { cursor } = useClipList.getState();
    const newFilter = tracked.current.filter !== filter;
    const asked = unplaced !== null && tracked.current.unplaced !== unplaced;
    const request = new AbortController();
    // The table asks the same questions of the same list, and shows the error.
    const ignore = () => undefined;
    // The table's own page may still hold the clip that has left.
    const handOver = async (row: number) => {
      const { clips, total } = await api('clips', { dataset, filter, sort, offset: row, limit: 1 }, request.signal);
      if (request.signal.aborted || useClipList.getState().cursor !== cursor) return;
      moveCursor(clips[0] ? { row, id: clips[0].id, listed: clips[0] } : { id: null, row: Math.max(0, total - 1) });
    };
    const place = (row: number | null) => {
      if (request.signal.aborted) return;
      tracked.current = { filter, unplaced };
      if (useClipList.getState().cursor !== cursor) return;
      // The editor must not change clips under someone who is typing.
      if (row === null && document.activeElement?.id === TRANSCRIPT_ID) return;
      if (row === null && newFilter && !asked) moveCursor({ id: null, row: 0 });
      else if (row === null && cursor.id !== null && cursor.row !== null) handOver(cursor.row).catch(ignore);
      else if (row === null) useClipList.setState({ filteredOut: cursor });
      else if (newFilter || cursor.row === null) moveCursor({ ...cursor, row });
      else if (row !== cursor.row) useClipList.setState({ cursor: { ...cursor, row } });
    };
    if (cursor.id === null) place(null);
    else
      api('locate', { dataset, id: cursor.id, filter, sort }, request.signal).then(({ index }) => place(index), ignore);
    return () => request.abort();
  }, [dataset, revision, filter, sort, unplaced]);

  const pastEnd = useClipList(({ cursor: { id, row } }) => id === null && !!total && row !== null && row >= total);
  useEffect(() => {
    if (pastEnd) moveCursor({ id: null, row: total! - 1 });
  }, [pastEnd, total]);
}
