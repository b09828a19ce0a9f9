import { scaleLinear } from 'd3-scale';
import { useRef, type KeyboardEvent, type PointerEvent } from 'react';
import type { BucketPlan } from '../../src/batching/planner.ts';
import { formatCount, formatShare } from '../../src/units.ts';
import { useSize } from '../ui/hooks.ts';
import { useScale } from '../ui/scale.ts';

const margin = { top: 8, right: 14, bottom: 34, left: 40 };
const series = ['equalDurationPadding', 'padding'] as const;

interface PlannerChartProps {
  plans: BucketPlan[];
  chosen: BucketPlan;
  onChoose: (buckets: number) => void;
}

/** Padding against the number of buckets. It is also the control that chooses that number. */
export function PlannerChart({ plans, chosen, onChoose }: PlannerChartProps) {
  const frame = useRef<HTMLDivElement>(null);
  const size = useSize(frame);
  const scale = useScale();
  const [width, height] = [size.width / scale, size.height / scale];
  const most = Math.max(0.01, ...plans.flatMap((plan) => series.map((key) => plan[key])));
  const x = scaleLinear([1, Math.max(2, plans.length)], [margin.left + 8, width - margin.right]);
  const y = scaleLinear([0, most], [height - margin.bottom, margin.top]).nice(4);
  const choose = (buckets: number) => onChoose(Math.max(1, Math.min(Math.round(buckets), plans.length)));

  function onPointer(event: PointerEvent) {
    if (event.buttons === 1)
      choose(x.invert((event.clientX - event.currentTarget.getBoundingClientRect().left) / scale));
  }
  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowLeft: -1, ArrowRight: 1, Home: -plans.length, End: plans.length }[event.key];
    if (step === undefined) return;
    event.preventDefault();
    choose(chosen.buckets + step);
  }

  return (
    <div
      ref={frame}
      className="planner-chart"
      role="slider"
      aria-label="Number of buckets"
      aria-valuemin={1}
      aria-valuemax={plans.length}
      aria-valuenow={chosen.buckets}
      aria-valuetext={`${formatCount(chosen.buckets, 'bucket')}, ${formatShare(chosen.padding)} padding`}
      tabIndex={0}
      onPointerDown={onPointer}
      onPointerMove={onPointer}
      onKeyDown={onKeyDown}
    >
      <svg {...size} viewBox={`0 0 ${width} ${height}`} fontSize={11}>
        {y.ticks(4).map((tick) => (
          <g key={tick} transform={`translate(0 ${Math.round(y(tick)) + 0.5})`}>
            <line x1={margin.left} x2={width} />
            <text x={margin.left - 7} dy="0.35em" textAnchor="end">
              {y.tickFormat(4, '%')(tick)}
            </text>
          </g>
        ))}
        {[...new Set([1, ...x.ticks(8).filter(Number.isInteger)])].map((tick) => (
          <text key={tick} x={x(tick)} y={y(0) + 16} textAnchor="middle">
            {tick}
          </text>
        ))}
        <text x={(margin.left + width) / 2} y={height - 2} textAnchor="middle">
          Number of buckets
        </text>
        <line className="chosen" x1={x(chosen.buckets)} x2={x(chosen.buckets)} y1={margin.top} y2={y(0)} />
        {series.map((key) => (
          <g key={key} className={key === 'padding' ? 'planned' : 'equal'}>
            <polyline points={plans.map((plan) => `${x(plan.buckets)},${y(plan[key])}`).join(' ')} />
            <circle cx={x(chosen.buckets)} cy={y(chosen[key])} r={4.5} />
          </g>
        ))}
      </svg>
    </div>
  );
}
