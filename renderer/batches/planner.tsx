import './planner.css';
import { Layers } from 'lucide-react';
import { useState } from 'react';
import { formatCount, formatShare } from '../../src/units.ts';
import { useDataset } from '../engine/status.ts';
import { useEngine } from '../engine/use-engine.ts';
import { Button, ParsedInput, positiveNumber, wholeNumber } from '../ui/controls.tsx';
import { Panel, Snippet, Stat } from '../ui/page.tsx';
import { Empty, Failure, Loading } from '../ui/states.tsx';
import { PlannerChart } from './planner-chart.tsx';
import { trySettings, useTrial, type EpochPlan } from './trial.ts';

const USUAL_MAX_BUCKETS = 40;

export function Planner({ plan }: { plan: EpochPlan }) {
  const settings = { ...useDataset().recipe.batching, ...useTrial((trial) => trial.overrides) };
  const [buckets, setBuckets] = useState(wholeNumber(1, 100)(String(settings.bucketCount)) ?? 1);
  const maxBuckets = Math.max(USUAL_MAX_BUCKETS, Math.ceil(buckets / 10) * 10);
  const { data: plans, error, stale } = useEngine('planBuckets', { ...plan, maxBuckets });
  const chosen = plans?.[Math.min(buckets, plans.length) - 1];

  function tryEdges() {
    const { edgesSeconds } = chosen!;
    trySettings({ sampler: 'buckets', bucketCount: edgesSeconds.length + 1, bucketEdgesSeconds: edgesSeconds });
    useTrial.setState({ tab: 'epoch' });
  }

  const controls = (
    <div className="row planner-controls">
      <label className="row">
        Buckets
        <ParsedInput
          type="number"
          min={1}
          max={100}
          text={String(buckets)}
          parse={wholeNumber(1, 100)}
          onChange={setBuckets}
        />
      </label>
      <label className="row">
        Padded seconds in a batch
        <ParsedInput
          text={String(settings.maxSeconds)}
          parse={positiveNumber}
          onChange={(to) => trySettings({ maxSeconds: to })}
        />
      </label>
      <Button kind="primary" className="push" disabled={!chosen || stale} onClick={tryEdges}>
        Use these edges
      </Button>
    </div>
  );

  function results() {
    if (error) return <Failure title="The buckets could not be planned" error={error} />;
    if (!plans) return <Loading title="Planning buckets" />;
    if (!chosen) return <Empty icon={Layers} title="There are no clips to plan for" />;
    const { padding, equalDurationPadding, edgesSeconds } = chosen;
    const legend = (
      <span className="row muted">
        <i className="line-key planned" /> Planned edges <i className="line-key equal" /> Equal-duration edges
      </span>
    );
    return (
      <div className="stack" aria-busy={stale}>
        <div className="stats">
          <Stat
            label="Planned edges"
            value={formatShare(padding)}
            detail={`padding, in ${formatCount(edgesSeconds.length + 1, 'bucket')}`}
          />
          <Stat
            label="Equal-duration edges"
            value={formatShare(equalDurationPadding)}
            detail="padding, with Lhotse’s own choice"
          />
          <Stat
            label="Saved"
            value={formatShare(equalDurationPadding > 0 ? 1 - padding / equalDurationPadding : 0)}
            detail="of that padding"
          />
        </div>
        <Panel title="Padding by number of buckets" actions={legend}>
          <PlannerChart plans={plans} chosen={chosen} onChoose={setBuckets} />
        </Panel>
        <div className="planner-snippets">
          <Panel title="Lhotse">
            <Snippet label="Lhotse settings" text={chosen.lhotse.trimEnd()} />
          </Panel>
          <Panel title="NeMo">
            <Snippet label="NeMo settings" text={chosen.nemo.trimEnd()} />
          </Panel>
        </div>
      </div>
    );
  }

  return (
    <>
      {controls}
      {results()}
    </>
  );
}
