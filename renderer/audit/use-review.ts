import { useEffect, useEffectEvent, useState } from 'react';
import type { AuditSummary, FindingGroup } from '../../src/audit/summary.ts';
import type { Condition } from '../../src/project/filter.ts';
import { api, apiWhileClosing } from '../engine/client.ts';
import { takeHistorySteps } from '../engine/edits.ts';
import { useDataset } from '../engine/status.ts';
import { usePlace, type Place } from './place.ts';
import { Review, type Scope } from './review.ts';

const SAVE_PAUSE_MS = 300;

type GroupName = Pick<FindingGroup, 'code' | 'severity'>;

export const isSameGroup = (a: GroupName, b: GroupName) => a.code === b.code && a.severity === b.severity;

export const questionOf = ({ group: { code, severity }, filter, accepted }: Scope) => ({
  filter,
  code,
  severity,
  accepted,
});

/** At the place if its group still has findings of that kind, and otherwise at the worst. */
function openAt(review: Review, place: Place | null, { groups }: AuditSummary, filter: Condition[]) {
  const accepted = place?.accepted ?? false;
  const kept = groups.find((group) => place && isSameGroup(group, place) && (accepted ? group.accepted : group.open));
  if (kept) return review.open({ group: kept, among: groups, filter, accepted }, place!);
  const group = groups.find(({ open }) => open > 0) ?? review.state.scope?.group;
  return group && review.open({ group, among: groups, filter, accepted: false });
}

/** Keeps the place in the page at once, and in the project whenever the cursor rests. */
function rememberPlace(review: Review, dataset: string): () => void {
  let unsaved: { place: Place; timer: number } | null = null;
  function save() {
    if (!unsaved) return;
    clearTimeout(unsaved.timer);
    // A place is not worth a complaint: the dataset may have just closed.
    apiWhileClosing('setReviewPlace', { dataset, place: unsaved.place }).catch(() => undefined);
    unsaved = null;
  }
  const unsubscribe = review.store.subscribe(({ scope, cursor, reveals }, last) => {
    if (!scope || (cursor === last.cursor && reveals === last.reveals)) return;
    const { code, severity } = scope.group;
    const place = { code, severity, id: cursor?.finding.id ?? null, index: cursor?.index ?? 0 };
    usePlace.setState({ place: { ...place, accepted: scope.accepted } });
    clearTimeout(unsaved?.timer);
    unsaved = { place, timer: window.setTimeout(save, SAVE_PAUSE_MS) };
  });
  window.addEventListener('pagehide', save);
  return () => {
    unsubscribe();
    window.removeEventListener('pagehide', save);
    save();
  };
}

/** A review that starts where the last one stopped. `filter` is the one that the summary answers. */
export function useReview(summary: AuditSummary, filter: Condition[]): Review {
  const { key: dataset } = useDataset();
  const [review] = useState(
    () => new Review((scope, part) => api('findings', { dataset, ...questionOf(scope), ...part })),
  );
  useEffect(() => rememberPlace(review, dataset), [review, dataset]);
  useEffect(() => takeHistorySteps((step) => review.inOrder(() => review.revisit(step))), [review]);

  const asked = usePlace((state) => state.asked);
  const follow = useEffectEvent(() => {
    const { scope } = review.state;
    if (scope && !asked && JSON.stringify(scope.filter) === JSON.stringify(filter)) return void review.refresh();
    review.inOrder(async () => {
      const place = asked ?? usePlace.getState().place ?? (await api('reviewPlace', { dataset }));
      await openAt(review, place, summary, filter);
      if (usePlace.getState().asked === asked) usePlace.setState({ asked: null });
    });
  });
  // A new summary comes with every change to the findings.
  useEffect(() => follow(), [summary, asked]);
  return review;
}
