import './epoch.css';
import { Layers } from 'lucide-react';
import type { EpochView } from '../../src/api/responses.ts';
import { formatBytes, formatCount, formatDuration, formatNumber, formatShare } from '../../src/units.ts';
import { useEngine } from '../engine/use-engine.ts';
import { formatCompact } from '../ui/format.ts';
import { LeftOutList } from '../ui/left-out-list.tsx';
import { Panel, Stat } from '../ui/page.tsx';
import { Callout, Empty, Failure, Loading } from '../ui/states.tsx';
import { BatchPanel } from './batch-panel.tsx';
import { Strip, StripLegend } from './strip.tsx';
import { useTrial, type EpochPlan } from './trial.ts';

const LEFT_OUT_ID = 'left-out-of-batches';
const openBatch = (batch: number | null) => useTrial.setState({ batch });

function Totals({ view: { totals, copies, unit, dropped, settings } }: { view: EpochView }) {
  const leftOut = dropped.reduce((sum, { count }) => sum + count, 0);
  return (
    <div className="stats">
      <Stat
        label="Padding"
        value={formatShare(totals.padding)}
        detail={`of ${unit}${totals.tokenPadding > 0 ? `; ${formatShare(totals.tokenPadding)} of tokens` : ''}`}
        onClick={() => openBatch(null)}
      />
      <Stat
        label="Steps"
        value={formatNumber(totals.steps)}
        detail={`over ${formatCount(totals.clips - copies, 'clip')}${copies > 0 ? ` and ${formatCount(copies, 'copy', 'copies')}` : ''}`}
      />
      <Stat
        label="Largest batch"
        value={formatBytes(totals.largestBytes)}
        detail={`${formatNumber(totals.largestFrames)} ${unit}`}
        onClick={() => openBatch(totals.largestBatch)}
      />
      {settings.crop !== 'none' && (
        <Stat label="Lost to cropping" value={formatDuration(totals.croppedSeconds)} detail="of audio in each epoch" />
      )}
      <Stat
        label="Dropped"
        value={formatNumber(leftOut)}
        detail={leftOut === 1 ? 'clip is in no batch' : 'clips are in no batch'}
        onClick={leftOut > 0 ? () => document.querySelector<HTMLElement>(`#${LEFT_OUT_ID} button`)?.focus() : undefined}
      />
    </div>
  );
}

/** What the settings on trial gain or cost. Less padding is often bought with more steps, so both are given. */
function AgainstRecipe({ plan, view }: { plan: EpochPlan; view: EpochView }) {
  const { data: saved } = useEngine('batches', { ...plan, batching: {} });
  if (!saved?.totals.steps) return null;
  const change = (key: 'padding' | 'steps' | 'largestBytes', format: (value: number) => string) => (
    <strong>
      {format(saved.totals[key])} → {format(view.totals[key])}
    </strong>
  );
  return (
    <Callout tone="info">
      From the recipe’s settings to these: padding {change('padding', formatShare)}, steps{' '}
      {change('steps', formatNumber)}, largest batch {change('largestBytes', formatBytes)}
    </Callout>
  );
}

function Worst({ view: { worst, unit, settings }, open }: { view: EpochView; open: number }) {
  const cropping = settings.crop !== 'none';
  return (
    <Panel title="Worst batches" note={cropping ? 'audio lost' : `wasted ${unit}`}>
      <div className="worst">
        {worst.map(({ index, padding, paddedFrames, realFrames, croppedSeconds }) => (
          <button
            key={index}
            className="list-row number"
            aria-current={index === open}
            onClick={() => openBatch(index)}
          >
            <span>Batch {formatNumber(index + 1)}</span>{' '}
            <span className="push">
              {cropping ? formatDuration(croppedSeconds) : formatCompact(paddedFrames - realFrames)}
            </span>{' '}
            {!cropping && <span className="muted">{formatShare(padding)}</span>}
          </button>
        ))}
      </div>
    </Panel>
  );
}

export function Epoch({ plan }: { plan: EpochPlan }) {
  const chosen = useTrial((trial) => trial.batch);
  const { data: view, request, error, stale } = useEngine('batches', plan);
  if (error) return <Failure title="These settings make no batches" error={error} />;
  if (!view || !request) return <Loading title="Batching the clips" />;

  const { steps } = view.totals;
  const dropped = view.dropped.length > 0 && (
    <Panel title="Dropped clips">
      <div id={LEFT_OUT_ID} className="dropped">
        <LeftOutList groups={view.dropped} />
      </div>
    </Panel>
  );
  if (steps === 0) {
    return (
      <>
        <Empty icon={Layers} title="No batches">
          {dropped ? 'Every clip is dropped, for the reasons below.' : 'There are no clips to batch.'}
        </Empty>
        {dropped}
      </>
    );
  }

  const by = view.settings.crop === 'none' ? 'padding' : 'cropped';
  const open = chosen !== null && chosen < steps ? chosen : (view.worst[0]?.index ?? 0);
  return (
    <div className="stack" aria-busy={stale}>
      <Totals view={view} />
      {Object.keys(request.batching).length > 0 && <AgainstRecipe plan={request} view={view} />}
      <Panel
        title={`Epoch ${request.epoch}`}
        note={`each batch in order, by ${by === 'cropped' ? 'the audio that it loses' : 'its padding'}`}
        actions={<StripLegend />}
      >
        <Strip cells={view.strip} by={by} steps={steps} open={open} onOpen={openBatch} />
      </Panel>
      <div className="epoch-detail">
        <BatchPanel plan={request} index={open} steps={steps} unit={view.unit} onOpen={openBatch} />
        <div className="stack">
          <Worst view={view} open={open} />
          {dropped}
        </div>
      </div>
    </div>
  );
}
