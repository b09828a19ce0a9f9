import { useMemo } from 'react';
import type { RequestOf } from '../../src/api/requests.ts';
import type { Clip } from '../../src/project/clip.ts';
import type { Condition, flags } from '../../src/project/filter.ts';
import { createDatasetStore } from './dataset-store.ts';
import { showView } from './navigation.ts';

export type Sort = RequestOf<'clips'>['sort'];

/** Conditions added by a click. A chip replaces an earlier one of its group. */
export interface Chip {
  group: string;
  label: string;
  conditions: Condition[];
}

/** `id` is null until the row's page has arrived. `row` is null until the clip is located, or if the list lacks it. */
export interface Cursor {
  id: string | null;
  row: number | null;
  /** The table's copy of the clip, so that the very next key press finds the editor already on it. */
  listed?: Clip;
}

interface ClipList {
  /** What the search box holds, and the conditions of its last valid text. */
  search: string;
  typed: Condition[];
  chips: Chip[];
  sort: Sort;
  cursor: Cursor;
  /** The last cursor whose clip was looked for and is not in the list. */
  filteredOut: Cursor | null;
  /** Rises when the table should scroll to the cursor. */
  reveals: number;
}

const top: Cursor = { id: null, row: 0 };
const noFilter = { search: '', typed: [], chips: [] };

/** The group of chips that name clips one by one, such as a batch's. */
export const PICKED = 'picked';

export const useClipList = createDatasetStore<ClipList>({
  ...noFilter,
  sort: null,
  cursor: top,
  filteredOut: null,
  reveals: 0,
});

export const conditionsOf = (chips: Chip[], typed: Condition[]) => [
  ...chips.flatMap((chip) => chip.conditions),
  ...typed,
];

export function useFilter(): Condition[] {
  const chips = useClipList((list) => list.chips);
  const typed = useClipList((list) => list.typed);
  return useMemo(() => conditionsOf(chips, typed), [chips, typed]);
}

export function moveCursor(cursor: Cursor): void {
  useClipList.setState(({ reveals }) => ({ cursor, reveals: reveals + 1 }));
}

export function showClip(id: string): void {
  moveCursor({ id, row: null });
  showView('clips');
}

/** Lists a chip's clips: those among the current filter's, or with `alone` those of the whole dataset. */
export function showClips(chip: Chip, { alone = false } = {}): void {
  if (alone) clearFilter();
  useClipList.setState(({ chips }) => ({ chips: [...chips.filter(({ group }) => group !== chip.group), chip] }));
  moveCursor(top);
  showView('clips');
}

export function removeChip(chip: Chip): void {
  useClipList.setState(({ chips }) => ({ chips: chips.filter((other) => other !== chip) }));
}

export function clearFilter(): void {
  useClipList.setState(noFilter);
}

export function setSort(sort: Sort): void {
  useClipList.setState({ sort });
  moveCursor(top);
}

export function pickedChip(label: string, ids: string[]): Chip {
  return { group: PICKED, label, conditions: [{ field: 'id', op: '=', values: ids }] };
}

export function flagChip(label: string, flag: (typeof flags)[number]): Chip {
  return { group: 'flag', label, conditions: [{ field: 'is', op: '=', values: [flag] }] };
}
