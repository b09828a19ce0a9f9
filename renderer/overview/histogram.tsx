import { scaleLinear } from 'd3-scale';
import type { Overview } from '../../src/project/overview.ts';
import { showClips } from '../state/clip-list.ts';
import { Hint } from '../ui/controls.tsx';
import { formatCompact } from '../ui/format.ts';
import { useRovingFocus } from '../ui/hooks.ts';
import { describeBar, type Measure } from './breakdown.tsx';

const timeUnits = [
  { suffix: ' h', size: 3600 },
  { suffix: ' min', size: 60 },
];

export function Histogram({ bins, measure }: { bins: Overview['durations']; measure: Measure }) {
  const focus = useRovingFocus(bins.length);
  const most = Math.max(1, ...bins.map((bin) => bin[measure]));
  const { suffix, size } =
    measure === 'clips'
      ? { suffix: '', size: 1 }
      : (timeUnits.find((unit) => most >= 3 * unit.size) ?? { suffix: ' s', size: 1 });
  const y = scaleLinear([0, most / size], [0, 100]).nice(4);
  const first = bins[0]!;
  const binSeconds = (first.to ?? first.from + 1) - first.from;
  const x = scaleLinear([first.from, first.from + bins.length * binSeconds], [0, 100]);
  const tail = bins.find(({ to }) => to === null);

  return (
    <div className="histogram">
      <div aria-hidden>
        {y
          .ticks(4)
          .filter(Number.isInteger)
          .map((tick) => (
            <div key={tick} className="grid-line" style={{ bottom: `${y(tick)}%` }}>
              <span>{formatCompact(tick) + (tick ? suffix : '')}</span>
            </div>
          ))}
        {x
          .ticks(8)
          .filter((tick) => !tail || tick < tail.from - binSeconds)
          .map((tick) => (
            <span key={tick} className="x-tick" style={{ left: `${x(tick)}%` }}>
              {tick} s
            </span>
          ))}
        {tail && (
          <span className="x-tick" style={{ left: `${x(tail.from + binSeconds / 2)}%` }}>
            {tail.from}+
          </span>
        )}
      </div>
      <div className="histogram-bars" {...focus.group}>
        {bins.map((bin, index) => (
          <Hint key={bin.label} text={`${bin.label}: ${describeBar(bin)}`} delayMs={0}>
            <button
              aria-label={`${bin.label}: ${describeBar(bin)}`}
              aria-disabled={bin.clips === 0}
              data-tail={bin === tail}
              onClick={() =>
                bin.clips > 0 && showClips({ group: 'duration', label: bin.label, conditions: bin.filter })
              }
              {...focus.item(index)}
            >
              {bin.clips > 0 && <span style={{ height: `${y(bin[measure] / size)}%` }} />}
            </button>
          </Hint>
        ))}
      </div>
    </div>
  );
}
