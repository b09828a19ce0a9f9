import { scaleLinear } from 'd3-scale';
import { useState } from 'react';
import type { AuditSummary, Distribution } from '../../src/audit/summary.ts';
import { formatCount } from '../../src/units.ts';
import { api } from '../engine/client.ts';
import { inTurn } from '../engine/edits.ts';
import { useDataset } from '../engine/status.ts';
import { showDialog } from '../state/navigation.ts';
import { CommittedInput, numberBetween } from '../ui/controls.tsx';
import { Dialog } from '../ui/layers.tsx';
import { Panel } from '../ui/page.tsx';
import { Callout } from '../ui/states.tsx';

type Threshold = AuditSummary['thresholds'][number];

const anyNumber = numberBetween(-Number.MAX_VALUE, Number.MAX_VALUE);
const shown = (value: number) => String(Number(value.toPrecision(4))).replace('-', '−');

function Spread({ distribution, cuts }: { distribution: Distribution; cuts: Threshold[] }) {
  const { title, unit, from, to, counts } = distribution;
  const x = scaleLinear([from, to], [0, 100]).clamp(true);
  const most = Math.max(1, ...counts);
  const edge = (bin: number) => shown(from + ((to - from) * bin) / counts.length);
  const hasCutJustAfter = (value: number) => cuts.some((cut) => cut.value > value && x(cut.value) - x(value) < 20);
  return (
    <div className="spread" role="img" aria-label={`${title}, from ${shown(from)} to ${shown(to)} ${unit}`}>
      {counts.map((count, bin) => (
        <div
          key={bin}
          className="bin"
          title={`${edge(bin)} to ${edge(bin + 1)} ${unit}: ${formatCount(count, 'clip')}`}
        >
          {count > 0 && <span style={{ height: `${(100 * count) / most}%` }} />}
        </div>
      ))}
      {x.ticks(6).map((tick) => (
        <span key={tick} className="x-tick" style={{ left: `${x(tick)}%` }}>
          {shown(tick)}
        </span>
      ))}
      {cuts.map(({ name, value }) => (
        <i
          key={name}
          data-side={x(value) > 92 || hasCutJustAfter(value) ? 'left' : 'right'}
          style={{ left: `${x(value)}%` }}
        >
          <b>{shown(value)}</b>
        </i>
      ))}
    </div>
  );
}

export function ThresholdsDialog({ summary: { thresholds, distributions, groups } }: { summary: AuditSummary }) {
  const { key: dataset } = useDataset();
  const [refusal, setRefusal] = useState<string | null>(null);
  const set = (name: string, value: number | null) =>
    void inTurn(() => api('setThreshold', { dataset, name, value })).then(
      () => setRefusal(null),
      ({ message }: Error) => setRefusal(message),
    );

  function countFindings(cuts: Threshold[]) {
    const decided = groups.filter(({ code }) => cuts.some(({ codes }) => codes.includes(code)));
    const open = decided.reduce((sum, group) => sum + group.open, 0);
    return open > 0 && <span className="badge warning number">{formatCount(open, 'finding')}</span>;
  }

  function row({ name, title, unit, value, isSet }: Threshold) {
    return (
      <div key={name} className="threshold">
        <span>{title}</span>
        <CommittedInput
          aria-label={title}
          text={shown(value)}
          isValid={(text) => text.trim() === '' || anyNumber(text) !== undefined}
          onCommit={(text) => set(name, anyNumber(text) ?? null)}
        />
        <span className="note truncate" title={unit}>
          {unit}
        </span>
        {isSet ? (
          <button className="link" aria-label={`Reset: ${title}`} onClick={() => set(name, null)}>
            Reset
          </button>
        ) : (
          <span className="note">Auto</span>
        )}
      </div>
    );
  }

  const others = thresholds.filter(({ name }) => !distributions.some((each) => each.thresholds.includes(name)));
  return (
    <Dialog
      title="Thresholds"
      description="They come from this dataset’s own spread where they can. Type a value and press Enter to set one for this project."
      width={1040}
      onClose={() => showDialog(null)}
    >
      {refusal !== null && <Callout tone="danger">{refusal}</Callout>}
      <div className="thresholds fills">
        {distributions.map((distribution) => {
          const cuts = thresholds.filter(({ name }) => distribution.thresholds.includes(name));
          return (
            <Panel
              key={distribution.title}
              title={distribution.title}
              note={distribution.unit}
              actions={countFindings(cuts)}
            >
              <Spread distribution={distribution} cuts={cuts} />
              {cuts.map(row)}
            </Panel>
          );
        })}
        {others.length > 0 && (
          <Panel title="Other limits" actions={countFindings(others)}>
            {others.map(row)}
          </Panel>
        )}
      </div>
    </Dialog>
  );
}
