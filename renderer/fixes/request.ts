import type { FixInput } from '../../src/fixes/schema.ts';
import type { Condition } from '../../src/project/filter.ts';
import { conditionsOf, useClipList } from '../state/clip-list.ts';
import { createDatasetStore } from '../state/dataset-store.ts';
import { showDialog } from '../state/navigation.ts';
import { replacementOf, type FixKind } from './kinds.ts';

/** What the bulk fix dialog opens with: a whole fix, or a kind with its defaults. */
export interface FixRequest {
  filter: Condition[];
  fix?: FixInput;
  kind?: FixKind;
  onApplied?: () => void;
}

export const useFixRequest = createDatasetStore<FixRequest>({ filter: [] });

export function askForFix(request: FixRequest): void {
  useFixRequest.setState(request, true);
  showDialog('fix');
}

/** For the clips that pass the search box. Where it names a character or a word, a replacement is offered. */
export function fixListed(): void {
  const { chips, typed } = useClipList.getState();
  const filter = conditionsOf(chips, typed);
  const named = filter.find(
    ({ field, op, values }) => (field === 'char' || field === 'word') && op === '=' && values[0],
  );
  if (named) return askForFix({ filter, fix: replacementOf(named.field === 'word', named.values[0]!, '') });
  const isOfExcluded = filter.some(({ field, op, values }) => field === 'is' && op === '=' && values[0] === 'excluded');
  askForFix({ filter, kind: isOfExcluded ? 'include' : 'replace' });
}
