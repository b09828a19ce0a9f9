import { useEffect, useRef } from 'react';
import { formatCount } from '../../src/units.ts';
import { api } from '../engine/client.ts';
import { inTurn } from '../engine/edits.ts';
import { currentDataset, useDataset } from '../engine/status.ts';
import { choosePaths } from '../opening/choose-paths.ts';
import { openPaths } from '../opening/open.ts';
import { useNavigation } from '../state/navigation.ts';
import { notify, notifyError } from '../state/notices.ts';

export function addSource(kind: 'folder' | 'files'): void {
  choosePaths(kind).then((added) => {
    if (added.length > 0) openPaths([...new Set([...(currentDataset()?.paths ?? []), ...added])]);
  }, notifyError);
}

export function reloadSources(dataset: string): void {
  inTurn(() => api('reload', { dataset })).catch(notifyError);
}

/** Rows can change under the user's eyes when the engine reads a changed source again, so it is announced. */
export function useRereadNotice(): void {
  const { readRevision, phase, totals } = useDataset();
  const announced = useRef(readRevision);
  useEffect(() => {
    if (announced.current === readRevision || phase === 'reading') return;
    announced.current = readRevision;
    if (useNavigation.getState().dialog === 'relocate') return;
    const edits =
      totals.conflicts > 0
        ? `, with ${formatCount(totals.conflicts, 'edit')} in conflict`
        : totals.edited + totals.excluded > 0
          ? ', with your edits kept'
          : '';
    notify(`Read again: ${formatCount(totals.clips, 'clip')}${edits}`);
  }, [readRevision, phase, totals]);
}
