import type { Clip } from '../../../src/project/clip.ts';
import type { Condition } from '../../../src/project/filter.ts';
import { useEngine } from '../../engine/use-engine.ts';
import type { Sort } from '../../state/clip-list.ts';
import { useSettled } from '../../ui/hooks.ts';

/** More than twice the rows that a screen holds, so two pages cover the view and a margin on both sides. */
export const PAGE_ROWS = 200;

/** The two pages around `firstRow`. Each has a slot by its parity, so moving on replaces only the one behind. */
export function useRows(filter: Condition[], sort: Sort, firstRow: number) {
  const lower = useSettled(Math.max(0, Math.floor(firstRow / PAGE_ROWS - 0.5)), 40);
  const request = (page: number) => ({ filter, sort, offset: page * PAGE_ROWS, limit: PAGE_ROWS });
  const even = useEngine('clips', request(lower + (lower % 2)));
  const odd = useEngine('clips', request(lower + 1 - (lower % 2)));

  return (row: number): { clip: Clip; stale: boolean } | undefined => {
    const { data, request, stale } = Math.floor(row / PAGE_ROWS) % 2 === 0 ? even : odd;
    const clip = request && data?.clips[row - request.offset];
    return clip && { clip, stale };
  };
}
