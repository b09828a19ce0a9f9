import { Volume2 } from 'lucide-react';
import type { ReactNode } from 'react';
import type { DiffRun } from '../../src/audit/finding.ts';
import type { FindingGroup } from '../../src/audit/summary.ts';
import { formatNumber } from '../../src/units.ts';
import { ShortId } from '../clips/table/columns.tsx';
import { fixKinds } from '../fixes/kinds.ts';
import { Button, Hint, keepFocus } from '../ui/controls.tsx';
import { withModifier } from '../ui/keyboard.ts';
import { MarkedText } from '../ui/marked-text.tsx';
import { markRange } from '../ui/marks.ts';
import { Callout } from '../ui/states.tsx';
import { fixFor, shownId, WHY_NOT_ACCEPTED, type ReviewActions } from './actions.ts';
import type { Cursor, Listed } from './review.ts';

function Fact({ name, children }: { name: string; children: ReactNode }) {
  return (
    <>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </>
  );
}

function sideOf(diff: DiffRun[], side: 'text' | 'heard') {
  const runs = diff.filter((run) => run[side] !== '');
  return runs.flatMap((run, index) => [
    ...(index > 0 ? [{ text: ' ', isMarked: false }] : []),
    { text: run[side].trim(), isMarked: !run.isSame },
  ]);
}

export function FindingFacts({ finding, children }: { finding: Listed; children?: ReactNode }) {
  const { observed, expected, span, range, diff, text } = finding;
  return (
    <dl className="facts-list">
      <Fact name="Observed">
        <bdi className="observed">{observed}</bdi>
      </Fact>
      <Fact name="Expected">
        <bdi>{expected}</bdi>
      </Fact>
      {span && (
        <Fact name="At">
          {span.startSeconds.toFixed(2)} to {span.endSeconds.toFixed(2)} s
        </Fact>
      )}
      {diff ? (
        <>
          <Fact name="Transcript">
            <MarkedText as="del" pieces={sideOf(diff, 'text')} />
          </Fact>
          <Fact name="Heard">
            <MarkedText as="ins" pieces={sideOf(diff, 'heard')} />
          </Fact>
        </>
      ) : (
        range &&
        text !== null && (
          <Fact name="In the text">
            <MarkedText pieces={markRange(text, range)} context={60} />
          </Fact>
        )
      )}
      {children}
    </dl>
  );
}

interface KeyButtonProps {
  keys: string;
  hint: string;
  /** It can still be pressed, and then says why not. */
  isOff?: boolean;
  onClick: () => void;
  children: string;
}

function KeyButton({ keys, hint, isOff, onClick, children }: KeyButtonProps) {
  return (
    <Hint text={hint}>
      <Button
        aria-label={children}
        aria-keyshortcuts={keys}
        aria-disabled={isOff}
        onMouseDown={keepFocus}
        onClick={onClick}
      >
        {children} <kbd>{keys}</kbd>
      </Button>
    </Hint>
  );
}

interface FindingCardProps {
  cursor: Cursor;
  group: FindingGroup;
  total: number;
  actions: ReviewActions;
}

export function FindingCard({ cursor, group, total, actions }: FindingCardProps) {
  const { finding, index, isSettled } = cursor;
  const fix = fixFor(finding, group);
  const isError = finding.severity === 'error';
  if (isSettled) {
    return (
      <section className="finding-card" aria-label="Finding">
        <div>
          <Callout tone="success">
            <strong>This finding is settled.</strong>{' '}
            {index < total ? 'Go on with ↓' : 'It was the last; ↑ leads to those that you passed'}, or take it back with{' '}
            {withModifier('Z')}.
          </Callout>
        </div>
      </section>
    );
  }
  return (
    <section className="finding-card" aria-label="Finding">
      <div>
        <p>{finding.message}</p>
        <FindingFacts finding={finding}>
          {finding.related && finding.related.length > 0 && (
            <Fact name="Compare">
              <div className="related" onMouseDown={keepFocus}>
                {[finding.id!, ...finding.related].map((id) => (
                  <Button
                    key={id}
                    kind="quiet"
                    icon={Volume2}
                    aria-label={`Listen to ${id}`}
                    aria-pressed={id === shownId(cursor)}
                    onClick={() => actions.listenTo(id)}
                  >
                    {id === finding.id ? 'This clip' : <ShortId id={id} />}
                  </Button>
                ))}
                <kbd>R</kbd>
              </div>
            </Fact>
          )}
        </FindingFacts>
      </div>
      <footer className="row">
        <KeyButton
          keys="F"
          hint={fix ? `${fixKinds[fix.kind].title}, for this clip` : 'There is no automatic fix for this'}
          isOff={!fix}
          onClick={actions.fix}
        >
          Fix
        </KeyButton>
        <KeyButton keys="X" hint="Leave the clip in the inspector out of exports" onClick={actions.exclude}>
          Exclude
        </KeyButton>
        <KeyButton
          keys="A"
          hint={
            isError
              ? WHY_NOT_ACCEPTED
              : finding.isAccepted
                ? 'Count it again'
                : 'It is fine as it is, until the clip changes'
          }
          isOff={isError}
          onClick={actions.accept}
        >
          {finding.isAccepted ? 'Reopen' : 'Accept'}
        </KeyButton>
        <span className="note number truncate push">
          {formatNumber(index + 1)} of {formatNumber(total)}
        </span>
      </footer>
    </section>
  );
}
