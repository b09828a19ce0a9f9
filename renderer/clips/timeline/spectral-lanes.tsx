import type { ReactNode } from 'react';
import { formatCount, formatShare } from '../../../src/units.ts';
import { useDataset } from '../../engine/status.ts';
import { useEngine, type Answer } from '../../engine/use-engine.ts';
import { createDatasetStore } from '../../state/dataset-store.ts';
import { keepFocus } from '../../ui/controls.tsx';
import { useSettled } from '../../ui/hooks.ts';
import { HeatmapLane } from './heatmap-lane.tsx';
import { useTimeline } from './store.ts';

/** Rounded up, so that dragging the splitter asks for a new picture only now and then. */
export function columnsFor(plotWidth: number): number {
  return Math.min(4096, Math.max(1, Math.ceil((plotWidth * devicePixelRatio) / 256)) * 256);
}

export function SpectrogramLane({ plotWidth }: { plotWidth: number }) {
  const id = useTimeline((timeline) => timeline.id);
  const seconds = useTimeline((timeline) => timeline.seconds);
  const range = useTimeline((timeline) => timeline.range);
  const settled = useSettled(range, 80);
  const columns = columnsFor(plotWidth);
  const zoomedIn = id !== null && (range.start > 0 || range.end < seconds);
  const whole = useEngine(
    'clipSpectrogram',
    id === null ? null : { id, startSeconds: 0, endSeconds: seconds, columns },
  );
  const detail = useEngine(
    'clipSpectrogram',
    zoomedIn ? { id, startSeconds: settled.start, endSeconds: settled.end, columns } : null,
  );
  return (
    <HeatmapLane
      label="Spectrogram"
      caption="Spectrogram"
      id={whole.request?.id}
      whole={whole.data}
      detail={detail.request?.id === whole.request?.id ? detail.data : undefined}
      error={whole.error ?? detail.error}
      busy={whole.stale}
    />
  );
}

export function StoredLane({ answer, action }: { answer: Answer<'clipStoredFeatures'>; action?: ReactNode }) {
  const { data, request, error, stale } = answer;
  const caption = (
    <>
      Stored features
      {data && <span className="truncate">{formatCount(data.rows, 'value')} in a frame</span>}
      {action}
    </>
  );
  return (
    <HeatmapLane
      label="Stored features"
      caption={caption}
      id={request?.id}
      whole={data}
      error={error}
      busy={stale}
      unknownRows
    />
  );
}

function RecipeLane({ answer, action }: { answer: Answer<'clipFeatures'>; action: ReactNode }) {
  const { data, request, error, stale } = answer;
  const caption = (
    <>
      {data?.title ?? 'Features'}
      {!!data?.saturated && (
        <span className="warning" title="The share of values that the recipe’s upper limit flattens">
          {data.saturated < 0.001 ? 'under 0.1%' : formatShare(data.saturated)} saturated
        </span>
      )}
      {data && (
        <span className="truncate">
          {data.exported
            ? formatCount(data.rows, data.rowCentresHz ? 'band' : 'coefficient')
            : 'a preview: this recipe gives the model the waveform'}
          {data.rowCentresHz === null && ', colours scaled without c0'}
        </span>
      )}
      {action}
    </>
  );
  return <HeatmapLane label="Features" caption={caption} id={request?.id} whole={data} error={error} busy={stale} />;
}

type Shown = 'stored' | 'first' | 'second';

const useWanted = createDatasetStore<{ wanted: Shown }>({ wanted: 'stored' });

export function useShownFeatures(hasStored: boolean) {
  const hasSecond = useDataset().recipe.secondFeatures !== null;
  const offered: { value: Shown; label: string }[] = [
    { value: 'stored', label: 'Stored' },
    { value: 'first', label: hasSecond ? 'First' : 'Recipe’s' },
    { value: 'second', label: 'Second' },
  ];
  const options = offered.filter(({ value }) => ({ stored: hasStored, first: true, second: hasSecond })[value]);
  const shown = useWanted(({ wanted }) => (options.some(({ value }) => value === wanted) ? wanted : 'first'));
  return { shown, options };
}

/** The features that the dataset holds, or those that the recipe makes, with a switch where there is a choice. */
export function FeatureLane({ id, hasStored }: { id: string; hasStored: boolean }) {
  const { shown, options } = useShownFeatures(hasStored);
  const stored = useEngine('clipStoredFeatures', shown === 'stored' ? { id } : null);
  const made = useEngine('clipFeatures', shown === 'stored' ? null : { id, which: shown });
  const action = options.length > 1 && (
    <div className="lane-switch" role="group" aria-label="Features to show" onMouseDown={keepFocus}>
      {options.map(({ value, label }) => (
        <button key={value} aria-pressed={value === shown} onClick={() => useWanted.setState({ wanted: value })}>
          {label}
        </button>
      ))}
    </div>
  );
  return shown === 'stored' ? (
    <StoredLane answer={stored} action={action} />
  ) : (
    <RecipeLane answer={made} action={action} />
  );
}
