import { CircleSlash, SearchX } from 'lucide-react';
import type { FixPreview } from '../../src/fixes/preview.ts';
import type { SplitPlan } from '../../src/fixes/splits.ts';
import { formatCount, formatDuration, formatNumber, formatShare } from '../../src/units.ts';
import { ShortId } from '../clips/table/columns.tsx';
import { useJobs } from '../engine/status.ts';
import { isCancelled } from '../engine/use-engine.ts';
import { Button } from '../ui/controls.tsx';
import { JobProgress } from '../ui/job-progress.tsx';
import { MarkedText } from '../ui/marked-text.tsx';
import { markChanges } from '../ui/marks.ts';
import { Callout, Empty, Failure, Loading, Spinner } from '../ui/states.tsx';
import type { FixState } from './use-fix.ts';

function Plan({ plan: { splits, dropped } }: { plan: SplitPlan }) {
  const seconds = splits.reduce((sum, split) => sum + split.seconds, dropped.seconds) || 1;
  return (
    <>
      <table className="plain-table split-plan" aria-label="Splits">
        <thead>
          <tr>
            {['Split', 'Share', 'Audio', 'Asked for', 'Clips', 'Speakers', 'Sentences'].map((title) => (
              <th key={title}>{title}</th>
            ))}
          </tr>
        </thead>
        <tbody className="number">
          {splits.map((split) => (
            <tr key={split.name}>
              <th scope="row">{split.name}</th>
              <td>
                <div className="meter" title={formatShare(split.seconds / seconds)}>
                  <span style={{ width: `${(100 * split.seconds) / seconds}%` }} />
                </div>
              </td>
              <td>{formatDuration(split.seconds)}</td>
              <td className="muted">
                {split.wantedSeconds === null ? 'the rest' : formatDuration(split.wantedSeconds)}
              </td>
              <td>{formatNumber(split.clips)}</td>
              <td>{formatNumber(split.speakers)}</td>
              <td>{formatNumber(split.sentences)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {dropped.clips === 0 ? (
        <Callout tone="success">
          <strong>It costs nothing:</strong> every clip fits a split.
        </Callout>
      ) : (
        <Callout tone="warning">
          <strong>
            It costs {formatCount(dropped.clips, 'clip')}, {formatDuration(dropped.seconds)} (
            {formatShare(dropped.seconds / seconds)}).
          </strong>{' '}
          Readings of a sentence that went to another split are excluded.
        </Callout>
      )}
    </>
  );
}

function TextChange({ before, after }: { before: string; after: string }) {
  const marked = markChanges(before, after);
  return (
    <>
      <td>
        <MarkedText as="del" pieces={marked.before} context={48} />
      </td>
      <td>
        <MarkedText as="ins" pieces={marked.after} context={48} />
      </td>
    </>
  );
}

function Examples({ preview: { examples, isText, changed } }: { preview: FixPreview }) {
  return (
    <table className="plain-table examples" aria-label="Changes">
      <thead>
        <tr>
          <th>Clip</th>
          <th>Before</th>
          <th>After</th>
        </tr>
      </thead>
      <tbody>
        {examples.map(({ id, before, after }, index) => (
          <tr key={index}>
            <td className="muted">
              <ShortId id={id} />
            </td>
            {isText ? (
              <TextChange before={before} after={after} />
            ) : (
              <>
                <td className="muted">{before}</td>
                <td>{after}</td>
              </>
            )}
          </tr>
        ))}
        {changed > examples.length && (
          <tr>
            <td className="faint" colSpan={3}>
              and {formatNumber(changed - examples.length)} more
            </td>
          </tr>
        )}
      </tbody>
    </table>
  );
}

export function FixPreviewPane({ state: { preview, error, retry, isBusy } }: { state: FixState }) {
  const [job] = useJobs();
  // Fixes of the audio have to measure it first.
  if (isBusy && job) return <JobProgress job={job} />;
  if (error)
    return <Failure title="This fix cannot be made" error={error} retry={isCancelled(error) ? retry : undefined} />;
  if (!preview) return <Loading title="Working out the changes" />;
  const notes = new Set([...(preview.splits?.notes ?? []), ...preview.notes]);
  return (
    <div className="fix-preview" aria-busy={isBusy}>
      {preview.splits && <Plan plan={preview.splits} />}
      {notes.size > 0 && <Callout tone="info">{[...notes].join('\n')}</Callout>}
      {preview.matched === 0 ? (
        <Empty icon={SearchX} title="No clip passes the filter" />
      ) : preview.changed === 0 ? (
        <Empty icon={CircleSlash} title="Nothing would change" />
      ) : (
        <Examples preview={preview} />
      )}
    </div>
  );
}

export function FixCounts({ state: { preview, isBusy } }: { state: FixState }) {
  return (
    <span className="number truncate" role="status" aria-busy={isBusy}>
      {preview && (
        <>
          <strong>
            {formatNumber(preview.changed)} of {formatCount(preview.matched, 'clip')}
          </strong>{' '}
          would change
          {preview.seconds > 0 && <span className="muted"> · {formatDuration(preview.seconds)}</span>}
        </>
      )}
    </span>
  );
}

export function ApplyButton({ state: { mayApply, isApplying } }: { state: FixState }) {
  return (
    <Button kind="primary" type="submit" disabled={!mayApply || isApplying}>
      {isApplying && <Spinner />}
      Apply
    </Button>
  );
}
