import { CircleCheck, WandSparkles } from 'lucide-react';
import { useStore } from 'zustand';
import type { FindingGroup } from '../../src/audit/summary.ts';
import { fixKinds } from '../fixes/kinds.ts';
import { Button, Hint, keepFocus } from '../ui/controls.tsx';
import { Empty } from '../ui/states.tsx';
import { groupAfter, isAboutSplits, type ReviewActions } from './actions.ts';
import { FindingCard } from './finding-card.tsx';
import { FindingList } from './finding-list.tsx';
import type { Review, Scope } from './review.ts';
import { SeverityIcon } from './severity.tsx';

function BulkActions({ scope: { group, accepted }, actions }: { scope: Scope; actions: ReviewActions }) {
  const fix = accepted || group.fix?.kind === 'exclude' ? undefined : group.fix;
  const title = accepted
    ? 'Reopen all'
    : fix
      ? fixKinds[fix.kind].title
      : group.fix
        ? 'Exclude all'
        : 'Fix or exclude all';
  const isOpen = !accepted && group.hasClips;
  return (
    <div className="row" onMouseDown={keepFocus}>
      {(group.hasClips || accepted) && (
        <Hint text="Preview it for the whole group" keys="Shift+F">
          <Button kind={fix ? 'primary' : 'plain'} icon={WandSparkles} onClick={actions.fixAll}>
            {title}…
          </Button>
        </Hint>
      )}
      {!accepted && isAboutSplits(group) && <Button onClick={actions.makeSplits}>Make splits…</Button>}
      {!accepted && group.severity !== 'error' && (
        <Button onClick={actions.acceptAll}>{group.hasClips ? 'Accept all…' : 'Accept…'}</Button>
      )}
      {isOpen && (
        <button className="link push" onClick={actions.showClips}>
          Show in Clips
        </button>
      )}
    </div>
  );
}

interface GroupPaneProps {
  review: Review;
  groups: FindingGroup[];
  actions: ReviewActions;
}

export function GroupPane({ review, groups, actions }: GroupPaneProps) {
  const { scope, page, cursor } = useStore(review.store);
  const { group, accepted } = scope!;
  const { total } = page!;
  const next = groupAfter(groups, scope!);
  return (
    <section className="audit-findings" aria-label={group.title}>
      <header>
        <div className="row">
          <SeverityIcon severity={group.severity} isAccepted={accepted} />
          <h2 className="truncate">{group.title}</h2>
          {accepted && <span className="badge">Accepted</span>}
          <code className="faint push">{group.code}</code>
        </div>
        <p className="muted">
          {group.harm} <span className="advice">{group.advice}</span>
        </p>
        {(group.hasClips || group.severity !== 'error') && total > 0 && (
          <BulkActions scope={scope!} actions={actions} />
        )}
      </header>
      {total === 0 ? (
        <Empty
          icon={CircleCheck}
          title={accepted ? 'None of these is accepted' : 'None of these is left'}
          action={
            next && (
              <Button onMouseDown={keepFocus} onClick={() => actions.stepGroup(1)}>
                Next: {next.title} <kbd>N</kbd>
              </Button>
            )
          }
        />
      ) : (
        <FindingList review={review} actions={actions} />
      )}
      {cursor && cursor.finding.id !== null && (
        <FindingCard cursor={cursor} group={group} total={total} actions={actions} />
      )}
    </section>
  );
}
