import { Check, FileDown, Ruler, SlidersHorizontal, Type } from 'lucide-react';
import { useEffect, useRef } from 'react';
import type { Severity } from '../../src/audit/finding.ts';
import type { AuditSummary, FindingGroup } from '../../src/audit/summary.ts';
import type { Condition } from '../../src/project/filter.ts';
import { mayUseCtc } from '../../src/recipes/ctc-step.ts';
import { formatCount, formatDuration, formatNumber } from '../../src/units.ts';
import { api } from '../engine/client.ts';
import { useDataset } from '../engine/status.ts';
import { askForFix } from '../fixes/request.ts';
import { choosePaths } from '../opening/choose-paths.ts';
import { showDialog } from '../state/navigation.ts';
import { notify, notifyError } from '../state/notices.ts';
import { Button, keepFocus } from '../ui/controls.tsx';
import type { Scope } from './review.ts';
import { SeverityIcon, severityLooks } from './severity.tsx';
import { isSameGroup } from './use-review.ts';

async function saveReport(dataset: string, filter: Condition[]): Promise<void> {
  const [path] = await choosePaths('new-report');
  if (path) notify(`Wrote ${(await api('saveReport', { dataset, filter, path })).path}`);
}

interface GroupListProps {
  summary: AuditSummary;
  filter: Condition[];
  scope: Scope | null;
  onOpen: (group: FindingGroup, filter: Condition[], accepted: boolean) => void;
}

export function GroupList({ summary: { groups, totals, clips, seconds }, filter, scope, onOpen }: GroupListProps) {
  const { key: dataset, recipe } = useDataset();
  const list = useRef<HTMLDivElement>(null);
  useEffect(() => {
    list.current!.querySelector('[aria-current=true]')?.scrollIntoView({ block: 'nearest' });
  }, [scope]);

  const row = (group: FindingGroup, accepted: boolean) => (
    <button
      key={`${group.code} ${group.severity}`}
      className="list-row group-row"
      aria-current={scope?.accepted === accepted && isSameGroup(scope.group, group)}
      title={`${group.title} (${group.family})`}
      onMouseDown={keepFocus}
      onClick={() => onOpen(group, filter, accepted)}
    >
      <span>{group.title}</span>{' '}
      <span className="number">
        {!accepted && group.seconds > 0 && <small className="faint">{formatDuration(group.seconds)}</small>}{' '}
        <b>{formatNumber(accepted ? group.accepted : group.open)}</b>
      </span>
    </button>
  );
  const excludeErrors = () =>
    askForFix({ filter: [...filter, { field: 'finding', op: '=', values: ['error'] }], fix: { kind: 'exclude' } });
  const accepted = groups.filter((group) => group.accepted > 0);

  return (
    <aside className="audit-groups" aria-label="Causes">
      <header className="row">
        <h1>Audit</h1>
        <span className="muted number truncate">
          {formatCount(clips, filter.length > 0 ? 'filtered clip' : 'clip')} · {formatDuration(seconds)}
        </span>
      </header>
      <div ref={list} className="groups">
        {(Object.keys(severityLooks) as Severity[]).map((severity) => {
          const { heading } = severityLooks[severity];
          const open = groups.filter((group) => group.severity === severity && group.open > 0);
          const worst = totals[severity];
          if (open.length === 0 && severity === 'info') return null;
          return (
            <section key={severity} aria-label={heading}>
              <header className="row">
                {open.length > 0 ? <SeverityIcon severity={severity} /> : <Check className="accent" />}
                <h2 className="eyebrow">{open.length > 0 ? heading : `No ${heading.toLowerCase()}`}</h2>
                {worst.clips > 0 && (
                  <span className="note number push" title="The clips that have nothing worse">
                    {formatCount(worst.clips, 'clip')}
                    {worst.seconds > 0 && ` · ${formatDuration(worst.seconds)}`}
                  </span>
                )}
              </header>
              {open.map((group) => row(group, false))}
              {severity === 'error' && open.length > 1 && worst.clips > 0 && (
                <button className="link exclude-errors" onMouseDown={keepFocus} onClick={excludeErrors}>
                  Exclude every clip with an error…
                </button>
              )}
            </section>
          );
        })}
        {accepted.length > 0 && (
          <section aria-label="Accepted">
            <header className="row">
              <Check className="muted" />
              <h2 className="eyebrow">Accepted</h2>
            </header>
            {accepted.map((group) => row(group, true))}
          </section>
        )}
      </div>
      <footer onMouseDown={keepFocus}>
        {mayUseCtc(recipe) && (
          <Button kind="quiet" icon={Ruler} onClick={() => showDialog('ctc')}>
            Check for CTC… <span className="note push">{recipe.limits.ctc ? 'on' : 'off'}</span>
          </Button>
        )}
        <Button kind="quiet" icon={SlidersHorizontal} onClick={() => showDialog('thresholds')}>
          Thresholds…
        </Button>
        <Button kind="quiet" icon={Type} onClick={() => showDialog('characters')}>
          Characters and words…
        </Button>
        <Button kind="quiet" icon={FileDown} onClick={() => void saveReport(dataset, filter).catch(notifyError)}>
          Save the report…
        </Button>
      </footer>
    </aside>
  );
}
