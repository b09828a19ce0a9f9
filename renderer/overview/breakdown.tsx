import { useDeferredValue, type ReactNode } from 'react';
import type { Bar, Breakdown } from '../../src/project/overview.ts';
import { formatCount, formatDuration, formatNumber } from '../../src/units.ts';
import { showClips } from '../state/clip-list.ts';
import { useRovingFocus } from '../ui/hooks.ts';
import { Panel } from '../ui/page.tsx';

const MOST_IN_ONE_COLUMN = 6;
/** About what a panel shows without scrolling. The rest follow a frame later. */
const FIRST_BARS = 30;

/** What a bar's length stands for. */
export type Measure = 'clips' | 'seconds';

export const describeBar = ({ clips, seconds }: Bar) => `${formatCount(clips, 'clip')}, ${formatDuration(seconds)}`;

interface BreakdownProps {
  title: string;
  /** Names the field in a chip. */
  prefix: string;
  /** Names the bar of clips that have no value. */
  unset?: string;
  /** Puts a value into words. */
  nameOf?: (value: string) => string;
  breakdown: Breakdown;
  measure: Measure;
  /** With these, the panel shows even when no clip has a value. */
  actions?: ReactNode;
}

export function BreakdownPanel({
  title,
  prefix,
  unset = 'Not set',
  nameOf = String,
  breakdown: { distinct, bars },
  measure,
  actions,
}: BreakdownProps) {
  const focus = useRovingFocus(bars.length);
  const drawn = useDeferredValue(Infinity, FIRST_BARS);
  if (distinct === 0 && !actions) return null;
  const most = Math.max(...bars.map((bar) => bar[measure])) || 1;
  const note = distinct > bars.length ? `the largest ${bars.length} of ${formatNumber(distinct)}` : distinct || 'none';
  return (
    <Panel title={title} note={note} actions={actions} className={bars.length > MOST_IN_ONE_COLUMN ? 'many' : ''}>
      <div className="bars" {...focus.group}>
        {bars
          .map((bar) => ({ ...bar, label: bar.label && nameOf(bar.label) }))
          .sort((a, b) => b[measure] - a[measure])
          .slice(0, drawn)
          .map((bar, index) => (
            <button
              key={bar.label}
              className="list-row"
              aria-label={`${bar.label || unset}: ${describeBar(bar)}`}
              title={`${bar.label || unset}: ${describeBar(bar)}`}
              onClick={() =>
                showClips({
                  group: prefix.toLowerCase(),
                  label: `${prefix}: ${bar.label || unset.toLowerCase()}`,
                  conditions: bar.filter,
                })
              }
              {...focus.item(index)}
            >
              <bdi className={bar.label ? 'truncate' : 'truncate faint'}>{bar.label || unset}</bdi>
              <span className="meter">
                <span style={{ width: `${(100 * bar[measure]) / most}%` }} />
              </span>
              <span className="number muted">
                {measure === 'clips' ? formatNumber(bar.clips) : formatDuration(bar.seconds)}
              </span>
            </button>
          ))}
      </div>
    </Panel>
  );
}
