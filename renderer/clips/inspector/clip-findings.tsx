import { showFinding } from '../../audit/place.ts';
import { SeverityIcon } from '../../audit/severity.tsx';
import { useEngine } from '../../engine/use-engine.ts';
import { keepFocus } from '../../ui/controls.tsx';

/** Nothing until the dataset has been audited, nor for a clip without findings. */
export function ClipFindings({ id }: { id: string }) {
  const { data: findings, stale } = useEngine('clipFindings', { id });
  if (!findings?.length) return null;
  return (
    <section aria-label="Its findings" aria-busy={stale}>
      <header className="row">
        <h3 className="eyebrow">Findings</h3>
      </header>
      <div className="clip-findings" onMouseDown={keepFocus}>
        {findings.map((finding) => (
          <button key={finding.code} className="list-row" title={finding.message} onClick={() => showFinding(finding)}>
            <SeverityIcon {...finding} />
            <span className={finding.isAccepted ? 'muted' : undefined}>{finding.title}</span>{' '}
            <bdi className="muted truncate push">{finding.observed}</bdi>
          </button>
        ))}
      </div>
    </section>
  );
}
