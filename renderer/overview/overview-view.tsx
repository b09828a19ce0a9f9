import './overview.css';
import { ChartColumn } from 'lucide-react';
import { useState } from 'react';
import type { Overview } from '../../src/project/overview.ts';
import { formatCount, formatDuration, formatNumber } from '../../src/units.ts';
import { useDataset } from '../engine/status.ts';
import { useEngine } from '../engine/use-engine.ts';
import { askForFix } from '../fixes/request.ts';
import { clearFilter, setSort, showClips, useFilter } from '../state/clip-list.ts';
import { showDialog, showView } from '../state/navigation.ts';
import { Button, Segmented } from '../ui/controls.tsx';
import { formatEncoding } from '../ui/format.ts';
import { Panel, Stat } from '../ui/page.tsx';
import { Empty, Failure, Loading } from '../ui/states.tsx';
import { BreakdownPanel, type Measure } from './breakdown.tsx';
import { Characters } from './characters.tsx';
import { Histogram } from './histogram.tsx';

const breakdowns = [
  { key: 'speakers', title: 'Speakers', prefix: 'Speaker' },
  { key: 'splits', title: 'Splits', prefix: 'Split' },
  { key: 'labels', title: 'Labels', prefix: 'Label' },
  { key: 'sampleRates', title: 'Sample rates', prefix: 'Rate', unset: 'Unknown' },
  { key: 'channels', title: 'Channels', prefix: 'Channels', unset: 'Unknown' },
  { key: 'encodings', title: 'Encodings', prefix: 'Encoding', unset: 'Unknown', nameOf: formatEncoding },
] as const;

const measures = [
  { value: 'clips', label: 'Clips' },
  { value: 'seconds', label: 'Time' },
] as const;

function Totals({ overview: { clips, seconds, words, duration } }: { overview: Overview }) {
  const { excluded } = useDataset().totals;
  const list = () => {
    if (excluded === 0) return showView('clips');
    showClips({ group: 'flag', label: 'Not excluded', conditions: [{ field: 'is', op: '!=', values: ['excluded'] }] });
  };
  const listByDuration = (descending: boolean) => () => {
    setSort({ field: 'duration', descending });
    list();
  };
  const lengthOf = (value: number | undefined) => (value === undefined ? '–' : formatDuration(value));
  return (
    <div className="stats">
      <Stat label="Clips" value={formatNumber(clips)} onClick={list} />
      <Stat label="Audio" value={formatDuration(seconds)} onClick={list} />
      <Stat label="Words" value={formatNumber(words)} onClick={() => showDialog('words')} />
      <Stat label="Shortest" value={lengthOf(duration?.min)} onClick={listByDuration(false)} />
      <Stat label="Median" value={lengthOf(duration?.median)} onClick={listByDuration(false)} />
      <Stat label="Longest" value={lengthOf(duration?.max)} onClick={listByDuration(true)} />
    </div>
  );
}

export function OverviewView() {
  const { phase, totals } = useDataset();
  const filter = useFilter();
  const [measure, setMeasure] = useState<Measure>('clips');
  const { data: overview, error, stale, retry } = useEngine('overview', { filter });
  if (error) return <Failure title="The overview could not be made" error={error} retry={retry} />;
  if (!overview || (overview.clips === 0 && phase === 'reading')) return <Loading title="Counting" />;
  if (overview.clips === 0) {
    const action = filter.length > 0 && <Button onClick={clearFilter}>Clear the filter</Button>;
    return (
      <Empty icon={ChartColumn} title="Nothing to count" action={action}>
        The overview covers the clips that pass the filter and are not excluded.
      </Empty>
    );
  }

  const makeSplits = (
    <button className="link" aria-label="Make splits" onClick={() => askForFix({ filter, kind: 'splits' })}>
      Make…
    </button>
  );
  const scope = [
    filter.length > 0 ? 'The clips that pass the filter' : 'The whole dataset',
    totals.excluded > 0 &&
      (filter.length > 0 ? 'less any excluded' : `less ${formatCount(totals.excluded, 'excluded clip')}`),
    phase !== 'ready' && 'as far as it has been measured',
  ];
  return (
    <div className="page" aria-busy={stale}>
      <header className="row page-header">
        <h1 className="page-title">Overview</h1>
        <span className="muted truncate">{scope.filter(Boolean).join(', ')}. Choose a bar to list its clips.</span>
        <div className="push">
          <Segmented label="Bars count" value={measure} options={measures} onChange={setMeasure} />
        </div>
      </header>
      <Totals overview={overview} />
      <div className="overview-charts">
        <Panel title="Durations" note={overview.duration && `mean ${formatDuration(overview.duration.mean)}`}>
          {overview.durations.length > 0 ? (
            <Histogram bins={overview.durations} measure={measure} />
          ) : (
            <Empty icon={ChartColumn} title="No clip has been measured" />
          )}
        </Panel>
        <Characters characters={overview.characters} />
      </div>
      <div className="breakdowns">
        {breakdowns.map(({ key, ...wording }) => (
          <BreakdownPanel
            key={key}
            breakdown={overview[key]}
            measure={measure}
            actions={key === 'splits' && makeSplits}
            {...wording}
          />
        ))}
      </div>
    </div>
  );
}
