import { useState } from 'react';
import { formatCount } from '../../../src/units.ts';
import { useDataset } from '../../engine/status.ts';
import { useEngine } from '../../engine/use-engine.ts';
import { keepFocus } from '../../ui/controls.tsx';
import { useSettled } from '../../ui/hooks.ts';
import { HeatmapLane } from './heatmap-lane.tsx';
import { useTimeline } from './store.ts';

/** Rounded up, so that dragging the splitter asks for a new picture only now and then. */
function columnsFor(plotWidth: number): number {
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

export function FeatureLane({ id }: { id: string }) {
  const hasSecond = useDataset().recipe.secondFeatures !== null;
  const [wantsSecond, setWantsSecond] = useState(false);
  const which = hasSecond && wantsSecond ? 'second' : 'first';
  const { data, request, error, stale } = useEngine('clipFeatures', { id, which });
  const caption = (
    <>
      {data?.title ?? 'Features'}
      {data && (
        <span>
          {data.exported
            ? formatCount(data.rows, data.rowCentresHz ? 'band' : 'coefficient')
            : 'a preview: this recipe gives the model the waveform'}
        </span>
      )}
      {data?.rowCentresHz === null && <span>colours scaled without c0</span>}
      {hasSecond && (
        <button className="link push" onMouseDown={keepFocus} onClick={() => setWantsSecond(!wantsSecond)}>
          Show the {wantsSecond ? 'first' : 'second'} feature
        </button>
      )}
    </>
  );
  return <HeatmapLane label="Features" caption={caption} id={request?.id} whole={data} error={error} busy={stale} />;
}
