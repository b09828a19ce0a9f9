import './audit.css';
import { CirclePause, SearchX, ShieldCheck } from 'lucide-react';
import { useEffect } from 'react';
import { useStore } from 'zustand';
import type { AuditSummary } from '../../src/audit/summary.ts';
import type { Condition } from '../../src/project/filter.ts';
import { mayUseCtc } from '../../src/recipes/ctc-step.ts';
import { formatCount, formatDuration } from '../../src/units.ts';
import { focusTable } from '../clips/focus.ts';
import { Inspector } from '../clips/inspector/inspector.tsx';
import { Splitter } from '../clips/splitter.tsx';
import { api } from '../engine/client.ts';
import { useDataset, useJobs } from '../engine/status.ts';
import { isCancelled, useEngine } from '../engine/use-engine.ts';
import { clearFilter, useFilter } from '../state/clip-list.ts';
import { showView, useNavigation } from '../state/navigation.ts';
import { notify, notifyError } from '../state/notices.ts';
import { usePreferences } from '../state/preferences.ts';
import { Button } from '../ui/controls.tsx';
import { JobProgress } from '../ui/job-progress.tsx';
import { isTextField } from '../ui/keyboard.ts';
import { Callout, Empty, Failure, Loading } from '../ui/states.tsx';
import { reviewActions, shownId, type ReviewActions } from './actions.ts';
import { CtcDialog } from './ctc-dialog.tsx';
import { GroupList } from './group-list.tsx';
import { GroupPane } from './group-pane.tsx';
import type { Review } from './review.ts';
import { ThresholdsDialog } from './thresholds-dialog.tsx';
import { UnplacedFinding } from './unplaced-finding.tsx';
import { useMoment } from './use-moment.ts';
import { useReviewKeys } from './use-review-keys.ts';
import { useReview } from './use-review.ts';

interface Audited {
  summary: AuditSummary;
  filter: Condition[];
}

function AllClear({ summary: { clips, seconds, accepted }, filter }: Audited) {
  const { recipe, totals } = useDataset();
  const clear = filter.length > 0 && <Button onClick={clearFilter}>Clear the filter</Button>;
  if (clips === 0) {
    return (
      <Empty icon={SearchX} title="Nothing to audit" action={clear}>
        The audit covers the clips that pass the filter and are not excluded.
      </Empty>
    );
  }
  const aside = [
    accepted > 0 && `${formatCount(accepted, 'finding')} accepted`,
    totals.excluded > 0 && `${formatCount(totals.excluded, 'clip')} excluded`,
  ].filter(Boolean);
  return (
    <div className="state all-clear">
      <ShieldCheck />
      <h2>All clear</h2>
      <p>
        Nothing is open in {filter.length > 0 && 'the filter’s '}
        {formatCount(clips, 'clip')} ({formatDuration(seconds)}): not in the files, the signal or the text, across the
        set, or against the recipe {recipe.name}.
      </p>
      {mayUseCtc(recipe) && !recipe.limits.ctc && <p className="note">The clips have not been checked for CTC.</p>}
      {aside.length > 0 && <p className="note">{aside.join(' · ')}</p>}
      {clear || (
        <Button kind="primary" onClick={() => showView('export')}>
          Go to Export
        </Button>
      )}
    </div>
  );
}

function ClipPane({ review, actions }: { review: Review; actions: ReviewActions }) {
  const { cursor } = useStore(review.store);
  const share = usePreferences((preferences) => preferences.auditInspectorShare);
  useMoment(cursor);
  if (!cursor) return null;
  const { finding, related } = cursor;
  const id = shownId(cursor);
  const isPending = review.pending !== null;
  return (
    <>
      <Splitter preference="auditInspectorShare" />
      <section className="inspector" aria-label="Inspector" style={{ width: `${share * 100}%` }}>
        {id === null ? (
          <UnplacedFinding finding={finding} />
        ) : (
          <Inspector
            id={id}
            knownText={isPending && !related ? finding.text : undefined}
            onExclude={isPending ? actions.exclude : undefined}
            onEdited={related ? undefined : actions.edited}
          >
            {related && (
              <Callout tone="info">
                This is the related clip, so <kbd>X</kbd> and <kbd>Enter</kbd> act on it.
              </Callout>
            )}
          </Inspector>
        )}
      </section>
    </>
  );
}

function Reviewing({ summary, filter }: Audited) {
  const { key: dataset } = useDataset();
  const review = useReview(summary, filter);
  const scope = useStore(review.store, (state) => state.scope);
  const error = useStore(review.store, (state) => state.error);
  const isEmpty = useStore(review.store, ({ page }) => !page?.total);
  const dialog = useNavigation((state) => state.dialog);
  const actions = reviewActions(review, dataset, summary.groups);
  useReviewKeys(actions);
  useEffect(() => {
    const focused = document.activeElement;
    if (!isTextField(focused) && !focused?.closest('[role=dialog], [role=menu]')) focusTable();
  }, [scope, isEmpty]);

  async function showCtcFindings() {
    const { groups } = await api('audit', { dataset, filter });
    const group = groups.find(({ code }) => code === 'too-few-frames');
    if (group) actions.openGroup(group, filter);
    else notify('Every clip has enough frames for CTC');
  }

  const isClear = isEmpty && summary.groups.every(({ open }) => open === 0);
  return (
    <>
      <GroupList summary={summary} filter={filter} scope={scope} onOpen={actions.openGroup} />
      {error ? (
        <Failure
          title="The findings could not be listed"
          error={error}
          retry={() => (scope ? void review.refresh() : actions.openGroup(summary.groups[0]!, filter))}
        />
      ) : isClear ? (
        <AllClear summary={summary} filter={filter} />
      ) : !scope ? (
        <Loading title="Listing the findings" />
      ) : (
        <>
          <GroupPane review={review} groups={summary.groups} actions={actions} />
          <ClipPane review={review} actions={actions} />
        </>
      )}
      {dialog === 'ctc' && <CtcDialog onChecked={() => void showCtcFindings().catch(notifyError)} />}
      {dialog === 'thresholds' && <ThresholdsDialog summary={summary} />}
    </>
  );
}

export function AuditView() {
  const { data, request, error, retry } = useEngine('audit', { filter: useFilter() });
  const job = useJobs().at(-1);
  if (isCancelled(error) && !job) {
    const resume = (
      <Button kind="primary" onClick={retry}>
        Continue
      </Button>
    );
    return (
      <Empty icon={CirclePause} title="The audit was stopped" action={resume}>
        What it has measured is kept, so it goes on from there.
      </Empty>
    );
  }
  if (error && !isCancelled(error)) return <Failure title="The audit could not be made" error={error} retry={retry} />;
  if (data) return <Reviewing summary={data} filter={request!.filter} />;
  if (!job) return <Loading title="Auditing" />;
  return <JobProgress job={job}>Each file is decoded once. Later audits read only what has changed.</JobProgress>;
}
