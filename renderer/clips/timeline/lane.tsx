import type { ReactNode } from 'react';
import type { Tick } from './heatmap-geometry.ts';

export function Ticks({ ticks }: { ticks: Tick[] }) {
  return ticks.map(({ label, at }) => (
    <span key={label} className="tick" style={{ bottom: `clamp(0.375rem, ${at * 100}%, 100% - 0.375rem)` }}>
      {label}
    </span>
  ));
}

interface LaneProps {
  kind: 'waveform' | 'curve' | 'heatmap' | 'labels' | 'words';
  caption?: ReactNode;
  ticks?: Tick[];
  legend?: ReactNode;
  busy?: boolean;
  children: ReactNode;
}

/** One band of the timeline: its vertical axis, its plot, and a legend. */
export function Lane({ kind, caption, ticks = [], legend, busy, children }: LaneProps) {
  return (
    <div className="lane" data-kind={kind} aria-busy={busy}>
      <div className="lane-caption">{caption}</div>
      <div className="lane-axis" aria-hidden>
        <Ticks ticks={ticks} />
      </div>
      <div className="lane-plot">{children}</div>
      <div className="lane-legend" aria-hidden>
        {legend}
      </div>
    </div>
  );
}
